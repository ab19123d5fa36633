"""Writes what follows from the declarations: the groups' YAML and the reference in the docs.

Run it with `make generate`, after changing a parameter, a preset or an environment.
"""

import inspect
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import xcs
from experiments import settings
from experiments.sweep.config_groups import PACKAGED
from xcs.environments import CATALOGUE
from xcs.presets import PRESETS
from xcs.settings import declare
from xcs.settings.declare import Declaration

ROOT = PACKAGED.parent
_MARK = "Written by `make generate`."
_ALGORITHM = """\
# {doc}
# {mark}
#
# The comments show the preset's values, of which an environment may replace those not marked
# `fixed`. In a file of your own, a line without its `#` beats both.
preset: {name}
"""
_HOW_TO_READ = """\
Set any key below as `KEY=VALUE`, as in `xcslab run env=mux11 algorithm.beta=0.1`. A heading gives
its keys' prefix, such as `algorithm.`. [Configuration](configuration.md) has the syntax.

An algorithm or an environment may replace a default with the value that its own row lists. Add
`--cfg job` to see what a run would use. Where a meaning describes several choices, they are in the
order of the values. "Only with" says what else must hold for the key to have any effect.
[M] stands for the rules that match the input, and [A] for those of them with the chosen action."""
_EXECUTORS = {
    "auto": "Runs in this process, and moves to Ray once that would save time.",
    "ray": "Runs on long-lived Ray actors.",
    "inline": "Runs in this process, one trial after another.",
}
_TRACKERS = {"mlflow": "Mirrors the results folder in MLflow.", "none": "Only the results folder."}


def files() -> dict[Path, str]:
    """The text of each generated file."""
    texts = {"conf/config.yaml": _root(), "docs/reference/settings.md": _reference()}
    texts |= {f"conf/algorithm/{name}.yaml": _algorithm(name) for name in PRESETS}
    texts |= {f"conf/env/{name}.yaml": _environment(name) for name in CATALOGUE}
    for group, cls, kinds in [
        ("executor", settings.ExecutorSettings, _EXECUTORS),
        ("tracking", settings.TrackingSettings, _TRACKERS),
    ]:
        texts |= {f"conf/{group}/{kind}.yaml": _kind(cls, kind, doc) for kind, doc in kinds.items()}
    return {ROOT / name: text for name, text in texts.items()}


def leftovers() -> list[Path]:
    """Generated files of presets and environments that are gone."""
    marked = [path for path in PACKAGED.rglob("*.yaml") if _MARK in path.read_text("utf-8")]
    return sorted(set(marked) - set(files()))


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


def _algorithm(name: str) -> str:
    preset = PRESETS[name]
    defaults = {key: one.default for key, one in declare.declarations(xcs.Parameters).items()}
    return _ALGORITHM.format(doc=preset.doc, mark=_MARK, name=name) + _text(
        f"# {key}: {_yaml(value)}" + "  # fixed" * (key in preset.defining)
        for key, value in {**defaults, **preset.typical, **preset.defining}.items()
    )


def _environment(name: str) -> str:
    cls, values = CATALOGUE[name]
    lines = [f"# {(inspect.getdoc(cls) or name).splitlines()[0]}", f"# {_MARK}", f"name: {name}"]
    for key, declaration in declare.declarations(cls).items():
        lines.append(f"# {key}: {_yaml(values.get(key, declaration.default))}")
    return _text(lines)


def _kind(cls: type, kind: str, doc: str) -> str:
    lines = [f"# {doc} {_MARK}", f"kind: {kind}"]
    for key, declaration in declare.declarations(cls).items():
        if key != "kind" and not declaration.unmet(cls(kind=kind)):
            lines += ["", f"# {declaration.doc}", f"{key}: {_yaml(declaration.default)}"]
    return _text(lines)


def _reference() -> str:
    lines = ["# Settings", "", f"<!-- {_MARK} -->", "", _HOW_TO_READ]
    every = settings.declared()
    lines += _table("The run", {k: v for k, v in every.items() if "." not in k})
    for key, (default, doc) in settings.LISTS.items():
        lines.append(_row(f"`{key}`", f"`{_yaml(default)}`", "", doc))
    lines += _head("Algorithms", "`algorithm=`", "what it is", "defaults that it replaces")
    for name, preset in PRESETS.items():
        changes = declare.without_defaults(xcs.Parameters, {**preset.typical, **preset.defining})
        lines.append(_row(f"`{name}`", preset.doc, _overrides(changes)))
    lines += _table("Parameters: `algorithm.`", settings.section(every, "algorithm"))
    lines += _head("Environments", "`env=`", "problems by default", "defaults that it replaces")
    lines += [_row(f"`{name}`", *_brought(name)) for name in CATALOGUE]
    lines += ["", "The evidence presets [ignore most of these](configuration.md#which-value-wins)."]
    for group in ("env", "solved", "executor", "tracking"):
        lines += _table(f"Options: `{group}.`", settings.section(every, group))
    return _text(lines)


def _brought(name: str) -> tuple[str, str]:
    try:
        env = xcs.environment(name)
    except xcs.SettingError as error:  # It needs a file, say.
        return f"by `env.{error.key}`", ""
    return f"{env.problems:,}", _overrides(env.defaults())


def _head(title: str, *columns: str) -> list[str]:
    return ["", f"## {title}", "", _row(*columns), "|---" * len(columns) + "|"]


def _table(title: str, declared: Mapping[str, Declaration]) -> list[str]:
    lines = _head(title, "key", "default", "values", "meaning")
    for key, one in declared.items():
        needs = " and ".join(need.what for need in one.needs)
        doc = f"{one.doc} Only with {needs}." if needs else one.doc
        lines.append(_row(f"`{key}`", f"`{_yaml(one.default)}`", one.allowed, doc))
    return lines


def _overrides(values: Mapping[str, Any]) -> str:
    return " ".join(f"`{key}={_yaml(value)}`" for key, value in values.items())


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _yaml(value: Any) -> str:
    return value if isinstance(value, str) and value.isidentifier() else json.dumps(value)


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def main() -> None:
    for path in leftovers():
        path.unlink()
    for path, text in files().items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
