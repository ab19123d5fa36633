"""Keeping a learner's trial going: posing its task, and running the kernel until a budget ends."""

import functools
from collections.abc import Callable
from typing import Any

from xcs.budgets import Budget
from xcs.encoding.packing import Words
from xcs.environments import Environment, switching
from xcs.inspection.curve_table import CurveTable
from xcs.kernel.trial import curves, loop
from xcs.parameters import Parameters
from xcs.simulation.episodes import Driver
from xcs.simulation.own_loop import OwnLoop
from xcs.state import building, compilation

# Python gets a turn this often, so that Ctrl-C is answered.
_STEPS_PER_CALL = 10_000
_FEWEST_MOVES_OF_THE_BAR = 100
_NEVER = 2**62


class Training:
    """A trial's compiled state, with all that Python holds for it."""

    def __init__(self, parameters: Parameters, task: Environment, trial: loop.TrialState) -> None:
        self._parameters, self.task = parameters, task
        self.curves = CurveTable(parameters, task)
        self._begin(trial)

    def _begin(self, trial: loop.TrialState) -> None:
        self.trial = trial
        self.environment = self.task  # the one that posed the last problem
        self.error: Exception | None = None  # why it can't learn any further
        self.pose(self.problems - 1)
        vars(self).pop("own_loop", None)
        vars(self).pop("read", None)

    @property
    def problems(self) -> int:
        return self.trial.agent.population.problem

    @property
    def steps(self) -> int:
        return self.trial.agent.steps

    def pose(self, problem: int) -> Environment:
        """Give the kernel the task that is in force at this problem."""
        if (env := switching.in_force(self.task, problem)) is not self.environment:
            self.trial.world, self.environment = env.world(self.trial.agent.settings.n_words), env
            compilation.load_for(self.trial.agent.settings, self.trial.world)
            vars(self).pop("_recycler", None)
            vars(self).pop("read", None)
        return env

    def require_sound(self) -> None:
        if self.error:
            raise self.error

    def run(
        self, more: Budget, callback: Callable[[], object] | None, every: int, progress: bool
    ) -> None:
        """See `Learner.train`."""
        self.require_sound()
        if own_loop := vars(self).pop("own_loop", None):
            own_loop.abandon()
        until = Budget(more.spent_by(self) + more.size, more.unit)
        if not (callback or progress):
            self._run_until(until)
            return
        from tqdm import tqdm

        stride, due = max(more.size // _FEWEST_MOVES_OF_THE_BAR, 1), self.problems + every
        with tqdm(total=more.size, unit=f" {more.unit}", disable=not progress) as bar:
            while (before := until.spent_by(self)) < until.size:
                self._run_until(Budget(min(before + stride, until.size), until.unit), due)
                now = min(until.spent_by(self), until.size)
                if progress:
                    performance = self.curves.latest(self.trial)["performance"]
                    bar.set_postfix(performance=performance, refresh=False)
                    bar.update(now - before)
                if self.problems >= due or now == until.size:
                    if callback and callback():
                        return
                    due = self.problems + every

    def _run_until(self, until: Budget, last_problem: int = _NEVER) -> None:
        driver = self._driver if until.spent_by(self) < until.size else None
        try:
            while (left := until.size - until.spent_by(self)) > 0 and self.problems < last_problem:
                env = self.pose(self.problems)
                # So many problems can't pass the end, however long they turn out.
                more = max(left // (env.step_limit if until.unit == "steps" else 1), 1)
                self._run_towards(min(self.problems + more, last_problem), driver)
        except Exception as error:
            # A user's operator can raise in the middle of a step, which can't be undone.
            self.error = RuntimeError(f"This learner can't go on after {error!r}")
            self.close()
            raise

    def _run_towards(self, until: int, driver: Driver | None) -> None:
        """It stops short at a switch, and where a user's measure is due."""
        own_row = curves.next_row_at(self.trial.curves) if self._parameters.own_measure else _NEVER
        switch = switching.switch_of(self.environment)
        until = min(until, own_row, switch.at if switch else _NEVER)
        try:
            if driver:
                driver.run(until)
            while self.problems < until:
                loop.run(self.trial, until, _STEPS_PER_CALL)
        except KeyboardInterrupt:
            loop.run(self.trial, 0, _NEVER)  # end the problem at hand, so that it can be saved
            raise
        if self.problems == own_row:
            self.curves.add_own_row(self.trial, self.environment)

    @functools.cached_property
    def own_loop(self) -> OwnLoop:
        if self.environment.is_regression or self._parameters.credit == "supervised":
            raise ValueError("This learner is told answers, not rewards: see `partial_fit`.")
        self.close()
        return OwnLoop(self.trial, self.environment.score)

    @functools.cached_property
    def read(self) -> Callable[[Any], Words]:
        """Gives the sensation of an input that a user's own loop hands over."""
        return self.environment.reader(self.trial.agent.settings.n_words)

    @functools.cached_property
    def _driver(self) -> Driver | None:
        return self.environment.driver(self.trial)

    def close(self) -> None:
        if driver := vars(self).pop("_driver", None):
            driver.player.close()

    def restart(self, seed: int) -> None:
        self.close()
        self.curves.forget()
        self._begin(self._recycler.new_trial(seed))

    @functools.cached_property
    def _recycler(self) -> building.Recycler:
        return building.Recycler(self._parameters, self.task)

    def move_to(self, env: Environment) -> None:
        old = self.environment
        if type(env) is type(old):
            env = env.read_as(old).recalling(self._parameters.recall)
        if type(env) is not type(old) or _shape(env) != _shape(old):
            raise ValueError(f"{env.name} has other inputs or actions than {old.name}")
        if env.payoff_range != old.payoff_range:
            raise ValueError(f"{env.name} has another payoff range than {old.name}")
        self.close()
        self.task = env
        self.pose(self.problems - 1)


def _shape(env: Environment) -> tuple[object, ...]:
    return env.n_bits, env.attributes, env.n_intervals, env.n_actions
