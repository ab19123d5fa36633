"""How far each configuration had come when the smallest budget ran out."""

import contextlib
import math

import numpy as np

import xcs
from experiments import trials
from experiments.analysis.results.groups import Group
from experiments.analysis.tables.samples import BySeed, Sample
from experiments.analysis.tables.standings import Standing
from experiments.errors import Refused
from tracking import FolderError
from xcs.budgets import UNITS, Budget

# No trial records a test before its end, so that part is run again if it is no more than this.
_MOST_SECONDS, _MOST_TRIALS = 30, 500
_WINDOW_SHARE = 0.1


def at_smallest_budget(final: Standing) -> dict[str, Sample] | None:
    """By the same measure if that can be had, and otherwise by the training curves."""
    budget, measure = final.budgets[0], final.measure.name
    rows = [row for row in final.rows if row.sample.by_seed]
    short = {_apart_from_budget(row.group) for row in rows if row.group.budget == budget}
    groups = {
        row.label: row.group
        for row in rows
        if row.group.budget == budget or _apart_from_budget(row.group) not in short
    }
    if len(groups) < 2 or any(group.stops for group in groups.values()):
        return None

    def then(part: Group) -> BySeed:
        if part.budget == budget:
            return part.final(measure)
        spec = part.folder.spec(part.id)
        length = Budget(budget, part.unit).as_dict()
        learners = ((seed, trials.learner(spec, seed).train(**length)) for seed in part.seeds)
        return {
            seed: (one.summary() | one.evaluate()).get(measure, math.nan) for seed, one in learners
        }

    longer = [part for one in groups.values() for part in one.parts if part.budget > budget]
    if _can_replay(longer, budget) and final.measure.source == "policy":
        # Without its data, or leave to run its code, a trial can't be run again.
        with contextlib.suppress(FolderError, xcs.SettingError):
            return _read({label: Sample(one, measure, read=then) for label, one in groups.items()})
    window = round(budget * (1 - _WINDOW_SHARE)), budget
    curve = "performance" if final.measure.source == "policy" else measure
    with contextlib.suppress(Refused):  # There are no curves, or they are too coarse.
        return _read(
            {label: Sample.of(one, curve, budget, window) for label, one in groups.items()}
        )
    return None


def _read(samples: dict[str, Sample]) -> dict[str, Sample] | None:
    return samples if all(one.by_seed for one in samples.values()) else None


def _apart_from_budget(group: Group) -> str:
    return repr([item for item in group.settings.items() if item[0] not in (*UNITS, "variant")])


def _can_replay(groups: list[Group], budget: int) -> bool:
    seconds = sum(np.nansum(one.stored("cpu_seconds")) * budget / one.budget for one in groups)
    engines = {one.folder.planner(one.id).get("results_version") for one in groups}
    is_quick = seconds <= _MOST_SECONDS and sum(len(one.seeds) for one in groups) <= _MOST_TRIALS
    return bool(is_quick) and engines <= {xcs.RESULTS_VERSION}
