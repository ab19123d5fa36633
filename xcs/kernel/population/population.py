"""The population [P] of macroclassifiers (Wilson 1995, section 3.5).

A macroclassifier is one rule that stands for `numerosity` identical copies, its microclassifiers.
Each rule has a slot, its position in the arrays. The functions here keep the index, the table of
duplicates, the deletion tickets and the totals up to date, so no other file has to know of them.
"""

from typing import NamedTuple

import numpy as np

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import apart, inline, jit
from xcs.kernel.compiler.lines import SURPLUS
from xcs.kernel.compiler.on_demand import always, on_demand
from xcs.kernel.compiler.structs import (
    Floats,
    FloatTable,
    Indices,
    Integers,
    IntegerTable,
    Struct,
    zeros,
)
from xcs.kernel.population import deletion, duplicates, index
from xcs.kernel.rng import Rng
from xcs.kernel.rules import intervals
from xcs.kernel.rules.condition import copy_words, generality
from xcs.kernel.rules.extra_state import copy_extras, initial_extras
from xcs.kernel.rules.rule import BIRTH, FREE, RULE, TINY, Births, Child, Rule, Rules, RuleSet


class Population(Struct):
    rules: Rules
    conditions: IntegerTable
    births: Births
    extras: FloatTable  # see rules/extra_state.py
    initial_extras: Floats
    n_slots: int  # how many slots have ever been used
    free_slots: Indices
    n_free: int
    generation: int
    changes: int  # While this stays the same, so does each prediction array.
    removals: int  # While this stays the same, no set has lost a member.
    # The two clocks by which new rules are stamped.
    time: int
    problem: int
    # Sums over microclassifiers.
    numerosity: int
    total_fitness: float
    total_prediction: float
    total_error: float
    total_generality: float

    index: index.Index
    probes: Integers  # scratch space, for matching exact intervals
    table: duplicates.Table
    lottery: deletion.Lottery


class Sums(NamedTuple):
    """Sums over the microclassifiers of a set."""

    numerosity: int
    fitness: float
    prediction: float
    prediction_error: float


def new_population(settings: Settings) -> Population:
    capacity = settings.population_size + 2  # the GA inserts two before it deletes
    extras = np.array(initial_extras(settings), float)
    return Population(
        rules=zeros(capacity + 1, RULE),  # The last is the blank of rules/batch.py.
        conditions=zeros((capacity, settings.n_words)),
        births=zeros(capacity, BIRTH),
        extras=zeros((capacity, len(extras)), float),
        initial_extras=extras,
        free_slots=zeros(capacity, np.uint32),
        index=index.new_index(capacity, settings),
        probes=zeros(settings.n_words - settings.first_interval),
        table=duplicates.new_table(capacity),
        lottery=deletion.new_lottery(capacity),
    )


def new_rule_set(population: Population) -> RuleSet:
    return RuleSet(slots=zeros(len(population.rules) + SURPLUS, np.uint32))


def new_child(population: Population) -> Child:
    return Child(condition=population.conditions[0].copy(), extras=population.initial_extras.copy())


@inline
def match(population: Population, situation: Integers, found: RuleSet, settings: Settings) -> None:
    """Form the match set [M]."""
    index.look_up(population.index, situation, found, settings)
    found.generation, found.removals = population.generation, population.removals
    if settings.first_interval < settings.n_words:
        _keep_exact_matches(population, situation, found, settings)


@apart
def _keep_exact_matches(
    population: Population, situation: Integers, found: RuleSet, settings: Settings
) -> None:
    probes, first, size = population.probes, settings.first_interval, 0
    for number in range(len(probes)):
        probes[number] = intervals.probe(situation[first + number])
    for slot in found:
        condition, overflow = population.conditions[slot], 0
        for number in range(len(probes)):
            overflow |= intervals.overflow(condition[first + number], probes[number])
        found.slots[size] = slot
        size += overflow == 0
    found.size = size


@inline
def keep_survivors(population: Population, members: RuleSet) -> None:
    """Drop the members deleted since the set was formed, even if a new rule has their slot."""
    if members.removals == population.removals:
        return
    size, generation = 0, members.generation
    for slot in members:
        members.slots[size] = slot
        size += population.rules[slot].generation <= generation
    members.size, members.removals = size, population.removals


@inline
def find(population: Population, condition: Integers, action: int) -> int:
    """The slot of the rule with this condition and action, or `ABSENT`."""
    bucket = duplicates.bucket_of(population.table, condition, action)
    return duplicates.search(
        population.table, bucket, population.rules, population.conditions, condition, action
    )


