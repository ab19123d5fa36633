"""What counts as solved, and the moments at which a learner is checked."""

from collections.abc import Iterator
from typing import NamedTuple

# The measures that are averages over recent problems. One window of them can be lucky.
ONLINE = ("performance", "system_error")
# What counts as solved by default: a share of right answers, and steps above a maze's optimum.
USUAL_ACCURACY, USUAL_EXCESS = 0.99, 0.05
# In learning steps: what an answer of the frozen policy costs, and a move of it.
ANSWER_COST, MOVE_COST = 0.5, 0.7
_FINEST = 100
_CHECKS_FOR_A_DOUBLING = 8


class Goal(NamedTuple):
    """A level for a measure to reach. An online measure must hold it for `hold` problems."""

    measure: str
    level: float
    lower_is_better: bool
    hold: int | None = None

    def is_met_by(self, value: float) -> bool:
        excess = value - self.level
        return (-excess if self.lower_is_better else excess) >= -1e-12

    def __str__(self) -> str:
        held = f" over {self.hold:,} exploit problems" if self.hold else ""
        return f"{self.measure} {'≤' if self.lower_is_better else '≥'} {self.level:.4g}{held}"


class Finding(NamedTuple):
    """What a check of the frozen policy found, and what it cost.

    A cost is counted in learning steps, and never in seconds, so that a trial repeats exactly. The
    `advance` is what a trial's checks may cost before any learning has paid for them.
    """

    is_met: bool
    cost: float = 0
    advance: float = 0


def usual_hold(multi_step: bool) -> int:
    """Enough exploit problems that a learner 1.5 points short of 99% seldom passes by luck."""
    return 250 if multi_step else 1000


def next_check(problems: int) -> int:
    """The first check after so many problems: every 100 at first, and then 6% to 12% apart.

    The moments depend on nothing else, so a longer trial is checked at all those of a shorter one.
    """
    doublings = (problems // (2 * _CHECKS_FOR_A_DOUBLING * _FINEST)).bit_length()
    step = _FINEST << doublings
    return (problems // step + 1) * step


def checks(budget: int) -> Iterator[int]:
    """The moments of a trial's checks. Its end is one too."""
    moment = 0
    while (moment := next_check(moment)) < budget:
        yield moment
    yield budget


class Stretch:
    """The latest checks that together span the exploit problems for which a level must be held."""

    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        # For each check: the exploit problems so far, and their total performance or the error now.
        self.marks: list[tuple[float, float]] = [(0, 0)]

    def holds(self, exploit_problems: float, value: float) -> bool:
        """Take in a check, and say whether the level has now been held."""
        goal, marks = self._goal, self.marks
        marks.append((exploit_problems, value))
        start = exploit_problems - (goal.hold or 1)
        while marks[1][0] <= start:
            del marks[0]
        if marks[0][0] > start:
            return False
        if goal.measure == "performance":
            return goal.is_met_by((value - marks[0][1]) / (exploit_problems - marks[0][0]))
        return all(goal.is_met_by(error) for _, error in marks)
