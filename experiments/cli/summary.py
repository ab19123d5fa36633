"""The lines that `xcslab run` ends with: one for each configuration of the folder."""

import array
import collections
import math
import statistics
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from experiments import folds, trials
from experiments.cli.chance import near_chance
from experiments.text import aligned
from tracking import Folder, Trial
from xcs.environments import MEASURES, Memory, measures_of
from xcs.measures import TO_SOLVE, Measure

_MOST_ERRORS = 5
_SAMPLES_AT_ONCE = 500

# A row's texts, and for each measure the seeds' values, whose mean is yet to be written there.
_Row = tuple[dict[str, str], Mapping[Measure, Sequence[float]]]


def summary(folder: Folder) -> str:
    """A table over seeds, in which failed and missing trials are counted."""
    measures: dict[tuple[str, str], array.array[float]] = collections.defaultdict(
        lambda: array.array("d")
    )
    solved: dict[str, list[bool]] = collections.defaultdict(list)
    for trial in folder.trials():
        if TO_SOLVE in trial.results:
            spec = folder.configurations[trial.configuration].spec
            solved[trial.configuration].append(trials.solved_at(spec, trial.results) is not None)
        for name in MEASURES.main:
            value = trial.results.get(name)
            if value is not None and not math.isnan(value):
                measures[trial.configuration, name].append(value)

    found: list[_Row] = []
    optima: dict[str, str] = {}
    for key, counts in folder.counts().items():
        row = {"configuration": folder.label(key), "done": f"{counts.done:,}"}
        row |= {name: f"{n:,}" for name in ("failed", "missing") if (n := getattr(counts, name))}
        if len(solved[key]) == counts.done > 0:
            row |= {"solved": f"{sum(solved[key]):,}"}
        declared = measures_of(folder.configurations[key].spec["environment"])
        samples = {declared[name]: measures[key, name] for name in declared.main}
        for one in [one for one in samples if one.statistic == "median" and samples[one]]:
            row[one.name] = format(statistics.median(samples.pop(one)), one.form)
            row["optimum"] = _optimum(folder, key, optima)
        found.append((row, samples))
    rows = _with_means([*found, *_cross_validations(folder)])

    tests = [name for name in MEASURES.main if name in MEASURES.of_policy]
    order = ["configuration", "done", "failed", "missing", "performance", *tests, "optimum"]
    order += [*(name for name in MEASURES.main if name not in order), "solved"]
    columns = [name for name in order if any(row.get(name) for row in rows)]
    cells = [[row.get(name, "") for name in columns] for row in rows]
    table = aligned([columns, *cells], [name == "configuration" for name in columns])
    legend = []
    if any("[" in row.get(name, "") for row in rows for name in MEASURES.main):
        legend.append("Each value is the mean over seeds, with its 95% interval.")
    for name in (name for name in columns if MEASURES[name].statistic == "median"):
        legend.append(f"{name} is the median; optimum is the best that the register allows.")
    if any(optimum.startswith("at least") for optimum in optima.values()):
        legend.append("An optimum of at least so much isn't proved: the search ran out of time.")
    if "none" in optima.values():
        legend.append("An optimum of none: no such policy reaches food from every cell.")
    legend += near_chance(folder, {k: measures[k, "balanced_accuracy"] for k in folder.counts()})
    return "\n".join([table, *(["", *legend] if legend else [])])


def _cross_validations(folder: Folder) -> Iterator[_Row]:
    """A further row for each set of folds, over the seeds that have finished them all."""
    for pool in folds.pooled(folder.configurations.values()):
        if len(pool) > 1:
            by_seed: dict[int, list[Trial]] = collections.defaultdict(list)
            for trial in folder.trials([one.id for one in pool]):
                if trial.error is None:
                    by_seed[trial.seed].append(trial)
            whole = [done for done in by_seed.values() if len(done) == len(pool)]
            declared = measures_of(pool[0].spec["environment"])
            samples = {
                declared[name]: [statistics.fmean(folds.parts(done, name)) for done in whole]
                for name in declared.of_policy
                if declared[name].is_main and all(name in done[0].results for done in whole)
            }
            label = f"{folds.label(pool, folder.swept)}, {len(pool)} folds"
            yield {"configuration": label, "done": f"{len(whole):,}"}, samples


def failures(folder: Folder) -> list[str]:
    """The distinct errors of the folder's failed trials, each with one trial that had it."""
    failing = [key for key, counts in folder.counts().items() if counts.failed]
    errors = collections.defaultdict(list)
    for trial in folder.trials(failing):
        if trial.error:
            errors[trial.error].append((trial.id, trial.configuration, trial.seed))
    found = []
    for error, victims in list(errors.items())[:_MOST_ERRORS]:
        trial_id, configuration, seed = victims[0]
        others = f", and {len(victims) - 1:,} more alike" if len(victims) > 1 else ""
        name = f"{trial_id} ({folder.label(configuration)}, seed {seed})"
        found.append(f"Trial {name} failed{others}:\n{error.rstrip()}")
    if len(errors) > _MOST_ERRORS:
        found.append(f"The folder holds {len(errors) - _MOST_ERRORS:,} further errors.")
    return found


def _with_means(rows: Sequence[_Row]) -> list[dict[str, str]]:
    """Write each mean and its interval. Samples of one size are resampled together, for speed."""
    from experiments.analysis.statistics.means import RESAMPLES, has_spread, mean_band

    by_size = collections.defaultdict(list)
    for row, samples in rows:
        for one in filter(samples.get, samples):
            cell = sorted(samples[one]), row, one.name, one.limits, one.form
            by_size[len(samples[one])].append(cell)
    for cells in by_size.values():
        for start in range(0, len(cells), _SAMPLES_AT_ONCE):
            part = cells[start : start + _SAMPLES_AT_ONCE]
            bands = mean_band(np.transpose([cell[0] for cell in part]), resamples=RESAMPLES)
            for (sample, row, name, limits, form), band in zip(
                part, np.transpose(bands), strict=True
            ):
                mean, low, high = (f"{value:{form}}" for value in band.clip(*limits))
                row[name] = f"{mean} [{low}, {high}]" if has_spread(sample) else mean
    return [row for row, _ in rows]


def _optimum(folder: Folder, key: str, known: dict[str, str]) -> str:
    spec = folder.spec(key)
    memory = Memory.of(spec["parameters"])
    question = repr((spec["environment"], memory))
    if question not in known:
        optimum = trials.environment(spec).optimum(memory, briefly=True)
        known[question] = "" if optimum is None else str(optimum)
    return known[question]
