"""A user's own function, carried as its source, and whether this process may run it.

Code runs only once the user has named it: by its file, as a function, or by `trust`. Code that
merely arrives in a saved learner or a results folder is data until then.
"""

import contextlib
import dataclasses
import functools
import traceback
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePath
from typing import Any, TypeVar

from xcs.settings.declare import SettingError, suggestion
from xcs.user_code import observing
from xcs.user_code.importing import Importer

T = TypeVar("T")

# The code that may run, and what to call its file in messages.
_trusted: dict["Code", str] = {}


class UntrustedCode(SettingError):
    """Code from a file or a folder would have to run, and the user hasn't said that it may."""


@dataclasses.dataclass(frozen=True)
class Code:
    """A function's or class's name, with the source that defines it or else as an import path.

    `neighbours` has the path and the source of each file beside it that the source imports.
    """

    name: str
    source: str = dataclasses.field(repr=False)
    written: str = dataclasses.field(default="", compare=False)
    neighbours: tuple[tuple[str, str], ...] = dataclasses.field(default=(), repr=False)

    def __str__(self) -> str:
        return self.written or self.name

    def to_dict(self) -> dict[str, Any]:
        further = {"neighbours": dict(self.neighbours)} if self.neighbours else {}
        return {"name": self.name, "source": self.source, **further}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Code":
        files = sorted(dict(stored.get("neighbours", {})).items())
        neighbours = tuple((str(path), str(source)) for path, source in files)
        return cls(str(stored["name"]), str(stored["source"]), neighbours=neighbours)

    @property
    def sources(self) -> list[str]:
        return [self.source, *(source for _, source in self.neighbours)]

    @property
    def is_trusted(self) -> bool:
        return self in _trusted

    @property
    def file(self) -> str:
        return _trusted.get(self, f"<source of {self.name}>")

    @property
    def folder(self) -> str:
        return observing.shortened(str(PurePath(self.file).parent))

    @property
    def files(self) -> list[str]:
        """What to call each of `sources` in messages."""
        folder = PurePath(self.file).parent
        return [self.file, *(str(folder / path) for path, _ in self.neighbours)]

    def trust(self, file: str | None = None) -> "Code":
        _trusted[self] = file or self.file
        return self

    def require_trust(self, key: str) -> None:
        if not self.is_trusted:
            raise UntrustedCode(
                key,
                f"{self.name} is code that came with a file, and runs only if you say so: "
                "--run-code, or run_code=True in Python. `xcslab verify DIR --show-code` prints it",
            )

    def load(self, key: str) -> Any:
        """Run the source as a new module, and give the function or class."""
        found, importer = self.load_with_importer(key)
        observing.note_importer(importer)
        return found

    def load_with_importer(self, key: str) -> tuple[Any, Importer]:
        """The function or class, and what holds the modules that were made for it."""
        self.require_trust(key)
        importer = Importer(self.file, self.source, dict(self.neighbours))
        with self.blamed(key):
            module = importer.main()
        if not callable(found := getattr(module, self.name, None)):
            names = [name for name, value in vars(module).items() if callable(value)]
            hint = suggestion(self.name, names)
            raise SettingError(key, f"{self.file} defines no {self.name}{hint}")
        return found, importer

    @contextlib.contextmanager
    def blamed(self, key: str) -> Iterator[None]:
        """Refuse the setting, with the file and line, if its code raises."""
        try:
            yield
        except SyntaxError as error:
            file = error.filename if error.filename in self.files else self.file
            raise SettingError(key, f"{file}, line {error.lineno}: {error.msg}") from None
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            places = [f"{f.filename}, line {f.lineno}" for f in frames if f.filename in self.files]
            place = places[-1] if places else self.file
            raise SettingError(key, f"{place}: {type(error).__name__}: {error}") from error


def cached(maxsize: int | None = None) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """`functools.lru_cache` for what may run a user's code, until a file that it read changes."""

    def decorate(function: Callable[..., T]) -> Callable[..., T]:
        @functools.lru_cache(maxsize)
        def versions(*key: object) -> list[tuple[observing.Files, T]]:
            return []

        @functools.wraps(function)
        def lookup(*arguments: Any) -> T:
            codes = (getattr(one, "code", one) for one in arguments)  # an environment has its own
            known = versions(*arguments, *(code.file for code in codes if isinstance(code, Code)))
            for files, value in known:
                if not observing.changed(files):
                    observing.note_files(files)
                    return value
            with observing.Observer() as observer:
                value = function(*arguments)
            known.append((observer.files, value))
            return value

        return lookup

    return decorate


def is_stored(data: Any) -> bool:
    """Whether this plain data is what `Code.to_dict` gives."""
    return isinstance(data, Mapping) and data.keys() - {"neighbours"} == {"name", "source"}


def within(data: Any) -> Iterator[Code]:
    """The code in plain data, such as a trial's spec."""
    if is_stored(data):
        yield Code.from_dict(data)
    elif isinstance(data, Mapping):
        for value in data.values():
            yield from within(value)


def trust(data: Any) -> None:
    """Let all code in this plain data run in this process."""
    for code in within(data):
        code.trust()
