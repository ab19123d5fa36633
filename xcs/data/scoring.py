"""How good some probabilities of classes are. They have a row for each true answer."""

import math

import numpy as np
from numpy.typing import NDArray


def auc(answers: NDArray[np.int64], probabilities: NDArray[np.float64]) -> float:
    """The chance that a row of a class gets more of its probability than a row of another does.

    It is the mean over the classes that occur, and a tie counts half.
    """
    areas = []
    for one in np.unique(answers):
        own, others = (
            probabilities[answers == one, one],
            np.sort(probabilities[answers != one, one]),
        )
        if not len(others):
            return math.nan
        beaten = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        areas.append(beaten.mean() / 2 / len(others))
    return float(np.mean(areas))


def log_loss(answers: NDArray[np.int64], probabilities: NDArray[np.float64]) -> float:
    given = probabilities[np.arange(len(answers)), answers]
    return float(-np.log(given.clip(min=np.finfo(float).eps)).mean())


def row_weights(given: tuple[float, ...], n_rows: int) -> NDArray[np.float64]:
    """How much each row counts in a loss, which is 1 on average."""
    return np.array(given) / np.mean(given) if given else np.ones(n_rows)
