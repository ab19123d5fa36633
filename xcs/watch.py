"""Trains a learner, and notes when it first meets its goal."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from xcs.budgets import Budget, Unit
from xcs.environments.switching import Switch
from xcs.goals import Goal, Stretch, next_check

if TYPE_CHECKING:
    from xcs.learner import Learner

# A check is left out while the checks so far have cost more than this share of the learning steps,
# beyond an advance. The least advance lets small problems have every check.
_SHARE, _LEAST_ADVANCE = 1 / 16, 1000


class Watch:
    """Checking changes nothing: the learner ends as it would have without the watch."""

    def __init__(self, learner: "Learner", goal: Goal, unit: Unit = "problems") -> None:
        self._clock = Budget(0, unit)
        self._learner, self._goal, self._stretch = learner, goal, Stretch(goal)
        self._tests_policy = learner.environment.measures[goal.measure].source == "policy"
        self._spent = self._advance = 0.0
        self._start = 0  # from where its checks are counted
        self.solved_at: int | None = None

    def train(self, more: int) -> None:
        """Train for so many more problems or steps, or until the goal is met."""
        learner, now = self._learner, self._clock.spent_by(self._learner)
        until = now + more
        while now < until and self.solved_at is None:
            moment = self._start + next_check(now - self._start)
            learner.train(**self._clock._replace(size=min(moment, until) - now).as_dict())
            now = self._clock.spent_by(learner)
            is_paid_for = self._spent - self._advance <= _SHARE * learner.steps
            if now >= moment and is_paid_for and self._is_met():
                self.solved_at = now

    def finish(self, evaluation: Mapping[str, float]) -> int | None:
        """When the goal was met. The trial's end, with its whole evaluation, is a check too."""
        learner = self._learner
        if self.solved_at is None and (
            learner.environment.meets(self._goal, evaluation)
            if self._tests_policy
            else self._is_met()
        ):
            self.solved_at = self._clock.spent_by(learner)
        return self.solved_at

    def times(self, evaluation: Mapping[str, float]) -> list[int | None]:
        """Finish, and give the time that each of the trial's tasks took."""
        return [self.finish(evaluation)]

    def state(self) -> list[Any]:
        """Plain data, from which `restore` goes on."""
        return [self.solved_at, self._spent, self._advance, self._stretch.marks]

    def restore(self, state: list[Any]) -> None:
        self.solved_at, self._spent, self._advance, self._stretch.marks = state

    def _is_met(self) -> bool:
        learner, goal = self._learner, self._goal
        if self._tests_policy:
            is_met, cost, advance = learner.environment.check(learner.frozen, goal)
            self._spent, self._advance = self._spent + cost, max(advance, _LEAST_ADVANCE)
            return is_met
        now = learner.latest()
        if not goal.hold:
            return goal.is_met_by(now[goal.measure])
        value = now["performance_total" if goal.measure == "performance" else goal.measure]
        return self._stretch.holds(now["exploit_problems"], value)


class Recovery(Watch):
    """It watches the first task up to a switch. Then its checks begin anew, for the second."""

    def __init__(self, learner: "Learner", first: Goal, second: Goal, switch: Switch) -> None:
        super().__init__(learner, second)
        self._first, self._start, self._after = Watch(learner, first), switch.at, switch.after

    def train(self, more: int) -> None:
        learner, first = self._learner, self._first
        until = learner.problems + more
        if learner.problems < self._start:
            first.train(min(until, self._start) - learner.problems)
            if learner.train(min(until, self._start) - learner.problems).problems == self._start:
                self._switch()
        super().train(until - learner.problems)

    def _switch(self) -> None:
        """A policy that already suits the second task needs no time to recover."""
        learner, now = self._learner, self._learner.latest()
        self._first.finish(learner.evaluate())
        total = now["performance_total"] if self._goal.measure == "performance" else 0
        self._stretch.marks = [(now["exploit_problems"], total)]
        if self._tests_policy and self._after.check(learner.frozen, self._goal).is_met:
            self.solved_at = self._start
            learner.train(1)  # so that a trial that stops here is tested on the second task

    def times(self, evaluation: Mapping[str, float]) -> list[int | None]:
        moment = self.finish(evaluation) if self._learner.problems > self._start else None
        return [self._first.solved_at, moment and moment - self._start]

    def state(self) -> list[Any]:
        return [super().state(), self._first.state()]

    def restore(self, state: list[Any]) -> None:
        super().restore(state[0])
        self._first.restore(state[1])
