"""Tests the frozen policy: the learner always taking its best action, without learning."""

import numpy as np

from xcs.environments import Environment
from xcs.environments.boolean import BooleanFunction
from xcs.environments.data_set import DataSet
from xcs.environments.gymnasium.environment import Gymnasium
from xcs.environments.maze import Maze
from xcs.environments.regression import Regression
from xcs.environments.t_maze import TMaze
from xcs.kernel.agent import Agent
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.trial import policy
from xcs.runtime import class_scores, episodes, estimates, turns
from xcs.runtime.worlds import world_to_test_in

TEST_INPUTS = 100_000
NOISY_WALKS = 2_000


def evaluate(agent: Agent, matcher: Matcher, env: Environment) -> dict[str, float]:
    if isinstance(env, Maze):
        steps = steps_to_food(agent, matcher, env)
        return {
            "policy_steps": float(np.where(steps > 0, steps, env.failed_steps).mean()),
            "policy_arrivals": float((steps > 0).mean()),
        }
    if isinstance(env, TMaze):
        return turns.evaluate(agent, matcher, env)
    if isinstance(env, Regression):
        return estimates.evaluate(agent, matcher, env)
    if isinstance(env, DataSet):
        return class_scores.evaluate(agent, matcher, env)
    if isinstance(env, Gymnasium):
        return episodes.evaluate(agent, matcher, env)
    if env.code:
        env.code.require_trust("function")
    assert isinstance(env, BooleanFunction)
    n_inputs = int(min(env.n_inputs, TEST_INPUTS))
    world = world_to_test_in(env, agent.settings.n_words)
    every = n_inputs < TEST_INPUTS
    tested = agent.population, matcher, world
    right, _ = policy.count_right(*tested, n_inputs, every, 0.0, agent.settings)
    return {"test_accuracy": right / n_inputs}


def steps_to_food(agent: Agent, matcher: Matcher, maze: Maze) -> np.typing.NDArray[np.int64]:
    """The steps of each walk (rows) from each blank (columns), with 0 where it doesn't arrive."""
    n_blanks = len(maze.grid.blanks)
    n_walks, limit = walks_and_limit(maze, agent.settings.memory_bits)
    steps = np.zeros(n_walks * n_blanks, np.int64)
    world = world_to_test_in(maze, agent.settings.n_words)
    policy.walk(agent.population, matcher, world, limit, steps, agent.settings)
    return steps.reshape(n_walks, n_blanks)


def walks_and_limit(maze: Maze, memory_bits: int) -> tuple[int, int]:
    """How many walks start in each blank, and after how many steps one is given up."""
    n_blanks = len(maze.grid.blanks)
    if maze.is_noisy:
        return -(-NOISY_WALKS // n_blanks), max(maze.failed_steps, maze.max_steps)
    return 1, n_blanks << memory_bits
