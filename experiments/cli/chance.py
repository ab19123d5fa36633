"""Telling the user when a classifier has ended no better than a guess."""

import statistics
from collections.abc import Mapping, Sequence

from experiments import trials
from tracking import Folder
from tracking.storage.inputs import lacking

# Near chance is less than this share of the way from guessing to perfection.
_NEAR = 0.2
_MOST_NAMED = 3


def near_chance(folder: Folder, balanced: Mapping[str, Sequence[float]]) -> list[str]:
    """A remark, if any configuration's balanced accuracies call for one."""
    labels, classes = [], dict[str, int]()
    for key, accuracies in balanced.items():
        # No number of classes makes guessing easier than two, so most tables needn't be read.
        if accuracies and _is_near(mean := statistics.fmean(accuracies), 2):
            spec = folder.spec(key)
            if lacking(spec["environment"]):
                continue
            if (problem := repr(spec["environment"])) not in classes:
                classes[problem] = trials.environment(spec).n_actions
            if _is_near(mean, classes[problem]):
                labels.append(folder.label(key))
    if not labels:
        return []
    more = f" and {len(labels) - _MOST_NAMED:,} more" if len(labels) > _MOST_NAMED else ""
    return [
        f"Little better than guessing on the test rows: {'; '.join(labels[:_MOST_NAMED])}{more}.",
        "Either learning hadn't finished, or the inputs say little about the class.",
        "Try more problems. With xcs, also try algorithm.update_order=error_first, or ucs.",
    ]


def _is_near(accuracy: float, n_classes: int) -> bool:
    return accuracy < 1 / n_classes + _NEAR * (1 - 1 / n_classes)
