"""Taking the names of people, machines and directories out of what goes into a bundle."""

import contextlib
import getpass
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from tracking.addresses import HIDDEN, without_secrets
from tracking.folder import Folder

_PRIVATE_FACTS = ("host", "git")  # A commit's id leads to its repository.
_PRIVATE_GROUPS = ("executor", "tracking")  # They name servers, and don't affect a result.
_PRIVATE_OVERRIDE = re.compile(rf"\+*({'|'.join(_PRIVATE_GROUPS)})(\.|=\{{)")
_COLUMNS = ("env.target", "env.ignore", "env.categories")
# A path starts at a root, a home or above the working folder. These match up to its last part.
_START = r"(?:~\w*|(?:[\w.-]+/)*\.\.|[A-Za-z]:)?[/\\]"
_WHOLE_PATH = re.compile(rf"{_START}(?:.*[/\\])?")
_PATH_IN_TEXT = re.compile(
    rf"""(?<=File "){_START}[^"\n]*[/\\]"""
    rf"""|(?<![\w./\\~-]){_START}(?:[^,'"\[\]\n]*[/\\])?"""
)
_HOME = re.compile(r"(?:[/\\](?:home|Users)[/\\]+|^~)([\w.-]+)")


class Anonymiser:
    """Knows the names that a folder holds."""

    def __init__(self, folder: Folder) -> None:
        settings = [(one.settings, one.read) for one in folder.configurations.values()]
        configs = [each.get("config") for each in folder.invocations]
        texts = {
            *_texts([settings, configs]),
            f"{folder.path.absolute().parent}/",
            f"{Path.cwd()}/",
        }
        # In a longer text, only knowing a directory tells whether a comma or a quote ends it.
        found = {match[0] for match in map(_WHOLE_PATH.match, texts) if match and len(match[0]) > 3}
        escaped = (r"\\*".join(map(re.escape, each)) for each in sorted(found, key=len)[::-1])
        self._directories = re.compile("|".join(rf"(?<!\w){each}" for each in escaped) or "^$")

        hosts = {each.get("host") or "" for each in folder.invocations}
        hosts |= {node for trial in folder.trials() for node in trial.nodes}
        names = hosts | {host.partition(".")[0] for host in hosts if host[:1].isalpha()}
        names |= {name for text in texts for name in _HOME.findall(text)}
        with contextlib.suppress(OSError, KeyError):
            names.add(getpass.getuser())
        words = sorted((re.escape(name) for name in names if name), key=len, reverse=True)
        # Not `\b`, which would let the name in `ann_maze` through.
        alone = (rf"(?<![a-z0-9]){word}(?![a-z0-9])" for word in words)
        self._names = re.compile("|".join([r"\b\d{1,3}(\.\d{1,3}){3}\b", *alone]), re.I)

    def text(self, text: str) -> str:
        """Without directories, addresses, and the names of users and hosts."""
        text = re.sub(r"\w+://\S+", HIDDEN, without_secrets(text))
        text = self._directories.sub("/", text)
        return self._names.sub(HIDDEN, _PATH_IN_TEXT.sub("", text))

    def paths(self, value: Any) -> Any:
        """Settings, of which only the paths change. A column's name is needed to read its file."""
        return _mapped(value, lambda t: self.text(t) if re.search(r"[/\\]", t) else t, _COLUMNS)

    def provenance(self, invocation: Mapping[str, Any]) -> dict[str, Any]:
        """The record of a command, without where it ran."""
        kept = {k: v for k, v in invocation.items() if k not in ("number", *_PRIVATE_FACTS)}
        config = {k: v for k, v in kept.get("config", {}).items() if k not in _PRIVATE_GROUPS}
        command = [w for w in _portable(kept.get("command", [])) if not _PRIVATE_OVERRIDE.match(w)]
        return kept | {"config": _mapped(config, self.text), "command": _mapped(command, self.text)}


def _mapped(value: Any, change: Callable[[str], str], kept: tuple[str, ...] = ()) -> Any:
    """Plain data with each of its texts changed, except under the keys that are `kept`."""
    if isinstance(value, Mapping):
        return {k: v if k in kept else _mapped(v, change, kept) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [_mapped(part, change, kept) for part in value]
    return change(value) if isinstance(value, str) else value


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(part)


def _portable(command: list[str]) -> list[str]:
    """Without the options of `submit`, which may name an account, a partition or an address."""
    if command[1:2] != ["submit"]:
        return command
    pairs = itertools.pairwise(command[1:])
    is_value = re.compile(r"-[^=]*").fullmatch
    return [*command[:2], *(w for before, w in pairs if w[:1] != "-" and not is_value(before))]
