"""A Boolean function of the user's own."""

import dataclasses
from typing import TYPE_CHECKING, Any, Self

from xcs import defaults, user_code
from xcs.defaults import Defaults
from xcs.environments.boolean import BooleanFunction
from xcs.settings.declare import SettingError, code_setting
from xcs.user_code import Code

if TYPE_CHECKING:
    from xcs.simulation.frozen import FrozenPolicy


@dataclasses.dataclass(frozen=True, kw_only=True)
class OwnFunction(BooleanFunction):
    """A Boolean function of yours, which runs compiled."""

    kind = "boolean"

    function: str | Code | None = code_setting("A function from an array of bits to 0 or 1.")

    @classmethod
    def create(cls, **options: Any) -> Self:
        if options.get("function") is None:
            raise SettingError("function", "is needed: your function, as mine.py:name")
        if "bits" not in options:
            raise SettingError("bits", "is needed: how many bits your function reads")
        from xcs.own_operators import compiling

        env = cls(**options | {"function": user_code.named("function", options["function"])})
        compiling.address("own_answer", env.code, "function")  # to refuse it now, if at all
        return env

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "function", user_code.as_code("function", self.function))

    @property
    def code(self) -> Code:
        assert isinstance(self.function, Code)
        return self.function

    @property
    def name(self) -> str:
        return self.code.name

    def defaults(self) -> Defaults:
        return defaults.unknown_function(self.bits, self.n_bits)

    def evaluate(self, policy: "FrozenPolicy") -> dict[str, float]:
        self.code.require_trust("function")
        return super().evaluate(policy)

    def _in_world(self) -> dict[str, Any]:
        from xcs.own_operators import compiling

        fields = {"kind": "examples", "outcomes": [[0]], "own_bits": [0] * self.bits}
        if not self.code.is_trusted:  # A learner that is only looked at needs no answers.
            return fields
        return fields | {"own_answer": compiling.address("own_answer", self.code, "function")}
