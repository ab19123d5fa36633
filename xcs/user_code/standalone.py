"""The source of a function or class from a notebook or a script, with all that it needs to run."""

import ast
import dis
import functools
import inspect
import linecache
import numbers
import re
import sys
import textwrap
import types
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from xcs.settings.declare import SettingError
from xcs.user_code import own_numbers, syntax


def standalone(key: str, function: types.FunctionType) -> str:
    seen: set[str] = set()
    source = _standalone(key, function, seen)
    # An environment's function has no declarations.
    for table in (own_numbers.PARAMETERS, own_numbers.STATE) if "own_" in key else ():
        if table not in seen and isinstance(declared := function.__globals__.get(table), dict):
            plain = {name: getattr(v, "tolist", lambda v=v: v)() for name, v in declared.items()}
            source += f"\n{table} = {plain!r}\n"
    return source


def standalone_class(key: str, cls: type, seen: set[str]) -> str:
    """`inspect` finds no class of a notebook, so its text is sought around one of its methods."""
    method = first_method(key, cls)
    line, text = method.__code__.co_firstlineno, "".join(inspect.findsource(method)[0])
    classes = (node for node in syntax.nodes(text) if isinstance(node, ast.ClassDef))
    source = ast.unparse([c for c in classes if c.lineno < line <= (c.end_lineno or 0)][-1])
    seen.add(cls.__name__)
    names = _names(compile(source, "", "exec")) & method.__globals__.keys()
    return "\n".join([*_definitions(key, names, method.__globals__, method, seen), source, ""])


def first_method(key: str, cls: type) -> types.FunctionType:
    written = (one for one in vars(cls).values() if inspect.isfunction(one))
    for method in (one for one in written if not one.__name__.startswith("__")):
        return method
    raise SettingError(key, f"{cls.__name__} has no method of its own: put it in a file to save it")


def _standalone(key: str, function: types.FunctionType, seen: set[str]) -> str:
    """Source that can run by itself: what the function imports and uses, and then the function."""
    if Path(file := function.__code__.co_filename).is_file():
        linecache.cache.pop(file, None)  # which may hold an earlier version that `Importer` ran
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except OSError:
        source = ""
    if not source or not function.__name__.isidentifier():
        raise SettingError(key, "needs a function made by `def`, in a file or a notebook")
    is_first = not seen
    seen.add(function.__name__)
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    visible = function.__globals__ | {name: cell.cell_contents for name, cell in cells}
    source = source[source.index("def ") :]
    names = (_names(function.__code__) | _in_defaults(source)) & visible.keys()
    lines = list(_definitions(key, names, visible, function, seen))
    # Names in annotations weren't collected above, so annotations mustn't be evaluated.
    if is_first:
        lines.insert(0, "from __future__ import annotations")
    return "\n".join([*lines, source])


@functools.cache
def _names(code: types.CodeType) -> frozenset[str]:
    inner = [_names(part) for part in code.co_consts if isinstance(part, types.CodeType)]
    steps = dis.get_instructions(code)
    read = (step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"))
    return frozenset(read).union(code.co_freevars, *inner)


def _in_defaults(source: str) -> set[str]:
    """The names that the default values of a function's arguments use."""
    lists = (node for node in syntax.nodes(source) if isinstance(node, ast.arguments))
    defaults = (one for each in lists for one in [*each.defaults, *each.kw_defaults] if one)
    return {name for default in defaults for name in syntax.names_read(default)}


def _definitions(
    key: str, names: Iterable[str], values: dict[str, Any], user: types.FunctionType, seen: set[str]
) -> Iterator[str]:
    for name in sorted(names):
        if name not in seen:
            seen.add(name)
            yield _definition(key, name, values[name], user, seen)


def _definition(key: str, name: str, value: Any, user: types.FunctionType, seen: set[str]) -> str:
    if inspect.ismodule(value):
        return f"import {value.__name__} as {name}"
    if isinstance(value, numbers.Real):  # NumPy's too
        value = getattr(value, "item", lambda: value)()
    if type(value) in (bool, int, float, str, tuple, list, dict):
        unknown = {"inf", "nan"} & set(re.findall(r"\w+", repr(value)))
        imports = "from math import inf, nan\n" if unknown else ""
        return f"{imports}{name} = {value!r}"
    value = getattr(value, "py_func", value)
    if inspect.isfunction(value) and value.__module__ == user.__module__:
        return f"{_standalone(key, value, seen)}{name} = {value.__name__}"
    if inspect.isclass(value) and key == "env" and value.__module__ == user.__module__:
        return f"{standalone_class(key, value, seen)}{name} = {value.__name__}"
    # The standard operators have other names where they are defined.
    for known_as, one in vars(sys.modules.get("xcs.operators", types)).items():
        if one is value and known_as.startswith("standard_"):
            return f"from xcs.operators import {known_as} as {name}"
    home, own_name = getattr(value, "__module__", None), getattr(value, "__name__", "")
    if home != user.__module__ and getattr(sys.modules.get(home or ""), own_name, None) is value:
        return f"from {home} import {own_name} as {name}"
    raise SettingError(key, f"{user.__name__} uses {name}: put both in a file, and name that")
