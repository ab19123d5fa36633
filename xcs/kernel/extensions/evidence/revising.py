"""What the evidence leads to: splitting a rule, trying more general ones, or absorbing it."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import apart, inline
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.extensions.evidence.tallies import Evidence, open_tally
from xcs.kernel.extensions.evidence.testing import Cut
from xcs.kernel.population.birth import finish, inherit
from xcs.kernel.population.duplicates import ABSENT
from xcs.kernel.population.population import Population, add_copies, delete_down_to, find, insert
from xcs.kernel.rng import Rng
from xcs.kernel.rules import intervals
from xcs.kernel.rules.condition import is_more_general
from xcs.kernel.rules.rule import DROP, SPLIT, Rule, RuleSet

# A new rule's first prediction counts as at most this many payoffs, unless `inherit_experience`.
_FIRST_EXPERIENCE = 4
# Two noisy rules agree if their predictions are within this share of the error, beyond ε0.
_AGREEMENT = 0.3


@apart
def split(
    evidence: Evidence,
    population: Population,
    action_set: RuleSet,
    slot: int,
    cut: Cut,
    situation: Integers,
    settings: Settings,
    rng: Rng,
) -> None:
    """Replace a rule by one for each side of the cut, each with that side's mean payoff."""
    rule, tally, child = population.rules[slot], evidence.tallies[slot], evidence.child
    tally.is_settled = False
    proof = max(tally.count, settings.evidence_patience)
    for side, count, excess in (
        (cut.outside, tally.count - cut.n_inside, -cut.excess),
        (cut.inside, cut.n_inside, cut.excess),
    ):
        inherit(child, population, slot, settings)
        word, is_exact = child.condition[cut.word], cut.word >= settings.first_interval
        child.condition[cut.word] = intervals.shared(word, side) if is_exact else word | side
        child.prediction += settings.payoff_range * excess / count
        child.fitness = rule.fitness
        child.experience = min(_first_experience(rule, settings), int(count))
        _offer(evidence, population, action_set, SPLIT, proof, situation, settings, rng)
    add_copies(population, slot, -rule.numerosity, settings)
    delete_down_to(population, settings.population_size, settings, rng)


@apart
def try_drops(
    evidence: Evidence,
    population: Population,
    action_set: RuleSet,
    slot: int,
    situation: Integers,
    settings: Settings,
    rng: Rng,
) -> None:
    """For each input that the rule specifies, add a rule that ignores it.

    If that rule settles, it absorbs this one. If it splits, it has found a neighbouring niche.
    """
    rule, child, proof = population.rules[slot], evidence.child, evidence.tallies[slot].proof
    for word in range(settings.n_words):
        left = population.conditions[slot, word]
        while left and rule.generation <= action_set.generation:  # Deletion may take the rule.
            dropped = left & -left if word < settings.symbol_words else left
            left ^= dropped
            inherit(child, population, slot, settings)
            child.condition[word] ^= dropped
            child.experience = _first_experience(rule, settings)
            _offer(evidence, population, action_set, DROP, proof, situation, settings, rng)
            delete_down_to(population, settings.population_size, settings, rng)


@inline
def _first_experience(parent: Rule, settings: Settings) -> int:
    kept: int = parent.experience
    return kept if settings.inherit_experience else min(kept, _FIRST_EXPERIENCE)


@apart
def _offer(
    evidence: Evidence,
    population: Population,
    action_set: RuleSet,
    origin: int,
    proof: int,
    situation: Integers,
    settings: Settings,
    rng: Rng,
) -> None:
    """Insert the child, unless the population has it already, or an exact rule covers it."""
    child = evidence.child
    if is_covered(evidence, population, action_set, child.condition, settings):
        return
    finish(child, origin, situation, settings, rng)
    if find(population, child.condition, child.action) == ABSENT:
        insert(population, child, origin, settings)
        slot = find(population, child.condition, child.action)
        open_tally(evidence, slot, population.generation, proof)


@inline
def is_settled(evidence: Evidence, population: Population, members: RuleSet, slot: int) -> bool:
    """Whether this member of a set is settled, and hasn't been deleted since the set was formed."""
    is_alive = population.rules[slot].generation <= members.generation
    return bool(evidence.tallies[slot].is_settled and is_alive)


@apart
def is_covered(
    evidence: Evidence,
    population: Population,
    action_set: RuleSet,
    condition: Integers,
    settings: Settings,
) -> bool:
    """Whether a settled rule of the set is more general, and exact: its error is under ε0."""
    for other in action_set:
        is_exact = population.rules[other].prediction_error < settings.epsilon_0
        if (
            is_exact
            and is_settled(evidence, population, action_set, other)
            and is_more_general(population.conditions[other], condition, settings)
        ):
            return True
    return False


@inline
def is_needless(
    evidence: Evidence, population: Population, action_set: RuleSet, slot: int, settings: Settings
) -> bool:
    """Whether a more general settled rule agrees with it, on enough payoffs to see a difference."""
    rule = population.rules[slot]
    tolerance = settings.payoff_range * (settings.epsilon_0 + _AGREEMENT * rule.prediction_error)
    for other in action_set:
        if (
            is_settled(evidence, population, action_set, other)
            and evidence.tallies[other].count >= evidence.tallies[slot].proof
            and abs(population.rules[other].prediction - rule.prediction) <= tolerance
            and is_more_general(population.conditions[other], population.conditions[slot], settings)
        ):
            return True
    return False
