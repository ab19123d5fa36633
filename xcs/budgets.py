"""How long a learner trains: for so many problems, or for so many steps."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Protocol

from xcs.settings.declare import SettingError

Unit = Literal["problems", "steps"]
UNITS: tuple[Unit, ...] = ("problems", "steps")
_FEWEST_MARKS = 100


class Counting(Protocol):
    @property
    def problems(self) -> int: ...
    @property
    def steps(self) -> int: ...


class Budget(NamedTuple):
    """A budget in steps ends with the problem in which they are reached.

    Its unit is the trial's clock: that of its curves, its windows and its time to solve.
    """

    size: int
    unit: Unit = "problems"

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> "Budget | None":
        """The one that is given under the name of its unit, if any is."""
        given = [cls(values[unit], unit) for unit in UNITS if values.get(unit) is not None]
        if given[1:]:
            raise SettingError("steps", "can't be given together with problems; set one to null")
        return given[0] if given else None

    def as_dict(self) -> dict[str, Any]:
        return {self.unit: self.size}

    def spent_by(self, learner: Counting) -> int:
        return learner.steps if self.unit == "steps" else learner.problems

    @property
    def marks(self) -> list[int]:
        """Round moments, up to its end. A trial with a budget in steps is recorded at these."""
        gaps = (digit * 10**power for power in range(19) for digit in (1, 2, 5))
        gap = max((one for one in gaps if one * _FEWEST_MARKS <= self.size), default=1)
        return [*range(gap, self.size, gap), self.size]
