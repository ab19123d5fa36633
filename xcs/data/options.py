"""What a user can say about how a data file is to be read."""

import collections
import contextlib
import json
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

from xcs.data.cells import composed, loosely
from xcs.settings.declare import SettingError

LISTS = ("ignore", "categories", "keep")
SINGLES = ("target", "groups", "time")


class Options(NamedTuple):
    target: str | None
    ignore: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    groups: str | None = None
    time: str | None = None
    split: str | None = None
    header: bool | None = None
    decimal: str | None = None
    date_order: str | None = None
    encoding: str | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """From the options of `env=csv`."""
        values: dict[str, Any] = {key: given.get(key) for key in cls._fields}
        values |= {key: composed(values[key] or "") or None for key in SINGLES}
        values |= {key: listed_names(values[key] or "") for key in LISTS}
        return cls(**values | {"decimal": None} if values["decimal"] == "auto" else values)

    def among(self, names: Collection[str]) -> Self:
        """With the names as these columns have them."""
        found: dict[str, Any] = {key: _mended(getattr(self, key), names) for key in LISTS}
        found |= {key: _mended([one], names)[0] for key in SINGLES if (one := getattr(self, key))}
        return self._replace(**found)


def listed_names(given: Any) -> tuple[str, ...]:
    names = given if isinstance(given, list | tuple) else filter(None, str(given).split(","))
    return tuple(composed(str(name)) for name in names)


def _mended(pieces: Sequence[str], names: Collection[str]) -> tuple[str, ...]:
    """A list that Hydra can't read comes as it was typed, and is cut at any comma in a name too."""

    def bare(text: str) -> str:
        return re.sub(r"""[]['"\\]""", "", loosely(text))

    counts = collections.Counter(map(bare, names))
    known = {bare(name): name for name in names if counts[bare(name)] == 1}
    if all(piece in names for piece in pieces):
        return tuple(pieces)
    found, start = [], 0
    while start < len(pieces):
        runs = {end: ",".join(pieces[start:end]) for end in range(start + 1, len(pieces) + 1)}
        end = max((end for end, text in runs.items() if bare(text) in known), default=start + 1)
        found.append(known.get(bare(runs[end]), runs[end].strip("[]")))
        start = end
    return tuple(found)


def override(key: str, names: Sequence[str]) -> str:
    """An option with a list of columns, as it can be pasted into a shell."""
    written = (
        name if re.fullmatch(r"\w+", name, re.ASCII) else json.dumps(name, ensure_ascii=False)
        for name in names
    )
    return shlex.quote(f"env.{key}=[{','.join(written)}]")


@contextlib.contextmanager
def naming(path: str, key: str | None = None) -> Iterator[None]:
    """Makes a refusal name the file, and the option that gave it."""
    try:
        yield
    except SettingError as error:
        raise SettingError(key or error.key, f"{path}: {error.problem}") from None
