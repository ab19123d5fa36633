"""Declare a setting once: its validation, its YAML default and its row in the docs follow."""

import dataclasses
import difflib
import functools
import math
import numbers
import typing
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

T = TypeVar("T")


class SettingError(ValueError):
    """A parameter, an option or a name that can't be used."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(key, problem)
        self.key = key
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.key}: {self.problem}"


class Need(NamedTuple):
    """What must hold for a setting to have any effect."""

    what: str
    holds: Callable[..., object]


@dataclasses.dataclass(frozen=True)
class Declaration:
    """All that is known of one setting."""

    name: str
    kind: type
    optional: bool
    choices: tuple[str, ...]
    default: Any
    doc: str
    needs: tuple[Need, ...]
    low: float | None = None
    high: float | None = None
    above: float | None = None
    is_code: bool = False
    takes_list: bool = False  # or one value for all
    null: Any = 0  # what compiled code gets for a null, or a function that gives it, as in `Need`

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        if self.is_code:
            text = "FILE.py:NAME"
        elif self.choices:
            text = "one of " + ", ".join(self.choices)
        else:
            text = _KINDS[self.kind]
            if self.above is not None:
                text += f" above {self.above:,} and up to {self.high:,}"
            elif self.low is not None:
                text += f" from {self.low:,} to {self.high:,}"
        if self.takes_list:
            text += ", a list of those"
        return f"{text}, or null" if self.optional else text

    def checked(self, value: Any) -> Any:
        """The value as its declared type, so that 1e4 and 10000 are the same setting."""
        if value is None and self.optional:
            return None
        if self.is_code:  # `xcs.user_code` checks it
            return value
        if self.takes_list and (isinstance(value, list | tuple) or getattr(value, "shape", None)):
            return tuple(map(dataclasses.replace(self, takes_list=False).checked, value))
        if not self._accepts(value):
            hint = suggestion(value, self.choices) if isinstance(value, str) else ""
            raise SettingError(self.name, f"must be {self.allowed}, not {value!r}{hint}")
        return float(value) + 0.0 if self.kind is float else self.kind(value)  # no negative zero

    def unmet(self, *context: object) -> str | None:
        """Why the setting has no effect here, if it has none."""
        what = next((need.what for need in self.needs if not need.holds(*context)), None)
        return what and f"has an effect only with {what}"

    def _accepts(self, value: Any) -> bool:
        is_flag = type(value).__name__ == "bool"  # NumPy's too
        if self.kind is bool:
            return is_flag
        if self.kind is str:
            return isinstance(value, str) and (not self.choices or value in self.choices)
        if is_flag or not isinstance(value, numbers.Real):
            return False
        number: Any = value
        return bool(
            -math.inf < number < math.inf
            and (self.kind is float or number == int(number))
            and (self.low is None or number >= self.low)
            and (self.above is None or number > self.above)
            and (self.high is None or number <= self.high)
        )


_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "a text"}


def setting(
    default: T,
    doc: str,
    *needs: Need,
    low: float | None = None,
    above: float | None = None,
    high: float | None = None,
    takes_list: bool = False,
    null: Any = 0,
) -> T:
    """A dataclass field that users set. Its annotation gives the type and the choices."""
    limits = {"low": low, "above": above, "high": high, "takes_list": takes_list}
    metadata = {"doc": doc, "needs": needs, "null": null}
    return dataclasses.field(default=default, metadata=metadata | limits)


def probability(default: T, doc: str, *needs: Need, null: Any = 0) -> T:
    """A setting from 0 to 1."""
    return setting(default, doc, *needs, low=0, high=1, null=null)


def fraction(default: T, doc: str, *needs: Need) -> T:
    """A setting above 0, and up to 1."""
    return setting(default, doc, *needs, above=0, high=1)


def code_setting(doc: str, *needs: Need) -> Any:
    """A setting that names a user's function."""
    return dataclasses.field(default=None, metadata={"doc": doc, "needs": needs, "is_code": True})


@functools.cache
def declarations(owner: type) -> dict[str, Declaration]:
    """The settings of a dataclass, in their declared order."""
    hints = typing.get_type_hints(owner)
    found = {}
    for field in dataclasses.fields(owner):
        if "doc" not in field.metadata:
            continue
        hint = hints[field.name]
        arguments = typing.get_args(hint)
        optional = type(None) in arguments
        hint = arguments[0] if optional or field.metadata.get("takes_list") else hint
        choices = typing.get_args(hint) if typing.get_origin(hint) is Literal else ()
        kind = str if choices else hint
        found[field.name] = Declaration(
            field.name, kind, optional, choices, field.default, **field.metadata
        )
    return found


class Checked:
    """A base for frozen dataclasses, which checks each setting and gives it its declared type."""

    def __post_init__(self) -> None:
        owner: type = type(self)
        for name, declaration in declarations(owner).items():
            object.__setattr__(self, name, declaration.checked(getattr(self, name)))


def refuse_unknown(given: Iterable[str], known: Iterable[str], what: str) -> None:
    """Raise for the first name that isn't known."""
    names = list(known)
    for name in given:
        if name not in names:
            raise SettingError(name, f"is no {what}{suggestion(name, names, cutoff=0)}")


def suggestion(name: str, known: Iterable[str], cutoff: float = 0.5) -> str:
    """The "; did you mean ...?" that ends a message, or nothing if no known name is near."""
    nearest = difflib.get_close_matches(name.lower(), list(known), n=1, cutoff=cutoff)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def without_defaults(owner: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """The values that differ from their declared defaults."""
    declared = declarations(owner)
    return {k: v for k, v in values.items() if k not in declared or v != declared[k].default}
