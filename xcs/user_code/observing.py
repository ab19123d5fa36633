"""Which files a user's code reads, as Python's audit hook for `open` shows, and what it loads."""

import contextlib
import functools
import hashlib
import os
import site
import sys
import sysconfig
import types
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

# How the names of the modules that are made of a user's sources begin.
PREFIX = "xcslab_own_"
OUR_PACKAGES = ("xcs", "experiments", "tracking", "conf")
ABSENT = ""

# Each is a path, with the hash of its content.
Files = frozenset[tuple[str, str]]

_WRITING = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# These open files for purposes of their own, whoever called them.
_MACHINERY = ("importlib._bootstrap", "importlib.metadata", "linecache", "numba.", __name__)
_INSTALLED = (
    *(sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()),
    *(Path(__file__).parents[2] / package for package in OUR_PACKAGES),
    *("/dev/fd", "/dev/stdin", "/etc", "/proc", "/sys", "/usr/share"),
)
_active: list["Observer"] = []


class Observer:
    """Notes what users' code does within a `with`, which may be entered again and again."""

    def __init__(self, suspects: Iterable[Path] = ()) -> None:
        """Any of the `suspects` that exists and stays untouched is taken to be read."""
        self._suspects = {one: _touched(one) for one in suspects if content_hash(one)}
        self.importers: weakref.WeakSet[Any] = weakref.WeakSet()
        self.read: set[tuple[str, str]] = set()
        self.written: set[str] = set()

    def __enter__(self) -> Self:
        _active.append(self)
        return self

    def __exit__(self, *exception: object) -> None:
        _active.remove(self)

    @property
    def files(self) -> Files:
        """What the code read or looked for, less what it wrote and what was only temporary."""
        untouched = (one for one, then in self._suspects.items() if _touched(one) == then)
        return frozenset(
            (path, content)
            for path, content in self.read | _with_hashes(untouched)
            if path not in self.written and (content == ABSENT or Path(path).exists())
        )


def content_hash(path: str | Path) -> str:
    """The SHA-256 of a file, or `ABSENT` if there is no regular file that can be read."""
    with contextlib.suppress(OSError, ValueError):
        if (file := Path(path).expanduser()).is_file():
            status = file.stat()
            return _hashed(file.absolute(), status.st_ino, status.st_size, status.st_ctime_ns)
    return ABSENT


def changed(files: Iterable[tuple[str, str]]) -> list[str]:
    """The paths that now have another content."""
    return sorted({path for path, content in files if content_hash(path) != content})


def shortened(path: str | Path) -> str:
    """Relative if it lies in the working folder, so that it moves with a user's project."""
    whole = Path(os.path.normpath(Path(path).expanduser().absolute()))
    return (whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole).as_posix()


def note_files(files: Files) -> None:
    for observer in _active:
        observer.read |= files


def note_importer(importer: object) -> None:
    for observer in _active:
        observer.importers.add(importer)


def note_package(name: str) -> None:
    """An imported package counts as files that were read, if it lies where its author edits it."""
    file = getattr(sys.modules.get(name.partition(".")[0]), "__file__", None)
    if _active and file and not _is_installed(file):
        path = Path(file)
        sources = path.parent.rglob("*.py") if path.stem == "__init__" else [path]
        note_files(_with_hashes(sources))


@functools.cache
def listen() -> None:
    """A hook can't be removed, so only a process that runs a user's code gets one."""
    sys.addaudithook(_audit)


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "open" or not _active or isinstance(arguments[0], int):
        return
    with contextlib.suppress(OSError, ValueError):  # Opening it will say what is wrong.
        if _is_for_a_user(sys._getframe(1)):
            _note_open(Path(os.fsdecode(arguments[0])).absolute(), arguments[2])


def _note_open(file: Path, flags: int) -> None:
    if flags & _WRITING:
        for observer in _active:
            observer.written.add(shortened(file))
    elif not _is_installed(file) and (file.is_file() or not file.exists()):
        note_files(_with_hashes([file]))


def _with_hashes(files: Iterable[Path]) -> Files:
    return frozenset((shortened(file), content_hash(file)) for file in files)


def _touched(file: Path) -> int | None:
    return file.stat().st_ctime_ns if file.exists() else None


def _is_for_a_user(frame: types.FrameType | None) -> bool:
    deciding = (name for name in _callers(frame) if name.startswith((PREFIX, *_MACHINERY)))
    return next(deciding, "").startswith(PREFIX)


def _callers(frame: types.FrameType | None) -> Iterator[str]:
    while frame:
        yield str(frame.f_globals.get("__name__"))
        frame = frame.f_back


@functools.cache
def _is_installed(file: str | Path) -> bool:
    return any(Path(file).is_relative_to(folder) for folder in map(str, _INSTALLED))


@functools.lru_cache(maxsize=2**16)
def _hashed(file: Path, *unless_changed: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
