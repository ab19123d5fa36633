"""Drawing takes as long as writing the runs does, so the driver helps once its sweep is over.

Whichever of the two processes first asks for a set of files makes it.
"""

import contextlib
import hashlib
import shutil
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tracking.mirroring import content
from tracking.mirroring.analysis import Files

_LOOK_SECONDS = 0.01


class Shelf:
    """A folder, made when it is first used. A set of files goes by its row's configurations.

    The files of the whole folder go by none.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._taken: set[Path] = set()

    def stock(self, row: Sequence[str], files: Callable[[], Files]) -> None:
        """Make the files for the other process, unless that has begun to."""
        place = self._place(row)
        if self._take(place):
            try:
                (place / "draft").mkdir()
                content.write_files(place / "draft", files)
                (place / "draft").rename(place / "made")
            except OSError:
                shutil.rmtree(place)

    def fetch(self, row: Sequence[str], directory: Path, files: Callable[[], Files]) -> bool:
        """Like `content.write_files`, but it takes any that the other process makes."""
        place = self._place(row)
        while not (place / "made").exists():
            if self._take(place):
                return content.write_files(directory, files)
            time.sleep(_LOOK_SECONDS)
        shutil.copytree(place / "made", directory, dirs_exist_ok=True)
        return not (place / "made" / content.TRACEBACK).exists()

    def _place(self, row: Sequence[str]) -> Path:
        return self._path / hashlib.sha256(" ".join(row).encode()).hexdigest()

    def _take(self, place: Path) -> bool:
        self._path.mkdir(0o700, exist_ok=True)
        with contextlib.suppress(FileExistsError):
            place.mkdir()
            self._taken.add(place)
        return place in self._taken
