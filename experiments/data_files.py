"""Giving a bundle the tables that it holds only the hashes of, from a user's own files."""

import itertools
import os
from collections.abc import Iterable, Sequence
from typing import Any

import xcs
from experiments.errors import Refused
from tracking import Configuration, Folder
from tracking.storage import inputs
from xcs.environments.class_data import ClassData
from xcs.environments.numeric_data import NumericData


def supply(folders: Iterable[Folder], files: Sequence[str | os.PathLike[str]]) -> None:
    """Read each file as the trials did, and refuse one that gives none of their tables."""
    paths = [os.fspath(file) for file in files]
    reasons = dict.fromkeys(paths, "no trial here learnt from a table")
    for folder in folders if paths else ():
        specs = {key: one.spec["environment"] for key, one in folder.configurations.items()}
        tables = {inputs.table_hash(env): folder.configurations[key] for key, env in specs.items()}
        for digest, one in tables.items():
            count = 2 if one.spec["environment"].get("test_rows") else 1
            for chosen in itertools.permutations(paths, count) if digest else ():
                try:
                    env = _read(one, *chosen)
                    reason = f"its rows and columns aren't those of {one.settings.get('env.path')}"
                except xcs.SettingError as error:
                    env, reason = {}, error.problem
                if digest and inputs.table_hash(env) == digest:
                    folder.supplied[digest] = env["table"]
                    reasons = {path: why for path, why in reasons.items() if path not in chosen}
                else:
                    reasons |= {path: reason for path in chosen if path in reasons}
            if len(paths) < count:
                reasons = dict.fromkeys(reasons, "give the test file too, with another --data")
    for path, reason in reasons.items():
        raise Refused(f"--data {path}: {reason}")


def is_whole(folder: Folder, configuration: str) -> bool:
    """Whether the configuration has its table, or needs none."""
    return not inputs.lacking(folder.spec(configuration)["environment"])


def _read(one: Configuration, path: str, test_path: str | None = None) -> dict[str, Any]:
    from xcs.data.options import Options

    options = {key: one.settings.get(f"env.{key}") for key in Options._fields}
    given = {key: value for key, value in options.items() if value is not None}
    data = ClassData.create(path=path, test_path=test_path, fold=None, **given)
    is_numeric = one.spec["environment"]["kind"] == NumericData.kind
    return (NumericData.of(data) if is_numeric else data).to_dict()
