"""What xcslab's own environments share: how they are stored, and running in compiled code."""

import abc
import dataclasses
import functools
import os
import threading
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar, cast

from xcs.environments.base import Environment
from xcs.measures import Measures
from xcs.settings import declare
from xcs.settings.declare import Need, SettingError, setting
from xcs.user_code import Code, cached

if TYPE_CHECKING:
    from xcs.data.table import Column
    from xcs.encoding.packing import Words
    from xcs.kernel.trial.world import World
    from xcs.simulation.frozen import FrozenPolicy

T = TypeVar("T")

EXACT = "Real inputs aren't binned, and get exact intervals. Computed prediction always has this."
BINNED = Need("exact=false and constant predictions", lambda env: not env.exact)


def source(default: T, doc: str, low: int | None = None, high: int | None = None) -> T:
    """An option that says where the content comes from. Only the content is stored and hashed."""
    field: Any = setting(default, doc, low=low, high=high)
    field.compare = False
    return cast(T, field)


@dataclasses.dataclass(frozen=True, kw_only=True)
class BuiltIn(Environment):
    """It is stored as its `kind` and its fields."""

    kind = ""

    def __init_subclass__(cls) -> None:
        if not cls.__module__.startswith("xcs."):  # It would run, and be stored, as its base does.
            raise TypeError(f"{cls.__name__} must derive from xcs.Environment itself")

    @classmethod
    def restored(cls, values: Mapping[str, Any]) -> Environment:
        """From what `to_dict` gave, less the kind."""
        return cls(**values)

    @classmethod
    def measures_of(cls, values: Mapping[str, Any]) -> Measures:
        """The measures of a stored environment, even if its data aren't at hand."""
        return cls.measures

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

    @functools.cached_property
    def sensed_bits(self) -> int:
        return self.encoder.n_bits if self.encoder else 0

    def to_dict(self) -> dict[str, Any]:
        sources = self._source_names()
        names = [field.name for field in dataclasses.fields(self) if field.name not in sources]
        values = {"kind": self.kind} | {name: getattr(self, name) for name in names}
        return {k: v.to_dict() if isinstance(v, Code) else v for k, v in values.items()}

    def identity(self) -> dict[str, Any]:
        """It is `to_dict` without labels, unused options and defaults."""
        labels = {field.name for field in dataclasses.fields(self) if not field.compare}
        idle = {name for name, one in declare.declarations(type(self)).items() if one.unmet(self)}
        values = {key: value for key, value in self.to_dict().items() if key not in labels | idle}
        return declare.without_defaults(type(self), values)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Compiled(BuiltIn):
    """It is tables and arithmetic, which the kernel runs without Python."""

    multi_step = False

    @abc.abstractmethod
    def world(self, n_words: int) -> "World": ...

    def driver(self, trial: object) -> None:
        return None

    def score(self, total: float, steps: int) -> float:
        """In the user's own loop, an answer counts as right if it paid."""
        return float(total > 0)

    @property
    def is_noisy(self) -> bool:
        """Whether a policy's walks from one start can differ."""
        return bool(self.action_noise or self.irrelevant_bits)

    def why_no_answers(self) -> str | None:
        if self.multi_step:
            return super().why_no_answers()
        has_noise = self.action_noise or self.reward_noise
        return "takes no reward, so noise on it would do nothing" if has_noise else None

    def sample_inputs(self, count: int, problem: int) -> list[Any]:
        import numpy as np

        from xcs.encoding import packing
        from xcs.simulation import worlds

        if self.encoder:
            low, high = np.array([(one.low, one.high) for one in self.encoder.reals]).T
            return list(np.random.default_rng(0).uniform(low, high, (count, len(low))).tolist())
        return worlds.first_inputs(self.world(packing.words_for(self.n_bits)), count, self.n_bits)

    def _test_world(self, policy: "FrozenPolicy") -> "World":
        """A world that a thread's learners share. They can, since each test problem resets it."""
        return _shared_world(self, policy.settings.n_words, threading.get_ident())

    def _test_sensations(self, inputs: "Iterable[Column]", policy: "FrozenPolicy") -> "Words":
        """Rows that are kept for testing. Their irrelevant bits are the same each time."""
        import numpy as np

        from xcs.encoding import packing

        assert self.encoder
        n_words = policy.settings.n_words
        return packing.with_random_bits(
            self.encoder.sensations(inputs, n_words),
            packing.places(self.sensed_bits, self.n_bits, n_words),
            np.random.PCG64(0),
        )


@cached(maxsize=1)
def _shared_world(env: Compiled, n_words: int, thread: int) -> "World":
    return env.world(n_words)


def with_gaps(text: str, cuts: Iterable[int]) -> str:
    """The text, with a space at each of these places."""
    starts = [0, *cuts]
    return " ".join(text[a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)).rstrip()
