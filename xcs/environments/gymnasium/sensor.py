"""Turning an observation's numbers into a sensation, which is done at each step of an episode."""

import functools
import math
import struct
from collections.abc import Sequence

import numpy as np

from xcs.data.features import Feature, Real
from xcs.encoding.packing import Words
from xcs.environments.gymnasium import observations
from xcs.environments.gymnasium.observations import Input
from xcs.kernel.compiler.direct import direct
from xcs.kernel.trial import sensing
from xcs.kernel.trial.sensing import Scales


def scales_of(features: Sequence[Feature | Real], places: Sequence[tuple[int, int]]) -> Scales:
    """A real number beyond its bounds is allowed, and falls into the outermost bin."""
    scales = np.zeros(len(features), sensing.SCALE)
    scales["least"], scales["most"], scales["cuts"] = -math.inf, math.inf, math.nan
    for scale, feature, place in zip(scales, features, places, strict=False):
        scale["word"], scale["bit"] = place
        if isinstance(feature, Real):
            scale["low"], scale["width"] = feature.low, feature.width
        elif feature.cuts is not None:
            scale["cuts"][: len(feature.cuts)] = feature.cuts
        else:
            values = list(map(int, feature.labels))
            scale["least"], scale["most"] = values[0], values[-1]
            scale["cuts"][: len(values) - 1] = values[1:]
    return scales


class Sensor:
    """Each thread needs its own one."""

    def __init__(self, inputs: Sequence[Input], scales: Scales) -> None:
        self._inputs, self._scales, self._has_digits = inputs, scales, len(scales) > len(inputs)
        self._values = np.empty(len(scales))
        # Packing is quicker than NumPy's assignment, and takes only the right count of numbers.
        layout = struct.Struct(f"{len(scales)}d")
        self._write = functools.partial(layout.pack_into, self._values.data, 0)
        self._sense = direct(sensing.sense)

    def sense(self, numbers: Sequence[float], sensation: Words) -> None:
        values = observations.in_digits(self._inputs, numbers) if self._has_digits else numbers
        try:
            self._write(*values)
            if self._sense(self._scales, self._values, sensation):
                return
        except struct.error:
            pass
        observations.check(self._inputs, numbers)  # which names the fault
        raise ValueError(f"An observation can't hold {numbers}")
