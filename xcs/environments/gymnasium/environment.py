"""Gymnasium's environments, which Python steps."""

import contextlib
import dataclasses
import itertools
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from xcs import defaults, user_code
from xcs.environments.built_in import source
from xcs.environments.gymnasium.spaces import Spaces
from xcs.goals import Goal
from xcs.measures import POLICY_LENGTH, POLICY_RETURN, RETURN, Measures
from xcs.settings.declare import SettingError, declarations, setting
from xcs.user_code import Code

if TYPE_CHECKING:
    from xcs.simulation.episodes import Simulator
    from xcs.simulation.frozen import FrozenPolicy
    from xcs.simulation.testing import Tested


@dataclasses.dataclass(frozen=True, kw_only=True)
class Gymnasium(Spaces):
    """A Gymnasium environment with discrete actions."""

    kind = "gymnasium"
    measures = Measures(RETURN, POLICY_RETURN, POLICY_LENGTH)

    # A registered id, or the code that makes it. `making.inspected` finds out the other fields.
    maker: str | Code
    module_hash: str = ""
    # Where it cuts episodes off itself.
    own_max_steps: int | None = dataclasses.field(default=None, compare=False)

    id: str | None = source(None, "A registered id, `mine.py:Class` or `package.module:Class`.")
    arguments: str = setting("{}", "Keywords for the environment: `{is_slippery:false}`.")
    max_steps: int = setting(
        1000, "A problem is cut off after this many steps.", low=1, high=1_000_000
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.maker, str):
            object.__setattr__(self, "maker", user_code.as_code("id", self.maker))
        elif ":" in self.maker:  # Gymnasium would import it
            raise SettingError("id", f"{self.maker!r} is no registered id")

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

    @property
    def longest_episode(self) -> int:
        return min(self.own_max_steps or self.max_steps, self.max_steps)

    @property
    def code(self) -> Code | None:
        return None if isinstance(self.maker, str) else self.maker

    @property
    def name(self) -> str:
        return self.maker if isinstance(self.maker, str) else self.maker.name

    def simulator(self) -> "Simulator":
        from xcs.environments.gymnasium import making

        return making.Instance(self.maker, self.arguments, self.sensor())

    def _tested(self, policy: "FrozenPolicy", goal: Goal | None) -> "Tested":
        from xcs.simulation import testing

        return testing.until_precise(policy, self, goal)

    def sample_inputs(self, count: int, problem: int) -> list[Any]:
        from xcs.environments.gymnasium import making, probing

        with contextlib.closing(making.make(self.maker, self.arguments)) as env:
            steps = probing.random_play(env, self.max_steps, defaults.longest_hold())
            return [step.numbers for step in itertools.islice(steps, count)]

    def notes(self) -> list[str]:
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
        return found
