"""The learner, as users see it."""

import functools
import io
from collections.abc import Callable
from typing import Any, Self

import numpy as np

from xcs import environments, presets
from xcs.environments import Environment
from xcs.environments.posing import posed
from xcs.kernel.trial import curves, loop
from xcs.parameters import Parameters
from xcs.plugins import own_measure
from xcs.runtime import arguments, building, display, evaluation, rule_table, saving, snapshot
from xcs.runtime.inspection import Inspection
from xcs.runtime.worlds import world_of
from xcs.user_code import Code, UntrustedCode

# Python gets a turn this often, so that Ctrl-C is answered.
_STEPS_PER_CALL = 10_000
_SHOWN = ("problems", "performance", "system_error", "macroclassifiers", "generality")
_RULES_SHOWN = 10
_FRACTIONAL = {"performance", "system_error", "generality", "optimal_share", "performance_total"}


class Learner(Inspection):
    """One classifier system in one environment.

    `env` is a name such as `"mux11"`, or what `xcs.environment` gives. `algorithm` is a preset's
    name or a `Parameters`, and keywords override its values. All that it does follows from those
    and the seed, however training is split up, and no method but `train` changes it.
    """

    def __init__(
        self,
        env: str | Environment,
        algorithm: str | Parameters = "xcs",
        *,
        seed: int = 0,
        **overrides: Any,
    ) -> None:
        env = env if isinstance(env, Environment) else environments.environment(env)
        self.environment = posed(env, presets.computes(algorithm, overrides))
        self.parameters = presets.parameters_for(algorithm, self.environment, overrides)
        self.seed = arguments.checked("seed", seed)
        self._require_trust()
        self._measured: own_measure.Measured = {}
        self._trial = building.new_trial(self.parameters, self.environment, self.seed)

    def __repr__(self) -> str:
        rules = self._latest()["macroclassifiers"]
        return f"<Learner in {self.environment.name}: {self.problems:,} problems, {rules:,} rules>"

    def _repr_html_(self) -> str:
        now = self._latest()
        rules = self.rules(as_frame=True).nlargest(_RULES_SHOWN, "numerosity").round(9)
        return display.html_of(
            f"Learner in {self.environment.name}, seed {self.seed}",
            [[{name: now[name] for name in _SHOWN}], rules.iloc[:, 1:].to_dict("records")],
            "These are the rules with the most copies. rules(as_frame=True) gives them all."
            if len(rules)
            else "It has no rules yet. train() starts it learning.",
        )

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[io.BytesIO]]:
        self.save(stream := io.BytesIO())
        # Whoever loads a pickle already lets it run code.
        return functools.partial(self.load, run_code=self._hindrance is None), (stream,)

    @property
    def problems(self) -> int:
        """The problems so far, explore and exploit together."""
        return self._trial.agent.population.problem

    @property
    def steps(self) -> int:
        """The decisions so far."""
        return self._trial.agent.steps

    def train(
        self,
        problems: int | None = None,
        *,
        callback: Callable[[Self], object] | None = None,
        every: int = 1_000,
        progress: bool = False,
    ) -> Self:
        """Learn from this many more problems: by default, the environment's usual budget.

        `callback(learner)` is called after each `every` problems and at the end, and stops the
        training by returning true. `progress` shows a bar. Neither changes what is learnt.
        """
        more = (
            self.parameters.budget(self.environment)
            if problems is None
            else arguments.checked("problems", problems)
        )
        every = arguments.checked("every", every)
        if not (callback is None or callable(callback)):
            raise TypeError(f"callback must be a function of the learner, not {callback!r}")
        if self._hindrance:
            raise self._hindrance
        if callback or progress:
            return self._train_watched(self.problems + more, callback, every, progress)
        return self._train_until(self.problems + more)

    def _train_watched(
        self, until: int, callback: Callable[[Self], object] | None, every: int, progress: bool
    ) -> Self:
        from tqdm import tqdm

        with tqdm(total=until - self.problems, unit=" problems", disable=not progress) as bar:
            while (before := self.problems) < until:
                self._train_until(min(before + every, until))
                if progress:
                    bar.set_postfix(performance=self._present()["performance"], refresh=False)
                    bar.update(self.problems - before)
                if callback and callback(self):
                    break
        return self

    def _train_until(self, until: int) -> Self:
        try:
            while self.problems < until:
                self._train_towards(until)
        except Exception as error:
            # A user's operator can raise in the middle of a step, which can't be undone.
            self._hindrance = RuntimeError(f"This learner can't go on after {error!r}")
            raise
        return self

    def _train_towards(self, until: int) -> None:
        kept = self._trial.curves
        next_row = curves.next_row_at(kept)
        until = min(until, next_row) if self.parameters.own_measure else until
        try:
            if self._driver:
                self._driver.run(until)
            while self.problems < until:
                loop.run(self._trial, until, _STEPS_PER_CALL)
        except KeyboardInterrupt:
            loop.run(self._trial, 0, 2**62)  # end the problem at hand, so that it can be saved
            raise
        if self.parameters.own_measure and self.problems == next_row:
            self._measured[next_row] = self._measure()
            self._measured = {n: row for n, row in self._measured.items() if n % kept.interval == 0}

    def _measure(self) -> dict[str, float]:
        code = self.parameters.own_measure
        if not (isinstance(code, Code) and code.is_trusted and self.problems):
            return {}
        return self._own_measure(self.rules())

    @functools.cached_property
    def _own_measure(self) -> Callable[[own_measure.Columns], dict[str, float]]:
        return own_measure.loaded(self.parameters.own_code(self.environment)[own_measure.KEY])

    def summary(self) -> dict[str, float]:
        """The present value of each curve."""
        return self._latest() | self._measure()

    def curves(self, as_frame: bool = False) -> Any:
        """The learning curves up to now, as a dict of arrays or a DataFrame."""
        rows = self._trial.curves.rows[: self._trial.curves.n_rows]
        measured = self._measured
        if self.problems % self._trial.curves.interval:
            rows = np.concatenate([rows, self._now()])
            measured = measured | {self.problems: self._measure()}
        columns = {name: rows[:, at].astype(kind) for name, (at, kind) in self._curve_kinds.items()}
        return self._table(
            columns | own_measure.as_columns(measured, columns["problems"]), as_frame
        )

    def rules(self, as_frame: bool = False) -> Any:
        """The macroclassifiers, oldest first, as a dict of arrays or a DataFrame."""
        return self._table(rule_table.rule_columns(self._trial.agent, self.environment), as_frame)

    def evaluate(self) -> dict[str, float]:
        """Test the learner without learning: its `test_accuracy`, `test_mae` or `policy_steps`."""
        return evaluation.evaluate(self._trial.agent, self._matcher, self.environment)

    def digest(self) -> str:
        """A hash of the population."""
        return rule_table.digest(self._trial.agent)

    def save(self, file: saving.File) -> None:
        """Write the learner to a path or a binary file."""
        parts = self._trial, self.parameters, self.environment, self.seed, self._measured
        saving.save(file, saving.Saved(*parts))

    @classmethod
    def load(cls, file: saving.File, *, run_code: bool = False) -> Self:
        """A saved learner, which goes on exactly as the original would.

        If it holds a user's code that this process doesn't know, it can only be looked at, unless
        `run_code` lets that code run.
        """
        learner = cls.__new__(cls)
        saved = saving.load(file, run_code)
        learner._trial, learner.parameters, learner.environment, learner.seed = saved[:4]
        learner._measured = saved.measured
        try:
            learner._require_trust()
        except UntrustedCode as error:
            learner._hindrance = error
        return learner

    def _restart(self, seed: int) -> None:
        """Become a new learner with another seed, at a fraction of the cost of making one."""
        self.seed = arguments.checked("seed", seed)
        self._trial = self._recycler.new_trial(self.seed)
        self._measured, self._hindrance = {}, None
        vars(self).pop("_driver", None)
        vars(self).pop("_own_measure", None)

    @functools.cached_property
    def _bytes(self) -> int:
        """The size of its compiled state. Restarting keeps a copy of that."""
        return snapshot.size(self._trial)

    @functools.cached_property
    def _recycler(self) -> building.Recycler:
        return building.Recycler(self.parameters, self.environment)

    def _move_to(self, env: Environment) -> None:
        """Go on in an environment that has the same inputs and actions."""
        self._trial.world = world_of(env, self._trial.agent.settings.n_words)
        self.environment = env

    def _require_trust(self) -> None:
        for key, code in self.parameters.own_code(self.environment).items():
            code.require_trust(key)
        if self.environment.code:
            self.environment.code.require_trust("env")

    def _present(self) -> dict[str, float]:
        """The built-in curves' values now, without the cost of a user's measure."""
        return dict(zip(curves.COLUMNS, self._now()[0].tolist(), strict=True))

    def _latest(self) -> dict[str, float]:
        """Those of them that this learner has, with counts as whole numbers."""
        row = self._now()[0].tolist()
        return {name: kind(row[at]) for name, (at, kind) in self._curve_kinds.items()}

    def _now(self) -> np.typing.NDArray[np.float64]:
        trial, rows = self._trial, np.empty((1, len(curves.COLUMNS)))
        curves.measure_now(trial.curves, trial.agent, trial.world.optimal_conditions, rows[0])
        return rows

    @functools.cached_property
    def _curve_kinds(self) -> dict[str, tuple[int, type[float]]]:
        """The built-in curves that this learner has, each with its place in a row and its type."""
        kinds = {
            name: (at, float if name in _FRACTIONAL else int)
            for at, name in enumerate(curves.COLUMNS)
        }
        if self.parameters.memory_bits or not len(self._trial.world.optimal_conditions):
            del kinds["optimal_share"]
        return kinds
