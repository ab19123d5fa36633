"""Asking a learner what it would do, and watching it solve a problem. None of it changes it."""

import copy
import functools
import itertools
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xcs.encoding import packing
from xcs.environments import Environment
from xcs.environments.data_set import DataSet
from xcs.environments.gymnasium.environment import Gymnasium
from xcs.environments.maze import Maze
from xcs.kernel.matching.matcher import Matcher, new_matcher
from xcs.kernel.rules.model import model_columns
from xcs.kernel.trial import loop, policy, populating
from xcs.parameters import Parameters
from xcs.runtime import (
    arguments,
    class_scores,
    compilation,
    episodes,
    estimates,
    evaluation,
    rule_table,
)
from xcs.runtime.rule_table import Columns
from xcs.runtime.worlds import world_of


class Inspection:
    """The methods of `Learner` that only inspect it.

    An input or a register is a text of bits, or an array. For a data set an input is a row: a dict,
    or a value for each column in use. For Gymnasium it is an observation's numbers, flattened.
    """

    environment: Environment
    parameters: Parameters
    _trial: loop.TrialState
    _hindrance: Exception | None = None  # why it can't learn any further

    def predict(self, inputs: ArrayLike, register: ArrayLike | None = None) -> NDArray[Any]:
        """The greedy external action for each input, or -1 where no rule matches.

        A data set's rows always get a class, by its position in `environment.action_names`. In
        regression each input gets its predicted number.
        """
        if self.environment.is_regression:
            return estimates.predicted(self._trial.agent, self._matcher, self._sensations(inputs))
        if isinstance(self.environment, DataSet) and register is None:
            looker = self._trial.agent, self._matcher, self.environment
            return np.asarray(class_scores.scores(*looker, self._sensations(inputs)).argmax(1))
        actions = self._greedy(inputs, register)
        return np.where(actions < 0, -1, actions % self._trial.agent.settings.n_external)

    def predict_internal(
        self, inputs: ArrayLike, register: ArrayLike | None = None
    ) -> NDArray[Any]:
        """The greedy internal action for each input, such as `1#`, or "" where there is none."""
        actions = self._greedy(inputs, register)
        _, internal = rule_table.split_actions(actions, self._trial.agent.settings)
        return np.where(actions < 0, "", internal)

    def matching(
        self, input: ArrayLike, register: ArrayLike | None = None, as_frame: bool = False
    ) -> Any:
        """The rules that match an input, with the columns of `rules()`.

        A `prediction` that a rule computes is the one for this input.
        """
        self._greedy([input], register)  # type: ignore[arg-type]
        return self._table(self._match_set(self._matcher), as_frame)

    def prediction_array(
        self, input: ArrayLike, register: ArrayLike | None = None, as_frame: bool = False
    ) -> Any:
        """Each matching `action` (and `internal_action`), its `prediction`, and its `merit`.

        Actions are ranked by merit, which is the prediction unless `optimism` is set.
        """
        self._greedy([input], register)  # type: ignore[arg-type]
        return self._table(self._predictions(self._matcher), as_frame)

    def confusion(self) -> NDArray[np.int64]:
        """How many of a data set's held-out rows of each class (rows) get each class (columns)."""
        if not isinstance(self.environment, DataSet) or self.environment.is_regression:
            raise ValueError(
                f"A confusion matrix is for data sets with classes, not {self.environment.name}"
            )
        return class_scores.confusion(self._trial.agent, self._matcher, self.environment)

    def intervals(self) -> dict[str, NDArray[np.float64]]:
        """For each real input that isn't binned, a row for each of `rules()` with its two ends."""
        population, encoder = self._trial.agent.population, self.environment.encoder
        first = self._trial.agent.settings.first_interval
        words = population.conditions[rule_table.live_slots(population), first:]
        reals = encoder.reals if encoder else []
        return {one.name: np.column_stack(one.ends(words[:, n])) for n, one in enumerate(reals)}

    def sample_inputs(self, count: int) -> list[Any]:
        """The first inputs of this many problems, as training meets them.

        In a Gymnasium environment they are the observations of random play.
        """
        env, settings = self.environment, self._trial.agent.settings
        count = arguments.checked("count", count)
        if isinstance(env, Gymnasium):
            return list(itertools.islice(episodes.random_play(env), count))
        if isinstance(env, DataSet):
            rows = np.random.default_rng(0).integers(np.count_nonzero(~env.held_out), size=count)
            columns = [column.rows(rows).objects() for column in env.training_inputs()]
            return [list(row) for row in zip(*columns, strict=True)]
        if env.encoder:
            low, high = np.array([(one.low, one.high) for one in env.encoder.reals]).T
            return list(np.random.default_rng(0).uniform(low, high, (count, len(low))).tolist())
        sensations = np.empty((count, settings.n_words), np.int64)
        policy.sample_sensations(world_of(self.environment, settings.n_words), sensations)
        return ["".join(map(str, row)) for row in packing.unpack(sensations, settings.n_bits) - 1]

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

    def policy(self, as_frame: bool = False) -> Any:
        """A maze's greedy policy: a row for each blank and each `register` value.

        It has the `row`, `column`, `input`, `action` (-1 where no rule matches) and
        `internal_action`, and the `steps` to food from a start there: NaN where it never arrives.
        Irrelevant bits are shown as 0.
        """
        maze, bits = self.environment, self.parameters.memory_bits
        if not isinstance(maze, Maze):
            raise ValueError(f"A policy table is for mazes, and {maze.name} is none")
        inputs = [sensation.ljust(maze.n_bits, "0") for sensation in maze.grid.sensations]
        registers = [_register_text(value, bits) for value in range(1 << bits)]
        actions = np.concatenate([self._greedy(inputs, register) for register in registers])
        walks = evaluation.steps_to_food(self._trial.agent, self._matcher, maze)
        with np.errstate(invalid="ignore"):
            steps = walks.sum(axis=0) / np.count_nonzero(walks, axis=0)
        rows, columns = np.tile(np.array(maze.grid.blanks).T, len(registers))
        external, internal = rule_table.split_actions(actions, self._trial.agent.settings)
        table = {
            "row": rows,
            "column": columns,
            "input": np.tile(inputs, len(registers)),
            "register": np.repeat(registers, len(inputs)),
            "action": np.where(actions < 0, -1, external),
            "internal_action": internal,
            "steps": np.tile(steps, len(registers)),
        }
        return self._table(table, as_frame)

    def trace(self) -> list[dict[str, Any]]:
        """The next problem step by step, as a copy of this learner solves it.

        Each step has `explore`, `input`, `register`, `match_set`, `prediction_array`, `action`,
        `internal_action`, `reward` and in a maze `cell`. Its `updated` rules have their earlier
        estimates as `prediction_before` and so on; `added` and `removed` are rules too. A rule that
        was updated or removed in the step shows in `match_set` as it was before.
        """
        if self._hindrance:
            raise self._hindrance
        twin = copy.copy(self)
        twin._trial.pauses = True
        steps = [twin._traced_step()]
        while twin._trial.in_problem:
            steps.append(twin._traced_step())
        return steps

    def visits(self, problems: int) -> dict[tuple[int, int], int]:
        """How many decisions a copy of this learner makes in each blank, over the next problems."""
        if not isinstance(maze := self.environment, Maze):
            raise ValueError(f"Visits are counted in mazes, and {maze.name} is none")
        trial = copy.copy(self)._trial
        trial.pauses = True
        until = trial.agent.population.problem + arguments.checked("problems", problems)
        counts = [0] * len(maze.grid.blanks)
        loop.run(trial, until, 1)
        while trial.is_paused:
            counts[trial.world.state] += 1
            loop.run(trial, until, 2)  # from one decision to the next
        return dict(zip(maze.grid.blanks, counts, strict=True))

    def _traced_step(self) -> dict[str, Any]:
        agent, world, env = self._trial.agent, self._trial.world, self.environment
        settings, matcher = agent.settings, agent.matcher
        before = rule_table.rule_columns(agent, env)
        if self._driver:
            self._driver.decide()
        else:
            loop.run(self._trial, agent.population.problem + 1, 1)  # up to the decision
        bits = "".join(map(str, packing.unpack(matcher.situation[None], settings.n_symbols)[0] - 1))
        external, internal = rule_table.split_actions([agent.action], settings)
        step: dict[str, Any] = {
            "explore": agent.explore,
            "input": env.encoder.sensed_text(matcher.situation)
            if env.encoder
            else bits[: settings.n_bits],
            "register": bits[settings.n_bits :],
            "match_set": self._match_set(matcher),
            "prediction_array": self._predictions(matcher),
            "action": external.item(),
            "internal_action": internal.item(),
        }
        if isinstance(self.environment, Maze):
            step["cell"] = self.environment.grid.blanks[world.state]
        if self._driver:
            self._driver.follow_through()
        else:
            loop.run(self._trial, 0, 1)
        step["reward"] = self._trial.reward
        after = rule_table.rule_columns(agent, env)
        return step | rule_table.changes(before, after, step["match_set"])

    @functools.cached_property
    def _matcher(self) -> Matcher:
        return new_matcher(self._trial.agent.population, self._trial.agent.settings)

    @functools.cached_property
    def _driver(self) -> episodes.Driver | None:
        """What steps the environment, if Python does."""
        env = self.environment
        return episodes.Driver(self._trial, env) if isinstance(env, Gymnasium) else None

    def _sensations(self, inputs: Any) -> packing.Words:
        env, n_words = self.environment, self._trial.agent.settings.n_words
        if isinstance(env, Gymnasium):
            return episodes.sensations(env, inputs, n_words)
        if env.encoder:
            return env.encoder.sensations(env.encoder.columns(inputs), n_words)
        bits = packing.checked_bits(inputs, env.n_bits, "An input")
        return packing.sensation_words(bits, n_words)

    def _greedy(self, inputs: ArrayLike, register: ArrayLike | None) -> NDArray[np.int64]:
        """The best action's number for each input. `_matcher` then describes the last input."""
        agent, settings = self._trial.agent, self._trial.agent.settings
        held = np.zeros((1, settings.memory_bits), np.uint8)
        if register is not None:
            held = packing.checked_bits([register], settings.memory_bits, "The register")
        value = sum(int(bit) << place for place, bit in enumerate(held[0]))
        sensations = self._sensations(inputs)
        actions = np.empty(len(sensations), np.int64)
        policy.greedy_actions(agent.population, self._matcher, sensations, value, actions, settings)
        return actions

    def _match_set(self, matcher: Matcher) -> Columns:
        agent, slots = self._trial.agent, matcher.match_set.slots[: matcher.match_set.size]
        slots = slots[np.argsort(agent.population.rules["generation"][slots])]
        columns = rule_table.rule_columns(agent, self.environment, slots)
        if weights := model_columns(agent.settings).get("weights"):
            terms = matcher.array.terms[: agent.settings.n_terms]
            sums = (agent.population.extras[slots, weights] * terms).sum(axis=1)
            columns["prediction"] = (
                agent.settings.payoff_offset + agent.settings.payoff_range * sums
            )
        return columns

    def _predictions(self, matcher: Matcher) -> Columns:
        array, settings = matcher.array, self._trial.agent.settings
        order = np.argsort(array.actions[: array.size])
        external, internal = rule_table.split_actions(array.actions[order], settings)
        columns: Columns = {"action": external}
        if settings.memory_bits:
            columns["internal_action"] = internal
        return columns | {"prediction": array.predictions[order], "merit": array.merits[order]}

    @staticmethod
    def _table(columns: Columns, as_frame: bool) -> Any:
        if not as_frame:
            return columns
        import pandas

        return pandas.DataFrame(columns)


def _register_text(value: int, bits: int) -> str:
    return "".join(str(value >> bit & 1) for bit in range(bits))
