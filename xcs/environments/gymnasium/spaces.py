"""A task that is known only by its spaces, so that the user's own loop must play it."""

import dataclasses
import functools
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, Self

from xcs import defaults
from xcs.defaults import Defaults
from xcs.encoding.recollections import Recollection
from xcs.encoding.shape import MOST_VALUES
from xcs.environments.built_in import BINNED, EXACT, BuiltIn
from xcs.measures import RETURN, Measures
from xcs.settings.declare import Need, SettingError, refuse_unknown, setting

if TYPE_CHECKING:
    from xcs.data.features import Encoder, Feature, Real
    from xcs.encoding.packing import Words
    from xcs.environments.gymnasium.recalled import Recalled
    from xcs.environments.gymnasium.sensor import Sensor
    from xcs.kernel.trial.sensing import Scales
    from xcs.simulation.episodes import Simulator

BOX = Need("a Box observation", lambda env: any(one[1] != "category" for one in env.inputs))
UNBOUNDED = Need(
    "an unbounded observation",
    lambda env: isinstance(env.limit, tuple) or any(None in one for one in env.inputs),
)
_SCALES = ("inputs", "seen", "bins", "exact", "limit", "seen_range", "return_range")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Spaces(BuiltIn):
    """Observations of any of Gymnasium's spaces, and discrete actions."""

    kind = "spaces"
    measures = Measures(RETURN)
    can_recall = True

    inputs: tuple[tuple[Any, ...], ...]
    actions: int
    actions_from: int = 0
    # How far the payoffs and each input were seen to range.
    seen_range: float
    seen: tuple[tuple[float, float], ...] = ()
    # Whether random play did no worse when it kept its actions up.
    bears_holds: bool = False
    # The learner's parameter, which is no part of the task.
    recall: int = 0

    bins: int = setting(
        32, "Into how many bins a real input is cut.", BOX, BINNED, low=2, high=MOST_VALUES
    )
    exact: bool = setting(False, EXACT, BOX)
    limit: float | tuple[float | None, ...] | None = setting(
        None,
        "An input without bounds lies between minus this and this. A list has a limit or a null "
        "for each input, and also narrows bounds. Null goes by random play.",
        UNBOUNDED,
        above=0,
        high=1e30,
        takes_list=True,
    )
    return_range: float | None = setting(
        None,
        "The payoff range, of which errors are fractions. Null measures it in random play.",
        above=0,
        high=1e30,
    )
    input_names: str | tuple[str, ...] | None = setting(
        None, "What rules and pictures call each number of the observation.", takes_list=True
    )
    action_names: str | tuple[str, ...] | None = setting(  # type: ignore[assignment]
        None, "What they call each action.", takes_list=True
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("inputs", "seen"):
            object.__setattr__(self, name, tuple(map(tuple, getattr(self, name))))
        if not (self.inputs and 1 <= self.actions <= 10**6 and self.seen_range > 0):
            raise SettingError("id", "needs an observation, and from 1 to a million actions")
        self._check_names("input_names", len(self.inputs), "numbers in an observation")
        self._check_names("action_names", self.actions, "actions")
        self.encoder  # noqa: B018  (refuses an observation without bounds)

    def _check_names(self, key: str, count: int, what: str) -> None:
        if (given := getattr(self, key)) is None:
            return
        object.__setattr__(self, key, names := (given,) if isinstance(given, str) else given)
        if len(names) != count:
            raise SettingError(key, f"needs a name for each of {count} {what}, not {len(names)}")
        if len({name.strip() for name in names if name} - {""}) < count:
            raise SettingError(key, f"must all differ, and none may be empty: {list(names)}")

    @property
    def named_inputs(self) -> tuple[tuple[Any, ...], ...]:
        """Its `inputs`, under any names that the user gave."""
        names = self.input_names or [one[0] for one in self.inputs]
        return tuple((name, *one[1:]) for name, one in zip(names, self.inputs, strict=True))

    def action_text(self, action: int) -> str:
        names = self.action_names
        return f"{action} {names[action - self.actions_from]}" if names else str(action)

    @functools.cached_property
    def encoder(self) -> "Encoder":
        from xcs.data.features import Encoder

        return Encoder([*self._observed, *(one.feature for one in self._recalled)])

    @functools.cached_property
    def _observed(self) -> Sequence["Feature | Real"]:
        from xcs.environments.gymnasium import features

        bins = None if self.exact else self.bins
        return features.encoder(self.named_inputs, self.seen, bins, self.limit).features

    @functools.cached_property
    def _recalled(self) -> Sequence["Recalled"]:
        from xcs.environments.gymnasium import recalled

        if not self.recall:
            return ()
        actions = self.action_names or [str(self.actions_from + n) for n in range(self.actions)]
        return list(recalled.of(self._observed, actions, self.recall))

    @functools.cached_property
    def _scales(self) -> "Scales":
        from xcs.environments.gymnasium import sensor

        return sensor.scales_of(self._observed, self.encoder.places)

    def sensor(self) -> "Sensor":
        from xcs.environments.gymnasium.sensor import Sensor

        return Sensor(self.inputs, self._scales)

    def read_as(self, other: Any) -> Self:
        """Random play finds other ranges in each variant, and those would shift every bin."""
        kinds = [[at if at[1] == "category" else at[:2] for at in e.inputs] for e in (self, other)]
        if kinds[0] != kinds[1]:
            raise ValueError(f"{self.name} has other inputs or actions than {other.name}")
        return dataclasses.replace(self, **{name: getattr(other, name) for name in _SCALES})

    def recalling(self, steps: int) -> Self:
        return self if steps == self.recall else dataclasses.replace(self, recall=steps)

    def recollections(self) -> Sequence[Recollection]:
        from xcs.environments.gymnasium import recalled

        return list(recalled.for_kernel(self._recalled, self.encoder))

    def to_dict(self) -> dict[str, Any]:
        return {key: value for key, value in super().to_dict().items() if key != "recall"}

    @property
    def n_actions(self) -> int:
        return self.actions

    @property
    def first_action(self) -> int:
        return self.actions_from

    @property
    def payoff_range(self) -> float:
        return self.return_range or self.seen_range

    def encoded(self, as_numbers: bool) -> Self:
        is_binned = not self.exact and BOX.holds(self)
        return dataclasses.replace(self, exact=True) if as_numbers and is_binned else self

    def defaults(self) -> Defaults:
        if BOX.holds(self):
            return defaults.real_observations(self.actions, len(self.inputs), self.bears_holds)
        *_, low, high = self.inputs[0]
        is_numbered = len(self.inputs) == 1 and not self.irrelevant_bits
        states = high - low + 1 if is_numbered else None
        return defaults.discrete_observations(self.actions, states, self.longest_episode)

    @property
    def longest_episode(self) -> int:
        """A user's own loop may go on for any time."""
        return sys.maxsize

    def listed(self, inputs: Any, is_vector: bool) -> tuple[Any, bool]:
        from xcs.environments.gymnasium import observations

        return observations.listed(self.inputs, inputs, is_vector)

    def sensations(self, inputs: Any, n_words: int) -> "Words":
        """Each input is an observation, or its numbers."""
        import numpy as np

        return np.array([*map(self.reader(n_words), inputs)], np.int64).reshape(-1, n_words)

    def reader(self, n_words: int) -> Callable[[Any], "Words"]:
        import numpy as np

        from xcs.environments.gymnasium import observations

        sensor = self.sensor()

        def read(observation: Any) -> "Words":
            sensation = np.empty(n_words, np.int64)
            sensor.sense(observations.numbers_of(self.inputs, observation), sensation)
            return sensation

        return read

    def simulator(self) -> "Simulator":
        self._cannot_play()

    def sample_inputs(self, count: int, problem: int) -> list[Any]:
        self._cannot_play()

    def evaluate(self, policy: Any) -> dict[str, float]:
        return super().evaluate(policy) if self.tests() else {}

    def _cannot_play(self) -> NoReturn:
        raise ValueError("Only the spaces of this task are known, so play it with act and learn.")


def spaces(
    observations: Any,
    actions: Any,
    *,
    return_range: float = 1.0,
    examples: Iterable[Any] = (),
    **options: Any,
) -> Spaces:
    """A task for `Learner.act` and `Learner.learn`, from Gymnasium's spaces for it.

    `return_range` is how far the discounted returns can range. `examples` are some observations,
    from which an input without bounds gets its range. `bins`, `exact`, `limit`, `input_names` and
    `action_names` are as for `env=gymnasium`.
    """
    from xcs.environments.gymnasium import observations as reading
    from xcs.environments.gymnasium import probing

    refuse_unknown(
        options, ("bins", "exact", "limit", "input_names", "action_names"), "option of spaces"
    )
    shape: Mapping[str, Any] = reading.shape_of(observations, actions, "actions")
    rows = [reading.numbers_of(shape["inputs"], one) for one in examples]
    seen = probing.ranges(shape["inputs"], rows) if rows else ()
    return Spaces(**shape, seen=seen, seen_range=1.0, return_range=return_range, **options)
