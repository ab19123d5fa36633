"""Tasks that change: after so many problems, another maze or function takes over."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from xcs.environments.base import Environment
from xcs.environments.built_in import Compiled, source
from xcs.parameters import MOST_PROBLEMS
from xcs.settings.declare import SettingError, setting

KEYS = ("switch_at", "switch_to")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Switchable(Compiled):
    """It answers as the first task does, and holds the one that comes `after`."""

    switch_at: int | None = setting(
        None,
        "After so many problems a maze or a Boolean function gives way to `switch_to`.",
        low=1,
        high=MOST_PROBLEMS // 2,
    )
    switch_to: str | None = source(
        None, "An environment's name, or the options that change: `{shuffle:1}`, `{env:maze5}`."
    )
    after: Environment | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.after:
            self._check_fit(self.after)

    def _check_fit(self, after: Environment) -> None:
        if not self.switch_at:
            raise SettingError("switch_at", "is needed: after how many problems the task changes")
        if not isinstance(after, Switchable) or after.measures is not self.measures:
            kind = "maze" if self.multi_step else "Boolean function"
            raise SettingError("switch_to", f"must be a {kind} too, and {after.name} is none")
        if after.switch_at or after.after:
            raise SettingError("switch_to", "can't have a further switch")
        for own, other in zip(_shape(self), _shape(after), strict=True):
            if own != other:
                problem = f"the rules can't carry over: {self.name} has {own}, and {after.name}"
                raise SettingError("switch_to", f"{problem} {other}")

    def to_dict(self) -> dict[str, Any]:
        """Without a switch it is stored as it was before those options came."""
        values = {k: v for k, v in super().to_dict().items() if k not in (*KEYS, "after")}
        if self.after:
            values |= {"switch_at": self.switch_at, "after": self.after.to_dict()}
        return values

    def identity(self) -> dict[str, Any]:
        return super().identity() | ({"after": self.after.identity()} if self.after else {})

    def why_no_answers(self) -> str | None:
        return super().why_no_answers() or (self.after.why_no_answers() if self.after else None)

    def notes(self) -> list[str]:
        return self.caveats() + (self.after.notes() if self.after else [])


def _shape(env: Environment) -> tuple[str, str]:
    inputs = f"{env.n_intervals} real inputs" if env.n_intervals else f"{env.n_bits} input bits"
    if env.n_intervals and env.n_bits:
        inputs += f" and {env.n_bits} bits"
    return inputs, f"a payoff range of {env.payoff_range:g}"


class Switch(NamedTuple):
    at: int
    before: Environment
    after: Environment


def switch_of(env: Environment | None) -> Switch | None:
    if isinstance(env, Switchable) and env.switch_at and env.after:
        return Switch(env.switch_at, env, env.after)
    return None


def in_force(env: Environment, problem: float) -> Environment:
    """The task that poses this problem. Problems count from 0."""
    switch = switch_of(env)
    return switch.after if switch and problem >= switch.at else env


def changes(given: Any) -> dict[str, Any]:
    """The options that `switch_to` gives. The environment's name is the option `env`."""
    try:
        if isinstance(given, str):
            given = json.loads(given) if given.startswith("{") else {"env": given}
        if isinstance(given, Mapping) and given:
            return dict(given)
    except ValueError:
        pass
    problem = "must be a name, or options such as {shuffle:1} or {env:maze,path:b.txt}"
    raise SettingError("switch_to", problem if given is None else f"{problem}, not {given!r}")
