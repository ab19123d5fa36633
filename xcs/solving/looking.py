"""One look at a learner: whether it meets its goal, and what finding that out cost.

A cost is counted in learning steps, and never in seconds, so that a trial repeats exactly. Most
looks meet a learner that is far from the goal, so a small sample is tried before the whole test.
"""

import math
from typing import NamedTuple

import numpy as np

from xcs.environments.boolean import BooleanFunction
from xcs.environments.data_set import DataSet
from xcs.environments.maze import Maze
from xcs.environments.regression import Regression
from xcs.environments.t_maze import TMaze
from xcs.kernel.trial import policy
from xcs.learner import Learner
from xcs.runtime import episodes, estimates, evaluation, turns
from xcs.runtime.worlds import test_sensations, world_to_test_in
from xcs.solving.goal import Goal, Stretch

# In learning steps: an answer of the frozen policy, a move of it, and encoding a data set's rows.
_DECISION, _MOVE, _ENCODING = 0.5, 0.7, 1000
_FIRST_WALKS, _GROWTH, _MOST_WALKS = 20, 4, 500
_FIRST_EXAMPLES = 100
# How many whole tests a watch may make before any learning has paid for them.
_ADVANCE_OF_A_FUNCTION, _ADVANCE_OF_A_MAZE = 5, 2
# A look tests enough inputs for the level to allow this many wrong answers, unless there are fewer.
_TELLING_ERRORS = 100


class Finding(NamedTuple):
    is_met: bool
    cost: float = 0


class Look:
    """Evaluates the frozen policy as `Learner.evaluate` does."""

    # What the looks may cost before any learning has paid for them.
    advance = 0.0

    def __init__(self, learner: Learner, goal: Goal) -> None:
        self.learner, self.goal = learner, goal
        self.stretch = Stretch(goal)

    def __call__(self) -> Finding:
        results, env = self.learner.evaluate(), self.learner.environment
        if isinstance(env, DataSet):
            cost = _ENCODING + _DECISION * env.held_out.sum()
        else:
            cost = episodes.TEST_EPISODES * results["policy_length"]
        return Finding(self.goal.is_met_by(results[self.goal.measure]), float(cost))


class _Curve(Look):
    """Reads what the learner measures anyway."""

    def __call__(self) -> Finding:
        now, measure = self.learner._present(), self.goal.measure
        if not self.goal.hold:
            return Finding(self.goal.is_met_by(now[measure]))
        value = now["performance_total" if measure == "performance" else measure]
        return Finding(self.stretch.holds(now["exploit_problems"], value))


