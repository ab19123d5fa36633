"""The frozen policy in a T-maze: whether it turns the way that each cue asks."""

import numpy as np

from xcs.environments.t_maze import CUES, TMaze
from xcs.kernel.agent import Agent
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.trial import policy
from xcs.runtime.worlds import world_of

NOISY_WALKS = 1_000


def evaluate(
    agent: Agent, matcher: Matcher, maze: TMaze, walks: int = NOISY_WALKS
) -> dict[str, float]:
    """Walk once under each cue, or so many times in all if walks can differ."""
    walks = n_walks(maze, walks)
    world = world_of(maze, agent.settings.n_words)
    world.reward_deviation = 0.0
    totals = np.zeros(3)
    policy.walk_t_maze(agent.population, matcher, world, walks, totals, agent.settings)
    names = ("right_turns", "policy_return", "policy_length")
    return dict(zip(names, (totals / walks).tolist(), strict=True))


def n_walks(maze: TMaze, if_noisy: int = NOISY_WALKS) -> int:
    return if_noisy if maze.is_noisy else len(CUES)
