"""The real-valued multiplexer (Wilson 2000), the usual test of interval conditions."""

import dataclasses
import functools
import math
from typing import TYPE_CHECKING, Any

from xcs import defaults
from xcs.defaults import Defaults
from xcs.environments.boolean import BooleanFunction, Multiplexer

if TYPE_CHECKING:
    from xcs.data.features import Encoder


@dataclasses.dataclass(frozen=True, kw_only=True)
class RealMultiplexer(BooleanFunction):
    """A multiplexer whose inputs are numbers from 0 to 1, each of which counts as 1 from 0.5."""

    kind = "rmux"

    def __post_init__(self) -> None:
        super().__post_init__()
        self.address_bits  # noqa: B018  (refuses a size that no multiplexer has)

    @property
    def address_bits(self) -> int:
        return Multiplexer(bits=self.bits).address_bits

    @functools.cached_property
    def encoder(self) -> "Encoder":
        from xcs.data.features import Encoder, Real

        return Encoder([Real(f"x{number}", 0.0, 1.0) for number in range(self.bits)])

    @functools.cached_property
    def sensed_bits(self) -> int:
        return 0

    @property
    def n_intervals(self) -> int:
        return self.bits

    @property
    def attributes(self) -> tuple[()]:
        return ()

    @property
    def n_inputs(self) -> float:
        return math.inf

    def defaults(self) -> Defaults:
        return defaults.real_multiplexer(self.bits)

    def _in_world(self) -> dict[str, Any]:
        return {"bits": self.address_bits, "random_reals": self.bits}
