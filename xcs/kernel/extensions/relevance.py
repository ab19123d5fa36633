"""Finding the input bits on which payoff depends, and keeping every rule specific to them.

A high error may mean that a rule is too general, or only that its payoff is noisy, as it is in a
maze whose cells look alike. A statistical test tells the two apart. If the rules ignore a bit that
matters, the miss (payoff minus prediction) is correlated with that bit. So for each external action
and bit we add up miss × (bit - the bit's mean). The bit is declared relevant once that sum is more
than `relevance_threshold` standard errors from zero.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import EVEN
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.compiler.structs import Integers, Struct, array_of, zeros
from xcs.kernel.history import History
from xcs.kernel.matching.matcher import Matcher, match_and_predict
from xcs.kernel.matching.register import external_action
from xcs.kernel.population.birth import inherit
from xcs.kernel.population.population import Population, add_copies, insert, new_child
from xcs.kernel.rules.condition import bit_at, copy_words
from xcs.kernel.rules.rule import SPECIFY, Child

EVIDENCE = np.dtype([("count", float), ("ones", float), ("sum", float), ("squares", float)])


class Relevance(Struct):
    places: Integers  # a mask of the relevant places, in the layout of a condition
    evidence: Annotated[NDArray[Any], array_of(EVIDENCE, 2)]  # by external action and bit
    last_situation: Integers
    child: Child


def new_relevance(population: Population, settings: Settings) -> Relevance:
    n_tested = settings.n_bits if settings.relevance_threshold else 0
    return Relevance(
        places=zeros(settings.symbol_words),
        evidence=zeros((settings.n_external, n_tested), EVIDENCE),
        last_situation=zeros(settings.n_words),
        child=new_child(population),
    )


@on_demand("narrowing_address", when=lambda settings: settings.relevance_threshold)
def narrow_match_set(
    relevance: Relevance, population: Population, matcher: Matcher, settings: Settings
) -> int:
    """Replace each rule that ignores a relevant bit by one with this situation's value there."""
    child, narrowed = relevance.child, 0
    for slot in matcher.match_set:
        if _ignores_relevant(relevance, population.conditions[slot]):
            inherit(child, population, slot, settings)
            child.fitness = population.rules[slot].fitness
            heed_relevant(relevance, child.condition, matcher.situation)
            add_copies(population, slot, -population.rules[slot].numerosity, settings)
            insert(population, child, SPECIFY, settings)
            narrowed += 1
    if narrowed:
        match_and_predict(population, matcher, settings)
    return narrowed


@on_demand("relevance_address", when=lambda settings: settings.relevance_threshold)
def weigh_evidence(relevance: Relevance, history: History, number: int, settings: Settings) -> None:
    """Count by how much a step's payoff missed the system's prediction, for each bit's value."""
    step, situation = history.steps[number], history.situations[number]
    external, miss = external_action(step.action, settings), step.payoff - step.prediction
    if _repeats(relevance.last_situation, situation, settings):
        return  # bumping into a wall twenty times is one piece of evidence
    copy_words(situation, relevance.last_situation)
    strongest, highest = -1, settings.relevance_threshold**2
    for place in range(settings.n_bits):
        if relevance.places[place >> 5] >> 2 * (place & 31) & 1:
            continue
        evidence, bit = relevance.evidence[external, place], bit_at(situation, place)
        evidence.count += 1
        evidence.ones += bit
        product = miss * (bit - evidence.ones / evidence.count)
        evidence.sum += product
        evidence.squares += product**2
        if evidence.sum**2 > highest * evidence.squares:
            strongest, highest = place, evidence.sum**2 / evidence.squares
    if strongest >= 0:
        relevance.places[strongest >> 5] |= 1 << 2 * (strongest & 31)
        _start_again(relevance)  # other bits may have looked relevant only through this one


@inline
def _repeats(last: Integers, situation: Integers, settings: Settings) -> bool:
    difference = 0
    for place in range(settings.n_bits):
        difference |= bit_at(last, place) ^ bit_at(situation, place)
    return difference == 0


@inline
def _start_again(relevance: Relevance) -> None:
    for row in relevance.evidence:
        for place in range(len(row)):
            row[place].sum = row[place].squares = 0.0


@inline
def _ignored(relevance: Relevance, condition: Integers, word: int) -> int:
    return relevance.places[word] & ~((condition[word] | condition[word] >> 1) & EVEN)


@inline
def _ignores_relevant(relevance: Relevance, condition: Integers) -> bool:
    ignored = 0
    for word in range(len(relevance.places)):
        ignored |= _ignored(relevance, condition, word)
    return ignored != 0


@inline
def heed_relevant(relevance: Relevance, condition: Integers, situation: Integers) -> None:
    """Give each `#` at a relevant place the situation's value."""
    for word in range(len(relevance.places)):
        condition[word] |= 3 * _ignored(relevance, condition, word) & ~situation[word]
