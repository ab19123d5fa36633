"""Classifies a data set's rows with the learnt rules, and scores the result."""

import numpy as np
from numpy.typing import NDArray

from xcs.encoding import packing
from xcs.environments.data_set import DataSet
from xcs.kernel.agent import Agent
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.trial import policy
from xcs.runtime.worlds import test_sensations


def scores(
    agent: Agent, matcher: Matcher, env: DataSet, sensations: packing.Words
) -> NDArray[np.float64]:
    """For each row and class, the predicted share of the reward.

    A class for which no rule matches gets its share of the training rows. So with no match at all
    the commonest class wins, and a class that is known to be wrong doesn't win for want of another.
    """
    merits = np.full((len(sensations), env.n_actions), -np.inf)
    policy.highest_merits(agent.population, matcher, sensations, merits, agent.settings)
    answers = env.table.answers[~env.held_out]
    shares = np.bincount(answers, minlength=env.n_actions) / len(answers)
    is_absent = merits == -np.inf
    if agent.settings.credit != "accuracy":  # Their rules are votes, so no rule means no vote.
        shares = shares * is_absent.all(axis=1, keepdims=True)
    return np.where(is_absent, shares, merits / env.payoff_range)


def confusion(agent: Agent, matcher: Matcher, env: DataSet) -> NDArray[np.int64]:
    """How many held-out rows of each class (rows) are given each class (columns)."""
    n_words, n_classes = agent.settings.n_words, env.n_actions
    columns = [column.rows(env.held_out) for column in env.table.inputs]
    sensations = test_sensations(env, columns, n_words)
    given = scores(agent, matcher, env, sensations).argmax(axis=1)
    pairs = env.table.answers[env.held_out] * n_classes + given
    return np.bincount(pairs, minlength=n_classes**2).reshape(n_classes, n_classes)


def evaluate(agent: Agent, matcher: Matcher, env: DataSet) -> dict[str, float]:
    if env.fold is None:
        return {}
    matrix = confusion(agent, matcher, env)
    right, totals = matrix.diagonal(), matrix.sum(axis=1)
    return {
        "test_accuracy": float(right.sum() / totals.sum()),
        "balanced_accuracy": float(np.mean(right[totals > 0] / totals[totals > 0])),
    }
