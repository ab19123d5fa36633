import collections
import copy
import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import xcs
from tests.support.own_files import data_set, write
from xcs import operators
from xcs.kernel.compiler.hooks import HOOKS
from xcs.kernel.compiler.jit import entry
from xcs.kernel.population.deletion import draw_victim
from xcs.own_operators.guards import GUARDS
from xcs.parameters import OWN

pytestmark = pytest.mark.usefixtures("own_folder")

ARGUMENTS = {
    "selection": "rules, niche, settings, rng",
    "crossover": "first, second, settings, rng",
    "mutation": "child, situation, settings, rng",
    "covering": "condition, situation, settings, rng",
    "update": "rule, payoff, fitness_share, settings",
    "accuracy": "rule, settings",
    "deletion_vote": "rule, mean_fitness, settings",
    "action_selection": "array, best, settings, rng",
    "subsumption": "rule, settings",
    "birth": "child, origin, situation, settings, rng",
}
SHARE = 0.25


def own(operator, *lines):
    """The override for an operator with this body, which begins at line 4."""
    body = "".join(f"    {line}\n" for line in lines)
    head = f"import math\nfrom xcs.operators import *\ndef mine({ARGUMENTS[operator]}):\n"
    return {f"own_{operator}": write(f"{operator}.py", head + body) + ":mine"}


def trained(env="mux6", problems=1500, **overrides):
    return xcs.Learner(env, population_size=100, **overrides).train(problems)


def test_the_standard_operators_as_a_users_own_give_the_same_bits():
    overrides = {}
    for operator, arguments in ARGUMENTS.items():
        overrides |= own(operator, f"return standard_{operator}({arguments})")
    for env in ("woods1", data_set()):
        learner = trained(env, 300, **overrides)
        assert copy.copy(learner).train(300).digest() == trained(env, 600).digest()


@pytest.mark.parametrize("best", ["-1", "array.size"])
def test_the_standard_action_selection_refuses_an_entry_that_is_none(best):
    line = f"return standard_action_selection(array, {best}, settings, rng)"
    with pytest.raises(IndexError, match="no such entry"):
        trained(**own("action_selection", line))


def test_each_operator_takes_the_standard_ones_place():
    learner = trained(
        **own("covering", "set_symbol(condition, 0, bit_at(situation, 0))"),
        **own("mutation", "set_symbol(child.condition, 5, 1)"),
        **own("crossover", "first.prediction = second.prediction = 123.0"),
        **own("update", "rule.prediction_error = 0.5"),
        chi=1,
    )
    rules = learner.rules(as_frame=True)
    assert set(rules.condition) == {"0#####", "1#####", "0####1", "1####1"}
    assert set(rules.prediction[rules.origin == "ga"]) == {123}
    assert set(rules.prediction_error[rules.experience > 0]) == {0.5}

    rules = trained(
        **own("action_selection", "return int(array.actions[0] != 1)"),
        **own("accuracy", "return 1.0 if rule.generation % 2 else 0.0"),
        explore_regime="switched",
        explore_until=10**6,
    ).rules(as_frame=True)
    assert rules.experience[rules.action == 0].max() == 0
    assert (rules.rule[rules.action == 1].loc[rules.fitness > 0.05] % 2).mean() > 0.9


def test_the_kernel_and_the_guards_have_just_the_declared_hooks():
    # A measure runs in Python, and a Boolean function is an option of its environment.
    assert set(HOOKS) == set(GUARDS) == set(OWN) - {"own_measure"} | {"own_answer"}


@pytest.mark.parametrize("hook", OWN)
def test_each_declared_hook_is_called(hook):
    arguments = "rules" if hook == "own_measure" else ARGUMENTS[hook.removeprefix("own_")]
    file = write("called.py", f"def mine({arguments}):\n    raise KeyError('{hook} was called')\n")
    with pytest.raises(KeyError, match=f"{hook} was called"):
        trained(**{hook: f"{file}:mine"})


def test_an_operator_can_shape_intervals():
    cover = "set_accepted(condition, 0, 1 << value_at(situation, 0, settings), settings)"
    learner = trained(data_set(bins=3), 300, ga=False, **own("covering", cover))
    low, high = learner.environment.encoder.features[0].cuts
    expected = {f"height < {low:g}", f"{low:g} <= height < {high:g}", f"height >= {high:g}"}
    assert set(learner.rules()["condition"]) == expected


