"""What a results folder holds, as plain values."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from numpy.typing import NDArray

Columns = Mapping[str, "NDArray[Any]"]


class FolderError(Exception):
    """A folder or a bundle that can't be used, and why."""


class WriteError(FolderError):
    """The disk refused a write. What was recorded before it is safe."""


@dataclasses.dataclass(frozen=True)
class Configuration:
    """Everything that decides a trial's result, apart from its seed.

    `settings` is for people: each value under the name of its override. `spec` is for the
    engine: plain data that holds the content of any input file. `read` has the path and the hash
    of each file that a user's code is known to have read for it.
    """

    id: str
    settings: Mapping[str, Any]
    spec: Mapping[str, Any]
    read: Sequence[tuple[str, str]] = ()

    def differing_files(self, other: "Configuration") -> list[str]:
        """The files that the two read with different contents. Its own, if edited while it ran."""
        contents = dict(other.read)
        return sorted({path for path, one in self.read if contents.get(path, one) != one})


@dataclasses.dataclass(frozen=True)
class Trial:
    """The outcome of one configuration with one seed. A failed trial has a traceback.

    `machines` describes where it ran. There are several if it went on from a checkpoint elsewhere.
    """

    id: str
    configuration: str
    seed: int
    results: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    curves: Columns = dataclasses.field(default_factory=dict)
    rules: Columns = dataclasses.field(default_factory=dict)
    error: str | None = None
    invocation: int = 0
    machines: Sequence[Mapping[str, str]] = ()

    @property
    def nodes(self) -> list[str]:
        """The names of its machines."""
        return list(dict.fromkeys(each["node"] for each in self.machines if "node" in each))

    @property
    def fullness(self) -> int:
        """0 if it failed, and otherwise 1, plus 1 for its curves and 1 for its rules."""
        return 1 + bool(self.curves) + bool(self.rules) if self.error is None else 0

    @property
    def status(self) -> str:
        """`done` or `failed`."""
        return "done" if self.error is None else "failed"


class Packed(NamedTuple):
    """Trials that succeeded, already in the form in which a folder stores them."""

    trials: Sequence[str]
    content: bytes


def last_line(text: str) -> str:
    """The end of a traceback or a log, which names the error."""
    return text.strip().rpartition("\n")[2]


class Counts(NamedTuple):
    """How far the trials of a configuration have come."""

    done: int
    failed: int
    missing: int
