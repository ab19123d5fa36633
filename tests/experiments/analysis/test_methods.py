"""A reader can repeat the study from the report's Methods."""

import functools
import html
import re

import pytest

from experiments import settings
from experiments.analysis import load
from experiments.analysis.reports.methods import SYMBOLS, paragraphs
from experiments.analysis.tables import wording
from experiments.analysis.tables.answers import answer
from experiments.errors import Refused
from experiments.sweep.composer import Composer
from tests.support.made_up_results import run, write
from tests.support.small_tables import write_tables
from tests.xcs.test_parameters import OTHER_VALUES
from tracking.sweep import as_typed

KINDS = "env=csv env.path=kinds.csv env.target=kind"
SIZES = "env=csv env.path=sizes.csv env.target=size algorithm=xcsf"
# Among them, these give every declared setting an effect.
CONTEXTS = [
    "env=mux6",
    *(f"env=woods101 algorithm={name}" for name in ("xcsm", "xcsmt", "zcs", "xcs_evidence")),
    "env=mux6 algorithm=xcs_evidence",
    "env=mux6 algorithm.replays=3",
    "env=mux6 algorithm.initial_population=seeded algorithm.initial_rules='1#####:0'",
    "env=woods101 algorithm.memory_bits=1 algorithm.theta_mna=4",
    *(KINDS, f"{KINDS} algorithm=ucs", SIZES),
    *(f"{SIZES} algorithm.fitting={fitting}" for fitting in ("rls", "nlms")),
    *(f"env={name}" for name in ("rmux6", "tmaze", "random_maze", "mux")),
    "env=mux6 env.switch_at=9 env.switch_to=parity6",
    "env=gymnasium env.id=CartPole-v1 env.limit=3",
    "env=function env.function=own.py:ridge env.inputs=1",
]
VALUES = {f"algorithm.{name}": [value] for name, value in OTHER_VALUES.items()} | {
    "algorithm.initial_rules": ["'0#####:0'"],
    "algorithm.delta": [0.3],
    "env.test_path": ["more.csv"],
    "env.ignore": ["spare"],
    "env.categories": ["y"],
    "env.keep": ["spare"],
    "env.groups": ["x"],
    "env.time": ["x"],
    "env.encoding": ["latin-1"],
    "env.bits": [11],
    "env.max_steps": [77],
    "env.points": [77],
    "env.arguments": ["'{\"sutton_barto_reward\":true}'"],
    "env.limit": [7],
    "env.input_names": ["[a,b,c,d]"],
    "env.action_names": ["[left,right]"],
    "env.switch_to": ["majority6"],
    "env.return_range": [70],
    "env.low": [-1],
    "env.high": [2],
}
# Tests of their own follow. The last two only say how other parameters are filled.
SAID_OTHERWISE = (
    *("env.path", "env.target", "env.id", "env.function", "env.header", "env.fold", "env.folds"),
    *("env.split_seed", "algorithm.from_task", "algorithm.pairs_per_action"),
)
KEYS = [
    key
    for key, one in settings.declared().items()
    if key.startswith(("algorithm.", "env")) and key not in SAID_OTHERWISE and not one.is_code
]
COMPOSER = Composer(None)
OWN = """
import dataclasses
import xcs

PARAMETERS = {"tau": 0.5}

def ridge(x):
    return x[0]

def accuracy(rule, settings):
    return 1.0 / (1.0 + rule.prediction_error * settings.tau)

@dataclasses.dataclass(frozen=True)
class Coin(xcs.Environment):
    bias: float = xcs.setting(0.5, "The chance of heads.", low=0, high=1)
    n_actions = 2
    def start(self, problem, random): return random.random() < self.bias
    def sense(self, state, random): return [int(state)]
    def move(self, state, action, random): return state, 1000.0 * (action == state), True
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_tables(tmp_path)
    (tmp_path / "more.csv").write_text((tmp_path / "kinds.csv").read_text())
    (tmp_path / "bare.csv").write_text((tmp_path / "kinds.csv").read_text().partition("\n")[2])
    (tmp_path / "own.py").write_text(OWN)
    for group in ("algorithm", "env", "experiment"):
        (tmp_path / "conf" / group).mkdir(parents=True)


@pytest.fixture
def planned(tmp_path):
    """The Methods of a sweep. They need no finished trial."""

    def text(overrides, **files):
        for name, content in files.items():
            (tmp_path / f"conf/{name}/my_{name}.yaml").write_text(content)
        sweep = (Composer(tmp_path / "conf") if files else COMPOSER).sweep(overrides.split())
        return methods(write(tmp_path / f"out{len(list(tmp_path.iterdir()))}", sweep.plan, []))

    return text


def methods(folder, **options):
    return " ".join(paragraphs(answer(load(folder)), **options))


@functools.cache
def resolved(overrides):
    """The settings of its first configuration, or none if it is refused."""
    try:
        return COMPOSER.sweep(overrides.split()).plan[0][0].settings
    except Refused:
        return {}


def given(context, key, typed):
    return " ".join(
        [*(w for w in context.split() if not w.startswith(f"{key}=")), f"{key}={typed}"]
    )


def a_change(key, context):
    """Another value, as it is typed, if the key has an effect in this context."""
    one, usual = settings.declared()[key], resolved(context)
    others = VALUES.get(key) or one.choices or {bool: [True, False], int: [4, 5]}.get(one.kind)
    for typed in map(as_typed, (others or [0.25]) if key in usual else []):
        if resolved(given(context, key, typed)).get(key, usual[key]) != usual[key]:
            return typed
    return None


def name_of(key):
    return SYMBOLS.get(name := key.rpartition(".")[2], name)


def written(value):
    return as_typed(value).removesuffix(".0")


def states(text, key, value):
    return re.search(rf" {re.escape(f'{name_of(key)} = {written(value)}')}[ ,.]", text)


def test_every_changed_setting_appears_however_it_was_changed(planned):
    left = list(KEYS)
    for context in CONTEXTS:
        changes = {key: typed for key in left if (typed := a_change(key, context))}
        left = [key for key in left if key not in changes]
        together = context
        for key, typed in changes.items():
            usual, new = resolved(context)[key], resolved(given(context, key, typed))[key]
            assert states(planned(given(context, key, typed)), key, new), key
            if type(usual) in (int, float):
                text = planned(given(context, key, f"{usual},{typed}"))
                varied = text.partition("We varied ")[2].partition("Every other")[0]
                varied = varied or text.partition("The algorithm")[0]  # as problems of their own
                assert all(w in varied for w in (name_of(key), written(usual), written(new))), key
            if resolved(given(together, key, typed)):
                together = given(together, key, typed)
        if not changes:
            continue

        variants = f"variants:\n  plain: {context}\n  changed: |\n    {together}\n"
        in_an_experiment = planned("experiment=my_experiment", experiment=variants)
        words = dict(word.split("=") for word in together.split())
        files = {
            group: f"{settings.BASES[group]}: {words.get(group, 'xcs')}\n"
            + "".join(f"{k}: {v}\n" for k, v in settings.section(words, group).items())
            for group in ("algorithm", "env")
        }
        sizes = f"env_defaults={words.get('env_defaults', 'all')}"
        in_files = planned(f"algorithm=my_algorithm env=my_env {sizes}", **files)
        of_the_variant = " ".join(re.findall(r"For changed .*?\. (?=[A-Z])", in_an_experiment))
        for key in changes.keys() & words.keys() & resolved(together).keys():
            assert states(of_the_variant, key, resolved(together)[key]), (key, in_an_experiment)
            assert states(in_files, key, resolved(together)[key]), (key, in_files)
    assert left == [], "no context gives these an effect"


def test_nothing_that_has_its_default_is_called_a_change(planned):
    text = planned("env=mux6,woods1 algorithm=xcs,xcsm")
    assert set(re.findall(r"(\S+) = ", text)) <= set(SYMBOLS.values())


@pytest.mark.parametrize(
    ("overrides", "words"),
    [
        (
            "env=mux6 env.reward_noise=0.1 env.irrelevant_bits=3",
            "The environment had irrelevant_bits = 3 and reward_noise = 0.1.",
        ),
        (
            "algorithm.beta=0.1,0.5 algorithm.population_size=200,400,800",
            "We varied N over 200, 400 and 800; and β over 0.1 and 0.5, in all 6 combinations.",
        ),
        (
            "algorithm.beta=0.1,0.5 algorithm.mu=0.01,0.02 paired=[algorithm.beta,algorithm.mu]",
            "We varied (β, μ) over (0.1, 0.01) and (0.5, 0.02).",
        ),
        (
            "algorithm.selection=roulette,tournament algorithm.tournament_size=0.3,0.5",
            "(roulette, unused), (tournament, 0.3) and (tournament, 0.5)",
        ),
        (
            "algorithm=xcs,xcsm,xcsmt env=woods101,maze7",
            "A run lasted 15,000 problems for xcs and xcsm; 60,000 problems for xcsmt.",
        ),
        (
            "algorithm=xcs,xcsm env=woods101",
            "policy_steps ≤ 2.835 for xcs; policy_steps ≤ 3.045 for xcsm.",
        ),
        (
            "solved.measure=performance solved.level=0.91234 solved.hold=70 solved.stop=true",
            "performance ≥ 0.91234 over 70 exploit problems (which ended the run).",
        ),
        ("seeds=[3,4,5,6,9]", "was run with seeds 3 to 6 and 9."),
        ("problems=100,200", "We varied problems over 100 and 200."),
        (KINDS, "kinds.csv has 60 rows, 3 input columns and the target column kind (with 2 cl"),
        (f"{KINDS} env.test_path=more.csv", "has 60 rows for training and 60 for testing"),
        (f"{KINDS} env.fold=2 env.folds=3", "3 stratified folds, with fold 2 held out for testing"),
        (f"{KINDS} env.fold=null", "with none held out"),
        (
            f"{SIZES} env.fold=range(5) env.split_seed=7,8",
            "5 stratified folds, with each in turn held out for testing (split_seed = 7 and 8)",
        ),
        ("env=csv env.path=bare.csv env.target=4 env.header=false", "header = false"),
        ("env=gymnasium env.id=CartPole-v1 env.limit=3", "on CartPole-v1."),
        ("env=own.py:Coin env.bias=0.7", "had bias = 0.7."),
        ("env=function env.function=own.py:ridge env.inputs=1", "We wrote own.py:ridge ourselves"),
        (
            "algorithm.own_accuracy=own.py:accuracy algorithm.own.tau=0.7",
            "own_accuracy = own.py:accuracy and own.tau = 0.7.",
        ),
    ],
)
def test_it_says(overrides, words, planned):
    assert words in planned(overrides)


def test_a_users_files_are_traced_to_what_they_start_from(planned):
    files = {"algorithm": "preset: xcsmh\ntheta_sub: 7\n", "env": "name: maze7\nmax_steps: 30\n"}
    text = planned("algorithm=my_algorithm env=my_env", **files)
    assert "my_algorithm is xcsmh with the settings below" in text and "theta_sub = 7" in text
    assert "env = maze7 and max_steps = 30" in text


def test_drawn_values_can_be_drawn_again(tmp_path):
    drawn = "algorithm.beta=tag(log,interval(0.01,0.5)) samples=30 sampler=sobol sampler_seed=3"
    text = methods(run(tmp_path / "out", f"{drawn} problems=50"))
    assert "We varied β over 30 values from" in text and f"drawn with {drawn}." in text


def test_the_report_names_the_measure_the_target_and_the_tests_that_it_used(tmp_path, xcslab):
    folder = run(tmp_path / "out", "algorithm.beta=0.1,0.3 problems=300 seeds=5")
    xcslab("report", folder, "--target", "0.7", "--measure", "performance")
    text = html.unescape((folder / "report.html").read_text("utf-8"))
    assert "the first check with performance ≥ 0.7 over 1,000 exploit problems" in text
    assert "judged each run by the fraction correct in training (performance)" in text
    assert wording.METHOD in methods(folder) and "(test_accuracy)" in methods(folder)

    folds = run(tmp_path / "folds", f"{KINDS} algorithm=xcs,ucs env.fold=range(5) problems=200")
    assert wording.METHOD_OF_FOLDS in methods(folds) and wording.METHOD not in methods(folds)
    assert "Student" not in methods(folds)
