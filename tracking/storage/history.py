"""What was asked of a folder: a log for each command that wrote to it, with the planned trials."""

import dataclasses
import hashlib
from collections.abc import Container
from pathlib import Path
from typing import Any

from tracking.addresses import public_record
from tracking.records import Configuration
from tracking.storage import layout
from tracking.storage.files import read_lines


@dataclasses.dataclass
class History:
    """The logs of all invocations, taken together."""

    invocations: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    configurations: dict[str, Configuration] = dataclasses.field(default_factory=dict)
    planned: dict[str, set[int]] = dataclasses.field(default_factory=dict)
    planners: dict[str, dict[str, Any]] = dataclasses.field(default_factory=dict)
    # Each time that a configuration was asked for, even if no trial ran: the invocation's number,
    # and the settings that named its files then.
    requests: dict[str, list[tuple[int, dict[str, str]]]] = dataclasses.field(default_factory=dict)
    removed: set[str] = dataclasses.field(default_factory=set)
    named: list[str] = dataclasses.field(default_factory=list)
    damaged: list[Path] = dataclasses.field(default_factory=list)

    @classmethod
    def read(cls, root: Path) -> "History":
        """Read what is whole. The next invocation that needs a lost line writes it again."""
        history = cls()
        previous = None
        for number, path in layout.numbered(root / layout.INVOCATIONS, ".jsonl"):
            lines = read_lines(path)
            invocation: dict[str, Any] = {"number": number}
            for record in lines.records:
                # Format 2 let some passwords through.
                invocation |= public_record(record.get("invocation", {}))
                history.apply(record)
                if "configuration" in record:
                    history.planners[record["configuration"]["id"]] = invocation
                history.planners |= dict.fromkeys(record.get("seeds", ()), invocation)
                for key, names in record.get("asked", {}).items():
                    history.requests.setdefault(key, []).append((number, dict(names)))
            invocation.setdefault("id", _earlier_id(invocation))
            if _ran_here(invocation):
                invocation.setdefault("follows", previous)
                previous = invocation["id"]
            history.invocations.append(invocation)
            if lines.damaged:
                history.damaged.append(path)
        return history

    def rows(self) -> list[list[int]]:
        """The numbers of invocations that follow one another. Rows may share their beginnings."""
        follows = {each["id"]: each.get("follows") for each in self.invocations}
        numbers: dict[str, list[int]] = {}
        for each in self.invocations:
            numbers.setdefault(each["id"], []).append(each["number"])
        rows = []
        for last in sorted(follows.keys() - follows.values(), key=numbers.__getitem__):
            row: dict[str, None] = {}
            id: Any = last
            while id in follows and id not in row:
                row[id], id = None, follows[id]
            rows.append([number for id in reversed(row) for number in numbers[id]])
        return rows

    def source_hashes(self, numbers: Container[int]) -> list[str]:
        """The distinct versions of the sources that some invocations ran."""
        used = (each for each in self.invocations if each["number"] in numbers)
        return list(dict.fromkeys(each["source_hash"] for each in used if "source_hash" in each))

    def apply(self, record: dict[str, Any]) -> None:
        """Take in one line of a plan."""
        if found := record.get("configuration"):
            configuration = Configuration(found["id"], found["settings"], found["spec"])
            self.configurations.setdefault(configuration.id, configuration)
            self.removed.discard(configuration.id)
        for key, files in record.get("read", {}).items():
            if one := self.configurations.get(key):
                read = (*one.read, *((str(path), str(content)) for path, content in files))
                self.configurations[key] = dataclasses.replace(one, read=read)
        for key, seeds in record.get("seeds", {}).items():
            self.planned.setdefault(key, set()).update(seeds)
        for key in record.get("removed", ()):
            self.removed.add(key)
            self.configurations.pop(key, None)
            self.planned.pop(key, None)
            self.requests.pop(key, None)
        self.named += record.get("named", [])


def _earlier_id(invocation: dict[str, Any]) -> str:
    """Before format 3 an invocation had none. A copy gets the same as its original."""
    name = repr([invocation.get(key) for key in ("started", "command", "host")])
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def _ran_here(invocation: dict[str, Any]) -> bool:
    """The tasks of a folder's own job array count as its invocations, though they are copies."""
    if "merged" not in invocation:
        return True
    output = Path(invocation.get("config", {}).get("output") or "")
    return "follows" not in invocation and output.parent.name == layout.SHARDS
