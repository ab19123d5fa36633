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

from xcs.encoding import packing
from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import EVEN
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers, IntegerTable, array_of, zeros
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.history import History
from xcs.kernel.matching.matcher import Matcher, match_and_predict
from xcs.kernel.matching.register import external_action
from xcs.kernel.population.birth import inherit
from xcs.kernel.population.population import add_copies, insert, new_child
from xcs.kernel.rules.condition import bit_at, copy_words
from xcs.kernel.rules.rule import SPECIFY, Child

EVIDENCE = np.dtype([("count", float), ("ones", float), ("sum", float), ("squares", float)])


class Relevance(Extension):
    places: Integers  # a mask of the relevant places, in the layout of a condition
    evidence: Annotated[NDArray[Any], array_of(EVIDENCE, 2)]  # by external action and bit
    last_situation: Integers
    child: Child

    def __init__(self, agent: Agent) -> None:
        settings = agent.settings
        super().__init__(
            agent,
            places=zeros(settings.symbol_words),
            evidence=zeros((settings.n_external, settings.n_bits), EVIDENCE),
            last_situation=zeros(settings.n_words),
            child=new_child(agent.population),
        )

    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.relevance_threshold > 0

    def saved(self, agent: Agent) -> dict[str, NDArray[Any]]:
        tested = {f"evidence_{name}": self.evidence[name] for name in EVIDENCE.names or ()}
        tested |= {"relevant_places": self.places, "last_situation": self.last_situation}
        return tested if self.evidence.size else {}

    def checks(self, agent: Agent, conditions: IntegerTable) -> dict[str, Any]:
        marks = packing.unpack(self.places[None], agent.settings.n_bits)
        are_bits = np.array_equal(packing.pack(marks, len(self.places))[0], self.places)
        return {"relevant places": are_bits and np.all(marks < 2)}

    def after_matching(self, agent: Agent, matcher: Matcher) -> None:
        """Replace each rule that ignores a relevant bit by one with the situation's value there."""
        population, settings, child, narrowed = agent.population, agent.settings, self.child, 0
        for slot in matcher.match_set:
            if _ignores_relevant(self, population.conditions[slot]):
                inherit(child, population, slot, settings)
                child.fitness = population.rules[slot].fitness
                _heed_relevant(self, child.condition, matcher.situation)
                add_copies(population, slot, -population.rules[slot].numerosity, settings)
                insert(population, child, SPECIFY, settings)
                narrowed += 1
        if narrowed:
            agent.specifications += narrowed
            match_and_predict(population, matcher, settings)

    def after_paying(self, agent: Agent, history: History, number: int) -> None:
        """Count by how much the payoff missed the system's prediction, for each bit's value."""
        settings = agent.settings
        step, situation = history.steps[number], history.situations[number]
        external, miss = external_action(step.action, settings), step.payoff - step.prediction
        if history.is_replayed or _repeats(self.last_situation, situation, settings):
            return  # bumping into a wall twenty times is one piece of evidence
        copy_words(situation, self.last_situation)
        strongest, highest = -1, settings.relevance_threshold**2
        for place in range(settings.n_bits):
            if self.places[place >> 5] >> 2 * (place & 31) & 1:
                continue
            evidence, bit = self.evidence[external, place], bit_at(situation, place)
            evidence.count += 1
            evidence.ones += bit
            product = miss * (bit - evidence.ones / evidence.count)
            evidence.sum += product
            evidence.squares += product**2
            if evidence.sum**2 > highest * evidence.squares:
                strongest, highest = place, evidence.sum**2 / evidence.squares
        if strongest >= 0:
            self.places[strongest >> 5] |= 1 << 2 * (strongest & 31)
            _start_again(self)  # other bits may have looked relevant only through this one

    def at_birth(self, agent: Agent, child: Child, situation: Integers) -> None:
        _heed_relevant(self, child.condition, situation)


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
def _heed_relevant(relevance: Relevance, condition: Integers, situation: Integers) -> None:
    """Give each `#` at a relevant place the situation's value."""
    for word in range(len(relevance.places)):
        condition[word] |= 3 * _ignored(relevance, condition, word) & ~situation[word]
