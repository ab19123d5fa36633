"""Choosing a parent from a niche."""

import math

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.rng import Rng, below, failures, uniform
from xcs.kernel.rules.rule import Rules, RuleSet


@replaceable("own_selection")
@jit
def select_parent(rules: Rules, niche: RuleSet, settings: Settings, rng: Rng) -> int:
    """The parent's slot."""
    if settings.selection == "tournament":
        return _tournament(rules, niche, settings.log_absent, rng)
    return _roulette(rules, niche, rng)


@inline
def _roulette(rules: Rules, niche: RuleSet, rng: Rng) -> int:
    total = 0.0
    for slot in niche:
        total += rules[slot].fitness
    point = uniform(rng) * total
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
        microclassifiers = 0
        for slot in niche:
            microclassifiers += rules[slot].numerosity
        rank %= microclassifiers
    level = math.inf
    while True:
        level, tied, first = _next_level(rules, niche, level)
        if rank < tied:
            break
        rank -= tied
    rank = below(rng, tied)
    for member in range(first, niche.size):
        slot = niche.slots[member]
        if rules[slot].fitness / rules[slot].numerosity == level:
            rank -= rules[slot].numerosity
            if rank < 0:
                break
    return int(slot)


@inline
def _next_level(rules: Rules, niche: RuleSet, above: float) -> tuple[float, int, int]:
    """The highest fitness of a copy under this one, how many have it, and the first that does."""
    level, tied, first = 0.0, 0, 0
    for member, slot in enumerate(niche):
        rule = rules[slot]
        if rule.fitness >= level:  # That is rare, and spares the others their division.
            fitness = rule.fitness / rule.numerosity
            if level < fitness < above:
                level, tied, first = fitness, 0, member
            tied += rule.numerosity * (fitness == level)
    return level, tied, first
