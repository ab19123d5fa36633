"""What was asked of a folder: a log for each command that wrote to it, with the planned trials."""

import dataclasses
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
            history.invocations.append(invocation)
            if lines.damaged:
                history.damaged.append(path)
        return history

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
        for key, seeds in record.get("seeds", {}).items():
            self.planned.setdefault(key, set()).update(seeds)
        for key in record.get("removed", ()):
            self.removed.add(key)
            self.configurations.pop(key, None)
            self.planned.pop(key, None)
            self.requests.pop(key, None)
        self.named += record.get("named", [])
