"""Telling the user when a classifier has ended no better than a guess."""

from experiments.analysis.tables.answers import Answer
from experiments.analysis.tables.summaries import final_mean
from experiments.text import listed
from xcs.environments.class_data import BALANCED_ACCURACY

# Near chance is less than this share of the way from guessing to perfection.
_NEAR = 0.2


def near_chance(found: Answer) -> list[str]:
    """A remark, if any configuration's balanced accuracy calls for one."""
    labels = []
    for group in found.results.groups:
        if BALANCED_ACCURACY.name in group.measures and group.environment:
            guess = 1 / group.environment.n_actions
            if final_mean(group, BALANCED_ACCURACY.name) < guess + _NEAR * (1 - guess):
                labels.append(found.results.label(group))
    advice = [
        f"Little better than guessing on the test rows: {listed(labels, 3)}.",
        "Either learning hadn't finished, or the inputs say little about the class.",
        "Try more problems. With xcs, also try algorithm.update_order=error_first, or ucs.",
    ]
    return advice if labels else []
