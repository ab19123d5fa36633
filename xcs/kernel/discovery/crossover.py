"""Crossover of two conditions, the internal ones included. Actions stay with their rules."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.bits import EVEN
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.rng import Rng, below, random_word
from xcs.kernel.rules.rule import Child


@replaceable("own_crossover")
@jit
def crossover(first: Child, second: Child, settings: Settings, rng: Rng) -> None:
    if settings.crossover == "uniform":
        for word in range(settings.n_words):
            coins = random_word(rng)
            is_wide = word >= settings.symbol_words
            _swap(first, second, word, -(coins & 1) if is_wide else (coins & EVEN) * 3)
        return
    if settings.crossover == "one_point":
        one, other = 1 + below(rng, settings.n_places - 1), settings.n_places
    else:
        one, other = below(rng, settings.n_places + 1), below(rng, settings.n_places + 1)
    one, other = _first_bit(one, settings), _first_bit(other, settings)
    for word in range(settings.n_words):
        _swap(first, second, word, _bits_from(one - 64 * word) ^ _bits_from(other - 64 * word))


@inline
def _swap(first: Child, second: Child, word: int, mask: int) -> None:
    difference = (first.condition[word] ^ second.condition[word]) & mask
    first.condition[word] ^= difference
    second.condition[word] ^= difference


@inline
def _first_bit(place: int, settings: Settings) -> int:
    attribute: int = place - settings.n_symbols
    return 2 * place if attribute < 0 else 64 * (settings.symbol_words + attribute)


@inline
def _bits_from(bit: int) -> int:
    return -1 << max(bit, 0) if bit < 64 else 0
