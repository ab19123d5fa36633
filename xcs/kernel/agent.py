"""The learner's whole state, as compiled code sees it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.structs import Floats, FloatTable, IntegerTable, Struct, zeros
from xcs.kernel.history import History, new_history
from xcs.kernel.matching.matcher import Matcher, new_matcher
from xcs.kernel.population.population import (
    Population,
    new_child,
    new_population,
    new_rule_set,
)
from xcs.kernel.rng import Rng
from xcs.kernel.rules.batch import new_batches
from xcs.kernel.rules.rule import Child, RuleSet


class Counters(Struct):
    """How often each has happened since the start. Each is saved, and is a learning curve."""

    coverings: int
    ga_runs: int
    subsumptions: int
    specifications: int


COUNTERS = Counters.field_names()


class Agent(Counters):
    settings: Settings
    population: Population
    rng: Rng
    steps: int
    attached: IntegerTable  # what each seam calls; see seams.py
    learns_online: bool  # An extension that does all the learning, as by replay, turns this off.

    # The problem at hand
    explore: bool
    p_random: float
    has_strayed: bool  # whether an action that wasn't the best has changed the situation
    matcher: Matcher
    history: History
    entry: int  # of the prediction array, that an explore problem is about to take
    action: int
    error_sum: float  # of the system's predictions against their payoffs
    error_count: int

    # Scratch space, made in advance because compiled code doesn't allocate memory
    action_set: RuleSet
    accuracies: Floats
    batches: FloatTable
    first_child: Child
    second_child: Child

    if TYPE_CHECKING:  # for Python only
        extensions: list[Any]

    def memory(self) -> Iterator[memoryview]:
        yield from super().memory()
        for extension in self.extensions:
            yield from extension.memory()


def new_agent(settings: Settings) -> Agent:
    population = new_population(settings)
    settings.rules_address = population.rules.ctypes.data
    settings.extras_address = population.extras.ctypes.data
    settings.extras_bytes = population.initial_extras.nbytes
    return Agent(
        settings=settings,
        population=population,
        rng=Rng(),
        attached=zeros((0, 0)),
        learns_online=True,
        matcher=new_matcher(population, settings),
        history=new_history(settings),
        action_set=new_rule_set(population),
        accuracies=zeros(len(population.rules), float),
        batches=new_batches(len(population.rules)),
        first_child=new_child(population),
        second_child=new_child(population),
    )
