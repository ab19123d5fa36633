"""Overrides in Hydra's grammar, each read as an axis of a grid."""

import dataclasses
import itertools
import json
import math
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser, create_functions
from hydra.core.override_parser.types import (
    ChoiceSweep,
    IntervalSweep,
    Override,
    Quote,
    QuotedString,
    RangeSweep,
    ValueType,
)
from hydra.errors import HydraException

from experiments import settings
from experiments.errors import Refused
from tracking import addresses
from xcs.settings.declare import Declaration
from xcs.user_code import own_numbers

# The value of `~key`: whatever a file set is taken back.
UNSET = object()

_KEYWORDS = ("null", "true", "false", "inf", "nan")

Options = Callable[[str], list[str]]


@dataclasses.dataclass(frozen=True)
class Interval:
    """A range to draw from, with both ends included."""

    low: float
    high: float
    log: bool
    whole: bool

    def __str__(self) -> str:
        text = f"interval({self.low},{self.high})"
        return f"tag(log,{text})" if self.log else text

    def at(self, share: float) -> float:
        """The value that this share of all draws lies under."""
        high = self.high + self.whole
        if self.log:
            value = self.low * (high / self.low) ** share
        else:
            value = self.low + (high - self.low) * share
        # Six digits read well in a table, and hide the last bit of a platform's `pow`.
        rounded = math.floor(value) if self.whole else float(f"{value:.6g}")
        return min(max(rounded, self.low), self.high)


Axis = tuple[Any, ...] | Interval


def parse(overrides: Iterable[str], options: Options) -> dict[str, Axis]:
    """The values of each key. `options` lists the names that a key's `glob(...)` picks from."""
    axes: dict[str, Axis] = {}
    for text in overrides:
        key = text.partition("=")[0].lstrip("+~")
        if "=" not in text and not text.startswith("~"):
            word = "a word with an @" if "@" in text else repr(text)  # It may end a password.
            raise Refused(f"{word} is no override: write KEY=VALUE, with no spaces")
        if "://" in key:
            raise Refused("an address is no override: write tracking.uri=ADDRESS")
        settings.check_key(key)
        if key in axes:
            raise Refused(f"{key}: is given twice; for a grid, write {key}=A,B")
        axes[key] = (UNSET,) if text.startswith("~") else _axis(key, text, options)
    return axes


def merged(earlier: Mapping[str, Axis], later: Mapping[str, Axis]) -> dict[str, Axis]:
    """The later axes replace the earlier, but a dict is merged into the one before it."""
    axes = {**earlier, **later}
    for key, axis in later.items():
        if isinstance(axis, tuple) and isinstance(one := earlier.get(key), tuple) and len(one) == 1:
            axes[key] = tuple(over(one[0], value) for value in axis)
    return axes


def over(earlier: Any, later: Any) -> Any:
    """A value that is given over another. As in Hydra, two dicts are merged, at every depth."""
    if not (isinstance(earlier, dict) and isinstance(later, dict)):
        return later
    return earlier | {key: over(earlier.get(key), value) for key, value in later.items()}


def written(value: Any) -> str:
    """One value in Hydra's grammar."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{written(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(written, value))}]"
    if not isinstance(value, str):
        return json.dumps(value).replace("Infinity", "inf")
    is_plain = re.fullmatch(r"[a-z/][\w./:-]*", value, re.ASCII) and value not in _KEYWORDS
    return value if is_plain else QuotedString(value, Quote.single).with_quotes()


def split(line: object, where: str) -> list[str]:
    """The overrides in an experiment's file: one line as for a shell, or a list of them."""
    if isinstance(line, list) and all(isinstance(item, str) for item in line):
        return line
    if line is not None and not isinstance(line, str):
        raise Refused(f"{where}: must be overrides such as `env=mux6 algorithm.beta=0.1,0.2`")
    try:
        return shlex.split(line or "")
    except ValueError as error:
        raise Refused(f"{where}: {error}") from None


