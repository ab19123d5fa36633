"""Weighing an action set's evidence, each time that it is paid."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.extensions.evidence import revising
from xcs.kernel.extensions.evidence.tallies import Evidence, count_miss, open_tally, read_situation
from xcs.kernel.extensions.evidence.testing import NO_CUT, strongest_cut
from xcs.kernel.population.population import Population, add_copies
from xcs.kernel.rng import Rng
from xcs.kernel.rules.rule import RuleSet, keep_survivors

# A test is dearer than a payoff, so it waits for this many more, or for this share more.
_TEST_GAP, _TEST_SHARE = 8, 1 / 16


@on_demand("weighing_address", when=lambda settings: settings.split_threshold)
def weigh(
    evidence: Evidence,
    population: Population,
    action_set: RuleSet,
    situation: Integers,
    payoff: float,
    settings: Settings,
    rng: Rng,
) -> tuple[int, int]:
    """Count the payoff, and test the rules that are due. Gives how many split and were absorbed."""
    read_situation(evidence, situation, settings)
    for slot in action_set:
        rule = population.rules[slot]
        if evidence.tallies[slot].generation != rule.generation:  # from covering or the GA
            open_tally(evidence, slot, rule.generation, settings.evidence_patience)
        if rule.experience:  # Before that, its prediction is only a guess.
            count_miss(evidence, slot, (payoff - rule.prediction) * settings.error_per_payoff)

    n_split = n_absorbed = 0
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
            n_split += 1
        elif _is_absorbed(evidence, population, action_set, slot, settings):
            add_copies(population, slot, -rule.numerosity, settings)
            n_absorbed += 1
        elif _is_due_for_review(evidence, population, slot, settings):
            _settle(evidence, population, slot, settings)
            if makes_rules and rule.fitness >= settings.drop_fitness:
                revising.try_drops(evidence, population, action_set, slot, situation, settings, rng)
    keep_survivors(population.rules, action_set)
    return n_split, n_absorbed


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
