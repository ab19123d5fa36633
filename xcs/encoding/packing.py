"""Packs inputs and conditions into the 64-bit words that `kernel/rules/condition.py` describes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcs.encoding.actions import SYMBOLS

Words = NDArray[np.int64]
_SHIFTS = np.arange(0, 64, 2, dtype=np.int64)


def words_for(n_symbols: int) -> int:
    return -(-n_symbols // 32)


def pack(pairs: NDArray[Any], n_words: int) -> Words:
    """Rows of two-bit values as rows of words."""
    words = np.zeros((len(pairs), n_words), np.int64)
    for word in range(words_for(pairs.shape[1])):
        part = pairs[:, 32 * word : 32 * word + 32].astype(np.int64)
        words[:, word] = np.bitwise_or.reduce(part << _SHIFTS[: part.shape[1]], axis=1)
    return words


def unpack(words: Words, n_symbols: int) -> NDArray[np.uint8]:
    """The first two-bit values of each row of words."""
    octets = np.ascontiguousarray(words[:, : words_for(n_symbols)], "<i8").view(np.uint8)
    bits = np.unpackbits(octets, axis=1, count=2 * n_symbols, bitorder="little")
    return bits[:, ::2] + 2 * bits[:, 1::2]


def symbols_of(texts: Sequence[str], width: int) -> NDArray[np.uint8]:
    """Texts of 0, 1 and #, as rows of 0, 1 and 2."""
    codes = np.frombuffer("".join(texts).replace("#", "2").encode(), np.uint8)
    return (codes - ord("0")).reshape(len(texts), width)


def sensation_words(bits: NDArray[Any], n_words: int) -> Words:
    return pack(bits + 1, n_words)


def sensation_texts(words: Words, n_bits: int) -> list[str]:
    return ["".join(map(str, row)) for row in unpack(words, n_bits) - 1]


def places(start: int, stop: int, n_words: int) -> Words:
    """A mask for the places from `start` up to `stop`: the lower of each one's two bits is set."""
    return pack(np.arange(stop)[None] >= start, n_words)[0]  # type: ignore[no-any-return]


def with_random_bits(sensations: Words, at: Words, stream: np.random.BitGenerator) -> Words:
    """The sensations with random bits at these `places`."""
    if not at.any():
        return sensations
    drawn = stream.random_raw(sensations.shape).view(np.int64)
    return sensations | at + (drawn & at)


def condition_words(texts: Sequence[str], n_words: int) -> Words:
    return pack(2 - symbols_of(texts, len(texts[0]) if texts else 0), n_words)


def condition_texts(words: Words, start: int, stop: int) -> NDArray[np.str_]:
    """These places of each condition, as text."""
    if start == stop:
        return np.full(len(words), "")
    letters = np.array(list(SYMBOLS))[2 - unpack(words, stop)[:, start:]]
    return np.ascontiguousarray(letters).view(f"U{stop - start}").reshape(len(words))


def checked_bits(rows: Any, width: int, what: str) -> NDArray[np.uint8]:
    """Rows of bits from a user's texts, which may hold spaces, or arrays."""
    try:
        values = np.asarray(rows)
    except ValueError:
        raise ValueError(f"{what} must be {width} bits, but these differ in length") from None
    if values.ndim == 1 and all(isinstance(row, str) for row in values):
        texts = ["".join(row.split()) for row in values]
        for text in texts:
            if len(text) != width or text.strip("01"):
                raise ValueError(f"{what} must be {width} bits, each 0 or 1, not {text!r}")
        return symbols_of(texts, width)
    if values.ndim != 2 or values.shape[1] != width or not np.isin(values, (0, 1)).all():
        raise ValueError(f"{what} must be {width} bits, each 0 or 1, in a row of its own")
    return values.astype(np.uint8)
