"""What a frozen policy does in one of Gymnasium's tasks, and on which inputs that depends."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

import xcs
from experiments.analysis.rules.main_rules import inputs_used
from experiments.analysis.statistics.means import Floats
from experiments.errors import Refused
from xcs.environments.gymnasium.environment import Gymnasium

if TYPE_CHECKING:
    from xcs import Learner

_DECISIONS, _SHUFFLED = 5_000, 2_000
_MOST_FRAMES, _SHORTEST_MILLISECONDS, _LAST_MILLISECONDS = 1_000, 20, 1_000


def is_played(env: xcs.Environment | None) -> bool:
    return isinstance(env, Gymnasium)


def _as_gymnasium(env: xcs.Environment) -> Gymnasium:
    if not isinstance(env, Gymnasium):
        raise Refused(f"This is for Gymnasium's environments, and {env.name} is none.")
    return env


class Play:
    """Its first test episodes. A *state* is a row of the observation's numbers and any register."""

    def __init__(self, learner: "Learner") -> None:
        from xcs.environments.gymnasium import watching

        self.learner, self.env = learner, _as_gymnasium(learner.environment)
        self.seen = watching.decisions(learner.frozen, self.env, _DECISIONS)
        self.inputs, self.states = self.env.named_inputs, self.seen.observations
        if bits := learner.parameters.memory_bits:
            self.inputs = (*self.inputs, ("register", "register", 0, 2**bits - 1))
            self.states = np.column_stack([self.states, self.seen.registers])

    def sensations(self, states: Floats) -> Any:
        observations = states[:, : len(self.env.inputs)].tolist()
        return self.env.sensations(observations, self.learner.frozen.settings.n_words)

    def actions(self, states: Floats) -> Any:
        """The policy's action in each state if all are legal, counted from 0, or -1 for none."""
        policy, sensations = self.learner.frozen, self.sensations(states)
        registers = states[:, len(self.env.inputs) :].sum(axis=1).astype(int)
        found = np.empty(len(states), int)
        for value in np.unique(registers).tolist():
            found[registers == value] = policy.actions(sensations[registers == value], value)
        return np.where(found < 0, -1, found % policy.settings.n_external)

    @property
    def has_advantages(self) -> bool:
        """Whether its rules predict how much better than usual an action is, and not returns."""
        return bool(self.learner.frozen.settings.baseline_rate)

    def values(self, states: Floats) -> Any:
        """The best action's return or, of advantages, its lead. It is masked where unknown."""
        merits = self.learner.frozen.merits(self.sensations(states))
        *others, best = np.ma.masked_invalid(np.sort(merits).T)
        return best - others[-1] if self.has_advantages and others else best

    @functools.cached_property
    def importance(self) -> Floats:
        """For each input, the share of decisions that change if it comes from another state.

        A state doesn't hold what is recalled, so then it is how much the rules use the input.
        """
        if self.env.recall:
            used = inputs_used(self.learner.rules(as_frame=True), self.env)
            return np.array([used.get(name, 0.0) for name, *_ in self.inputs])
        draw = np.random.default_rng(0)
        count = max(_SHUFFLED * 4 // max(len(self.inputs), 4), 50)
        own, others = self.states[draw.integers(len(self.states), size=(2, count))]
        usual = self.actions(own)
        mixed = (np.where(is_it, others, own) for is_it in np.eye(len(self.inputs), dtype=bool))
        return np.array([np.mean(self.actions(states) != usual) for states in mixed])

    @property
    def shares_of_rules(self) -> "pd.Series[float]":
        """For each rule, the share of decisions in which it was the fittest with that action."""
        return pd.Series(self.seen.rules).value_counts(normalize=True).drop(-1, errors="ignore")


def save_episode(learner: "Learner", path: str | Path) -> tuple[float, int]:
    """Write the frozen policy's first test episode as an animated GIF, for a Gymnasium task.

    It gives the episode's return and its steps. Of a long episode only every few steps are shown.
    """
    from PIL import Image

    from xcs.environments.gymnasium import watching

    if Path(path).suffix.lower() != ".gif":
        raise Refused(f"An animation's name must end in .gif, and {str(path)!r} doesn't.")
    pictures, stride = list[Image.Image](), 1
    try:
        for frame in watching.frames(learner.frozen, _as_gymnasium(learner.environment)):
            last = Image.fromarray(np.asarray(frame.pixels, np.uint8))
            if frame.steps % stride == 0:
                pictures.append(last.quantize(method=Image.Quantize.FASTOCTREE))
            if len(pictures) > _MOST_FRAMES:
                pictures, stride = pictures[::2], 2 * stride
    except ValueError as error:
        raise Refused(str(error)) from None
    if frame.steps % stride:
        pictures.append(last.quantize(method=Image.Quantize.FASTOCTREE))
    shown = max(1000 * frame.seconds, _SHORTEST_MILLISECONDS)
    durations = [*[shown] * (len(pictures) - 1), _LAST_MILLISECONDS]
    pictures[0].save(path, save_all=True, append_images=pictures[1:], duration=durations, loop=0)
    return frame.total, frame.steps
