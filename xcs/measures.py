"""What a measure is, and those that several environments have.

A measure that only one environment has is declared in that environment's class, beside the code
that works it out. Tables, plots, goals, claims and MLflow all go by these declarations.
"""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple


class Best(NamedTuple):
    """The best value that a measure can have, or a bound that no policy is known to attain."""

    value: float
    name: str = "optimum"
    is_attained: bool = True


class Measure(NamedTuple):
    """A number that says how a trial went.

    `lower_is_better` is None where neither way is known to be better. The `source` is `training`
    for what is recorded while a learner learns, and `policy` for a test of its frozen policy. A
    main measure is shown in summaries, and can be a goal unless it is a count.
    """

    name: str
    label: str
    unit: str = ""
    lower_is_better: bool | None = None
    limits: tuple[float, float] = (-math.inf, math.inf)
    source: Literal["training", "policy"] = "training"
    is_main: bool = False
    # What sums up the seeds: the median, where a few lost ones would swamp the mean.
    statistic: Literal["mean", "median"] = "mean"
    form: str = ".3f"

    @property
    def title(self) -> str:
        """The label, with a reminder where the learner was judged on what it learnt from."""
        if self.name == WHOLE_RUN:
            return self.label.replace(", whole run", " over all of training")
        is_running = self.name in ("performance", "system_error")
        return f"{self.label} in training" if is_running else self.label

    @property
    def is_count(self) -> bool:
        return self.form == _WHOLE

    @property
    def perfection(self) -> Best | None:
        """All of a share of which more is better. No learner is perfect over its whole run."""
        is_share = self.limits == (0, 1) and self.lower_is_better is False
        return Best(1) if is_share and self.name != WHOLE_RUN else None

    def to_dict(self) -> dict[str, Any]:
        """Plain data. JSON has no infinity, so the limits are texts."""
        return self._asdict() | {"limits": [str(end) for end in self.limits]}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Measure":
        low, high = map(float, stored["limits"])
        return cls(**stored)._replace(limits=(low, high))

    def of_policy(self, name: str, label: str, **changes: Any) -> "Measure":
        """A main measure of the frozen policy, with this one's unit, direction and limits."""
        tested = self._replace(name=name, label=label, source="policy", is_main=True)
        return tested._replace(**changes)


AMOUNT = (0, math.inf)
_WHOLE = ".0f"


def share(name: str, label: str, **traits: Any) -> Measure:
    """A measure from 0 to 1, of which more is better."""
    return Measure(name, label, "share", False, (0, 1))._replace(**traits)


def _count(name: str, label: str, unit: str, **traits: Any) -> Measure:
    return Measure(name, label, unit, limits=AMOUNT, form=_WHOLE, **traits)


# The mean performance of all exploit problems of a run: the area under its learning curve.
WHOLE_RUN = "mean_performance"
# When a trial first met its goal. One that never did is censored: it would take longer than it ran.
# It is counted in the unit of the trial's budget.
TO_SOLVE, STEPS_TO_SOLVE = "problems_to_solve", "steps_to_solve"
# The same for the task that follows a switch, counted from there.
TO_RECOVER = "problems_to_recover"
TIMES_TO_SOLVE = (TO_SOLVE, STEPS_TO_SOLVE, TO_RECOVER)

# What `performance` can be, and the tests of the frozen policy that go with that.
FRACTION_CORRECT = share("performance", "Fraction correct", is_main=True)
TEST_ACCURACY = FRACTION_CORRECT.of_policy("test_accuracy", "Test accuracy")
RETURN = Measure("performance", "Return", "reward", lower_is_better=False, is_main=True)
POLICY_RETURN = RETURN.of_policy("policy_return", "Return of the frozen policy")
POLICY_LENGTH = Measure("policy_length", "Steps of the frozen policy", "steps", source="policy")

OF_EVERY_TRIAL = (
    Measure(
        "system_error", "System error (share of payoff range)", "share", True, AMOUNT, is_main=True
    ),
    _count("macroclassifiers", "Macroclassifiers", "rules", lower_is_better=True, is_main=True),
    _count("microclassifiers", "Microclassifiers", "rules"),
    share("generality", "Generality", lower_is_better=None),
    _count("problems", "Problems", "problems"),
    _count("exploit_problems", "Exploit problems", "problems"),
    _count("capped_problems", "Problems that were cut off", "problems", lower_is_better=True),
    _count(TO_SOLVE, "Problems to solve", "problems", lower_is_better=True),
    _count(STEPS_TO_SOLVE, "Steps to solve", "steps", lower_is_better=True),
    _count(TO_RECOVER, "Problems to recover", "problems", lower_is_better=True),
    _count("steps", "Steps", "steps", lower_is_better=True),
    _count("coverings", "Coverings", "times"),
    _count("ga_runs", "Runs of the GA", "times"),
    _count("subsumptions", "Subsumptions", "times"),
    _count("specifications", "Rules made more specific", "times"),
    Measure("performance_total", "Total performance"),
    Measure("cpu_seconds", "CPU seconds", "seconds", True, AMOUNT),
)


class Measures(dict[str, Measure]):
    """All that the trials of one kind of environment record, by name."""

    def __init__(self, performance: Measure, *particular: Measure) -> None:
        whole_run = performance._replace(
            name=WHOLE_RUN, label=f"{performance.label}, whole run", is_main=False
        )
        every = (performance, *particular, whole_run, *OF_EVERY_TRIAL)
        super().__init__({one.name: one for one in every})
        self.particular = particular
        self.main = [one.name for one in every if one.is_main]
        # The tests of the frozen policy, of which the first tells most.
        self.of_policy = [one.name for one in particular if one.source == "policy"]
        # The learning curves that are worth a picture.
        shown = [*self.main, *(one.name for one in particular)]
        self.curves = [name for name in dict.fromkeys(shown) if name not in self.of_policy]
        self.goals = [
            one.name
            for one in every
            if one.name in (*self.main, *self.curves)
            and one.lower_is_better is not None
            and not one.is_count
        ]

    def __missing__(self, name: str) -> Measure:
        """Of a user's own measure only the name is known."""
        return Measure(name, name)


def whole_run(results: Mapping[str, Any]) -> float:
    """A finished trial's `mean_performance`, or NaN if it met no exploit problem."""
    count = results.get("exploit_problems")
    return results["performance_total"] / count if count else math.nan