@pytest.mark.parametrize(
    ("operator", "line", "error", "message"),
    [
        ("selection", "raise KeyError('on purpose')", KeyError, "on purpose"),
        ("selection", "raise ValueError(f'of {niche.size}')", ValueError, r"of \d"),
        ("selection", "return rules[10**7].numerosity", IndexError, "out of bounds"),
        ("selection", "return -1", ValueError, "one of the niche's slots"),
        ("action_selection", "return array.size", ValueError, "an entry below"),
        ("accuracy", "return 1 / (rule.experience - 3)", ValueError, "from 0 to"),
        ("deletion_vote", "return math.nan", ValueError, "from 0 to"),
        ("update", "rule.prediction = math.inf", ValueError, "finite prediction"),
        ("mutation", "child.action = 2", ValueError, "action that doesn't exist"),
        ("mutation", "set_symbol(child.condition, 6, 0)", ValueError, "symbol or place"),
        ("mutation", "set_symbol(child.condition, 99, 0)", IndexError, "no such place"),
        ("crossover", "second.condition[0] = 3", ValueError, "symbol or place"),
        ("covering", "condition[0] = situation[0]", ValueError, "matches the situation"),
    ],
)
def test_a_fault_fails_the_trial_for_good(operator, line, error, message):
    learner = trained(problems=0, **own(operator, line))
    with pytest.raises(error, match=message):
        learner.train(2000)
    with pytest.raises(RuntimeError, match="can't go on"):
        learner.train(1)


@pytest.mark.parametrize(
    ("operator", "line", "message"),
    [
        ("selection", "return (", r"line 5: '\(' was never closed"),
        ("selection", "return nope(1)", "line 5: .*'nope' is not defined"),
        ("selection", "return rules[0].fitnes", "line 5: .*a rule has no 'fitnes'"),
        ("selection", "niche.size = 0", "line 5: .*size can't be set"),
        ("selection", "niche.slots[0] = 0", "line 5: .*readonly array"),
        ("update", "rule.numerosity = 0", "line 5: .*can't set a rule's numerosity"),
        ("deletion_vote", "return rule.time_stamp", "line 5: .*no 'time_stamp' here"),
        ("accuracy", "return 'high'", "line 3: mine must return a number"),
        ("mutation", "return child.action", "line 3: mine must change its argument"),
    ],
)
def test_what_does_not_compile_is_refused_with_its_line(operator, line, message):
    with pytest.raises(xcs.SettingError, match=f"own_{operator}: {operator}.py, {message}"):
        trained(**own(operator, "pass", line))


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mine.py", "must be a file and a name"),
        ("absent.py:f", "absent.py: No such file"),
        ("mine.py:chose", "defines no chose; did you mean choose"),
        ("mine.py:choose", r"line 1: choose must take \(rules, niche, settings, rng\)"),
        ("broken.py:f", "broken.py, line 2: ModuleNotFoundError"),
    ],
)
def test_a_wrong_name_is_refused(name, message):
    write("mine.py", "def choose(rules): return 0")
    write("broken.py", "import math\nimport no_such_module")
    with pytest.raises(xcs.SettingError, match=message):
        trained(own_selection=name)


@pytest.mark.parametrize("draw", ["np.random.randint(size)", "int(random.random() * size)"])
def test_random_numbers_that_no_seed_fixes_are_refused(draw):
    helper = f"import random\nimport numpy as np\ndef draw(size): return {draw}\n"
    pick = "def pick(rules, niche, settings, rng): return niche.slots[draw(niche.size)]"
    with pytest.raises(xcs.SettingError, match=r"line 4: pick draws from .* no trial would repeat"):
        trained(own_selection=write("mine.py", helper + pick) + ":pick")


VOTES = {
    "falls with the mean": "rule.numerosity / mean_fitness",
    "peaks": "1 + 30 * (abs(math.sin(900 * mean_fitness * rule.generation)) > 0.9)",
    "tiny": "1e-30 * rule.numerosity**2",
    "huge": "1e40 * rule.numerosity**2",
    "zero": "0.0",
}


