"""Weighing an action set's evidence, each time that it is paid."""

from typing import Any

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers, IntegerTable
from xcs.kernel.extensions.evidence import revising
from xcs.kernel.extensions.evidence.tallies import (
    TALLY,
    Evidence,
    are_sound,
    count_miss,
    new_evidence,
    open_tally,
    read_situation,
)
from xcs.kernel.extensions.evidence.testing import NO_CUT, strongest_cut
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.history import History, is_repeat
from xcs.kernel.population.population import Population, add_copies, keep_survivors
from xcs.kernel.rules.rule import RuleSet

# A test is dearer than a payoff, so it waits for this many more, or for this share more.
_TEST_GAP, _TEST_SHARE = 8, 1 / 16


class Weighing(Extension):
    evidence: Evidence

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent, evidence=new_evidence(agent.population, agent.settings))

    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.split_threshold > 0 and not settings.n_terms

    def saved(self, agent: Agent) -> dict[str, Any]:
        evidence, used = self.evidence, slice(agent.population.n_slots)
        tallies = {f"tally_{name}": evidence.tallies[name][used] for name in TALLY.names or ()}
        return {"cells": evidence.cells[used], **tallies}

    def checks(self, agent: Agent, conditions: IntegerTable) -> dict[str, Any]:
        return {"tallies": are_sound(self.evidence, agent.population, conditions, agent.settings)}

    def before_paying(self, agent: Agent, history: History, number: int) -> None:
        # Bumping into a wall twenty times is one piece of evidence.
        if not (history.is_replayed or is_repeat(history, number)):
            _weigh(self.evidence, agent, history.situations[number], history.steps[number].payoff)


@inline
def _weigh(evidence: Evidence, agent: Agent, situation: Integers, payoff: float) -> None:
    """Count the payoff, and test the rules that are due."""
    population, action_set, settings = agent.population, agent.action_set, agent.settings
    rng = agent.rng
    read_situation(evidence, situation, settings)
    for slot in action_set:
        rule = population.rules[slot]
        if evidence.tallies[slot].generation != rule.generation:  # from covering or the GA
            open_tally(evidence, slot, rule.generation, settings.evidence_patience)
        if rule.experience:  # Before that, its prediction is only a guess.
            count_miss(evidence, slot, (payoff - rule.prediction) * settings.error_per_payoff)

    makes_rules = population.problem < settings.condense_from
    for slot in action_set:
        rule, tally = population.rules[slot], evidence.tallies[slot]
        if tally.count < max(tally.next_test, 1) or rule.generation > action_set.generation:
            continue
        tally.next_test = tally.count + max(_TEST_GAP, int(_TEST_SHARE * tally.count))
        cut = strongest_cut(evidence, slot, settings)
        if cut.word != NO_CUT:
            if not makes_rules:
                continue
            revising.split(evidence, population, action_set, slot, cut, situation, settings, rng)
            agent.specifications += 1
        elif _is_absorbed(evidence, population, action_set, slot, settings):
            add_copies(population, slot, -rule.numerosity, settings)
            agent.subsumptions += 1
        elif _is_due_for_review(evidence, population, slot, settings):
            _settle(evidence, population, slot, settings)
            if makes_rules and rule.fitness >= settings.drop_fitness:
                revising.try_drops(evidence, population, action_set, slot, situation, settings, rng)
    keep_survivors(population, action_set)


@inline
def _is_due_for_review(
    evidence: Evidence, population: Population, slot: int, settings: Settings
) -> bool:
    """After the payoffs of its proof, and then at each doubling. An exact rule needn't wait."""
    tally = evidence.tallies[slot]
    is_exact = population.rules[slot].prediction_error < settings.epsilon_0
    is_early = is_exact and not tally.is_settled and tally.count >= settings.evidence_patience
    return bool(is_early or tally.count >= tally.next_review)


@inline
def _is_absorbed(
    evidence: Evidence, population: Population, action_set: RuleSet, slot: int, settings: Settings
) -> bool:
    """Asked at a rule's first payoff and at its reviews."""
    is_due = _is_due_for_review(evidence, population, slot, settings)
    if not (settings.evidence_absorbs and (is_due or evidence.tallies[slot].count == 1)):
        return False
    if revising.is_covered(evidence, population, action_set, population.conditions[slot], settings):
        return True
    return is_due and revising.is_needless(evidence, population, action_set, slot, settings)


@inline
def _settle(evidence: Evidence, population: Population, slot: int, settings: Settings) -> None:
    tally = evidence.tallies[slot]
    tally.is_settled, tally.next_review = True, 2 * tally.count
    if population.rules[slot].prediction_error < settings.epsilon_0:
        tally.proof = settings.evidence_patience  # There is no faint effect left to wait for.
