"""The learner, as users see it."""

import copy
import functools
import io
import math
from collections.abc import Callable, Mapping
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xcs import environments, presets
from xcs.budgets import Budget
from xcs.encoding import packing
from xcs.environments import Environment, own_class, switching
from xcs.environments.gymnasium import observations
from xcs.inspection import notebook, rule_table, tracing
from xcs.inspection.rule_table import as_table
from xcs.kernel.trial import populating
from xcs.kernel.trial.loop import TrialState
from xcs.parameters import Parameters
from xcs.settings.declare import SettingError
from xcs.simulation.frozen import FrozenPolicy
from xcs.simulation.own_loop import side_by_side
from xcs.state import arguments, building, compilation, saving
from xcs.training import Training
from xcs.user_code import UntrustedCode


class Learner:
    """One classifier system in one environment.

    `env` is a name such as `"mux11"`, or an `Environment`. `algorithm` is a preset's name or a
    `Parameters`, and keywords override its values. All that it does follows from those and the
    seed, however training is split up, and looking at it changes nothing.

    An input or a register is a text of bits, or an array. For a data set an input is a row: a dict,
    or a value for each column in use. For Gymnasium it is an observation, or its numbers.
    """

    def __init__(
        self,
        env: str | Environment,
        algorithm: str | Parameters = "xcs",
        *,
        seed: int = 0,
        **overrides: Any,
    ) -> None:
        chosen = presets.Algorithm(algorithm, overrides)
        env = (
            own_class.checked(env)
            if isinstance(env, Environment)
            else environments.environment(env)
        )
        env = env.encoded(as_numbers=chosen.computes)
        self.parameters = chosen.parameters(env)
        env = env.recalling(self.parameters.recall)
        for name, why in self.parameters.unused(env).items() if overrides else ():
            if name.partition(".")[0] in overrides:  # `own.tau` is given as own={"tau": ...}
                raise SettingError(name, why)
        self.seed = arguments.checked("seed", seed)
        _require_trust(self.parameters, env)
        self._begin(env, building.new_trial(self.parameters, env, self.seed))

    def _begin(self, task: Environment, trial: TrialState) -> None:
        self._training = Training(self.parameters, task, trial)
        self._freeze()

    def _freeze(self) -> None:
        self.frozen = FrozenPolicy(self._trial)
        self.frozen.relearn = functools.partial(_relearnt, self.parameters)

    @property
    def _trial(self) -> TrialState:
        return self._training.trial

    @property
    def environment(self) -> Environment:
        """The task that posed the last problem."""
        return self._training.environment

    def __repr__(self) -> str:
        rules = self.latest()["macroclassifiers"]
        return f"<Learner in {self.environment.name}: {self.problems:,} problems, {rules:,} rules>"

    def _repr_html_(self) -> str:
        title = f"Learner in {self.environment.name}, seed {self.seed}"
        return notebook.learner_html(title, self.latest(), self.rules(as_frame=True))

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[io.BytesIO]]:
        self.save(stream := io.BytesIO())
        # Whoever loads a pickle already lets it run code.
        return functools.partial(self.load, run_code=self._training.error is None), (stream,)

    @property
    def problems(self) -> int:
        """The problems so far, explore and exploit together."""
        return self._training.problems

    @property
    def steps(self) -> int:
        """The decisions so far."""
        return self._training.steps

    def train(
        self,
        problems: int | None = None,
        *,
        steps: int | None = None,
        callback: Callable[[Self], object] | None = None,
        every: int = 1_000,
        progress: bool = False,
    ) -> Self:
        """Learn from this many more problems: by default, the environment's usual budget.

        Given `steps` in their place, it ends with the problem in which so many more are reached.
        `callback(learner)` is called after each `every` problems and at the end, and stops the
        training by returning true. `progress` shows a bar. Neither changes what is learnt.
        """
        given = Budget.among({"problems": problems, "steps": steps})
        size, unit = given or presets.budget(self.parameters, self._training.task)
        more, every = Budget(arguments.checked(unit, size), unit), arguments.checked("every", every)
        if not (callback is None or callable(callback)):
            raise TypeError(f"callback must be a function of the learner, not {callback!r}")
        self._training.run(more, callback and functools.partial(callback, self), every, progress)
        return self

    def act(self, observation: Any, info: Mapping[str, Any] | None = None) -> int:
        """Choose an action in a loop of your own, exploring as in training. `learn` must follow.

        `info` may have an `action_mask`, which is true for each legal action.
        """
        self._training.require_sound()
        move = self._training.own_loop.act(*self._sensed(observation, info))
        return move + self.environment.first_action

    def learn(
        self,
        reward: float,
        terminated: bool = False,
        truncated: bool = False,
        observation: Any = None,
        info: Mapping[str, Any] | None = None,
    ) -> None:
        """Learn from the reward of the last `act`, and from whether that ended the episode.

        If the episode was only cut short, or `truncated`, its last `observation` is needed too.
        """
        terminated = bool(terminated) or not self.environment.multi_step
        is_cut = truncated and not terminated
        if is_cut and observation is None:
            raise ValueError("An episode that was truncated needs its last observation.")
        last = self._sensed(observation, info) if is_cut else None
        self._training.own_loop.learn(observations.reward_of(reward), terminated, last)

    def _sensed(self, observation: Any, info: Mapping[str, Any] | None) -> tuple[Any, Any]:
        sensation = self._training.read(observation)
        return sensation, observations.mask_of(info, self.frozen.settings.n_external)

    def close(self) -> None:
        """Close its running copy of the environment now. Further training would open another."""
        self._training.close()

    def latest(self) -> dict[str, float]:
        """The present value of each built-in curve, without the cost of a user's measure."""
        return self._training.curves.latest(self._trial)

    def summary(self) -> dict[str, float]:
        """The present value of each curve."""
        return self.latest() | self._training.curves.own(self._trial, self.environment)

    def curves(self, as_frame: bool = False) -> Any:
        """The learning curves up to now, as a dict of arrays or a DataFrame."""
        return as_table(self._training.curves.columns(self._trial, self.environment), as_frame)

    def evaluate(self) -> dict[str, float]:
        """Test the frozen policy, which always takes the best action, by the task's measures."""
        return self.environment.evaluate(self.frozen)

    def rules(self, as_frame: bool = False) -> Any:
        """The macroclassifiers, oldest first, as a dict of arrays or a DataFrame."""
        return as_table(rule_table.rule_columns(self._trial.agent, self.environment), as_frame)

    def intervals(self) -> dict[str, NDArray[np.float64]]:
        """For each real input that isn't binned, a row for each of `rules()` with its two ends."""
        return rule_table.intervals(self._trial.agent, self.environment)

    def digest(self) -> str:
        """A hash of the population."""
        return rule_table.digest(self._trial.agent)

    @overload
    def predict(self, inputs: Any, register: ArrayLike | None = None) -> NDArray[Any]: ...
    @overload
    def predict(self, inputs: Any, *, state: Any, **episodes: Any) -> tuple[NDArray[Any], Any]: ...
    def predict(self, inputs: Any, register: ArrayLike | None = None, **episodes: Any) -> Any:
        """The greedy external action for each input, or one less than the first if no rule matches.

        A data set's rows always get a class, by its position in `environment.action_names`. In
        regression each input gets its predicted number.

        Given `state`, `episode_start`, `deterministic` or `action_masks`, it answers as
        Stable-Baselines3's models do: with the actions, and the state to pass in next time.
        """
        env = self.environment
        inputs, is_alone = env.listed(inputs, is_vector=bool(episodes))
        sensations, bits = self._situations(inputs, register)
        if not episodes:
            answers = np.asarray(env.predict(self.frozen, sensations, bits))
            return answers[0] if is_alone else answers
        moves, state = side_by_side(self._trial, sensations, **episodes)
        return (moves[0] if is_alone else moves) + env.first_action, state

    def predict_internal(
        self, inputs: ArrayLike, register: ArrayLike | None = None
    ) -> NDArray[Any]:
        """The greedy internal action for each input, such as `1#`, or "" where there is none."""
        actions = self.frozen.actions(*self._situations(inputs, register))
        return np.where(actions < 0, "", rule_table.split_actions(actions, self.frozen.settings)[1])

    def matching(
        self, input: ArrayLike, register: ArrayLike | None = None, as_frame: bool = False
    ) -> Any:
        """The rules that match an input, with the columns of `rules()`.

        A `prediction` that a rule computes is the one for this input.
        """
        self.frozen.actions(*self._situations([input], register))
        rules = rule_table.match_set(self._trial.agent, self.frozen.matcher, self.environment)
        return as_table(rules, as_frame)

    def prediction_array(
        self, input: ArrayLike, register: ArrayLike | None = None, as_frame: bool = False
    ) -> Any:
        """Each matching `action` (and `internal_action`), its `prediction`, and its `merit`.

        Actions are ranked by merit, which is the prediction unless `optimism` is set.
        """
        self.frozen.actions(*self._situations([input], register))
        return as_table(
            rule_table.predictions(self.frozen.matcher, self.frozen.settings, self.environment),
            as_frame,
        )

    def _situations(self, inputs: Any, register: Any) -> tuple[packing.Words, int | None]:
        settings = self.frozen.settings
        if register is not None:
            (bits,) = packing.checked_bits([register], settings.memory_bits, "The register")
            register = sum(int(bit) << place for place, bit in enumerate(bits))
        return self.environment.sensations(inputs, settings.n_words), register

    def confusion(self) -> NDArray[np.int64]:
        """How many of a data set's held-out rows of each class (rows) get each class (columns)."""
        return np.asarray(self.environment.confusion(self.frozen))

    def policy(self, as_frame: bool = False) -> Any:
        """A maze's greedy policy: a row for each blank and each `register` value.

        It has the `row`, `column`, `input`, `action` (-1 where no rule matches) and
        `internal_action`, and the `steps` to food from a start there: NaN where it never arrives.
        Irrelevant bits are shown as 0.
        """
        return as_table(tracing.policy_table(self.frozen, self.environment), as_frame)

    def sample_inputs(self, count: int) -> list[Any]:
        """The first inputs of this many problems, as training meets them.

        Where Python steps the environment, they are the observations of random play.
        """
        return self.environment.sample_inputs(arguments.checked("count", count), self.problems)

    def trace(self) -> list[dict[str, Any]]:
        """The next problem step by step, as a copy of this learner solves it.

        Each step has `explore`, `input`, `register`, `match_set`, `prediction_array`, `action`,
        `internal_action`, `reward` and in a maze `cell`. Its `updated` rules have their earlier
        estimates as `prediction_before` and so on; `added` and `removed` are rules too. A rule that
        was updated or removed in the step shows in `match_set` as it was before.
        """
        self._training.require_sound()
        twin = copy.copy(self)
        return tracing.next_problem(twin._trial, twin._training.pose(self.problems))

    def visits(self, problems: int) -> dict[tuple[int, int], int]:
        """How many decisions a copy of this learner makes in each blank, over the next problems."""
        problems = arguments.checked("problems", problems)
        twin = copy.copy(self)
        return tracing.visits(twin._trial, twin._training.pose(self.problems), problems)

    def subset(self, positions: ArrayLike) -> Self:
        """A copy that holds only the rules at these positions of `rules()`."""
        twin = copy.copy(self)
        slots = rule_table.live_slots(twin._trial.agent.population)
        is_dropped = np.ones(len(slots), bool)
        try:
            is_dropped[np.asarray(positions) if np.size(positions) else []] = False
        except IndexError as error:
            raise ValueError(f"These are no positions among {len(slots)} rules: {error}") from None
        compilation.load_populating()
        populating.remove_rules(twin._trial.agent, slots[is_dropped])
        return twin

    def save(self, file: saving.File) -> None:
        """Write the learner to a path or a binary file."""
        task, measured = self._training.task, self._training.curves.measured
        saving.save(file, saving.Saved(self._trial, self.parameters, task, self.seed, measured))

    @classmethod
    def load(cls, file: saving.File, *, run_code: bool = False) -> Self:
        """A saved learner, which goes on exactly as the original would.

        If it holds a user's code that this process doesn't know, it can only be looked at, unless
        `run_code` lets that code run.
        """
        learner = cls.__new__(cls)
        saved = saving.load(file, run_code)
        learner.parameters, learner.seed = saved.parameters, saved.seed
        learner._begin(saved.environment, saved.trial)
        learner._training.curves.measured = saved.measured
        try:
            _require_trust(saved.parameters, saved.environment)
        except UntrustedCode as error:
            learner._training.error, learner.frozen.relearn = error, None
        return learner

    def restart(self, seed: int) -> None:
        """Become a new learner with another seed, at a fraction of the cost of making one."""
        self.seed = arguments.checked("seed", seed)
        self._training.restart(self.seed)
        if self._trial is not self.frozen.trial:
            self._freeze()

    @functools.cached_property
    def nbytes(self) -> int:
        """The size of its compiled state. Restarting keeps a copy of that."""
        return sum(map(len, self._trial.memory()))

    def move_to(self, env: Environment) -> None:
        """Go on in an environment that has the same inputs, actions and payoff range.

        In Gymnasium it keeps its bins and its payoff range, so that the rules keep their meaning.
        """
        self._training.move_to(env)


def _require_trust(parameters: Parameters, task: Environment) -> None:
    for key, code in parameters.own_code(task).items():
        code.require_trust(key)
    for env in (task, switching.in_force(task, math.inf)):
        if env.code:
            env.code.require_trust("env")


def _relearnt(parameters: Parameters, env: Environment, problems: int) -> FrozenPolicy:
    """Its seed is always the same, so that all seeds of a sweep can share what it shows."""
    return Learner(env, parameters).train(problems).frozen
