"""Writing files so that a kill leaves none half written, and telling damage from a bad read."""

import contextlib
import errno
import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeVar

from tracking.records import FolderError, WriteError

T = TypeVar("T")

PARTIAL = ".partial"

# What a network file system may answer for a moment.
_PASSING = (errno.ESTALE, errno.EIO, errno.EAGAIN, errno.ETIMEDOUT)
_FIRST_PAUSE = 0.125  # seconds

_HEAD = b'{"crc32":"%s","data":'
_HEAD_SIZE = len(_HEAD % bytes(8))


def checksum(content: bytes) -> str:
    """The CRC-32, as eight hexadecimal digits."""
    return f"{zlib.crc32(content):08x}"


def read_with_retries(path: Path, read: Callable[[], T]) -> T:
    """What `read` gets from a path. That the system can't read a file never means it is damaged."""
    import tenacity

    is_passing = tenacity.retry_if_exception(lambda error: getattr(error, "errno", 0) in _PASSING)
    pauses = tenacity.wait_exponential(_FIRST_PAUSE, exp_base=4)
    stop = tenacity.stop_after_attempt(4)
    try:
        return tenacity.Retrying(retry=is_passing, wait=pauses, stop=stop, reraise=True)(read)
    except FileNotFoundError:
        raise
    except OSError as error:
        raise FolderError(
            f"Can't read {path}: {error.strerror or error}. The file was left as it is; "
            "mend that and try again."
        ) from error


def read_whole(path: Path) -> bytes:
    """A file's content."""
    return read_with_retries(path, path.read_bytes)


def listed(directory: Path, suffix: str) -> list[Path]:
    """A directory's files with this ending. Unlike `glob`, it doesn't take a fault for no files."""
    if not read_with_retries(directory, directory.is_dir):
        return []
    return [
        p
        for p in read_with_retries(directory, lambda: [*directory.iterdir()])
        if p.match(f"*{suffix}")
    ]


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn the system's refusal into a sentence for the user."""
    try:
        yield
    except OSError as error:
        raise WriteError(
            f"Can't write {path}: {error.strerror or error}. What was recorded is safe; "
            "mend that and run the same command again."
        ) from error


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the path's place once it is whole. A link there isn't followed."""
    partial = path.with_name(f"{path.name}.{os.getpid()}{PARTIAL}")
    partial.unlink(missing_ok=True)
    try:
        with partial.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file at once: a reader sees the old content or the new."""
    with writing(path):
        path.parent.mkdir(exist_ok=True)
        with replacing(path) as file:
            file.write(content)


def encode_line(record: Mapping[str, Any]) -> bytes:
    """A line of JSON that carries its own checksum."""
    data = json.dumps(record, separators=(",", ":"), default=_plain).encode()
    return _HEAD % checksum(data).encode() + data + b"}\n"


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"A results folder holds plain data, not {type(value).__name__}")


class Lines(NamedTuple):
    """The whole records of a log, and how many of its lines were damaged."""

    records: list[dict[str, Any]]
    damaged: int


def read_lines(path: Path) -> Lines:
    """Read a log. A last line without its end was cut short by a kill, or is being written."""
    return read_with_retries(path, lambda: _read_lines(path))


def _read_lines(path: Path) -> Lines:
    records, damaged = [], 0
    with path.open("rb") as file:
        for line in file:
            data = line.rstrip(b"\r\n")[_HEAD_SIZE:-1]
            if line.startswith(_HEAD % checksum(data).encode()):
                records.append(json.loads(data))
            elif line.endswith(b"\n") and line.strip():
                damaged += 1
    return Lines(records, damaged)


class Log:
    """A new file of JSON lines, each of which outlives the process once it is appended."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = 0
        with writing(path):
            path.parent.mkdir(exist_ok=True)
            self._file = path.open("xb", buffering=0)

    def append(self, records: Iterable[Mapping[str, Any]]) -> None:
        """Add all the records or, if the disk is full, none."""
        content = b"".join(map(encode_line, records))
        with writing(self.path):
            try:
                written = 0
                while written < len(content):
                    written += self._file.write(content[written:])
            except BaseException:
                self._file.truncate(self.size)
                self._file.seek(self.size)
                raise
        self.size += len(content)

    def sync(self) -> None:
        """Make the lines outlive a power cut too."""
        with writing(self.path):
            os.fsync(self._file.fileno())

    def close(self) -> None:
        """Take no more lines."""
        self._file.close()
