"""Covering: making new rules when too few of the population's rules match the situation."""

from xcs.kernel import seams
from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import apart, inline, jit
from xcs.kernel.compiler.on_demand import always, on_demand
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.matching.matcher import Matcher, match_and_predict
from xcs.kernel.matching.prediction_array import PredictionArray, has_action, has_move, is_legal
from xcs.kernel.matching.register import external_action
from xcs.kernel.population.birth import finish, start_afresh
from xcs.kernel.population.population import Population, add_copies, delete_down_to, insert, sums_of
from xcs.kernel.rng import Rng, below, chance
from xcs.kernel.rules import intervals, wide_attributes
from xcs.kernel.rules.condition import HASH, bit_at, set_symbol
from xcs.kernel.rules.rule import COVERING, RuleSet

# In a small population, deletion may remove rules as fast as covering adds them. So that a step
# always ends, it makes at most θ_mna plus this many rules.
_SPARE_COVERINGS = 100
_ANY = -1


@inline
def needs_covering(
    population: Population, match_set: RuleSet, array: PredictionArray, settings: Settings
) -> bool:
    if settings.covering == "missing_actions":  # Butz and Wilson 2002
        return _missing_entries(array, settings) > 0 or _missing_moves(array, settings) > 0
    if match_set.size == 0:  # Wilson 1995, sections 3.3 and 3.6
        return True
    return _prediction(population, match_set, array, settings) < _threshold(population, settings)


@inline
def _threshold(population: Population, settings: Settings) -> float:
    return float(settings.phi * (population.total_prediction / population.numerosity))


@inline
def _prediction(
    population: Population, match_set: RuleSet, array: PredictionArray, settings: Settings
) -> float:
    if settings.covering_compares == "best":
        best: float = array.predictions[0]
        for entry in range(1, array.size):
            best = max(best, array.predictions[entry])
        return best
    if settings.covering_compares == "mean":
        return array.total_prediction / sums_of(population.rules, match_set).numerosity
    return array.total_prediction


@inline
def _missing_entries(array: PredictionArray, settings: Settings) -> int:
    missing: int = settings.theta_mna - array.n_excused - array.size
    return missing


@inline
def _missing_moves(array: PredictionArray, settings: Settings) -> int:
    """How many external actions [M] must still get, whatever θ_mna says."""
    missing = 0
    for move in range(settings.n_external if settings.cover_every_move else 0):
        missing += not (array.is_illegal[move] or has_move(array, move, settings))
    return missing


@jit
def cover_and_predict(agent: Agent, matcher: Matcher) -> None:
    """Add rules that match the situation, and form [M] and the prediction array again."""
    population, settings = agent.population, agent.settings
    repeats = settings.covering == "missing_actions" or settings.covering_repeats
    if settings.covering == "low_prediction" and settings.covering_replaces:
        _delete_low_rules(population, matcher.match_set, settings)
    for _ in range(settings.theta_mna + _SPARE_COVERINGS if repeats else 1):
        _add_rule(agent, matcher, _ANY)
        if not needs_covering(population, matcher.match_set, matcher.array, settings):
            return


@apart
def _delete_low_rules(population: Population, match_set: RuleSet, settings: Settings) -> None:
    """Covering "replaces" the rules whose predictions have fallen (Lanzi 1998, section 4.2)."""
    threshold = _threshold(population, settings) if match_set.size else 0.0
    for slot in match_set:
        if population.rules[slot].prediction < threshold:
            add_copies(population, slot, -population.rules[slot].numerosity, settings)


@inline
def cover_action(agent: Agent, matcher: Matcher, action: int) -> None:
    """Add a rule with this action, unless [M] has one."""
    if not has_action(matcher.array, action):
        _add_rule(agent, matcher, action)


@on_demand(when=always)
def _add_rule(agent: Agent, matcher: Matcher, action: int) -> None:
    population, settings, rng = agent.population, agent.settings, agent.rng
    child = agent.first_child
    start_afresh(child, population, settings)
    cover(child.condition, matcher.situation, settings, rng)
    child.action = covering_action(matcher.array, settings, rng) if action == _ANY else action
    seams.at_birth(agent, child, matcher.situation)
    finish(child, COVERING, matcher.situation, settings, rng)
    if action != _ANY:  # whatever a user's own_birth has made of it
        child.action = action
    # Room is made first, so that [M] holds the new rule at least.
    delete_down_to(population, settings.population_size - 1, settings, rng)
    insert(population, child, COVERING, settings)
    agent.coverings += 1
    match_and_predict(population, matcher, settings)


@replaceable("own_covering")
@jit
def cover(condition: Integers, situation: Integers, settings: Settings, rng: Rng) -> None:
    """Fill in a new condition: each place is `#` with the chance P#, or the situation's value."""
    for place in range(settings.n_symbols):
        p_hash = settings.p_hash if place < settings.n_bits else settings.p_hash_internal
        set_symbol(condition, place, HASH if chance(rng, p_hash) else bit_at(situation, place))
    for word in range(settings.symbol_words, settings.first_interval):
        if not chance(rng, settings.p_hash_wide):
            attribute = word - settings.symbol_words
            condition[word] = wide_attributes.around(situation[word], attribute, settings, rng)
    for word in range(settings.first_interval, settings.n_words):
        if not chance(rng, settings.p_hash_wide):
            condition[word] = intervals.around(situation[word], settings, rng)


@jit
def covering_action(array: PredictionArray, settings: Settings, rng: Rng) -> int:
    """A random legal action: where covering is for missing actions, one that [M] lacks."""
    action = _random_action(settings.p_hash_action, settings, rng)
    # The last of the θ_mna entries are kept for the moves that have none yet.
    needs_new_move = _missing_moves(array, settings) >= max(_missing_entries(array, settings), 1)
    while not is_legal(array, action, settings) or (
        settings.covering == "missing_actions"
        and (
            has_move(array, external_action(action, settings), settings)
            if needs_new_move
            else has_action(array, action)
        )
    ):
        # Further tries give 0, 1 and `#` the same chance, or P# = 1 could never find another.
        action = _random_action(1 / 3, settings, rng)
    return action


@jit
def _random_action(p_hash: float, settings: Settings, rng: Rng) -> int:
    internal = 0
    for _ in range(settings.memory_bits):
        leaves_bit = settings.internal_actions == "ternary" and chance(rng, p_hash)
        internal = 3 * internal + (HASH if leaves_bit else below(rng, 2))
    action: int = below(rng, settings.n_external) + settings.n_external * internal
    return action
