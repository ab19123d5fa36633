"""From the numbers of one observation to a sensation. Only Gymnasium's tasks compile this."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.encoding.shape import FARTHEST, INPUT_BITS, MOST_VALUES
from xcs.kernel.compiler.jit import entry
from xcs.kernel.compiler.structs import Floats, Integers, array_of

# How one number is read: exactly if it has a width, or else by how many cuts it has reached.
SCALE = np.dtype(
    [
        ("word", np.int64),  # counted from the end, if negative
        ("bit", np.int64),
        ("least", np.float64),  # of the numbers that are allowed
        ("most", np.float64),
        ("low", np.float64),
        ("width", np.float64),
        ("cuts", np.float64, MOST_VALUES - 1),  # filled up with NaN
    ]
)
Scales = Annotated[NDArray[Any], array_of(SCALE)]


@entry
def sense(scales: Scales, numbers: Floats, sensation: Integers) -> bool:
    """False if a number isn't allowed. Inputs without a scale are left blank, to be recalled."""
    for word in range(len(sensation)):
        sensation[word] = 0
    for place in range(len(scales)):
        scale, number = scales[place], numbers[place]
        if not scale.least <= number <= scale.most:
            return False
        word = scale.word + len(sensation) if scale.word < 0 else scale.word
        if scale.width:
            share = min(max((number - scale.low) / scale.width, -FARTHEST), FARTHEST)
            sensation[word] = int(share * 2.0**INPUT_BITS)
        else:
            value = 0
            for cut in range(MOST_VALUES - 1):
                value += scale.cuts[cut] <= number
            sensation[word] |= 1 << scale.bit + value
    return True
