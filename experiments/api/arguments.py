"""Python's values as the overrides of a command line, so that both mean the same."""

import dataclasses
import inspect
import numbers
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from experiments import settings
from experiments.errors import Refused
from experiments.sweep import grid, overrides
from xcs import user_code
from xcs.user_code import Code

# A list under one of these keys is one value, unless it is a list of lists.
_TAKE_A_LIST = (*settings.LISTS, "env.ignore", "env.categories", "env.limit")
_SECTIONS = (*settings.BASES, "solved", "algorithm.own")


class Arguments:
    """`texts` are the overrides. A function is written `<name>` there, and kept in `functions`."""

    def __init__(self, given: Iterable[Any]) -> None:
        self.functions: dict[str, dict[str, Code]] = {}
        self.texts = [text for one in given for text in self._texts(one)]

    def _texts(self, given: Any) -> Iterator[str]:
        if isinstance(given, str):
            yield from _words(given)
        elif isinstance(given, Mapping):
            for key, value in _flat(given):
                yield f"{key}={self._axis(key, value)}"
        elif isinstance(given, list | tuple):
            for one in given:
                yield from self._texts(one)
        else:
            raise TypeError(f'An override is a text such as "env=mux6" or a mapping, not {given!r}')

    def _axis(self, key: str, value: Any) -> str:
        settings.check_key(key)
        is_path, value = isinstance(value, os.PathLike), _plain(value)
        one = settings.declared().get(key)
        is_text = one and one.kind is str and not (one.choices or one.is_code)
        if isinstance(value, str) and not is_path and not is_text:
            return value  # It may be Hydra's grammar, such as "interval(0,1)".
        if isinstance(value, range) and key == "seeds" and value:
            return str(grid.written(value))
        if not isinstance(value, list | range):
            return self._written(key, value)
        if not value:
            raise Refused(f"{key}: the list is empty")
        is_nested = key != "paired" and all(isinstance(one, list) for one in value)
        if key in _TAKE_A_LIST and not is_nested:
            return self._written(key, list(value))
        return ",".join(self._written(key, one) for one in value)

    def _written(self, key: str, value: Any) -> str:
        declaration = settings.declared().get(key)
        if callable(value) and declaration and declaration.is_code:
            with settings.within(""):
                code = user_code.as_code(key, value)
            known, name = self.functions.setdefault(key, {}), _name(value)
            while known.get(f"<{name}>", code) != code:
                name += "_"
            known[value := f"<{name}>"] = dataclasses.replace(code, written=name)
        try:
            return overrides.written(value)
        except TypeError:
            problem = f"must be a number, a text, None or a list of those, not {value!r}"
            raise Refused(f"{key}: {problem}") from None


def _name(function: Any) -> str:
    """Functions from one factory share a name, so the values that they enclose are part of it."""
    function = getattr(function, "py_func", function)
    enclosed = inspect.getclosurevars(function).nonlocals.items()
    values = [
        f"{name}={value}" for name, value in enclosed if isinstance(value, numbers.Real | str)
    ]
    return f"{function.__name__}({','.join(values)})" if values else str(function.__name__)


def _words(text: str) -> list[str]:
    """A text is one override, or several as a shell would take them."""
    try:
        words = shlex.split(text)
    except ValueError:
        return [text]
    is_several = len(words) > 1 and all(re.match(r"~|\+*[\w.]+=", word) for word in words)
    return words if is_several or not words else [text.strip()]


def _flat(values: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        key = f"{prefix}{name}"
        if isinstance(value, Mapping) and key in _SECTIONS:
            yield from _flat(value, f"{key}.")
        else:
            yield key, value


def _plain(value: Any) -> Any:
    """Without NumPy's types, tuples and paths."""
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
