"""Large values of a spec, and any data set's table, stored once under the hash of their content."""

import hashlib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tracking.records import FolderError
from tracking.storage import layout
from tracking.storage.files import read_whole, write_whole

_REFERENCE = "$input"
_LARGE = 2000  # bytes of JSON
_TABLE = "table"


def store(root: Path, value: Any, always: bool = False) -> Any:
    """The value with references in place of its large parts, which are written if need be."""
    if isinstance(value, Mapping):
        is_data = _is_data_set(value)
        return {key: store(root, part, is_data and key == _TABLE) for key, part in value.items()}
    if not isinstance(value, str | list | tuple):
        return value
    content = json.dumps(value).encode()
    if len(content) < _LARGE and not always:
        return value
    digest = hashlib.sha256(content).hexdigest()
    path = root / layout.INPUTS / f"{digest}.json"
    if not path.is_file() or read_whole(path) != content:
        write_whole(path, content)
    return {_REFERENCE: digest}


def restore(root: Path, value: Any, tables: Mapping[str, Any]) -> Any:
    """The value as it was before `store`.

    A table that the folder lacks comes from `tables`, by its hash, or else stays a reference.
    """
    if not isinstance(value, Mapping):
        return value
    if (digest := lacking(value)) and not (root / layout.INPUTS / f"{digest}.json").exists():
        return {**value, _TABLE: tables.get(digest, value[_TABLE])}
    if _REFERENCE not in value:
        return {key: restore(root, part, tables) for key, part in value.items()}
    digest = str(value[_REFERENCE])
    path = root / layout.INPUTS / f"{digest}.json"
    if re.fullmatch("[0-9a-f]{64}", digest) and path.is_file():
        content = read_whole(path)
        if hashlib.sha256(content).hexdigest() == digest:
            return json.loads(content)
    raise FolderError(f"{path} is damaged or lost. Running the sweep's command again restores it.")


def table_hash(environment: Mapping[str, Any]) -> str | None:
    """The hash of a data set's table, whether that is there or not. None for other problems."""
    if not _is_data_set(environment):
        return None
    return (
        lacking(environment) or hashlib.sha256(json.dumps(environment[_TABLE]).encode()).hexdigest()
    )


def lacking(environment: Mapping[str, Any]) -> str | None:
    """The hash of a data set's table, if only that is there."""
    if _is_data_set(environment) and isinstance(table := environment[_TABLE], Mapping):
        return str(table[_REFERENCE])
    return None


def without_rows(spec: Mapping[str, Any]) -> Mapping[str, Any]:
    """A spec with only the hash of its table. Up to format 2, a small table lies in the spec."""
    if digest := table_hash(spec.get("environment", {})):
        return {**spec, "environment": {**spec["environment"], _TABLE: {_REFERENCE: digest}}}
    return spec


def _is_data_set(environment: Mapping[str, Any]) -> bool:
    return _TABLE in environment and environment.get("kind") in ("csv", "numeric_csv")
