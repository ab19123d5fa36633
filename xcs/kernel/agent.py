"""The learner's whole state, as compiled code sees it."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.structs import Floats, FloatTable, Struct, zeros
from xcs.kernel.extensions.seams import Extensions, new_extensions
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


class Agent(Struct):
    settings: Settings
    population: Population
    extensions: Extensions
    rng: Rng

    # The problem at hand
    explore: bool
    p_random: float
    has_strayed: bool  # whether an action that wasn't the best has changed the situation
    matcher: Matcher
    history: History
    action: int
    error_sum: float  # of the system's predictions against their payoffs
    error_count: int

    # Scratch space, made in advance because compiled code doesn't allocate memory
    action_set: RuleSet
    accuracies: Floats
    batches: FloatTable
    first_child: Child
    second_child: Child

    # Counts since the start
    steps: int
    coverings: int
    ga_runs: int
    subsumptions: int
    specifications: int


def new_agent(settings: Settings, key: int) -> Agent:
    population = new_population(settings)
    settings.rules_address = population.rules.ctypes.data
    settings.extras_address = population.extras.ctypes.data
    settings.extras_bytes = population.initial_extras.nbytes
    return Agent(
        settings=settings,
        population=population,
        extensions=new_extensions(population, settings),
        rng=Rng(state=key),
        matcher=new_matcher(population, settings),
        history=new_history(settings),
        action_set=new_rule_set(population),
        accuracies=zeros(len(population.rules), float),
        batches=new_batches(len(population.rules)),
        first_child=new_child(population),
        second_child=new_child(population),
    )
