"""Gymnasium's environments, which Python steps."""

import dataclasses
import functools
import itertools
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from xcs import defaults, user_code
from xcs.defaults import Defaults
from xcs.encoding.shape import MOST_VALUES
from xcs.environments.built_in import BINNED, EXACT, BuiltIn, source
from xcs.measures import POLICY_LENGTH, POLICY_RETURN, RETURN, Measures
from xcs.settings.declare import Need, SettingError, declarations, setting
from xcs.user_code import Code

if TYPE_CHECKING:
    from xcs.data.features import Encoder
    from xcs.encoding.packing import Words
    from xcs.simulation.episodes import Simulator
    from xcs.simulation.frozen import FrozenPolicy

BOX = Need("a Box observation", lambda env: any(one[1] != "category" for one in env.inputs))
UNBOUNDED = Need(
    "an unbounded observation",
    lambda env: isinstance(env.limit, tuple) or any(None in one for one in env.inputs),
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Gymnasium(BuiltIn):
    """A Gymnasium environment with discrete actions."""

    kind = "gymnasium"
    test_episodes = 50
    measures = Measures(RETURN, POLICY_RETURN, POLICY_LENGTH)

    # A registered id, or the code that makes it. `making.inspected` finds out the other fields.
    maker: str | Code
    inputs: tuple[tuple[Any, ...], ...]
    actions: int
    seen_range: float
    module_hash: str = ""
    # Only for the notes: where it cuts episodes off itself, and each input's range in random play.
    own_max_steps: int | None = dataclasses.field(default=None, compare=False)
    seen: tuple[tuple[float, float], ...] = dataclasses.field(default=(), compare=False)

    id: str | None = source(None, "A registered id, `mine.py:Class` or `package.module:Class`.")
    arguments: str = setting("{}", "Keywords for the environment: `{is_slippery:false}`.")
    max_steps: int = setting(
        1000, "A problem is cut off after this many steps.", low=1, high=1_000_000
    )
    bins: int = setting(
        16, "Into how many bins a real input is cut.", BOX, BINNED, low=2, high=MOST_VALUES
    )
    exact: bool = setting(False, EXACT, BOX)
    limit: float | tuple[float | None, ...] | None = setting(
        None,
        "An input without bounds is taken to lie between minus this and this. A list has a limit "
        "or a null for each input, and also narrows those that have bounds.",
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

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "inputs", tuple(map(tuple, self.inputs)))
        if not isinstance(self.maker, str):
            object.__setattr__(self, "maker", user_code.as_code("id", self.maker))
        elif ":" in self.maker:  # Gymnasium would import it
            raise SettingError("id", f"{self.maker!r} is no registered id")
        if not (self.inputs and 1 <= self.actions <= 10**6 and self.seen_range > 0):
            raise SettingError("id", "needs an observation, and from 1 to a million actions")
        self.encoder  # noqa: B018  (refuses an observation without bounds)

    @classmethod
    def create(cls, **options: Any) -> Self:
        from xcs.environments.gymnasium import making

        name = cls.sources(options, required=("id",))["id"]
        arguments = options.get("arguments", {})
        try:
            arguments = json.loads(arguments) if isinstance(arguments, str) else arguments
            if not isinstance(arguments, Mapping):
                raise TypeError
            options["arguments"] = json.dumps(arguments, sort_keys=True)
        except (TypeError, ValueError):
            problem = f"must be plain keywords, such as {{is_slippery:false}}, not {arguments!r}"
            raise SettingError("arguments", problem) from None
        maker = making.maker_of(name)
        found = making.inspected(maker, options["arguments"])
        wanted = declarations(cls)["max_steps"].checked(options.get("max_steps", 1))
        may_raise = isinstance(maker, str) and "max_episode_steps" not in arguments
        if may_raise and wanted > (found["own_max_steps"] or wanted):
            longer = {**arguments, "max_episode_steps": wanted}
            options["arguments"] = json.dumps(longer, sort_keys=True)
            found = making.inspected(maker, options["arguments"])
        return cls(**options, **found)

    def to_dict(self) -> dict[str, Any]:
        return {k: v for k, v in super().to_dict().items() if k not in ("own_max_steps", "seen")}

    @functools.cached_property
    def encoder(self) -> "Encoder":
        from xcs.environments.gymnasium import spaces

        return spaces.encoder(self.inputs, None if self.exact else self.bins, self.limit)

    @property
    def code(self) -> Code | None:
        return None if isinstance(self.maker, str) else self.maker

    @property
    def name(self) -> str:
        return self.maker if isinstance(self.maker, str) else self.maker.name

    @property
    def n_actions(self) -> int:
        return self.actions

    @property
    def payoff_range(self) -> float:
        return self.return_range or self.seen_range

    def encoded(self, as_numbers: bool) -> Self:
        is_binned = not self.exact and BOX.holds(self)
        return dataclasses.replace(self, exact=True) if as_numbers and is_binned else self

    def defaults(self) -> Defaults:
        _, kind, low, high = self.inputs[0]
        is_numbered = len(self.inputs) == 1 and kind == "category" and not self.irrelevant_bits
        return defaults.episodes(self.actions, high - low + 1 if is_numbered else None)

    def simulator(self) -> "Simulator":
        from xcs.environments.gymnasium import making

        return making.Instance(self.maker, self.arguments, self.inputs, self.encoder)

    def evaluate(self, policy: "FrozenPolicy") -> dict[str, float]:
        from xcs.simulation import episodes

        return self._results(*episodes.test(policy, self, "test", self.test_episodes))

    def sensations(self, inputs: Any, n_words: int) -> "Words":
        """Each input is an observation's numbers."""
        import numpy as np

        from xcs.environments.gymnasium import spaces

        words = np.zeros((len(inputs), n_words), np.int64)
        for observation, sensation in zip(inputs, words, strict=True):
            values = spaces.feature_values(self.inputs, np.ravel(observation).tolist())
            self.encoder.sense(values, sensation)
        return words

    def sample_inputs(self, count: int, problem: int) -> list[Any]:
        from xcs.environments.gymnasium import making

        play = making.random_play(self.maker, self.arguments, self.max_steps)
        return list(itertools.islice(play, count))

    def notes(self) -> list[str]:
        from xcs.environments.gymnasium import spaces

        inputs = "inputs" if len(self.inputs) > 1 else "input"
        found = [
            f"{self.name} has {len(self.inputs):,} {inputs} and "
            f"{self.actions:,} actions, and its payoff range is taken as {self.payoff_range:g}"
        ]
        if self.own_max_steps and self.own_max_steps < self.max_steps:
            how = "env.max_steps=N" if isinstance(self.maker, str) else "its own code"
            how = "env.arguments" if "max_episode_steps" in self.arguments else how
            found.append(
                f"{self.name} itself ends each episode after {self.own_max_steps:,} steps; "
                f"only {how} can raise that"
            )
        for name, low, high in spaces.in_one_bin(self.inputs, self.seen, self.encoder):
            found.append(
                f"in random play {name} ranged from {low:.3g} to {high:.3g}, under half of a bin; "
                "env.limit can take a list, with a narrower limit for that input"
            )
        return found
