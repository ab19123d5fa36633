"""Mutation of a child's condition, internal condition and actions, each at its own rate."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.matching.register import external_action, internal_action
from xcs.kernel.rng import Rng, chance, failures, other_than
from xcs.kernel.rules import intervals, wide_attributes
from xcs.kernel.rules.condition import HASH, bit_at, set_symbol, symbol_at
from xcs.kernel.rules.rule import Child


@replaceable("own_mutation")
@jit
def mutate(child: Child, situation: Integers, settings: Settings, rng: Rng) -> None:
    condition, n_places = child.condition, settings.n_places - settings.memory_bits
    place = failures(rng, settings.log_unmutated, n_places)
    while place < n_places:
        attribute = place - settings.n_bits
        word = settings.symbol_words + attribute
        if attribute < 0:
            _mutate_symbol(condition, situation, place, settings, rng)
        elif word < settings.first_interval:
            condition[word] = wide_attributes.mutated(
                condition[word], situation[word], attribute, settings, rng
            )
        else:
            condition[word] = intervals.mutated(condition[word], situation[word], settings, rng)
        place += 1 + failures(rng, settings.log_unmutated, n_places - place - 1)
    for place in range(settings.n_bits, settings.n_symbols):
        if chance(rng, settings.mu_internal):
            _mutate_symbol(condition, situation, place, settings, rng)
    child.action = _mutated_action(child.action, settings, rng)


@inline
def _mutate_symbol(
    condition: Integers, situation: Integers, place: int, settings: Settings, rng: Rng
) -> None:
    symbol = symbol_at(condition, place)
    if settings.mutation == "free":  # Wilson 1995, section 3.6
        symbol = other_than(rng, symbol, 3)
    else:
        symbol = bit_at(situation, place) if symbol == HASH else HASH
    set_symbol(condition, place, symbol)


@inline
def _mutated_action(action: int, settings: Settings, rng: Rng) -> int:
    external, n_external = external_action(action, settings), settings.n_external
    if settings.action_mutation == "symbols":
        base = 3 if n_external == 9 else 2  # Lanzi 1998, section 2.2
        coded = _mutated_digits(external, n_external, base, base, settings.mu_action, rng)
        external = coded if coded < n_external else external
    elif n_external > 1 and chance(rng, settings.mu_action):
        external = other_than(rng, external, n_external)
    if not settings.memory_bits:
        return external
    internal = _mutated_digits(
        internal_action(action, settings),
        settings.n_internal,
        3,
        3 if settings.internal_actions == "ternary" else 2,
        settings.mu_internal_action,
        rng,
    )
    return int(external + n_external * internal)


@jit
def _mutated_digits(number: int, limit: int, base: int, symbols: int, mu: float, rng: Rng) -> int:
    """With the chance `mu`, change each digit of the number to another one below `symbols`."""
    weight = 1
    while weight < limit:
        if chance(rng, mu):
            digit = number // weight % base
            number += (other_than(rng, digit, symbols) - digit) * weight
        weight *= base
    return number
