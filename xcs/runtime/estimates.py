"""Predicts the targets of a regression with the learnt rules, and scores the result."""

import math

import numpy as np
from numpy.typing import NDArray

from xcs.encoding import packing
from xcs.environments.regression import Regression
from xcs.kernel.agent import Agent
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.trial import policy
from xcs.runtime.worlds import test_sensations


def predicted(agent: Agent, matcher: Matcher, sensations: packing.Words) -> NDArray[np.float64]:
    """Where no rule matches, it is the environment's `payoff_offset`."""
    merits = np.full((len(sensations), 1), -np.inf)
    policy.highest_merits(agent.population, matcher, sensations, merits, agent.settings)
    return np.where(merits[:, 0] == -np.inf, agent.settings.payoff_offset, merits[:, 0])


def evaluate(agent: Agent, matcher: Matcher, env: Regression) -> dict[str, float]:
    inputs, targets = env.examples(test=True)
    if not len(targets):
        return {}
    misses = (
        predicted(agent, matcher, test_sensations(env, inputs, agent.settings.n_words)) - targets
    )
    variance = targets.var()
    return {
        "test_mae": float(np.abs(misses).mean()),
        "test_r2": float(1 - np.square(misses).mean() / variance) if variance else math.nan,
    }
