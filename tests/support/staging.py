"""Learners with chosen rules, the kernel's operators called from Python, and drawn samples."""

import collections
import dataclasses
import functools
import math

import numpy as np

import xcs
from tests.support.reference import Rule
from xcs.defaults import Defaults
from xcs.encoding import packing
from xcs.encoding.shape import Attribute
from xcs.environments.maze import Maze
from xcs.inspection import rule_table
from xcs.kernel.compiler import jit
from xcs.kernel.population import population
from xcs.kernel.rules.rule import INITIAL

ESTIMATES = ("prediction", "prediction_error", "fitness", "numerosity", "experience", "set_size")

# Every problem senses the same, and going east pays 1000 at once.
PANTRY = Maze(rows=("TTTT", "T.FT", "TTTT"), max_steps=1)
PANTRY_INPUT = "1010111010101010"
EAST, WEST = 2, 6

# Explore at every problem, and add no rule: what changes is what is tested.
STILL = {"p_explore": 1.0, "theta_mna": 1, "ga": False}

compiled = functools.cache(jit.entry)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Examples(xcs.Environment):
    """Rows of a bit, two binned real values and a category, any of the three perhaps missing."""

    sensed_bits, n_actions, multi_step = 1, 3, False
    attributes = (Attribute(10, ordered=True), Attribute(61, True), Attribute(3, ordered=False))

    def defaults(self):
        return Defaults(1000, {})

    def world(self, n_words):
        values = np.random.default_rng(0).integers([2, 11, 62, 4], size=(200, 4))
        outcomes = values[:, 1:2] // 4
        return self._world(n_words, kind="examples", sensations=1 << values, outcomes=outcomes)

    def driver(self, trial):
        return None

    def why_no_answers(self):
        return None


def learner_in(env, seed=0, **values):
    """A learner with the declared defaults, which no preset or environment changes."""
    return xcs.Learner(env, xcs.Parameters(**values), seed=seed)


def agent_of(learner):
    return learner._trial.agent


def staged(env, rules, seed=0, **values):
    """A learner that holds these rules. Short conditions are filled up with `#`."""
    learner = learner_in(env, seed, **values)
    agent = agent_of(learner)
    for rule in rules:
        compiled(population.insert)(
            agent.population, as_child(learner, rule, agent.first_child), INITIAL, agent.settings
        )
        slot = slot_of(learner, rule)
        for name in ("experience", "time_stamp", "matches"):
            agent.population.rules[name][slot] = getattr(rule, name)
        compiled(population.add_copies)(agent.population, slot, rule.numerosity - 1, agent.settings)
    return learner


def as_child(learner, rule, child):
    settings = agent_of(learner).settings
    condition = rule.condition.ljust(settings.n_symbols, "#")
    child.condition[:] = packing.condition_words([condition], settings.n_words)[0]
    child.action = actions_of(learner).number(*rule.pair)
    for name in ("prediction", "prediction_error", "fitness", "set_size"):
        setattr(child, name, getattr(rule, name))
    return child


def slot_of(learner, rule):
    agent = agent_of(learner)
    child = as_child(learner, rule, agent.second_child)
    return compiled(population.find)(agent.population, child.condition, child.action)


def actions_of(learner):
    return learner.parameters.actions(learner.environment)


def situation(learner, bits):
    n_words = agent_of(learner).settings.n_words
    return packing.sensation_words(packing.symbols_of([bits], len(bits)), n_words)[0]


def texts(learner, conditions):
    """The kernel's conditions as text."""
    n_symbols = agent_of(learner).settings.n_symbols
    return packing.condition_texts(np.array(conditions), 0, n_symbols).tolist()


def as_rules(columns):
    """Columns like those of `rules()`, as a `Rule` for each rule's number."""
    names = [field.name for field in dataclasses.fields(Rule) if field.name in columns]
    rows = zip(*(columns[name].tolist() for name in names), strict=True)
    rules = [Rule(**dict(zip(names, row, strict=True))) for row in rows]
    for rule, internal in zip(rules, columns.get("internal_condition", ()), strict=False):
        rule.condition += str(internal)
    return dict(zip(columns["rule"].tolist(), rules, strict=True))


def rules_of(learner):
    """The rules by their numbers, with the clocks that `rules()` leaves out."""
    held = agent_of(learner).population
    clocks = held.rules[rule_table.live_slots(held)]
    return as_rules(learner.rules() | {name: clocks[name] for name in ("time_stamp", "matches")})


def assert_drawn_as(sample, weights):
    """Each outcome is within five deviations of its share, and no other occurs."""
    counts, total = collections.Counter(sample), sum(weights.values())
    assert set(counts) <= {outcome for outcome, weight in weights.items() if weight}
    for outcome, weight in weights.items():
        expected = counts.total() * weight / total
        deviation = math.sqrt(expected * max(1 - weight / total, 0))
        # The 2 allows for rare outcomes, whose counts are far from normal.
        assert abs(counts[outcome] - expected) <= 5 * deviation + 2, (outcome, expected, counts)


def assert_rates(happened, chance):
    """Each column of a table of truth values is true about this often."""
    for column in np.asarray(happened).reshape(len(happened), -1).T:
        assert_drawn_as(column.tolist(), {True: chance, False: 1 - chance})


def assert_same_columns(first, second):
    assert list(first) == list(second)
    for name in first:
        np.testing.assert_array_equal(first[name], second[name], err_msg=name)


def assert_same_learners(first, second):
    assert first.digest() == second.digest()
    assert_same_columns(first.rules(), second.rules())
    assert_same_columns(first.curves(), second.curves())
