"""Functions of real inputs to approximate: the usual test functions, and a user's own."""

import abc
import contextlib
import dataclasses
import functools
import math
import numbers
import random
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from xcs import defaults, user_code
from xcs.defaults import Defaults
from xcs.environments.regression import Examples, Regression
from xcs.settings.declare import SettingError, code_setting, refuse_unknown, setting
from xcs.user_code import Code

if TYPE_CHECKING:
    from xcs.data.features import Encoder

TEST_POINTS = 10_000
_MOST_NUMBERS = 50_000_000
_LARGEST = 1e30

Bounds = list[tuple[float, float]]


@dataclasses.dataclass(frozen=True, kw_only=True)
class RealFunction(Regression):
    points: int = setting(
        100_000, "At how many random points a function is known.", low=2, high=10_000_000
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.points * len(self.bounds) > _MOST_NUMBERS:
            raise SettingError("points", f"times the inputs may be {_MOST_NUMBERS:,} at most")

    @property
    @abc.abstractmethod
    def bounds(self) -> Bounds:
        """Each input's lowest and highest value."""

    @abc.abstractmethod
    def values(self, points: Any) -> Any:
        """The function at each row."""

    def examples(self, *, test: bool) -> Examples:
        return _examples(self, test)

    @functools.cached_property
    def encoder(self) -> "Encoder":
        from xcs.data.features import Encoder, Real

        names = [f"x{n}" for n in range(len(self.bounds))] if len(self.bounds) > 1 else ["x"]
        return Encoder([Real(n, *ends) for n, ends in zip(names, self.bounds, strict=True)])

    def defaults(self) -> Defaults:
        return defaults.real_function(len(self.bounds))


@user_code.cached(maxsize=4)
def _examples(env: RealFunction, test: bool) -> Examples:
    """The same points for every seed. Each draws them in its own order."""
    import numpy as np

    from xcs.data.table import Column

    low, high = np.array(env.bounds).T
    drawn = np.random.PCG64(int(test)).random_raw((TEST_POINTS if test else env.points, len(low)))
    points = low + (high - low) * ((drawn >> 11) * 2.0**-53)
    inputs = [Column(one.name, points[:, n].copy()) for n, one in enumerate(env.encoder.features)]
    return Examples(inputs, env.values(points))


class Formula(NamedTuple):
    """A function of NumPy and of the inputs, with their bounds and with the range of its values."""

    function: Callable[[Any, Any], Any]
    bounds: Bounds
    lowest: float
    highest: float


def _crossed_ridge(np: Any, x: Any) -> Any:
    ridges = np.maximum(np.exp(-10 * x[0] ** 2), np.exp(-50 * x[1] ** 2))
    return np.maximum(ridges, 1.25 * np.exp(-5 * (x[0] ** 2 + x[1] ** 2)))


def _friedman(np: Any, x: Any) -> Any:
    return 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]


# docs/results/xcsf.md says whose each is.
FORMULAS = {
    "sine": Formula(lambda np, x: 100 * np.sin(2 * np.pi * x[0] / 100), [(0, 100)], -100, 100),
    "diagonal_sine": Formula(lambda np, x: np.sin(2 * np.pi * (x[0] + x[1])), [(0, 1)] * 2, -1, 1),
    "crossed_ridge": Formula(_crossed_ridge, [(-1, 1)] * 2, 0, 1.25),
    "friedman": Formula(_friedman, [(0, 1)] * 5, 0, 30),
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class KnownFunction(RealFunction):
    """A test function for regression."""

    kind = "known_function"

    formula: str

    @property
    def bounds(self) -> Bounds:
        refuse_unknown([self.formula], FORMULAS, "test function")
        return FORMULAS[self.formula].bounds

    def values(self, points: Any) -> Any:
        import numpy as np

        # NumPy's sine can differ in its last bit between processors, so that bit is dropped.
        return FORMULAS[self.formula].function(np, points.T).astype(np.float32).astype(float)

    @property
    def name(self) -> str:
        return self.formula

    @property
    def payoff_range(self) -> float:
        return float(FORMULAS[self.formula].highest - FORMULAS[self.formula].lowest)

    @property
    def payoff_offset(self) -> float:
        return FORMULAS[self.formula].lowest + self.payoff_range / 2


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """So that a function which adds noise from `random` or `np.random` gives the same each time."""
    import numpy as np

    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


@dataclasses.dataclass(frozen=True, kw_only=True)
class OwnRealFunction(RealFunction):
    """A function of yours from real inputs to a number, to approximate."""

    kind = "function"

    # What a sample showed, so that a stranger's results open without running the function.
    seen_range: float = 1.0
    seen_middle: float = 0.0

    function: str | Code | None = code_setting("Your function.")
    inputs: int = setting(1, "How many real inputs it takes.", low=1, high=1000)
    low: float | tuple[float, ...] = setting(
        0.0, "The inputs' lowest value.", low=-_LARGEST, high=_LARGEST, takes_list=True
    )
    high: float | tuple[float, ...] = setting(
        1.0, "The inputs' highest value.", low=-_LARGEST, high=_LARGEST, takes_list=True
    )

    @classmethod
    def create(cls, **options: Any) -> Self:
        if options.get("function") is None:
            raise SettingError("function", "is needed: your function, as mine.py:name")
        env = cls(**options | {"function": user_code.named("function", options["function"])})
        seen = dataclasses.replace(env, points=TEST_POINTS).examples(test=False).targets
        width = float(f"{seen.max() - seen.min():.3g}") or 1.0
        middle = round(float(seen.max() + seen.min()) / 2, 2 - math.floor(math.log10(width))) + 0.0
        return dataclasses.replace(env, seen_range=width, seen_middle=middle)

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "function", user_code.as_code("function", self.function))
        if not (self.seen_range > 0 and all(low < high for low, high in self.bounds)):
            raise SettingError("high", "must be above env.low for every input")

    @property
    def bounds(self) -> Bounds:
        ends = []
        for key, given in (("low", self.low), ("high", self.high)):
            ends.append(given if isinstance(given, tuple) else (given,) * self.inputs)
            if len(ends[-1]) != self.inputs:
                raise SettingError(key, f"has {len(ends[-1])} values, for {self.inputs} inputs")
        return list(zip(*ends, strict=True))

    def values(self, points: Any) -> Any:
        import numpy as np

        function = self.code.load("function")
        with self.code.blamed("function"), _seeded(int(points.tobytes()[:4].hex(), 16)):
            values = [function(point) for point in points.copy()]
        values = [value.item() if getattr(value, "size", 0) == 1 else value for value in values]
        for point, value in zip(points, values, strict=True):
            if not (isinstance(value, numbers.Real) and abs(float(value)) < _LARGEST):
                problem = f"gives {value!r} at {point.tolist()}, and must give one finite number"
                raise SettingError("function", f"{self.name} {problem}")
        return np.array(values, float)

    @property
    def code(self) -> Code:
        assert isinstance(self.function, Code)
        return self.function

    @property
    def name(self) -> str:
        return self.code.name

    @property
    def payoff_range(self) -> float:
        return self.seen_range

    @property
    def payoff_offset(self) -> float:
        return self.seen_middle

    def notes(self) -> list[str]:
        return [f"{self.name}'s values span {self.seen_range:g}, of which errors are fractions"]
