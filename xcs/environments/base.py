"""What every environment has: a frozen, self-contained description of a problem."""

import abc
import dataclasses
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar, cast

from xcs.encoding.shape import Attribute
from xcs.settings import declare
from xcs.settings.declare import Need, SettingError, probability, setting
from xcs.user_code import Code

if TYPE_CHECKING:
    from xcs.data.features import Encoder

T = TypeVar("T")

MOST_BITS = 100_000
REWARD = 1000.0
EXACT = "Real inputs aren't binned, and get exact intervals. Computed prediction always has this."
BINNED = Need("exact=false and constant predictions", lambda env: not env.exact)


def source(default: T, doc: str, low: int | None = None, high: int | None = None) -> T:
    """An option that says where the content comes from. Only the content is stored and hashed."""
    field: Any = setting(default, doc, low=low, high=high)
    field.compare = False
    return cast(T, field)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Environment(declare.Checked, abc.ABC):
    """A problem to learn. It holds no state, so learners can share one."""

    kind: ClassVar[str]
    multi_step: ClassVar[bool] = False
    has_null_action: ClassVar[bool] = False

    irrelevant_bits: int = setting(
        0,
        "Random bits appended to each input. In a maze they are drawn again after each move.",
        low=0,
        high=MOST_BITS,
    )
    action_noise: float = probability(
        0.0, "The chance that a random other action is carried out instead of the chosen one."
    )
    reward_noise: float = setting(
        0.0,
        "The standard deviation of normal noise on rewards, as a fraction of the payoff range.",
        low=0,
        high=10,
    )

    @classmethod
    def create(cls, **options: Any) -> Self:
        """From a user's options. Only this opens the files that they name."""
        return cls(**options)

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Self:
        """From what `to_dict` gave, less the kind."""
        return cls(**values)

    @classmethod
    def sources(cls, options: Mapping[str, Any], required: tuple[str, ...]) -> dict[str, Any]:
        """The checked value of each option that is a `source`."""
        values = {}
        for name in cls._source_names():
            declared = declare.declarations(cls)[name]
            value = options.get(name, declared.default)
            values[name] = declared.checked(
                os.fspath(value) if isinstance(value, os.PathLike) else value
            )
            if name in required and not values[name]:
                raise SettingError(
                    name, f"is needed: {declared.doc[0].lower()}{declared.doc[1:-1]}"
                )
        return values

    @classmethod
    def _source_names(cls) -> list[str]:
        return [f.name for f in dataclasses.fields(cls) if f.metadata and not f.compare]

    @property
    @abc.abstractmethod
    def name(self) -> str:
        """What to call it in tables and plots."""

    @property
    def n_bits(self) -> int:
        """How many bits an input has, the irrelevant ones included."""
        return (self.encoder.n_bits if self.encoder else 0) + self.irrelevant_bits

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """The inputs that aren't bits: categories and binned real values."""
        return self.encoder.attributes if self.encoder else ()

    @property
    def n_intervals(self) -> int:
        """How many real inputs aren't binned, and so get exact intervals."""
        return self.encoder.n_intervals if self.encoder else 0

    @property
    def is_regression(self) -> bool:
        """Whether there is no action to choose, and only the payoff to predict."""
        return False

    @property
    def encoder(self) -> "Encoder | None":
        """How named inputs, such as a table's columns, are encoded. None for a text of bits."""
        return None

    @property
    def code(self) -> Code | None:
        """The user's code that it runs."""
        return None

    @property
    def action_names(self) -> tuple[str, ...]:
        """The labels of the classes, if the actions are classes."""
        return ()

    @property
    @abc.abstractmethod
    def n_actions(self) -> int:
        """How many actions there are, without XCSM's null action."""

    @property
    def payoff_range(self) -> float:
        """How far payoffs range. A rule's error is measured as a fraction of this."""
        return REWARD

    @property
    def payoff_offset(self) -> float:
        """The payoff from which predictions start."""
        return 0.0

    @property
    @abc.abstractmethod
    def problems(self) -> int:
        """How many problems to train for, unless the user says otherwise."""

    @abc.abstractmethod
    def defaults(self) -> dict[str, Any]:
        """The learner's parameters that suit it."""

    def supervised_defaults(self) -> dict[str, Any]:
        """The same, for a learner that is told each right answer."""
        return self.defaults()

    def sizes(self) -> dict[str, Any]:
        """Only N, the discount, and a μ that gives a child about one mutation."""
        kept = {k: v for k, v in self.defaults().items() if k in ("population_size", "gamma")}
        n_inputs = self.n_bits + len(self.attributes) + self.n_intervals
        return kept | {"mu": round(min(1 / max(n_inputs, 1), 0.3), 6)}

    @property
    def problems_with_evidence(self) -> int:
        """The default budget of rules that weigh their own evidence."""
        return self.problems

    def notes(self) -> list[str]:
        """What was read, and anything doubtful in it, for its user to check."""
        return []

    def to_dict(self) -> dict[str, Any]:
        """Plain data, from which `from_dict` makes it again."""
        sources = self._source_names()
        names = [field.name for field in dataclasses.fields(self) if field.name not in sources]
        values = {"kind": self.kind} | {name: getattr(self, name) for name in names}
        return {k: v.to_dict() if isinstance(v, Code) else v for k, v in values.items()}

    def identity(self) -> dict[str, Any]:
        """What sets this problem apart: `to_dict` without labels, unused options and defaults."""
        labels = {field.name for field in dataclasses.fields(self) if not field.compare}
        idle = {name for name, one in declare.declarations(type(self)).items() if one.unmet(self)}
        values = {key: value for key, value in self.to_dict().items() if key not in labels | idle}
        return declare.without_defaults(type(self), values)