@on_demand(when=always)
def insert(population: Population, child: Child, origin: int, settings: Settings) -> None:
    """Add a microclassifier: as a new rule, or to the numerosity of its duplicate."""
    slot = find(population, child.condition, child.action)
    if slot == duplicates.ABSENT or settings.keeps_copies_apart:
        slot = _take_slot(population, settings)
        population.generation += 1
        rule = population.rules[slot]
        rule.generation = population.generation
        rule.action = child.action
        rule.prediction = child.prediction
        rule.prediction_error = child.prediction_error
        rule.fitness = max(child.fitness, TINY)
        rule.set_size = child.set_size
        rule.time_stamp = population.time
        rule.experience = child.experience
        rule.numerosity = rule.matches = 0
        population.total_fitness += rule.fitness
        population.births[slot].problem = population.problem
        population.births[slot].origin = origin
        copy_extras(child.extras, population.extras[slot])
        occupy(population, slot, child.condition, settings)
    add_copies(population, slot, 1, settings)


@inline
def _take_slot(population: Population, settings: Settings) -> int:
    """The slot that was freed last, or else a new one."""
    n_free, n_slots = population.n_free, population.n_slots
    if index.needs_packing(population.index, n_free, n_slots):
        free_slots = population.free_slots[:n_free]
        index.pack(population.index, population.conditions[:n_slots], free_slots, settings)
    if n_free:
        population.n_free = n_free - 1
        return int(population.free_slots[n_free - 1])
    population.n_slots += 1
    return n_slots


@inline
def occupy(population: Population, slot: int, condition: Integers, settings: Settings) -> None:
    """Give the rule in a slot its condition, and enter it in the index and the duplicates."""
    index.enter(population.index, slot, population.conditions[slot], condition, settings)
    copy_words(condition, population.conditions[slot])
    bucket = duplicates.bucket_of(population.table, condition, population.rules[slot].action)
    duplicates.link(population.table, bucket, slot)
    population.births[slot].generality = generality(condition, settings)


@jit
def add_copies(population: Population, slot: int, copies: int, settings: Settings) -> None:
    """Raise or lower a rule's numerosity. At zero the rule is gone."""
    rule = population.rules[slot]
    if settings.fitness_counts_copies and rule.numerosity and rule.numerosity + copies:
        gain = rule.fitness * copies / rule.numerosity
        rule.fitness += gain
        population.total_fitness += gain
    rule.numerosity += copies
    population.changes += 1
    population.numerosity += copies
    population.total_prediction += copies * rule.prediction
    population.total_error += copies * rule.prediction_error
    population.total_generality += copies * population.births[slot].generality
    if rule.numerosity:
        deletion.issue_tickets(population.lottery, slot, rule, settings)
        return
    rule.generation = FREE
    population.removals += 1
    population.total_fitness -= rule.fitness
    population.free_slots[population.n_free] = slot
    population.n_free += 1
    index.toggle_free(population.index, slot)
    duplicates.unlink(population.table, slot)
    deletion.hold_tickets(population.lottery, slot, 0)


@on_demand(when=always)
def delete_down_to(population: Population, size: int, settings: Settings, rng: Rng) -> None:
    """Delete microclassifiers, each drawn in proportion to its vote."""
    while population.numerosity > size:
        mean_fitness = max(population.total_fitness / population.numerosity, TINY)
        slot = deletion.draw_victim(
            population.lottery, population.rules, population.n_slots, mean_fitness, settings, rng
        )
        add_copies(population, slot, -1, settings)


@inline
def sums_of(rules: Rules, members: RuleSet) -> Sums:
    sums = Sums(0, 0.0, 0.0, 0.0)
    for slot in members:
        sums = _plus(sums, rules[slot])
    return sums


@inline
def _plus(sums: Sums, rule: Rule) -> Sums:
    return Sums(
        sums.numerosity + rule.numerosity,
        sums.fitness + rule.fitness,
        sums.prediction + rule.numerosity * rule.prediction,
        sums.prediction_error + rule.numerosity * rule.prediction_error,
    )


@inline
def note_change(
    population: Population, slot: int, prediction: float, fitness: float, settings: Settings
) -> None:
    """Give one rule a new prediction and fitness."""
    rule = population.rules[slot]
    population.total_prediction += rule.numerosity * (prediction - rule.prediction)
    population.total_fitness += fitness - rule.fitness
    rule.prediction, rule.fitness = prediction, fitness
    population.changes += 1
    deletion.issue_tickets(population.lottery, slot, rule, settings)


@inline
def note_changes(population: Population, members: RuleSet, was: Sums, settings: Settings) -> None:
    """Call this after changing the estimates of a set's rules, with their sums from before."""
    now = Sums(0, 0.0, 0.0, 0.0)
    for slot in members:
        rule = population.rules[slot]
        now = _plus(now, rule)
        deletion.issue_tickets(population.lottery, slot, rule, settings)
    population.changes += 1
    population.total_fitness += now.fitness - was.fitness
    population.total_prediction += now.prediction - was.prediction
    population.total_error += now.prediction_error - was.prediction_error