@pytest.mark.parametrize("vote", VOTES.values(), ids=VOTES)
def test_any_vote_is_drawn_in_proportion(vote):
    learner = xcs.Learner("mux6", population_size=30, **own("deletion_vote", f"return {vote}"))
    assert copy.copy(learner.train(500)).train(500).digest() == learner.train(500).digest()
    agent = learner._trial.agent
    population = agent.population
    slots = np.flatnonzero(population.rules["numerosity"])
    names = {"math": math, "mean_fitness": population.total_fitness / population.numerosity}
    rules = population.rules.view(np.recarray)
    votes = np.array([eval(vote, names | {"rule": rules[slot]}) + 1e-300 for slot in slots])
    drawn = collections.Counter(
        draw(population, names["mean_fitness"], agent.settings, agent.rng) for _ in range(4000)
    )
    expected = 4000 * votes / votes.sum()
    assert stats.chisquare([drawn[slot] for slot in slots], expected).pvalue > 0.001


@entry
def draw(population, mean_fitness, settings, rng):
    return draw_victim(
        population.lottery, population.rules, population.n_slots, mean_fitness, settings, rng
    )


def scaled(value):
    return SHARE * math.sqrt(value)


def test_a_function_brings_along_what_it_uses():
    def accuracy(rule, settings):
        return scaled(operators.standard_accuracy(rule, settings))

    in_file = own("accuracy", "return 0.25 * math.sqrt(standard_accuracy(rule, settings))")
    assert trained(own_accuracy=accuracy).digest() == trained(**in_file).digest()
    with pytest.raises(xcs.SettingError, match="made by `def`"):
        trained(own_accuracy=lambda rule, settings: 1.0)


def test_a_boolean_function_of_ones_own_is_learnt_as_the_built_in_is():
    def multiplexer(bits):
        return bits[2 + 2 * bits[0] + bits[1]]

    def count(bits):
        return bits.sum()

    mine = trained(xcs.environment("boolean", function=multiplexer, bits=6), p_hash=0.33)
    assert (mine.digest(), mine.evaluate()) == (trained().digest(), trained().evaluate())
    with pytest.raises(ValueError, match="must return 0, 1"):
        trained(xcs.environment("boolean", function=count, bits=6))


def test_a_measure_is_a_curve_like_the_others():
    def sizes(rules):
        return {"copies": rules["numerosity"].sum(), "oldest": rules["born"].min()}

    learner = copy.copy(trained(problems=12_345, own_measure=sizes)).train(13_400)
    curves = learner.curves()
    assert curves["problems"][[0, -1]].tolist() == [100, 25_745]
    assert curves["copies"].tolist() == curves["microclassifiers"].tolist()
    assert learner.summary()["oldest"] == curves["oldest"][-1] == learner.rules()["born"].min()
    assert learner.digest() == trained(problems=25_745).digest()


@pytest.mark.parametrize(
    ("result", "message"),
    [("{'steps': 1}", "can't be named 'steps'"), ("rules['fitness']", "must be a number")],
)
def test_a_measure_must_give_numbers_under_new_names(result, message):
    write("mine.py", f"def measure(rules): return {result}")
    with pytest.raises((ValueError, TypeError), match=message):
        trained(own_measure="mine.py:measure")


def test_subsumption_asks_the_users_function_in_the_ga_and_in_the_action_set():
    never = own("subsumption", "return False")
    assert trained(**never).digest() == trained(ga_subsumption=False).digest()
    later = own("subsumption", "return rule.experience > 5 and rule.prediction_error < 0.01")
    in_sets = {"ga_subsumption": False, "action_set_subsumption": True}
    assert trained(**later, **in_sets).digest() == trained(theta_sub=5, **in_sets).digest()
    with pytest.raises(ValueError, match="must return True or False"):
        trained(**own("subsumption", "return 0.5"))


def test_a_birth_must_leave_a_covering_rule_matching():
    flips = own("birth", "set_symbol(child.condition, 0, 1 - bit_at(situation, 0))")
    with pytest.raises(ValueError, match="must leave a covering rule matching"):
        trained(**flips)


def test_the_standard_accuracy_can_be_tried_in_plain_python():
    settings = SimpleNamespace(epsilon_0=0.01, accuracy="power", nu=5, alpha=0.1)
    rules = [SimpleNamespace(prediction_error=error) for error in (0.005, 0.1)]
    assert [operators.standard_accuracy(r, settings) for r in rules] == pytest.approx([1, 1e-6])
