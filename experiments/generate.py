"""Writes what follows from the declarations: the root YAML and the reference in the docs.

Run it with `make generate`, after changing a parameter or an environment.
"""

import collections
import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from experiments import settings
from xcs.environments import CATALOGUE
from xcs.installation.files import CONF
from xcs.settings import declare, needs
from xcs.settings.declare import Declaration, Need

_MARK = "Written by `make generate`."
_HOW_TO_READ = """\
Set any key below as `KEY=VALUE`, with the prefix in its heading, as in `algorithm.beta=0.1`.
[Configuration](configuration.md) has the syntax. An [environment](#environments) or an
[algorithm](algorithms.md) may replace a default, and `--cfg job` shows what a run would use.

A range includes its ends, unless it says "above". Where a meaning describes several choices, they
are in the order of the values. "Only with" says what else must hold for a key to have any effect.
[M] stands for the rules that match the input, and [A] for those of them with the chosen action."""
_ENVIRONMENTS = """\
`env=` takes the names below. `conf/task_defaults.yaml` has the budget and the parameters that each
brings, and `xcs/defaults.py` adds those that follow from a task's size."""
# The parameters that have one of these needs get a table of their own.
_TOPICS = {
    needs.REGISTER: "Memory",
    needs.GA: "The genetic algorithm",
    needs.COMPUTED: "Computed predictions",
    needs.BY_ACCURACY: "Learning by accuracy",
    needs.WITH_ERROR: "Accuracy, subsumption and deletion",
}


def files() -> dict[Path, str]:
    """The text of each generated file."""
    return {CONF / "config.yaml": _root(), CONF.parent / "docs/reference/settings.md": _reference()}


def _root() -> str:
    lines = [
        f"# The root of every run's configuration. {_MARK}",
        "defaults:",
        "  - _self_",
        "  - algorithm: xcs",
        "  - env: mux6",
        "  - executor: auto",
        "  - tracking: mlflow",
        "  - experiment: null",
    ]
    plain = {k: (v.default, v.doc) for k, v in declare.declarations(settings.RunSettings).items()}
    for key, (default, doc) in (plain | settings.LISTS | settings.OVERLAY).items():
        lines += ["", f"# {doc}", f"{key}: {_yaml(default)}"]
    return _text(lines)


def _reference() -> str:
    every = settings.declared()
    lines = ["# Settings", "", f"<!-- {_MARK} -->", "", _HOW_TO_READ, "", "## The run"]
    lines += _table(one for key, one in every.items() if "." not in key)
    for key, (default, doc) in settings.LISTS.items():
        lines.append(_row(f"`{key}`", f"`{_yaml(default)}`", "", doc))
    lines += ["", "## Parameters: `algorithm.`", *_parameters(settings.section(every, "algorithm"))]
    lines += [
        "",
        "## Environments",
        "",
        _ENVIRONMENTS,
        "",
        ", ".join(map("`{}`".format, CATALOGUE)),
    ]
    for group in ("env", "solved", "executor", "tracking"):
        lines += ["", f"## Options: `{group}.`", *_table(settings.section(every, group).values())]
    return _text(lines)


def _parameters(declared: Mapping[str, Declaration]) -> list[str]:
    by_topic = collections.defaultdict(list)
    for one in declared.values():
        by_topic[next((need for need in _TOPICS if need in one.needs), None)].append(one)
    lines = _table(by_topic[None])
    for need, topic in reversed(_TOPICS.items()):
        lines += ["", f"### {topic}", "", f"These have an effect only with {need.what}."]
        lines += _table(by_topic[need], understood=need)
    return lines


def _head(*columns: str) -> list[str]:
    return ["", _row(*columns), "|---" * len(columns) + "|"]


def _table(declared: Iterable[Declaration], understood: Need | None = None) -> list[str]:
    lines = _head("key", "default", "values", "meaning")
    for one in declared:
        further = " and ".join(need.what for need in one.needs if need != understood)
        doc = f"{one.doc} Only with {further}." if further else one.doc
        lines.append(_row(f"`{one.name}`", f"`{_yaml(one.default)}`", _values(one), doc))
    return lines


def _values(one: Declaration) -> str:
    """What is allowed, without the words that a message needs and a table doesn't."""
    short = re.sub(r"^(one of|a number from|a number|a) | and up(?= to)", "", one.allowed)
    return short.replace("whole number from", "integer")


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _yaml(value: Any) -> str:
    return value if isinstance(value, str) and value.isidentifier() else json.dumps(value)


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def main() -> None:
    for path, text in files().items():
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
