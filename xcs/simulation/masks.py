"""Which actions are legal at a step. Rules for the others are left out of the match set."""

import numpy as np
from numpy.typing import NDArray

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.matching.prediction_array import excused

# None is every action.
Mask = NDArray[np.bool_] | None


def restrict(matcher: Matcher, mask: Mask, settings: Settings) -> None:
    array = matcher.array
    array.is_illegal[:] = 0 if mask is None else ~mask
    array.n_illegal = n_illegal = int(np.count_nonzero(array.is_illegal))
    array.n_excused = excused(n_illegal, settings)
