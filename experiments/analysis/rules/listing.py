"""Rules and traces for people, laid out as in Wilson's Figures 2 and 8."""

import fnmatch
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

import xcs
from experiments.errors import Refused
from experiments.text import aligned
from xcs.settings.declare import suggestion
from xcs.user_code import own_numbers

_TESTS = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
    "=": operator.eq,
}
_FILTER = re.compile(rf"\s*(\w+)\s*({'|'.join(_TESTS)})\s*(.*?)\s*")
# Each column that is printed, with its heading and its format.
_PRINTED = {
    "rule": ("Rule", "d"),
    "condition": ("Condition", ""),
    "internal_condition": ("Reg.", ""),
    "action": ("Act.", ""),
    "internal_action": ("Write", ""),
    "prediction": ("Pred.", "z.1f"),
    "merit": ("Merit", "z.1f"),
    "prediction_error": ("Error", ".3f"),
    "fitness": ("Fitn.", ".3f"),
    "numerosity": ("Num.", "d"),
    "experience": ("Exp.", "d"),
    "origin": ("Origin", ""),
    "born": ("Born", "d"),
    "optimal": ("[O]", ""),
    "formula": ("Predicts", ""),
}
# Any other column is a number of a user's STATE.
_OURS = {*_PRINTED, *own_numbers.RULE_NAMES, "last_updates"}
_LEFT = {
    "condition",
    "internal_condition",
    "action",
    "internal_action",
    "origin",
    "optimal",
    "formula",
}


def rule_frame(rules: Mapping[str, Any], env: xcs.Environment | None) -> pd.DataFrame:
    """The rules, and for a Boolean function whether each is in the optimal set."""
    frame = pd.DataFrame(dict(rules))
    optimal = env.optimal_conditions() if env else []
    if optimal and "condition" in frame and "internal_condition" not in frame:
        frame["optimal"] = frame["condition"].isin(optimal)
    return frame


def filtered(rules: pd.DataFrame, filters: Iterable[str]) -> pd.DataFrame:
    """The rules that pass each test, such as `experience>20`, `origin=ga` or `condition=11*`."""
    for text in filters:
        if not (found := _FILTER.fullmatch(text)):
            raise Refused(f"{text!r} is no filter; one looks like experience>20 or origin=ga.")
        name, sign, value = found.groups()
        column, test = _column(rules, name), _TESTS[sign]
        if column.dtype.kind in "iuf":
            try:
                rules = rules[test(column, float(value))]
            except ValueError:
                raise Refused(f"{name} is a number, and {value!r} is none.") from None
        elif test in (operator.eq, operator.ne):
            pattern = fnmatch.translate(value.replace("[", "[[]"))
            rules = rules[test(column.astype(str).str.match(pattern, case=False), True)]
        else:
            raise Refused(f"{name} is text, which takes = or != but not {sign}.")
    return rules


def ordered(
    rules: pd.DataFrame, keys: Iterable[str], ascending: bool, env: xcs.Environment | None = None
) -> pd.DataFrame:
    """Sorted by these columns, and then by numerosity. A prediction's last decimal is left out."""
    names = list(dict.fromkeys([*keys, "numerosity", "fitness"]))
    values = pd.DataFrame({name: _column(rules, name) for name in names})
    values = values.round({"prediction": _decimals(env) - 1})
    return rules.loc[values.sort_values(names, ascending=ascending, kind="stable").index]


def as_text(rules: pd.DataFrame, env: xcs.Environment | None) -> str:
    """Rules or a prediction array. An estimate that has an earlier value shows both."""
    if "merit" in rules and rules["merit"].equals(rules["prediction"]):
        rules = rules.drop(columns="merit")
    special: dict[str, Callable[[Any], str]] = {
        "condition": env.spaced if env else str,
        "action": env.action_text if env else str,
        "optimal": lambda optimal: "yes" if optimal else "",
    }
    in_words = bool(env and env.encoder)
    own = [name for name in map(str, rules) if name not in _OURS and not name.endswith("_before")]
    printed = [name for name in (*_PRINTED, *own) if name in rules]
    if env and env.is_regression:
        printed.remove("action")
    # Formulas, and conditions in words, are long and ragged.
    printed.sort(key=lambda name: (name == "formula", name == "condition" and in_words))
    columns = []
    for name in printed:
        heading, form = _PRINTED.get(name, (name, ".4g"))
        form = f"z.{_decimals(env)}f" if name in ("prediction", "merit") else form
        cells = [special[name](v) if name in special else format(v, form) for v in rules[name]]
        if f"{name}_before" in rules:
            earlier = (format(value, form) for value in rules[f"{name}_before"])
            pairs = zip(earlier, cells, strict=True)
            cells = [now if was == now else f"{was} > {now}" for was, now in pairs]
        columns.append([heading, *cells])
    return aligned(list(zip(*columns, strict=True)), [name in _LEFT for name in printed])


def _decimals(env: xcs.Environment | None) -> int:
    """Those that show a ten-thousandth of the payoff range."""
    return max(4 - round(math.log10(env.payoff_range)), 0) if env else 1


def trace_text(steps: list[dict[str, Any]], env: xcs.Environment) -> Iterator[str]:
    """The paragraphs of a trace."""
    for number, step in enumerate(steps, 1):
        cell = " in row {}, column {}".format(*step["cell"]) if "cell" in step else ""
        register = f", register {step['register']}" if step["register"] else ""
        yield f"Step {number}{cell}: input {env.spaced(step['input'])}{register}"
        yield from _part("Match set", step["match_set"], env)
        yield from _part("Prediction array", step["prediction_array"], env)
        write = f", internal action {step['internal_action']}" if step["internal_action"] else ""
        yield f"  Action {env.action_text(step['action'])}{write}: reward {step['reward']:g}"
        for change in ("updated", "added", "removed"):
            yield from _part(change.capitalize(), step[change], env)


def _part(title: str, columns: Mapping[str, Any], env: xcs.Environment | None) -> Iterator[str]:
    if len(frame := pd.DataFrame(dict(columns))):
        frame = frame.sort_values("action", kind="stable")
        yield f"  {title} ({len(frame):,})\n    " + as_text(frame, env).replace("\n", "\n    ")


def _column(rules: pd.DataFrame, name: str) -> "pd.Series[Any]":
    if name not in rules:
        known = list(map(str, rules))
        raise Refused(
            f"Rules have no {name!r}{suggestion(name, known) or ', but ' + ', '.join(known)}"
        )
    return rules[name]
