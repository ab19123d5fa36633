"""What each measure is called, which way is better, and which values it can take."""

import math
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from xcs.environments import Environment
from xcs.environments.maze import Maze
from xcs.environments.t_maze import TMaze

# The mean performance of all exploit problems of a run: the area under its learning curve.
WHOLE_RUN = "mean_performance"
# When a trial first met its goal. One that never did is censored: it would take longer than it ran.
TO_SOLVE = "problems_to_solve"


class Measure(NamedTuple):
    """`lower_is_better` is None where neither way is known to be better."""

    label: str
    lower_is_better: bool | None = None
    limits: tuple[float, float] = (-math.inf, math.inf)


_SHARE, _AMOUNT, _STEPS = (0, 1), (0, math.inf), (1, math.inf)
_MEASURES = {
    "test_accuracy": Measure("Test accuracy", False, _SHARE),
    "balanced_accuracy": Measure("Balanced accuracy", False, _SHARE),
    "test_mae": Measure("Mean absolute error in the test", True, _AMOUNT),
    "test_r2": Measure("R² in the test", False, (-math.inf, 1)),
    "optimal_share": Measure("Share of optimal rule set, %[O]", False, _SHARE),
    "policy_steps": Measure("Steps of the frozen policy", True, _STEPS),
    "policy_arrivals": Measure("Share of starts that reach food", False, _SHARE),
    "right_turns": Measure("Right turns of the frozen policy", False, _SHARE),
    "policy_return": Measure("Return of the frozen policy", False),
    "policy_length": Measure("Steps of the frozen policy"),
    "system_error": Measure("System error (share of payoff range)", True, _AMOUNT),
    "macroclassifiers": Measure("Macroclassifiers", True, _AMOUNT),
    "generality": Measure("Generality", None, _SHARE),
    "steps": Measure("Steps", True, _AMOUNT),
    "cpu_seconds": Measure("CPU seconds", True, _AMOUNT),
    TO_SOLVE: Measure("Problems to solve", True, _AMOUNT),
    "capped_problems": Measure("Problems that were cut off", True, _AMOUNT),
    "problems": Measure("Problems", None, _AMOUNT),
    "exploit_problems": Measure("Exploit problems", None, _AMOUNT),
    "microclassifiers": Measure("Microclassifiers", None, _AMOUNT),
    "coverings": Measure("Coverings", None, _AMOUNT),
    "ga_runs": Measure("Runs of the GA", None, _AMOUNT),
    "subsumptions": Measure("Subsumptions", None, _AMOUNT),
    "specifications": Measure("Rules made more specific", None, _AMOUNT),
    "performance_total": Measure("Total performance"),
}


# What `performance` is in each kind of problem.
_PERFORMANCE = {
    "maze": Measure("Steps to food", True, _STEPS),
    "turns": Measure("Share of right turns", False, _SHARE),
    "episodes": Measure("Return", False),
    "regression": Measure("Mean absolute error", True, _AMOUNT),
    "answers": Measure("Fraction correct", False, _SHARE),
}
_TELLING = {
    "policy_steps": "maze",
    "right_turns": "turns",
    "policy_return": "episodes",
    "test_mae": "regression",
}


def kind_of(env: Environment) -> str:
    """The kind of problem, as far as its measures go."""
    if isinstance(env, TMaze):
        return "turns"
    if env.multi_step:
        return "maze" if isinstance(env, Maze) else "episodes"
    return "regression" if env.is_regression else "answers"


def kind_with(measures: Container[str]) -> str:
    """The kind of problem that has these measures, where its environment isn't at hand."""
    return next((kind for name, kind in _TELLING.items() if name in measures), "answers")


def described(name: str, kind: str) -> Measure:
    """A measure by its name, in a kind of problem."""
    if name == WHOLE_RUN:
        return _PERFORMANCE[kind]._replace(label=f"{_PERFORMANCE[kind].label}, whole run")
    return _PERFORMANCE[kind] if name == "performance" else _MEASURES.get(name) or Measure(name)


def whole_run(results: Mapping[str, Any]) -> float:
    """A finished trial's `mean_performance`, or NaN if it met no exploit problem."""
    count = results.get("exploit_problems")
    return results["performance_total"] / count if count else math.nan