def _axis(key: str, text: str, options: Options) -> Axis:
    typed = text.partition("=")[2]
    declaration = settings.declared().get(key)
    is_text = declaration is not None and declaration.kind is str and not declaration.choices
    try:
        override = _parser(key).parse_override(text)
    except (HydraException, RecursionError) as error:
        if is_text:  # Hydra's grammar has no `é` or `#` outside quotes, and paths and rules do.
            return (typed,)
        reason = str(error).partition("\n")[0].partition(" expecting {")[0]
        detail = f" ({reason})" if reason else ""
        raise Refused(f"{key}: can't read the value {typed!r}{detail}") from None

    value = override.value()
    if key in addresses.KEYS and not isinstance(value, str | None):  # as with a comma in a password
        return (typed,)
    if isinstance(value, IntervalSweep):
        return _interval(key, value)
    if not override.is_sweep_override():
        # A name such as 007 or true stays as it was typed, in a list too.
        parts = value if isinstance(value, list) else [value]
        is_changed = value is not None and not all(isinstance(part, str) for part in parts)
        return (typed if is_text and is_changed and not isinstance(value, dict) else value,)
    values = _listed(key, override, options)
    if not values:
        raise Refused(f"{key}: {typed} holds no value")
    return (values,) if key == "seeds" else tuple(values)


def _listed(key: str, override: Override, options: Options) -> Sequence[Any]:
    value: Any = override.value()
    if isinstance(value, RangeSweep):
        return _range(key, value)
    if hasattr(value, "include"):
        return list(value.filter(options(key)))
    # As an override of its own, each value loses its quotes at every depth.
    return [Override(override.type, key, ValueType.ELEMENT, item).value() for item in value.list]


def _parser(key: str) -> OverridesParser:
    """Hydra sorts a range by moving its ends, which gives values that the range never had."""
    functions = create_functions()
    hydras_sort = functions.functions["sort"]

    def sort(*values: Any, sweep: Any = None, list: Any = None, reverse: bool = False) -> Any:
        given = [*values, *filter(None, [sweep])]
        if len(given) == 1 and isinstance(given[0], RangeSweep):
            ordered: Any = sorted(_range(key, given[0]), reverse=reverse)
            return ChoiceSweep(list=ordered)
        return hydras_sort(*values, sweep=sweep, list=list, reverse=reverse)

    functions.functions["sort"] = sort
    return OverridesParser(functions)


def _range(key: str, sweep: RangeSweep) -> Sequence[float]:
    """Counted before it is built, and in decimals, so that 0.1 + 0.2 is 0.3."""
    ends: list[Any] = [sweep.start, sweep.stop, sweep.step]
    if not all(abs(end) < math.inf for end in ends) or not sweep.step:
        raise Refused(f"{key}: a range needs finite ends and a step other than 0")
    start, stop, step = (Fraction(str(end)) for end in ends)
    count = max(0, math.ceil((stop - start) / step))
    most = settings.MOST_SEEDS if key == "seeds" else settings.MOST_POINTS
    if count > most:
        raise Refused(f"{key}: the range has {count:,} values, and the limit is {most:,}")
    if all(isinstance(end, int) for end in ends):
        return range(*ends)
    return [float(value) for value in itertools.islice(itertools.count(start, step), count)]


def _interval(key: str, sweep: IntervalSweep) -> Interval:
    if unknown := sweep.tags - {"log"}:
        raise Refused(f"{key}: an interval's only tag is log, not {min(unknown)}")
    declaration = settings.declared().get(key)
    if key.startswith((settings.OWN, "env.")) and not declaration:  # A user's file declares it.
        declaration = own_numbers.declaration(key.removeprefix(settings.OWN), 0.0)
    return interval(key, sweep.start, sweep.end, "log" in sweep.tags, declaration)


def interval(key: str, low: Any, high: Any, log: bool, declaration: Declaration | None) -> Interval:
    if declaration is None or declaration.kind not in (int, float):
        raise Refused(f"{key}: takes no interval, since it isn't one number")
    with settings.within(key.partition(".")[0] if "." in key else ""):
        low, high = declaration.checked(low), declaration.checked(high)
    if low >= high:
        raise Refused(f"{key}: the interval from {low} to {high} is empty")
    if log and low <= 0:
        raise Refused(f"{key}: a log interval must lie above 0")
    return Interval(low, high, log, whole=declaration.kind is int)
