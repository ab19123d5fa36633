"""Both ways of listing a match set, whichever this processor uses."""

import numba
import numpy as np
import pytest

from xcs.kernel.compiler import bit_lists


@pytest.mark.bounds
@pytest.mark.parametrize("way", [bit_lists.list_in_rounds, bit_lists.list_by_compressing])
def test_the_places_of_the_ones_are_listed_in_order(way):
    listed = numba.njit(lambda words, places, guess: way(words, len(words), places, guess))
    rng = np.random.default_rng(0)
    for density in (0, 0.01, 0.1, 0.25, 0.6, 1):
        for guess in (0, 1000):
            bits = rng.random(64 * 40) < density
            places = np.zeros(bits.sum() + bit_lists.SURPLUS, np.uint32)
            size = listed(np.packbits(bits, bitorder="little").view(np.int64), places, guess)
            assert places[:size].tolist() == np.flatnonzero(bits).tolist()
