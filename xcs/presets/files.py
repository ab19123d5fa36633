"""The named algorithms. Each is a file of `conf/algorithm/`, which holds its values."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from xcs.installation import files
from xcs.settings import declare
from xcs.settings.declare import SettingError, setting

_FOLDER = files.CONF / "algorithm"
PRESETS = tuple(sorted(path.stem for path in _FOLDER.glob("*.yaml")))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Filling(declare.Checked):
    """The keys of an algorithm's file that say how the values which it leaves open are filled."""

    from_task: Literal["all", "sizes", "table"] = setting(
        "all",
        "Take all of the task's defaults; only those that follow from its size; or all, with room "
        "for a rule for every input and action.",
    )
    pairs_per_action: int | None = setting(
        None, "Makes `theta_mna` this many times the external actions.", low=1, high=10**4
    )


class Preset(NamedTuple):
    """`written` is what its own file says, and `values` adds what it inherits."""

    doc: str
    written: Mapping[str, Any]
    values: Mapping[str, Any]


def read(name: object) -> Preset:
    if not isinstance(name, str) or name not in PRESETS:
        hint = declare.suggestion(str(name), PRESETS, cutoff=0)
        raise SettingError("algorithm", f"{name!r} is no algorithm{hint}")
    return _read(name)


@functools.cache
def _read(name: str) -> Preset:
    """A file's first line says what it is, and `preset` names the one that it starts from."""
    text = (_FOLDER / f"{name}.yaml").read_text("utf-8")
    written = files.parsed(text)
    values = written if written["preset"] == name else {**read(written["preset"]).values, **written}
    doc = text.partition("\n")[0].lstrip("# ")
    return Preset(doc, written, {key: values[key] for key in values if key != "preset"})
