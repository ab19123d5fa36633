"""A part of a results folder, which reads as if it were the whole."""

from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from tracking.folder import Folder
from tracking.records import Configuration

if TYPE_CHECKING:
    from tracking.storage.store import Entry


class View(Folder):
    """Some of a folder's configurations, with all their seeds or with those given.

    Those of one history count as asked for together. A `note` on what is left out joins the
    folder's warnings.
    """

    def __init__(
        self,
        whole: Folder,
        configurations: Iterable[Configuration],
        seeds: Mapping[str, Collection[int]] | None = None,
        note: str | None = None,
    ) -> None:
        self.path, self.id, self.supplied = whole.path, whole.id, whole.supplied
        self.store, self.history = whole.store, whole.history
        self._whole = whole  # which keeps a bundle unpacked
        self._shown = {one.id: one for one in configurations}
        self._seeds = {key: set(some) for key, some in (seeds or {}).items()}
        self.note = note

    @property
    def configurations(self) -> dict[str, Configuration]:
        return self._shown

    @property
    def planned(self) -> dict[str, set[int]]:
        return self._seeds or super().planned

    @property
    def warnings(self) -> list[str]:
        return [*super().warnings, *filter(None, [self.note])]

    def requests(self, configuration: str) -> list[tuple[int, dict[str, str]]]:
        asked = {number for number, _ in self._whole.requests(configuration)}
        return [(row[-1], {}) for row in self.histories if asked.intersection(row)]

    def _shows(self, entry: "Entry") -> bool:
        return not self._seeds or entry.seed in self._seeds.get(entry.configuration, ())
