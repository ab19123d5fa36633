"""Boolean functions: one random input, one answer, one reward."""

import dataclasses
import hashlib
import itertools
import math
from collections.abc import Iterator
from typing import Any, Literal

from xcs.environments.base import MOST_BITS, REWARD, Environment
from xcs.settings.declare import Need, SettingError, setting

# Beyond this many rules, the share of the optimal set that is present isn't measured.
MOST_OPTIMAL_RULES = 4096
_ORDER_MATTERS = Need(
    "irrelevant_bits or a function other than parity and majority",
    lambda env: env.irrelevant_bits or env.kind not in ("parity", "majority"),
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class BooleanFunction(Environment):
    n_actions = 2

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

    @property
    def n_bits(self) -> int:
        return self.bits + self.irrelevant_bits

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

    @property
    def problems(self) -> int:
        return 50 * int(self.defaults()["population_size"])

    def defaults(self) -> dict[str, Any]:
        niches = min(2 * self._n_implicants(), MOST_OPTIMAL_RULES)
        return {"population_size": max(400, 30 * niches), "p_hash": self._p_hash(self.bits * 0.67)}

    def optimal_conditions(self) -> list[str]:
        """The conditions of the optimal rule set, [O]: each as general as it can be while accurate.

        A multiplexer's are those that specify the address, which don't overlap (Kovacs 1997). The
        list is empty where there are too many.
        """
        if not 0 < 2 * self._n_implicants() <= MOST_OPTIMAL_RULES:
            return []
        conditions = [condition.ljust(self.n_bits, "#") for condition in self._implicants()]
        if self.shuffle is None:
            return conditions
        numbers = sorted(range(self.n_bits), key=self.places.__getitem__)
        return ["".join(condition[number] for number in numbers) for condition in conditions]

    def _p_hash(self, specified: float) -> float:
        """The P# that specifies about this many bits: few enough that rules match again."""
        return max(0.33, round(1 - min(specified, 10) / self.n_bits, 2))

    def _n_implicants(self) -> int:
        """How many optimal conditions there are, or 0 if that isn't known."""
        return 0

    def _implicants(self) -> Iterator[str]:
        return iter(())


_LARGE = {"selection": "tournament", "crossover": "uniform", "update_order": "error_first"}
# Where niches are seldom met, rules must live long, and prove themselves before they subsume.
_HUGE = _LARGE | {"p_hash": 1.0, "mu": 0.01, "beta": 0.05, "theta_sub": 127}
# The settings of Nakata and Browne (2020) for 135 bits.
_NAKATA = {
    "beta": 0.026867,
    "epsilon_0": 0.007748,
    "theta_sub": 255,
    "averaging": "none",
    "exploit_updates": "none",
    "action_set_subsumption": True,
    "ga_subsumers": "niche",
}
# For each size: the budget and the parameters.
_MULTIPLEXERS: dict[int, tuple[int, dict[str, Any]]] = {
    3: (4_000, {"population_size": 200, "p_hash": 0.33}),
    6: (10_000, {"population_size": 400, "p_hash": 0.33}),
    11: (30_000, {"population_size": 800, "p_hash": 0.33}),
    20: (150_000, {"population_size": 2_000, "p_hash": 0.5}),
    37: (800_000, {"population_size": 5_000, "p_hash": 0.8, "mu": 0.02} | _LARGE),
    70: (4_000_000, _HUGE | {"population_size": 30_000, "theta_ga": 100}),
    135: (10_000_000, _HUGE | _NAKATA | {"population_size": 100_000}),
}
# Rules that weigh their own evidence have other budgets for the larger sizes.
_PROBLEMS_WITH_EVIDENCE = {20: 200_000, 37: 400_000, 70: 1_000_000, 135: 3_000_000, 264: 12_000_000}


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

    @property
    def problems(self) -> int:
        return _MULTIPLEXERS[min(self.bits, 135)][0]

    @property
    def problems_with_evidence(self) -> int:
        return _PROBLEMS_WITH_EVIDENCE.get(min(self.bits, 264), self.problems)

    def defaults(self) -> dict[str, Any]:
        values = dict(_MULTIPLEXERS[min(self.bits, 135)][1])
        if self.irrelevant_bits:
            values["p_hash"] = max(values["p_hash"], self._p_hash(self.bits * 0.67))
        if self.payoff == "layered":
            values["epsilon_0"] = 10 / self.payoff_range  # a tenth of a step between layers
        return values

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