class _Fit(Look):
    """Either measure of a regression is a bound on a mean: of the misses, or of their squares."""

    def __init__(self, learner: Learner, goal: Goal) -> None:
        super().__init__(learner, goal)
        assert isinstance(learner.environment, Regression)
        inputs, targets = learner.environment.examples(test=True)
        self._agent = learner._trial.agent
        every = max(1, len(targets) // _FIRST_EXAMPLES)
        sensations = test_sensations(learner.environment, inputs, self._agent.settings.n_words)
        self._sample = sensations[::every].copy(), targets[::every]
        is_mae = goal.measure == "test_mae"
        self._power = 1 if is_mae else 2
        self._most = goal.level if is_mae else (1 - goal.level) * float(targets.var())
        self._whole = _DECISION * len(targets)
        self.advance = _ADVANCE_OF_A_FUNCTION * self._whole

    def __call__(self) -> Finding:
        sensations, targets = self._sample
        given = estimates.predicted(self._agent, self.learner._matcher, sensations)
        losses, cost = np.abs(given - targets) ** self._power, _DECISION * len(targets)
        if losses.mean() > self._most + policy.CLEARLY * losses.std() / math.sqrt(len(losses)):
            return Finding(False, cost)
        is_met = self.goal.is_met_by(self.learner.evaluate()[self.goal.measure])
        return Finding(is_met, cost + self._whole)


class _Turns(Look):
    """A T-maze, by its share of right turns or its return."""

    def __init__(self, learner: Learner, goal: Goal) -> None:
        super().__init__(learner, goal)
        assert isinstance(learner.environment, TMaze)
        self._maze = learner.environment
        self.advance = _ADVANCE_OF_A_MAZE * _MOVE * turns.n_walks(self._maze) * self._maze.length

    def __call__(self) -> Finding:
        tested = self.learner._trial.agent, self.learner._matcher, self._maze
        level, cost = self.goal.level, 0.0
        if self._maze.is_noisy and self.goal.measure == "right_turns":
            sample = turns.evaluate(*tested, _FIRST_WALKS)
            cost = _MOVE * _FIRST_WALKS * sample["policy_length"]
            error = math.sqrt(level * (1 - level) / _FIRST_WALKS)
            if sample["right_turns"] < level - policy.CLEARLY * error - 1 / _FIRST_WALKS:
                return Finding(False, cost)
        results = turns.evaluate(*tested)
        cost += _MOVE * turns.n_walks(self._maze) * results["policy_length"]
        return Finding(self.goal.is_met_by(results[self.goal.measure]), cost)


class _Compiled(Look):
    def __init__(self, learner: Learner, goal: Goal) -> None:
        super().__init__(learner, goal)
        agent = learner._trial.agent
        self._settings = agent.settings
        world = world_to_test_in(learner.environment, agent.settings.n_words)
        self._tested = agent.population, learner._matcher, world


class _Answers(_Compiled):
    def __init__(self, learner: Learner, goal: Goal) -> None:
        super().__init__(learner, goal)
        assert isinstance(learner.environment, BooleanFunction)
        inputs = min(learner.environment.n_inputs, evaluation.TEST_INPUTS)
        self._size = round(min(inputs, _TELLING_ERRORS / max(1 - goal.level, 1e-9)))
        self._is_every_input = self._size == inputs < evaluation.TEST_INPUTS
        self.advance = _ADVANCE_OF_A_FUNCTION * _DECISION * self._size

    def __call__(self) -> Finding:
        test = self._size, self._is_every_input, self.goal.level
        right, tried = policy.count_right(*self._tested, *test, self._settings)
        return Finding(
            tried == self._size and self.goal.is_met_by(right / tried), _DECISION * tried
        )


class _Walks(_Compiled):
    def __init__(self, learner: Learner, goal: Goal) -> None:
        super().__init__(learner, goal)
        maze = learner.environment
        assert isinstance(maze, Maze)
        self._is_noisy = maze.is_noisy
        walks, self._limit = evaluation.walks_and_limit(maze, self._settings.memory_bits)
        blanks = len(maze.grid.blanks)
        walks = min(walks, math.ceil(_MOST_WALKS / blanks))
        self._steps = np.zeros(walks * blanks, np.int64)
        rounds = (math.ceil(_FIRST_WALKS / blanks) * _GROWTH**power for power in range(5))
        self._sizes = [blanks * n for n in rounds if n <= walks / _GROWTH] + [blanks * walks]
        self._failed = maze.failed_steps
        self.advance = (
            _ADVANCE_OF_A_MAZE * _DECISION * len(self._steps) * min(goal.level, self._limit)
        )

    def __call__(self) -> Finding:
        cost = 0.0
        for size in self._sizes:
            steps = self._steps[:size]
            policy.walk(*self._tested, self._limit, steps, self._settings)
            lost, total = (listed := steps.tolist()).count(0), sum(listed)
            # Without noise a walk is given up as soon as it goes in a circle.
            cost += _MOVE * (total + lost * (self._limit if self._is_noisy else 4))
            if lost and not self._is_noisy:
                return Finding(False, cost)
            mean = (total + lost * self._failed) / size
            if size < len(self._steps):
                error = np.where(steps > 0, steps, self._failed).std() / math.sqrt(size)
                if mean > self.goal.level + policy.CLEARLY * error:
                    break
        return Finding(self.goal.is_met_by(mean), cost)


def look_at(learner: Learner, goal: Goal) -> Look:
    """The kind of look that suits the goal."""
    if goal.measure == "policy_steps":
        return _Walks(learner, goal)
    if goal.measure == "test_accuracy" and isinstance(learner.environment, BooleanFunction):
        return _Answers(learner, goal)
    if goal.measure in ("right_turns", "policy_return") and isinstance(learner.environment, TMaze):
        return _Turns(learner, goal)
    if goal.measure in ("test_mae", "test_r2"):
        return _Fit(learner, goal)
    is_curve = goal.hold or goal.measure == "optimal_share"
    return (_Curve if is_curve else Look)(learner, goal)
