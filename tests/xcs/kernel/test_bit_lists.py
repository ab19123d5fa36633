"""Listing a match set and an action set, in both ways, whichever this processor uses."""

import numba
import numpy as np
import pytest

from xcs.kernel.compiler import bit_lists, lines

pytestmark = pytest.mark.bounds
DENSITIES = (0, 0.002, 0.1, 0.25, 0.6, 1)


def as_words(bits):
    return np.packbits(bits, bitorder="little").view(np.int64)


@pytest.mark.parametrize("way", [bit_lists.add_in_rounds, bit_lists.add_by_compressing])
def test_a_words_ones_are_added_in_order(way):
    added = numba.njit(lambda word, places: way(word, 128, places, 3))
    rng = np.random.default_rng(0)
    for density in DENSITIES * 30:
        bits = rng.random(64) < density
        places = np.zeros(3 + bits.sum() + lines.SURPLUS, np.uint32)
        size = added(as_words(bits)[0], places)
        assert places[:size].tolist() == [0, 0, 0, *(128 + np.flatnonzero(bits))]


def test_the_list_does_not_depend_on_how_many_ones_were_expected():
    listed = numba.njit(lambda words, places, guess: bit_lists.list_ones(words, 70, places, guess))
    rng = np.random.default_rng(0)
    for density in DENSITIES:
        for guess in (0, 1000):
            bits = (rng.random(64 * 128) < density) & (np.arange(64 * 128) < 64 * 70)
            places = np.zeros(bits.sum() + lines.SURPLUS, np.uint32)
            size = listed(as_words(bits), places, guess)
            assert places[:size].tolist() == np.flatnonzero(bits).tolist()


@pytest.mark.parametrize("way", [lines.sift_singly, lines.sift_lines])
def test_sifting_keeps_the_items_with_the_key_in_order(way):
    sifted = numba.njit(lambda items, keys, size, kept: way(items, keys, size, 1, kept, 3))
    rng = np.random.default_rng(0)
    for size in range(50):
        for n_keys in (1, 2, 9):
            items = rng.integers(2**32, size=size + lines.SURPLUS, dtype=np.uint32)
            keys = 1 + rng.integers(n_keys, size=len(items), dtype=np.uint32)
            kept = np.zeros(3 + len(items), np.uint32)
            expected = items[:size][keys[:size] == 1]
            assert kept[: sifted(items, keys, size, kept)].tolist() == [0, 0, 0, *expected]
