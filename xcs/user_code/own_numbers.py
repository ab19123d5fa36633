"""The numbers that a user's file declares: its operators' `PARAMETERS`, and each rule's `STATE`.

Both are read from the source without running it, so that a stranger's results can be looked at.
"""

import ast
import dataclasses
import functools
import keyword
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeGuard

from xcs.settings.declare import Declaration, SettingError, suggestion
from xcs.user_code import syntax
from xcs.user_code.code import Code

PARAMETERS, STATE = "PARAMETERS", "STATE"
# Whole numbers are stored as floats, which hold them exactly up to here.
_LARGEST = 10**15

# The names that a rule already has, in the kernel or in a listing.
RULE_NAMES = {
    *("condition", "action", "prediction", "prediction_error", "fitness", "numerosity"),
    *("experience", "set_size", "time_stamp", "generation", "matches", "extras", "rule"),
    *("class", "internal_condition", "internal_action", "generality", "origin", "born"),
    *("trial", "configuration", "seed", "label", "merit", "optimal", "formula"),
}


class OwnNumbers(NamedTuple):
    """Each parameter's default, and the value at which each number of a rule's state starts."""

    parameters: dict[str, Any]
    state: dict[str, float]
    sources: dict[str, tuple[str, str]]  # for each name, the key and the file that declare it


def declared(codes: Mapping[str, Code]) -> OwnNumbers:
    """What the code under these keys declares, together, in the order of the names."""
    found: dict[str, dict[str, tuple[Any, str]]] = {PARAMETERS: {}, STATE: {}}
    sources: dict[str, tuple[str, str]] = {}
    for key, code in codes.items():
        for source, file in zip(code.sources, code.files, strict=True):
            for table, known in found.items():
                try:
                    values = _table(source, table)
                except ValueError as error:
                    raise SettingError(key, f"{file}: {table} {error}") from None
                for name, value in values.items():
                    sources.setdefault(name, (key, file))
                    first, where = known.setdefault(name, (value, file))
                    if repr(first) != repr(value):
                        problem = f"has {name}={value}, but {where} has {name}={first}"
                        raise SettingError(key, f"{file}: {table} {problem}")
        for name in found[PARAMETERS].keys() & found[STATE].keys():
            raise SettingError(key, f"{code.file}: {name} is in both {PARAMETERS} and {STATE}")
    parameters, state = ({n: known[n][0] for n in sorted(known)} for known in found.values())
    return OwnNumbers(parameters, state, sources)


def declaration(name: str, default: Any) -> Declaration:
    """An own parameter as a setting. It has its default's type."""
    plain = Declaration(f"own.{name}", type(default), False, (), default, "", ())
    return dataclasses.replace(plain, low=-_LARGEST, high=_LARGEST) if plain.kind is int else plain


def checked(given: Any, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """A user's values, in their declared types. Undeclared ones are left as they are."""
    if not isinstance(given, Mapping):
        raise SettingError("own", f"must be names with values, as {{'tau': 0.5}}, not {given!r}")
    values = dict(given)
    for name in filter(defaults.__contains__, given):
        default = defaults[name]
        try:
            values[name] = declaration(name, default).checked(given[name])
        except SettingError as error:
            if type(default) is int and isinstance(given[name], float):
                problem = f"must be a whole number like its default, {default}, not {given[name]}"
                raise SettingError(error.key, f"{problem}; or declare it as {default}.0") from None
            raise
    return values


def undeclared(name: str, defaults: Iterable[str]) -> str:
    return f"isn't among the {PARAMETERS} of any operator in use{suggestion(str(name), defaults)}"


@functools.cache
def _table(source: str, table: str) -> dict[str, Any]:
    tree = syntax.parsed(source)
    assigned = [one for one in tree.body if _assigns(one, table)] if tree else []
    if not (tree and assigned):
        return {}
    try:
        values = ast.literal_eval(assigned[-1].value or "")
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        values = None
    # Stored code may have an ordinary variable of this name, whose keys never follow a dot.
    keys = values if isinstance(values, dict) else ()
    if table in syntax.names_read(tree) and syntax.attributes(source).isdisjoint(keys):
        return {}
    if not isinstance(values, dict):
        raise ValueError('must be written out with plain numbers, as in {"rate": 0.04}')
    if syntax.changes(tree, table):
        raise ValueError("must be written out once; a later change to it would have no effect")
    for name, value in values.items():
        if not re.fullmatch(r"[A-Za-z]\w*", str(name), re.ASCII) or keyword.iskeyword(str(name)):
            raise ValueError(f"can't have {name!r}: a name is a word of letters, digits and _")
        if not (isinstance(value, int | float) and abs(value) <= _LARGEST):
            raise ValueError(f"must give {name} a number within ±1e15, not {value!r}")
    return values if table == PARAMETERS else {name: float(v) for name, v in values.items()}


def _assigns(statement: ast.stmt, name: str) -> TypeGuard[ast.Assign | ast.AnnAssign]:
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return False
    targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
    return any(isinstance(target, ast.Name) and target.id == name for target in targets)
