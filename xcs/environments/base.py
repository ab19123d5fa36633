"""What every environment answers for itself. The answers given here suit a user's subclass."""

import abc
import dataclasses
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, NoReturn, Self

from xcs import defaults, user_code
from xcs.defaults import Defaults
from xcs.encoding.recollections import Recollection
from xcs.encoding.shape import Attribute
from xcs.goals import ONLINE, Finding, Goal
from xcs.mazes.optimum import Optimum
from xcs.measures import POLICY_LENGTH, RETURN, Best, Measure, Measures
from xcs.settings import declare
from xcs.settings.declare import SettingError, probability, setting
from xcs.user_code import Code

if TYPE_CHECKING:
    from xcs.data.features import Encoder
    from xcs.encoding.packing import Words
    from xcs.kernel.trial.loop import TrialState
    from xcs.kernel.trial.world import World
    from xcs.simulation.episodes import Driver, Simulator
    from xcs.simulation.frozen import FrozenPolicy
    from xcs.simulation.testing import Tested

MOST_BITS = 100_000
REWARD = 1000.0


class Memory(NamedTuple):
    """What a policy may remember: so many bits, perhaps written only when the sensation changes."""

    bits: int = 0
    on_change: bool = False

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> "Memory":
        bits = parameters.get("memory_bits", 0)
        return cls(bits, bits > 0 and parameters.get("register_write") == "on_change")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Environment(declare.Checked, abc.ABC):
    """A task to learn. It holds no state, so learners can share one.

    A subclass gives `n_actions`, `start`, `sense` and `move`. It may also give `max_steps` (100),
    `payoff_range` (1000), and a `score` with a `performance` that describes it. Its options are
    fields made by `xcs.setting`, in a class under `@dataclasses.dataclass(frozen=True)`.
    """

    kind: ClassVar[str] = "own"
    multi_step: ClassVar[bool] = True
    has_null_action: ClassVar[bool] = False
    can_recall: ClassVar[bool] = False
    #: What `score` is: a `Measure` that is named `performance`.
    performance: ClassVar[Measure] = RETURN
    #: On how many problems the frozen policy is tested.
    test_episodes: ClassVar[int] = 500
    measures: ClassVar[Measures]
    # The source of a class that came from a file or from a stored trial.
    definition: ClassVar[Code | None] = None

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

    def __init_subclass__(cls) -> None:
        if cls.kind == Environment.kind:
            cls.measures = scored_by(cls.performance)

    # What a subclass writes

    @property
    @abc.abstractmethod
    def n_actions(self) -> int:
        """How many actions there are. They are numbered from 0."""

    def start(self, problem: int, random: Random) -> Any:
        """The first state of a problem. Problems count from 0, and a state can be any value."""
        self._lacks("start(self, problem, random)")

    def sense(self, state: Any, random: Random) -> str | Sequence[int]:
        """What the learner is shown in a state: bits, as a text or a list, always equally many."""
        self._lacks("sense(self, state, random)")

    def move(self, state: Any, action: int, random: Random) -> tuple[Any, float, bool]:
        """The next state, the reward, and whether the problem has ended."""
        self._lacks("move(self, state, action, random)")

    def score(self, total: float, steps: int) -> float:
        """How well a problem went, from the total of its rewards and the steps that it took."""
        return total

    @property
    def payoff_range(self) -> float:
        """How far payoffs range. A rule's error is measured as a fraction of this."""
        return REWARD

    @property
    def name(self) -> str:
        """What to call it in tables and plots."""
        return type(self).__name__

    def _lacks(self, method: str) -> NoReturn:
        raise SettingError("env", f"{self.name} needs a method {method}")

    # Its shape

    @functools.cached_property
    def sensed_bits(self) -> int:
        """How many bits an input has before the irrelevant ones."""
        bits = self.sense(self.start(0, Random(0)), Random(0))
        return len("".join(bits.split()) if isinstance(bits, str) else bits)

    @property
    def n_bits(self) -> int:
        return self.sensed_bits + self.irrelevant_bits

    @property
    def first_action(self) -> int:
        """The number by which users know the kernel's action 0."""
        return 0

    @property
    def encoder(self) -> "Encoder | None":
        """How named inputs, such as a table's columns, are encoded. None for a text of bits."""
        return None

    @property
    def attributes(self) -> tuple[Attribute, ...]:
        """The inputs that aren't bits: categories and binned real values."""
        return self.encoder.attributes if self.encoder else ()

    @property
    def n_intervals(self) -> int:
        """How many real inputs aren't binned, and so get exact intervals."""
        return self.encoder.n_intervals if self.encoder else 0

    @property
    def n_sensations(self) -> int:
        """How many different inputs there can be at most, exact intervals aside."""
        return functools.reduce(lambda n, one: n * one.n_values, self.attributes, 1 << self.n_bits)

    @property
    def is_regression(self) -> bool:
        """Whether there is no action to choose, and only the payoff to predict."""
        return False

    @property
    def payoff_offset(self) -> float:
        """The payoff from which predictions start."""
        return 0.0

    @property
    def step_limit(self) -> int:
        """After how many steps a problem is cut off."""
        return getattr(self, "max_steps", 100)

    def why_no_answers(self) -> str | None:
        """Why it can't tell each input's right answer in place of a reward, if it can't."""
        return f"needs a right answer to each input, and {self.name} has none"

    def encoded(self, as_numbers: bool) -> "Environment":
        """The same task. As numbers it has no bins, and a numeric target isn't taken as classes."""
        return self

    def read_as(self, other: "Environment") -> "Environment":
        """The same task, with its inputs and payoffs on the scales that another has found."""
        return self

    def recalling(self, steps: int) -> "Environment":
        """The same task, with the inputs that the parameter `recall` adds if it `can_recall`."""
        return self

    def recollections(self) -> Sequence[Recollection]:
        """How the kernel works those inputs out."""
        return ()

    def defaults(self) -> Defaults:
        """The budget and the parameters that suit it."""
        return defaults.named("maze")

    # Running it

    def world(self, n_words: int) -> "World":
        """Its compiled form. Python carries out the actions, and so adds the noise on them."""
        return self._world(n_words, kind="python", action_noise=0.0)

    def _world(self, n_words: int, **fields: Any) -> "World":
        from xcs.simulation import worlds

        common: dict[str, Any] = {
            "random_places": range(self.sensed_bits, self.n_bits),
            "n_actions": self.n_actions,
            "reward": REWARD,
            "action_noise": self.action_noise,
            "reward_deviation": self.reward_noise * self.payoff_range,
        }
        return worlds.new_world(n_words, **common | fields)

    def simulator(self) -> "Simulator":
        """A running copy, for a world that Python steps. Its module starts afresh."""
        from xcs.simulation import episodes

        fresh = self.definition.load("env")(**self._options()) if self.definition else self
        return episodes.Stateless(fresh)

    def driver(self, trial: "TrialState") -> "Driver | None":
        """What steps a trial's problems, unless compiled code does."""
        from xcs.simulation import episodes

        return episodes.Driver(trial, self)

    def listed(self, inputs: Any, is_vector: bool) -> tuple[Any, bool]:
        """Inputs as `sensations` takes them, and whether one was given alone."""
        return inputs, False

    def sensations(self, inputs: Any, n_words: int) -> "Words":
        """Inputs as a user gives them, in the kernel's form."""
        from xcs.encoding import packing

        if self.encoder:
            return self.encoder.sensations(self.encoder.columns(inputs), n_words)
        bits = packing.checked_bits(inputs, self.n_bits, "An input")
        return packing.sensation_words(bits, n_words)

    def reader(self, n_words: int) -> Callable[[Any], "Words"]:
        """`sensations` for one input after another. Each thread needs its own one."""
        return lambda one: self.sensations([one], n_words)[0]

    def sample_inputs(self, count: int, problem: int) -> list[Any]:
        """Inputs like those that training meets at this problem."""
        from xcs.simulation import episodes

        return list(itertools.islice(episodes.random_play(self, problem), count))

    def typical_inputs(self, count: int, problem: int) -> list[Any]:
        """Every input that a policy can meet, or about so many of them where they are too many."""
        return self.sample_inputs(count, problem)

    # Judging a policy

    def recorded(self, memory: Memory) -> Mapping[str, Measure]:
        """Those of its class's `measures` that a trial has."""
        return self.measures

    def tests(self) -> list[Measure]:
        """The measures that `evaluate` gives."""
        return [one for one in self.recorded(Memory()).values() if one.source == "policy"]

    def evaluate(self, policy: "FrozenPolicy") -> dict[str, float]:
        return self._results(*(one.mean() for one in self._tested(policy, None)))

    def _tested(self, policy: "FrozenPolicy", goal: Goal | None) -> "Tested":
        from xcs.simulation import testing

        return testing.on(policy, self, self.test_episodes, goal)

    def resampled(self, policy: "FrozenPolicy", count: int) -> list[dict[str, float]]:
        """Where every seed is tested on the same few rows: `evaluate` on resamples of those."""
        return []

    def _results(self, *values: float) -> dict[str, float]:
        """A value for each test of the policy, in their declared order."""
        return dict(zip(self.measures.of_policy, map(float, values), strict=True))

    def predict(self, policy: "FrozenPolicy", sensations: "Words", register: int | None) -> Any:
        """The policy's answer to each input."""
        actions = policy.actions(sensations, register)
        actions[actions >= 0] %= policy.settings.n_external
        return actions + self.first_action

    def goal_measures(self, memory: Memory) -> list[str]:
        """What a goal can be set on. The usual one is first: a test of the frozen policy."""
        names = (name for name in self.recorded(memory) if name in self.measures.goals)
        return sorted(names, key=lambda name: name in ONLINE)

    def usual_level(self, measure: str, memory: Memory) -> float | None:
        """The value that counts as solved unless a user says otherwise, if any does."""
        return None

    def meets(self, goal: Goal, evaluation: Mapping[str, float]) -> bool:
        return goal.is_met_by(evaluation[goal.measure])

    def check(self, policy: "FrozenPolicy", goal: Goal) -> Finding:
        """Whether the policy meets a goal. Most don't by far, so a sample may be tried first."""
        from xcs.simulation import testing

        scores, lengths = self._tested(policy, None if goal.measure == POLICY_LENGTH.name else goal)
        results = self._results(scores.mean(), lengths.mean())
        return Finding(self.meets(goal, results), lengths.sum().item(), testing.ADVANCE)

    def best(self, measure: str, memory: Memory) -> Best | None:
        """The best value that a measure can have, if that is known."""
        return self.measures[measure].perfection

    def most(self, measure: str) -> float:
        """The highest value that one trial can have."""
        return self.measures[measure].limits[1]

    def optimum(self, memory: Memory, briefly: bool = False) -> Optimum | None:
        """The fewest mean steps in which a policy with this memory can end its problems."""
        return None

    def optimal_conditions(self) -> list[str]:
        """The conditions of the optimal rule set, [O], if they are known and not too many."""
        return []

    # Showing it

    @property
    def action_names(self) -> tuple[str, ...]:
        """The labels of the classes, if the actions are classes."""
        return ()

    def action_text(self, action: int) -> str:
        """An action's number, and what it means."""
        return f"{action} {self.action_names[action]}" if self.action_names else str(action)

    def spaced(self, text: str) -> str:
        """A condition or an input, with gaps between its parts."""
        return text

    def parsed(self, text: str) -> Any:
        """An input, from how a user types it: bits, or else numbers between commas."""
        return [float(cell) for cell in text.split(",")] if self.encoder else text

    @property
    def cells(self) -> Sequence[tuple[int, int]]:
        """The row and column of each state of its compiled world, if it has a map."""
        return ()

    def policy_table(self, policy: "FrozenPolicy") -> dict[str, Any]:
        """For each of `cells`: its row, column and input, and the policy's steps from there."""
        raise ValueError(f"A policy table is for mazes, and {self.name} is none")

    def confusion(self, policy: "FrozenPolicy") -> Any:
        raise ValueError(f"A confusion matrix is for data sets with classes, not {self.name}")

    def extent(self) -> str:
        """How much data it has, if it is a data set."""
        return ""

    def notes(self) -> list[str]:
        """What was read, and anything doubtful in it, for its user to check."""
        return self.caveats()

    def caveats(self) -> list[str]:
        """What a reader of its results must know."""
        return []

    # Storing it

    @classmethod
    def create(cls, **options: Any) -> Self:
        """From a user's options. Only this opens the files that they name."""
        return cls(**options)

    @property
    def code(self) -> Code | None:
        """The user's code that it runs."""
        return self.definition

    def facts(self) -> dict[str, Any]:
        """What must be known of it to show its trials, without running its code."""
        names = ("name", "sensed_bits", "n_actions", "payoff_range", "step_limit", "multi_step")
        return {name: getattr(self, name) for name in names} | {
            "performance": self.performance.to_dict()
        }

    def to_dict(self) -> dict[str, Any]:
        """Plain data, from which `from_dict` makes it again."""
        code = self.definition or user_code.of_class("env", type(self))
        stored = {"definition": code.to_dict(), "options": self._options(), "facts": self.facts()}
        return {"kind": self.kind, **stored}

    def _options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    def identity(self) -> dict[str, Any]:
        """What sets this task apart from every other."""
        return {key: value for key, value in self.to_dict().items() if key != "facts"}


def scored_by(performance: Measure) -> Measures:
    """The measures of a user's environment."""
    performance = performance._replace(name="performance", is_main=True)
    tested = performance.of_policy("policy_performance", f"{performance.label}, frozen policy")
    return Measures(performance, tested, POLICY_LENGTH)


Environment.measures = scored_by(Environment.performance)


def _refuse_state(env: Environment, name: str, value: object) -> NoReturn:
    raise AttributeError(
        f"{type(env).__name__} can't set self.{name}, since an environment holds no state. "
        "Let start and move return the state, and declare options with xcs.setting."
    )


# A frozen dataclass guards only its own fields, and anything else would be lost in saving.
Environment.__setattr__ = _refuse_state  # type: ignore[method-assign,assignment]
