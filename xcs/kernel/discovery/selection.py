"""Choosing a parent from a niche."""

import math

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.quad_arithmetic import where
from xcs.kernel.compiler.quads import lanes, load, quad, store, total, whole_lanes
from xcs.kernel.compiler.structs import Floats
from xcs.kernel.population.population import sums_of
from xcs.kernel.rng import Rng, below, failures, uniform
from xcs.kernel.rules.batch import fetch, fill_up, slots_of, spare_batch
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
    n_batches, copies = _note_standings(rules, niche)
    if rank >= copies:
        rank %= copies
    level = math.inf
    while True:
        level, tied = _next_level(niche.standings, n_batches, level)
        if rank < tied:
            break
        rank -= tied
    rank = below(rng, tied)
    for number in range(n_batches):
        is_tied = load(niche.standings, 8 * number) == level
        of_level = where(is_tied, load(niche.standings, 8 * number + 4), 0.0)
        if total(of_level) > 0:
            for lane, its_copies in enumerate(whole_lanes(of_level)):
                rank -= its_copies
                if rank < 0:
                    return int(niche.slots[4 * number + lane])
    return int(niche.slots[0])


@inline
def _note_standings(rules: Rules, niche: RuleSet) -> tuple[int, int]:
    """For each four members, write the fitness of one copy, and then their numbers of copies.

    Gives how many such fours there are, and how many copies in all.
    """
    n_batches, batch, copies = fill_up(niche, rules), spare_batch(), quad(0.0, 0.0, 0.0, 0.0)
    for number in range(n_batches):
        fetch(batch, rules, slots_of(niche, number))
        store(niche.standings, 8 * number, batch.fitness / batch.numerosity)
        store(niche.standings, 8 * number + 4, batch.numerosity)
        copies += batch.numerosity
    return n_batches, int(total(copies))


@inline
def _next_level(standings: Floats, n_batches: int, above: float) -> tuple[float, int]:
    """The highest fitness of a copy under this one, and how many copies have it."""
    highest = tied = quad(0.0, 0.0, 0.0, 0.0)
    for number in range(n_batches):
        fitness = load(standings, 8 * number)
        highest = max(highest, where(above > fitness, fitness, 0.0))
    level = max(lanes(highest))
    for number in range(n_batches):
        tied += where(load(standings, 8 * number) == level, load(standings, 8 * number + 4), 0.0)
    return level, int(total(tied))
