"""A user's own measure of the population, as further curves."""

import inspect
import math
import numbers
import re
from collections.abc import Callable, Container, Iterable, Mapping
from typing import Any

import numpy as np

from xcs.settings.declare import SettingError
from xcs.user_code import Code, cached

KEY = "own_measure"
# Curves end up in tables beside these.
_TAKEN = re.compile(
    "trial|configuration|seed|status|error|invocation|digest|env|algorithm|variant|inputs|confusion"
    "|policy_.*"
)

Columns = dict[str, np.typing.NDArray[Any]]
Measured = dict[int, dict[str, float]]  # by the number of problems


def loaded(code: Code, taken: Container[str] = ()) -> Callable[[Columns], dict[str, float]]:
    """The measure in a module of its own, so that no learner sees what another left there."""
    function: Callable[[Columns], Any] = code.load(KEY)
    try:
        inspect.signature(function).bind("rules")
    except TypeError:
        raise SettingError(KEY, f"{code.file}: {code.name} must take (rules)") from None
    return lambda rules: _named(code, function(rules), taken)


@cached()
def check(code: Code) -> None:
    loaded(code)


def _named(code: Code, result: Any, taken: Container[str]) -> dict[str, float]:
    """The measure's one number under its own name, or its dict of several."""
    values = result if isinstance(result, Mapping) else {code.name: result}
    for name, value in values.items():
        is_taken = name in taken or _TAKEN.fullmatch(str(name))
        if is_taken or not re.fullmatch(r"\w{1,100}", str(name), re.ASCII):
            raise ValueError(f"{KEY}: a curve can't be named {name!r}; choose another word")
        if not isinstance(value, numbers.Real | np.bool_):
            raise TypeError(f"{KEY}: {name} must be a number, not {type(value).__name__}")
    return {str(name): float(value) for name, value in values.items()}


def as_columns(measured: Measured, problems: Iterable[int]) -> Columns:
    rows = [measured.get(number, {}) for number in problems]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: np.array([row.get(name, math.nan) for row in rows]) for name in names}
