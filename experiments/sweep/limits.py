"""Refuses a configuration that is short to write, but would take for ever to expand."""

import contextlib
import dataclasses
import graphlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf

from experiments.errors import Refused
from xcs.installation.files import CONF

MOST_COPIES = 10_000
MOST_LEVELS = 32


@contextlib.contextmanager
def checking() -> Iterator[dict[Path, bool]]:
    """Check each file of a user's that Hydra reads. Yields all files, and which have `defaults`.

    Hydra has no public hook for that, so this raises if a later Hydra goes round the patch.
    """
    read: dict[Path, bool] = {}
    load = OmegaConf.load

    def checked(stream: Any) -> Any:
        file = Path(getattr(stream, "name", ""))
        if file not in read and file.is_file():
            read[file] = not file.is_relative_to(CONF) and _check(file)
        return load(stream)

    OmegaConf.load = staticmethod(checked)  # type: ignore[method-assign,assignment]
    try:
        yield read
    finally:
        OmegaConf.load = staticmethod(load)  # type: ignore[method-assign]
    if not read:
        raise RuntimeError("This Hydra doesn't read with OmegaConf.load, so no file was checked.")


@dataclasses.dataclass
class _Node:
    """A part of a file, with the values and the levels that it would have if it were expanded."""

    anchor: str | None = None
    values: int = 1
    levels: int = 0


def _check(file: Path) -> bool:
    """Go through the file's events, which expands nothing. Gives whether it has `defaults`."""
    anchored: dict[str | None, _Node] = {}
    unclosed = [_Node()]
    copies, has_defaults = 0, False
    with file.open("rb") as stream:
        for event in yaml.parse(stream):
            place = f"{file}, line {getattr(event.start_mark, 'line', 0) + 1}"
            ended = _Node(values=0)
            if isinstance(event, yaml.CollectionStartEvent):
                unclosed.append(_Node(event.anchor, levels=1))
            elif isinstance(event, yaml.CollectionEndEvent):
                ended = unclosed.pop()
                anchored[ended.anchor] = ended
            elif isinstance(event, yaml.ScalarEvent):
                ended, has_defaults = _Node(), has_defaults or event.value == "defaults"
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor in (node.anchor for node in unclosed):
                    raise Refused(f"{place}: the alias *{event.anchor} lies within its own anchor")
                ended = anchored.get(event.anchor, _Node())
                copies += ended.values
            unclosed[-1].values += ended.values
            unclosed[-1].levels = max(unclosed[-1].levels, 1 + ended.levels)
            if copies > MOST_COPIES:
                raise Refused(f"{place}: its aliases copy over {MOST_COPIES:,} values, the limit")
            if len(unclosed) - 1 + ended.levels > MOST_LEVELS:
                raise Refused(f"{place}: is nested over {MOST_LEVELS} levels deep, the limit")
    return has_defaults


def check_references(references: Mapping[str, str]) -> None:
    """Interpolations such as `${problems}` can multiply as aliases do."""
    by_name = {key.rpartition(".")[2]: key for key in references} | {k: k for k in references}
    named = {
        key: [by_name[name] for name in re.findall(r"\$\{\s*\.*([\w.]+)", text) if name in by_name]
        for key, text in references.items()
    }
    copies: dict[str, int] = {}
    with contextlib.suppress(graphlib.CycleError):  # OmegaConf reports that
        for key in graphlib.TopologicalSorter(named).static_order():
            copies[key] = 1 + sum(copies[other] for other in named[key])
            if copies[key] > MOST_COPIES:
                raise Refused(f"{key}: its interpolations copy over {MOST_COPIES:,} values")
