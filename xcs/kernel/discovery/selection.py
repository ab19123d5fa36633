"""Choosing a parent from a niche."""

import math
from typing import NamedTuple

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.quad_arithmetic import where
from xcs.kernel.compiler.quads import lanes, quad
from xcs.kernel.population.population import sums_of
from xcs.kernel.rng import Rng, below, failures, uniform
from xcs.kernel.rules.batch import fetch_fitness, slots_of, spare_batch
from xcs.kernel.rules.rule import Rule, Rules, RuleSet


class _Level(NamedTuple):
    """The microclassifiers of a niche that have one fitness."""

    fitness: float
    copies: float
    first: float  # of the members that they belong to


@replaceable("own_selection")
@jit
def select_parent(rules: Rules, niche: RuleSet, settings: Settings, rng: Rng) -> int:
    """The parent's slot."""
    if settings.selection == "tournament":
        return _tournament(rules, niche, settings.log_absent, rng)
    return _roulette(rules, niche, rng)


@inline
def _roulette(rules: Rules, niche: RuleSet, rng: Rng) -> int:
    point = uniform(rng) * sums_of(rules, niche).fitness
    for slot in niche:
        point -= rules[slot].fitness
        if point < 0:
            return slot
    return int(niche.slots[niche.size - 1])


@inline
def _tournament(rules: Rules, niche: RuleSet, log_absent: float, rng: Rng) -> int:
    """The fittest of the microclassifiers that take part, each with the chance τ.

    To save a draw for each one, imagine them sorted by fitness, and draw only how many stay away
    before the first takes part. If all stay away the tournament is held again, hence the `%`.
    """
    rank = failures(rng, log_absent, 1 << 40)
    if rank >= niche.size:
        rank %= sums_of(rules, niche).numerosity
    level = _Level(math.inf, 0.0, 0.0)
    while rank >= level.copies:
        rank -= int(level.copies)
        level = _next_level(rules, niche, level.fitness)
    rank, member = below(rng, int(level.copies)), int(level.first)
    while True:
        rule = rules[niche.slots[member]]
        rank -= rule.numerosity * (rule.fitness / rule.numerosity == level.fitness)
        if rank < 0:
            return int(niche.slots[member])
        member += 1


@inline
def _next_level(rules: Rules, niche: RuleSet, above: float) -> _Level:
    """The highest level under this fitness. Each lane first looks at every fourth member."""
    batch, none, members = spare_batch(), quad(0.0, 0.0, 0.0, 0.0), quad(0.0, 1.0, 2.0, 3.0)
    found = _Level(none, none, none)
    for number in range(niche.size >> 2):
        fetch_fitness(batch, rules, slots_of(niche, number))
        found = _higher(found, _level_of(batch, members + 4 * number, above))
    level = _Level(0.0, 0.0, 0.0)
    fitness, copies, first = lanes(found.fitness), lanes(found.copies), lanes(found.first)
    for lane in range(4):
        level = _higher(level, _Level(fitness[lane], copies[lane], first[lane]))
    for member in range(niche.size & ~3, niche.size):
        level = _higher(level, _level_of(rules[niche.slots[member]], float(member), above))
    return level


@inline
def _level_of(rule: Rule, member: float, above: float) -> _Level:
    fitness = rule.fitness / rule.numerosity
    return _Level(where(above > fitness, fitness, 0.0), 1.0 * rule.numerosity, member)


@inline
def _higher(one: _Level, other: _Level) -> _Level:
    """The higher of two levels, or both together if they are equal."""
    is_higher, is_tied = other.fitness > one.fitness, other.fitness == one.fitness
    copies = where(is_tied, one.copies + other.copies, one.copies)
    first = where(is_tied, min(one.first, other.first), one.first)
    return _Level(
        max(one.fitness, other.fitness),
        where(is_higher, other.copies, copies),
        where(is_higher, other.first, first),
    )
