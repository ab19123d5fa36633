"""What the runs show: parameters, metrics and artifacts, made from the folder alone."""

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tracking.folder import Folder
from tracking.mirroring.analysis import Analysis
from tracking.mirroring.target import shortened
from tracking.records import Trial
from tracking.spreadsheet import write_csv
from tracking.storage import inputs
from tracking.storage.layout import FORMAT
from tracking.sweep import as_typed

RECORD = "record.json"
TABLES = {"curves": "curves.parquet", "rules": "populations.parquet"}
LONGEST_NAME = 250

_AXIS = "problems"
# Ten points cost MLflow as much as a short trial costs the learner. The artifacts have them all.
_MOST_POINTS = 40
_LONGEST_VALUE = 6000
_LONGEST_KEY = 240


class Point(NamedTuple):
    """One value of a metric. Its step is the number of problems."""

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
    axis = max(
        (trial.curves.get(_AXIS, np.zeros(0)) for trial in done), key=lambda a: a.max(initial=0)
    )
    rows = np.linspace(0, len(axis) - 1, min(len(axis), _MOST_POINTS)).round().astype(int)
    steps, points = axis[rows], []
    latest = [(t.curves, _latest_rows(t, steps)) for t in done if _AXIS in t.curves]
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


def _latest_rows(trial: Trial, problems: NDArray[Any]) -> NDArray[Any]:
    """The row of its curves at each of these times. A trial that stopped early keeps its last."""
    return trial.curves[_AXIS][1:].searchsorted(problems, side="right")


def write_trial(directory: Path, trial: Trial, prefix: str = "") -> None:
    """A trial's population, most numerous rule first, or its traceback."""
    if trial.error is not None:
        (directory / f"{prefix}traceback.txt").write_text(trial.error, encoding="utf-8")
    elif trial.rules:
        weights = trial.rules.get("numerosity")
        order = slice(None) if weights is None else np.argsort(weights, kind="stable")[::-1]
        columns = [_readable(values[order]) for values in trial.rules.values()]
        _write(directory / f"{prefix}population.csv", [trial.rules, *zip(*columns, strict=True)])


def write_configuration(directory: Path, folder: Folder, trials: Sequence[Trial]) -> None:
    """Every seed's results, curves and population, and what `download` needs besides."""
    key = trials[0].configuration
    for table, name in TABLES.items():
        if (whole := folder.arrow(table, key)) is not None:
            pq.write_table(whole, directory / name, compression="zstd")
    names = list(dict.fromkeys(name for trial in trials for name in trial.results))
    rows = ([t.id, t.seed, t.status, *map(t.results.get, names)] for t in trials)
    _write(directory / "trials.csv", [["trial", "seed", "status", *names], *rows])
    for status in ("done", "failed"):
        if first := next((trial for trial in trials if trial.status == status), None):
            write_trial(directory, folder.trial(first.id), f"seed-{first.seed}-")
    numbers = {trial.invocation for trial in trials}
    one = folder.configurations[key]
    record = {
        "format": FORMAT,
        "configuration": vars(one) | {"spec": inputs.without_rows(one.spec)},
        "seeds": sorted(folder.planned[key]),
        "swept": folder.swept,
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


def _readable(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "f":
        return [round(float(f"{value:.5g}"), 12) for value in values.tolist()]
    return list(values.tolist())


def _write(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, rows)
