"""Builds an environment's compiled form, which `kernel/trial/world.py` describes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from xcs.encoding import packing
from xcs.kernel.compiler.structs import zeros
from xcs.kernel.rng import Rng
from xcs.kernel.trial import policy
from xcs.kernel.trial.world import World


def new_world(
    n_words: int,
    random_places: range,
    *,
    sensations: Sequence[str] | packing.Words = ("",),
    weights: Sequence[float] = (),
    optimal_conditions: Sequence[str] = (),
    **fields: Any,
) -> World:
    """Each state has a sensation, to which random bits are added, and a weight as the first one."""
    if not isinstance(sensations, np.ndarray):
        bits = packing.symbols_of(sensations, len(sensations[0]))
        sensations = packing.sensation_words(bits, n_words)
    arrays = {
        "outcomes": zeros((0, 0)),
        "own_bits": zeros(0),
        "places": zeros(0),
        "targets": zeros(0, float),
        "move_rewards": zeros((0, 0), float),
    }
    arrays |= {k: np.asarray(fields[k], empty.dtype) for k, empty in arrays.items() if k in fields}
    return World(
        sensations=sensations,
        shares=np.cumsum(weights, dtype=float) / (sum(weights) or 1),
        random_bits=packing.places(random_places.start, random_places.stop, n_words),
        optimal_conditions=packing.condition_words(optimal_conditions, n_words),
        rng=Rng(),
        sensation=zeros(n_words),
        **fields | arrays,
    )


def first_inputs(world: World, count: int, n_bits: int) -> list[str]:
    """The inputs with which so many problems begin."""
    sensations = np.empty((count, len(world.sensation)), np.int64)
    policy.sample_sensations(world, sensations)
    return packing.sensation_texts(sensations, n_bits)
