"""Why a trial that ran twice gave two results, judged by where and with what it ran."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from experiments.text import listed
from tracking import Folder, Trial

# What can change a result, from the most likely to the least.
_SUSPECTS = {
    "results_version": "the version of the engine's results",
    "gymnasium": "Gymnasium's version",
    "source_hash": "the engine's source code",
    "xcslab": "xcslab's version",
    "machine": "the kind of processor",
    "system": "the operating system",
    "libc": "the C library",
    "numba": "Numba's version",
    "llvmlite": "llvmlite's version",
    "processor": "the processor",
    "numpy": "NumPy's version",
    "python": "Python's version",
}
_UNRECORDED = (
    "code that draws random numbers of its own, or a faulty machine, since no recorded version or "
    "processor differs"
)


class Circumstances(NamedTuple):
    """The nodes that a trial ran on, and each suspect's values there."""

    nodes: list[str]
    values: dict[str, list[str]]

    @classmethod
    def of(cls, trial: Trial | None, invocation: Mapping[str, Any]) -> "Circumstances":
        # xcslab 0.1.0 recorded only the machine that the command was typed on.
        typed_on = {**invocation.get("platform", {}), **invocation.get("versions", {})}
        facts = [{**invocation, **machine} for machine in (trial and trial.machines) or [typed_on]]
        values = {key: sorted({str(f[key]) for f in facts if key in f}) for key in _SUSPECTS}
        return cls(trial.nodes if trial else [], values)

    @classmethod
    def recorded(cls, folder: Folder, trial: Trial) -> "Circumstances":
        made_by = (each for each in folder.invocations if each["number"] == trial.invocation)
        return cls.of(trial, next(made_by, {}))


def changes(first: Circumstances, second: Circumstances, spec: Mapping[str, Any]) -> list[str]:
    """What differed and could matter to a trial of this spec, the most likely cause first."""
    uses_gymnasium = spec.get("environment", {}).get("kind") == "gymnasium"
    return [
        f"{name} was {listed(before)}, and then {listed(after)}"
        for key, name in _SUSPECTS.items()
        if (before := first.values[key]) and (after := second.values[key]) and before != after
        if key != "gymnasium" or uses_gymnasium
    ]


def explained(first: Circumstances, second: Circumstances, spec: Mapping[str, Any]) -> list[str]:
    """Sentences that name the likely cause, and all else that differed."""
    likely, *others = changes(first, second, spec) or [_UNRECORDED]
    lines = [f"Likely cause: {likely}.", *(f"Also, {line}." for line in others)]
    if first.nodes and second.nodes and first.nodes != second.nodes:
        lines.append(f"It ran on {listed(first.nodes)}, and then on {listed(second.nodes)}.")
    return lines
