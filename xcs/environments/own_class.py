"""A user's subclass of `Environment`, from a file that they name or from a stored trial."""

import dataclasses
import inspect
from collections.abc import Mapping
from typing import Any

from xcs import user_code
from xcs.environments.base import MOST_BITS, Environment, scored_by
from xcs.environments.built_in import BuiltIn
from xcs.measures import Measure, Measures
from xcs.settings import declare
from xcs.settings.declare import SettingError, setting
from xcs.user_code import Code


def class_in(code: Code) -> type[Environment]:
    """Each call runs the source anew, so no two classes share what their module holds."""
    cls = code.load("env")
    if not (inspect.isclass(cls) and issubclass(cls, Environment)):
        hint = (
            f"; for Gymnasium's, write env=gymnasium env.id={code}" if hasattr(cls, "step") else ""
        )
        raise SettingError("env", f"{code} is no subclass of xcs.Environment{hint}")
    if inspect.isabstract(cls):
        raise SettingError("env", f"{code} needs {', '.join(sorted(cls.__abstractmethods__))}")
    cls.definition = code
    return cls


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Facts(declare.Checked):
    """Compiled code checks no index, so what a class or a file says of these is checked first."""

    name: str = setting("", "")
    sensed_bits: int = setting(1, "", low=1, high=MOST_BITS)
    n_actions: int = setting(1, "", low=1, high=10**6)
    payoff_range: float = setting(1.0, "", above=0, high=1e30)
    step_limit: int = setting(1, "", low=1, high=1_000_000)
    multi_step: bool = setting(True, "")


def checked(env: Environment) -> Environment:
    """The environment, unless it is a user's whose shape is impossible."""
    if not isinstance(env, BuiltIn):
        _Facts(**{name: getattr(env, name) for name in declare.declarations(_Facts)})
        if env.n_bits != env.sensed_bits + env.irrelevant_bits:
            raise SettingError("n_bits", "follows from what `sense` gives, so leave it out")
    return env


class Stored(BuiltIn):
    """Stands in for a class whose code may not run. Its trials and rules can still be shown."""

    kind = Environment.kind
    stored: Mapping[str, Any]

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Environment:
        code, options = user_code.as_code("env", values["definition"]), values["options"]
        if code.is_trusted:
            return class_in(code)(**options)
        facts = _Facts(**{k: v for k, v in values["facts"].items() if k != "performance"})
        known = {"definition": code, "measures": cls.measures_of(values), "stored": values}
        stand_in = type(cls.__name__, (cls,), vars(facts) | known | {"__module__": __name__})
        return stand_in(**{k: options[k] for k in declare.declarations(cls)})  # type: ignore[no-any-return]

    @classmethod
    def measures_of(cls, values: Mapping[str, Any]) -> Measures:
        return scored_by(Measure.from_dict(values["facts"]["performance"]))

    def to_dict(self) -> dict[str, Any]:
        return {"kind": self.kind, **self.stored}

    def _options(self) -> dict[str, Any]:
        return dict(self.stored["options"])

    def identity(self) -> dict[str, Any]:
        return Environment.identity(self)
