"""What is read from one folder. Each kind of thing is read once, for all its configurations."""

import collections
import functools
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from tracking import Folder, Trial
from tracking.storage.blocks import Block

Part = TypeVar("Part", Trial, Block)


class Source:
    """Some configurations of one folder."""

    def __init__(
        self, folder: Folder, configurations: Sequence[str], origin: Path | None = None
    ) -> None:
        self.folder = folder
        # What the user named: the folder, or the bundle that it was unpacked from.
        self.origin = origin or folder.path
        self.configurations = configurations
        self._blocks: dict[str | None, Mapping[str, list[Block]]] = {}

    @functools.cached_property
    def planned(self) -> Mapping[str, set[int]]:
        return self.folder.planned

    @functools.cached_property
    def trials(self) -> Mapping[str, list[Trial]]:
        """Each configuration's trials, without curves or rules. `blocks` takes far less memory."""
        return _by_configuration(self.folder.trials(self.configurations))

    @functools.cached_property
    def failures(self) -> Mapping[str, list[Trial]]:
        return _by_configuration(self.folder.failures(self.configurations))

    def blocks(self, configuration: str, curve: str | None = None) -> list[Block]:
        """The results of a configuration's finished trials, or one of their curves."""
        if curve not in self._blocks:
            self._blocks[curve] = _by_configuration(self.folder.blocks(self.configurations, curve))
        return self._blocks[curve][configuration]

    def finished(self, configuration: str) -> list[int]:
        """The seeds of a configuration's finished trials."""
        return [seed for block in self.blocks(configuration) for seed in block.seeds.tolist()]


def _by_configuration(parts: Iterable[Part]) -> Mapping[str, list[Part]]:
    found = collections.defaultdict(list)
    for part in parts:
        found[part.configuration].append(part)
    return found
