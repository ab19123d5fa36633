"""Boolean functions: one random input, one answer, one reward."""

import dataclasses
import functools
import hashlib
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal

from xcs import defaults
from xcs.defaults import Defaults
from xcs.environments.base import MOST_BITS, REWARD, Memory
from xcs.environments.built_in import with_gaps
from xcs.environments.switching import Switchable
from xcs.goals import ANSWER_COST, USUAL_ACCURACY, Finding, Goal
from xcs.measures import FRACTION_CORRECT, TEST_ACCURACY, Measure, Measures, share
from xcs.settings.declare import Need, SettingError, setting

if TYPE_CHECKING:
    from xcs.kernel.trial.world import World
    from xcs.simulation.frozen import FrozenPolicy

OPTIMAL_SHARE = share("optimal_share", "Share of optimal rule set, %[O]")
TEST_INPUTS = 100_000
# A check tests enough inputs for the level to allow this many wrong answers, if there are so many.
_TELLING_ERRORS = 100
_TESTS_IN_ADVANCE = 5
_MOST_LISTED = 2**16
# Beyond this many rules, the share of the optimal set that is present isn't measured.
MOST_OPTIMAL_RULES = 4096
_ORDER_MATTERS = Need(
    "irrelevant_bits or a function other than parity and majority",
    lambda env: env.irrelevant_bits or env.kind not in ("parity", "majority"),
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class BooleanFunction(Switchable):
    n_actions = 2
    measures = Measures(FRACTION_CORRECT, TEST_ACCURACY, OPTIMAL_SHARE)

    bits: int = setting(6, "The bits that the function reads.", low=1, high=MOST_BITS)
    shuffle: int | None = setting(
        None,
        "The seed of a fixed shuffle of the input's bits, the irrelevant ones among them. "
        "Null leaves them in order.",
        _ORDER_MATTERS,
        low=0,
        high=2**63 - 1,
    )

    @property
    def name(self) -> str:
        return f"{self.kind}{self.bits}"

    @functools.cached_property
    def sensed_bits(self) -> int:
        return self.bits

    @property
    def n_inputs(self) -> float:
        """How many different inputs there are."""
        return 1 << self.n_bits

    @property
    def places(self) -> list[int]:
        """Where each bit lies in the input: first the function's, and then the irrelevant ones.

        Of real inputs it gives the same. Sorting by hashes makes it alike on every platform.
        """
        places = range(self.n_intervals or self.n_bits)
        if self.shuffle is None:
            return list(places)
        return sorted(places, key=lambda n: hashlib.sha256(f"{self.shuffle} {n}".encode()).digest())

    def to_dict(self) -> dict[str, Any]:
        """Without a shuffle it is stored as it was before that option came."""
        return {k: v for k, v in super().to_dict().items() if k != "shuffle" or v is not None}

    def defaults(self) -> Defaults:
        optimal_rules = min(2 * self._n_implicants(), MOST_OPTIMAL_RULES)
        return defaults.boolean_function(self.bits, self.n_bits, optimal_rules)

    def world(self, n_words: int) -> "World":
        common = {
            "kind": self.kind,
            "bits": self.bits,
            "random_places": range(self.n_bits),
            "places": () if self.shuffle is None else self.places,
            "optimal_conditions": self.optimal_conditions(),
        }
        return self._world(n_words, **common | self._in_world())

    def _in_world(self) -> dict[str, Any]:
        """What sets this function's world apart."""
        return {}

    def typical_inputs(self, count: int, problem: int) -> list[Any]:
        if self.n_inputs > _MOST_LISTED:
            return self.sample_inputs(count, problem)
        return [format(value, f"0{self.n_bits}b") for value in range(2**self.n_bits)]

    def evaluate(self, policy: "FrozenPolicy") -> dict[str, float]:
        size = int(min(self.n_inputs, TEST_INPUTS))
        right, _ = policy.answer(self._test_world(policy), size, size < TEST_INPUTS, level=0.0)
        return self._results(right / size)

    def check(self, policy: "FrozenPolicy", goal: Goal) -> Finding:
        inputs = min(self.n_inputs, TEST_INPUTS)
        if goal.measure != TEST_ACCURACY.name:
            cost = ANSWER_COST * inputs
            return Finding(self.meets(goal, self.evaluate(policy)), cost, _TESTS_IN_ADVANCE * cost)
        size = round(min(inputs, _TELLING_ERRORS / max(1 - goal.level, 1e-9)))
        every = size == inputs < TEST_INPUTS
        right, tried = policy.answer(self._test_world(policy), size, every, goal.level)
        is_met = tried == size and goal.is_met_by(right / tried)
        return Finding(is_met, ANSWER_COST * tried, _TESTS_IN_ADVANCE * ANSWER_COST * size)

    def recorded(self, memory: Memory) -> Mapping[str, Measure]:
        has_share = self._has_optimal_set() and not memory.bits
        return {k: one for k, one in self.measures.items() if has_share or one != OPTIMAL_SHARE}

    def usual_level(self, measure: str, memory: Memory) -> float | None:
        if measure == OPTIMAL_SHARE.name:
            return 1.0
        return USUAL_ACCURACY if self.measures[measure].perfection else None

    def optimal_conditions(self) -> list[str]:
        """Each is as general as it can be while it is accurate.

        A multiplexer's are those that specify the address, which don't overlap (Kovacs 1997).
        """
        return list(self._optimal_conditions)

    @functools.cached_property
    def _optimal_conditions(self) -> list[str]:
        if not self._has_optimal_set():
            return []
        conditions = [condition.ljust(self.n_bits, "#") for condition in self._implicants()]
        if self.shuffle is None:
            return conditions
        numbers = sorted(range(self.n_bits), key=self.places.__getitem__)
        return ["".join(condition[number] for number in numbers) for condition in conditions]

    def _has_optimal_set(self) -> bool:
        return 0 < 2 * self._n_implicants() <= MOST_OPTIMAL_RULES

    def _n_implicants(self) -> int:
        """How many optimal conditions there are, or 0 if that isn't known."""
        return 0

    def _implicants(self) -> Iterator[str]:
        return iter(())


@dataclasses.dataclass(frozen=True, kw_only=True)
class Multiplexer(BooleanFunction):
    """The first k bits are the address of the answer among the other 2^k."""

    kind = "mux"

    payoff: Literal["plain", "layered"] = setting(
        "plain",
        "A right answer pays 1000, or as in Wilson 1995: 300 + 100 × (2 × address + answer).",
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        sizes = [k + 2**k for k in range(1, 17)]
        if self.bits not in sizes:
            nearest = min(sizes, key=lambda size: abs(size - self.bits))
            problem = f"a multiplexer has k + 2^k bits, not {self.bits}; did you mean {nearest}?"
            raise SettingError("bits", problem)

    @property
    def address_bits(self) -> int:
        return self.bits.bit_length() - 1

    @property
    def payoff_range(self) -> float:
        return 200.0 + 100 * self._n_implicants() if self.payoff == "layered" else REWARD

    def defaults(self) -> Defaults:
        tenth_of_a_layer = 10 / self.payoff_range if self.payoff == "layered" else None
        return defaults.multiplexer(self.bits, self.n_bits, tenth_of_a_layer)

    def why_no_answers(self) -> str | None:
        if self.payoff == "layered":
            return "takes no reward, so layers on it would do nothing"
        return super().why_no_answers()

    def spaced(self, text: str) -> str:
        return with_gaps(text, [self.address_bits, self.bits]) if self.shuffle is None else text

    def _in_world(self) -> dict[str, Any]:
        return {"bits": self.address_bits, "layered": self.payoff == "layered"}

    def _n_implicants(self) -> int:
        return 2 << self.address_bits

    def _implicants(self) -> Iterator[str]:
        for address in range(1 << self.address_bits):
            for value in "01":
                yield f"{address:0{self.address_bits}b}{'#' * address}{value}"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Parity(BooleanFunction):
    """The answer is 1 if an odd number of bits are."""

    kind = "parity"

    def _n_implicants(self) -> int:
        return 1 << self.bits

    def _implicants(self) -> Iterator[str]:
        return map("".join, itertools.product("01", repeat=self.bits))


@dataclasses.dataclass(frozen=True, kw_only=True)
class Carry(BooleanFunction):
    """The answer is the carry from adding the input's two halves, highest bit first."""

    kind = "carry"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.bits % 2:
            raise SettingError("bits", f"carry adds two halves, so {self.bits} bits won't do")

    def _n_implicants(self) -> int:
        return (5 << (self.bits // 2 - 1)) - 2

    def _implicants(self) -> Iterator[str]:
        half = self.bits // 2
        for value in "01":
            passing = [(value, "#"), ("#", value)]
            for place in range(half):
                # A pair of equal bits decides. The last pair gives no carry with a single 0.
                deciding = passing if (value, place) == ("0", half - 1) else [(value, value)]
                for pairs in itertools.product(*[passing] * place, deciding):
                    halves = zip(*pairs, strict=True)
                    yield "".join("".join(symbols).ljust(half, "#") for symbols in halves)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Majority(BooleanFunction):
    """The answer is 1 if more than half of the bits are."""

    kind = "majority"

    def _deciding(self) -> dict[str, int]:
        return {"0": (self.bits + 1) // 2, "1": self.bits // 2 + 1}

    def _n_implicants(self) -> int:
        return sum(math.comb(self.bits, count) for count in self._deciding().values())

    def _implicants(self) -> Iterator[str]:
        for value, count in self._deciding().items():
            for places in itertools.combinations(range(self.bits), count):
                yield "".join(value if place in places else "#" for place in range(self.bits))
