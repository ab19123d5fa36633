"""Cross-validation: configurations of a data set that differ only in which rows they hold out."""

import collections
import json
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tracking import Configuration, Trial
from tracking.storage.inputs import table_hash
from xcs.environments.class_data import BALANCED_ACCURACY
from xcs.user_code import is_stored

if TYPE_CHECKING:
    from xcs import Learner

SPLIT_KEYS = ("env.fold", "env.split_seed")


def pool_key(one: Configuration) -> str | None:
    """The same for configurations that differ only in their split. None if no rows are held out."""
    if one.settings.get("env.fold") is None:
        return None
    # Folds that an earlier version ran lack the keys that were added since, which are null.
    others = {k: v for k, v in one.settings.items() if k not in SPLIT_KEYS and v is not None}
    # An edited file has the same settings.
    plain = {key: value for key, value in one.spec["parameters"].items() if not is_stored(value)}
    content = table_hash(one.spec["environment"]), plain
    return json.dumps([others, content], sort_keys=True)


def is_series(settings: Mapping[str, Any]) -> bool:
    """Whether each fold is tested on later rows than it was trained on."""
    return bool(settings.get("env.time")) or settings.get("env.split") == "ordered"


def pooled(configurations: Iterable[Configuration]) -> list[list[Configuration]]:
    """Those that hold rows out, together wherever nothing else differs."""
    pools = collections.defaultdict(list)
    for one in configurations:
        if key := pool_key(one):
            pools[key].append(one)
    return list(pools.values())


def label(pool: list[Configuration], swept: Iterable[str]) -> str:
    """What sets a pool apart from the others."""
    settings = pool[0].settings
    keys = [key for key in swept if key in settings and key not in SPLIT_KEYS] or ["env.path"]
    return " ".join(f"{key}={'null' if settings[key] is None else settings[key]}" for key in keys)


def parts(trials: Sequence[Trial], measure: str) -> list[float]:
    """Each fold's part in one seed's value of a measure, which is their mean."""
    if measure == BALANCED_ACCURACY.name:
        return balanced_parts(trials)
    return [trial.results[measure] for trial in trials]


def balanced_parts(trials: Sequence[Trial]) -> list[float]:
    """Each fold's part in the balanced accuracy of one seed's summed confusion matrices.

    The parts' mean is that accuracy. The mean of the folds' own balanced accuracies is not, since
    a fold that lacks a rare class is never wrong about it.
    """
    sizes = {true: size for true, row in confusion(trials).items() if (size := row.total())}
    return [
        len(trials) * statistics.fmean(counts[true][true] / size for true, size in sizes.items())
        for counts in (confusion([trial]) for trial in trials)
    ]


def confusion_result(learner: "Learner") -> dict[str, Any]:
    """A trial's `confusion`: as JSON, how many held-out rows of each class got each class."""
    classes = learner.environment.action_names
    if not classes or getattr(learner.environment, "fold", None) is None:
        return {}
    counts = {
        true: {given: count for given, count in zip(classes, row, strict=True) if count}
        for true, row in zip(classes, learner.confusion().tolist(), strict=True)
    }
    return {"confusion": json.dumps(counts, ensure_ascii=False)}


def resampled_result(learner: "Learner", count: int) -> dict[str, str]:
    """A trial's `resampled`: as JSON, each test's values on so many resamples of its rows."""
    every = learner.environment.resampled(learner.frozen, count) if count else []
    if not every:
        return {}
    return {"resampled": json.dumps({name: [one[name] for one in every] for name in every[0]})}


def confusion(trials: Iterable[Trial]) -> dict[str, collections.Counter[str]]:
    """The sum of these trials' confusion matrices."""
    total: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for trial in trials:
        for true, given in json.loads(trial.results.get("confusion") or "{}").items():
            total[true].update(given)
    return total
