"""What the runs show: parameters, metrics and artifacts, made from the folder alone."""

import contextlib
import json
import math
import re
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tracking.folder import Folder
from tracking.mirroring.analysis import Analysis, Files
from tracking.mirroring.target import shortened
from tracking.records import Trial
from tracking.spreadsheet import write_csv
from tracking.storage import inputs
from tracking.storage.layout import FORMAT
from tracking.sweep import as_typed

RECORD = "record.json"
TRACEBACK = "traceback.txt"
TABLES = {"curves": "curves.parquet", "rules": "populations.parquet"}
LONGEST_NAME = 250

# Ten points cost MLflow as much as a short trial costs the learner. The artifacts have them all.
_MOST_POINTS = 40
_LONGEST_VALUE = 6000
_LONGEST_KEY = 240


class Point(NamedTuple):
    """One value of a metric. Its step is the number of problems, or of steps if the budget is."""

    key: str
    value: float
    step: int


def parameters(settings: Mapping[str, Any]) -> dict[str, str]:
    """Settings as MLflow takes them."""
    return {
        safe_name(key): shortened(as_typed(value), _LONGEST_VALUE)
        for key, value in settings.items()
    }


def run_name(label: str) -> str:
    """A label without the words that every run has, since the UI shows only its start."""
    return shortened(re.sub(r"(?<!\S)(algorithm|env|variant)[.=]", "", label), LONGEST_NAME)


def curve_key(name: str) -> str:
    """The metric that has a curve."""
    return f"curves/{safe_name(name)}"


def metrics(trials: Sequence[Trial], spec: Mapping[str, Any], analysis: Analysis) -> list[Point]:
    """The curves and final results of one trial, or their means over seeds with intervals.

    The UI gives each prefix a section, and draws a metric that has only step 0 as bars.
    """
    done = [trial for trial in trials if trial.error is None]
    if not done:
        return []
    main = analysis.limits(spec) if analysis.limits else {}
    unit = "steps" if "steps" in spec else "problems"
    axis = max(
        (trial.curves.get(unit, np.zeros(0)) for trial in done), key=lambda a: a.max(initial=0)
    )
    rows = np.linspace(0, len(axis) - 1, min(len(axis), _MOST_POINTS)).round().astype(int)
    steps, points = axis[rows], []
    latest = [(t.curves, _latest_rows(t.curves[unit], steps)) for t in done if unit in t.curves]
    for name, values in done[0].curves.items():
        # Counts and running totals make dull charts, so they get their final value alone.
        if name in main or (values.dtype.kind == "f" and not name.endswith("_total")):
            curves = np.array([its[name][at] for its, at in latest if name in its])
            points += _means(name, curves, steps.tolist(), analysis, main.get(name), is_curve=True)
    for name, value in done[0].results.items():
        if isinstance(value, int | float):
            finals = np.array([[trial.results.get(name)] for trial in done], dtype=float)
            limits = None if name in done[0].curves else main.get(name)  # A curve has its own.
            points += _means(name, finals, [0], analysis, limits, is_curve=False)
    return points


def _latest_rows(recorded: NDArray[Any], times: NDArray[Any]) -> NDArray[Any]:
    """The row of a trial's curves at each of these times. One that stopped early keeps its last."""
    return recorded[1:].searchsorted(times, side="right")


def overridden(points: Iterable[Point], finals: Mapping[str, float]) -> list[Point]:
    """With these final values in place of any of their names."""
    given = {"/".join(map(safe_name, key.split("/", 1))): value for key, value in finals.items()}
    return [
        *(point for point in points if point.key not in given),
        *(Point(key, float(f"{v:.14g}"), 0) for key, v in given.items() if math.isfinite(v)),
    ]


def write_trial(directory: Path, folder: Folder, trial: Trial, analysis: Analysis) -> None:
    """A trial's rules or its traceback. MLflow would show a condition in a CSV file as a number."""
    if trial.error is not None:
        (directory / TRACEBACK).write_text(trial.error, encoding="utf-8")
    elif trial.rules and (rules := analysis.rules):
        write_files(directory, lambda: {"rules.txt": lambda: rules(folder, trial).encode()})


def write_files(directory: Path, files: Callable[[], Files]) -> bool:
    """Whether all could be made. One that can't leaves a traceback, and costs nothing else."""
    errors = []

    @contextlib.contextmanager
    def excused() -> Iterator[None]:
        try:
            yield
        except Exception:
            errors.append(traceback.format_exc())

    with excused():
        for name, make in files().items():
            with excused():
                (directory / safe_name(name)).write_bytes(make())
    if errors:
        (directory / TRACEBACK).write_bytes("\n".join(errors).encode(errors="replace"))
    return not errors


def write_configuration(directory: Path, folder: Folder, trials: Sequence[Trial]) -> None:
    """Every seed's results, curves and population, and what `download` needs besides."""
    key = trials[0].configuration
    for table, name in TABLES.items():
        if (whole := folder.arrow(table, key)) is not None:
            pq.write_table(whole, directory / name, compression="zstd")
    names = list(dict.fromkeys(name for trial in trials for name in trial.results))
    rows = ([t.id, t.seed, t.status, *map(t.results.get, names)] for t in trials)
    with (directory / "trials.csv").open("w", encoding="utf-8", newline="") as file:
        write_csv(file, [["trial", "seed", "status", *names], *rows])
    if first := next((trial for trial in trials if trial.error), None):
        path = directory / f"seed-{first.seed}-traceback.txt"
        path.write_text(str(first.error), encoding="utf-8")
    numbers = {trial.invocation for trial in trials}
    one = folder.configurations[key]
    began = next((each.get("started", "") for each in folder.invocations), "")
    record = {
        "format": FORMAT,
        "configuration": vars(one) | {"spec": inputs.without_rows(one.spec)},
        "seeds": sorted(folder.planned[key]),
        "swept": folder.swept,
        "planned": [began, [*folder.configurations].index(key)],
        "invocations": [each for each in folder.invocations if each["number"] in numbers],
        "trials": [vars(trial) | {"curves": {}, "rules": {}} for trial in trials],
    }
    (directory / RECORD).write_text(json.dumps(record), encoding="utf-8")


def _means(
    name: str,
    values: NDArray[Any],
    steps: Sequence[int],
    analysis: Analysis,
    limits: tuple[float, float] | None,
    is_curve: bool,
) -> list[Point]:
    """`values` has a row for each seed."""
    seeds, key = len(values), safe_name(name)
    with np.errstate(all="ignore"):
        mean = values.mean(axis=0)
        series = {curve_key(name) if is_curve else key: mean}
        if seeds > 1 and limits and analysis.interval:
            ends = np.clip(analysis.interval(values, is_curve), *limits)
            low, high = np.where(np.isnan(mean), mean, ends)
            series |= {f"intervals/{key}_low": low, f"intervals/{key}_high": high}
    return [
        # Without the last digits, the UI shows a mean as 0.92 and not as 0.9199999999999999.
        Point(key, float(f"{value:.14g}") if seeds > 1 else value, int(step))
        for key, means in series.items()
        for value, step in zip(means.tolist(), steps, strict=True)
        if math.isfinite(value)
    ]


def safe_name(name: str) -> str:
    """A name from the folder, as a key that MLflow takes or a file that stays in its place."""
    return shortened(re.sub(r"[^\w\-. ]|^\.", "_", name), _LONGEST_KEY)
