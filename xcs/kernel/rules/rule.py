"""What a rule holds, a rule in the making, and a set of rules."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import numba
import numpy as np
from numpy.typing import NDArray

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Floats, Indices, Integers, Struct, array_of

# The fields that a step reads and writes. They fill 64 bytes, which the processor fetches at once.
# A batch copies the first four as one quad.
RULE = np.dtype(
    [
        ("prediction", np.float64),
        ("prediction_error", np.float64),  # a fraction of the payoff range
        ("fitness", np.float64),  # of the whole macroclassifier
        ("set_size", np.float64),
        ("time_stamp", np.float64),
        ("generation", np.int64),  # the n-th rule ever made has n, and a free slot has FREE
        ("numerosity", np.int32),
        ("action", np.uint32),
        ("experience", np.int32),
        ("matches", np.int32),  # how often it was in [M] if deletion_niche=match_set, or in [C]
    ],
    align=True,
)
# What is fixed at a rule's birth.
BIRTH = np.dtype([("problem", np.int64), ("origin", np.int64), ("generality", np.float64)])

Rule = Annotated[Any, numba.from_dtype(RULE)]
Rules = Annotated[NDArray[Any], array_of(RULE)]
Births = Annotated[NDArray[Any], array_of(BIRTH)]

FREE = 2**63 - 1
MOST_EXPERIENCE = 2**31 - 1
ORIGINS = ("initial", "covering", "ga", "specify", "split", "drop")
INITIAL, COVERING, GA, SPECIFY, SPLIT, DROP = range(len(ORIGINS))
# The floor of errors and fitness. Zero would be divided by, and far smaller numbers are slow.
TINY = 1e-100


class Child(Struct):
    """A rule before it joins the population."""

    condition: Integers
    action: int
    prediction: float
    prediction_error: float
    fitness: float
    set_size: float
    experience: int
    extras: Floats  # see extra_state.py


class RuleSet(Struct, iterates=("slots", "size")):
    """Rules by their slots. `generation` and `removals` were the population's at the time."""

    slots: Indices
    size: int
    generation: int
    removals: int

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[int]: ...


@inline
def learning_rate(updates: int, settings: Settings) -> float:
    """β, or the rate of a plain average during the first 1/β updates."""
    rate: float = settings.beta if settings.averaging == "none" else max(settings.beta, 1 / updates)
    return rate
