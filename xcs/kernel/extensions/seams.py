"""The seams: the points of the step at which further mechanisms are called, if they are turned on.

To add a mechanism, write a file in this folder and call it from one of the functions here. State
for the whole learner goes in `Extensions`, and state for each rule in `rules/extra_state.py`.
"""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers, Struct
from xcs.kernel.extensions import fitting, forgetting, relevance, strength
from xcs.kernel.extensions.evidence import tallies, weighing
from xcs.kernel.history import History, is_repeat
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.population.population import Population
from xcs.kernel.rng import Rng
from xcs.kernel.rules.rule import Child, RuleSet


class Extensions(Struct):
    relevance: relevance.Relevance
    fitting: fitting.Fitting
    evidence: tallies.Evidence


def new_extensions(population: Population, settings: Settings) -> Extensions:
    return Extensions(
        relevance=relevance.new_relevance(population, settings),
        fitting=fitting.new_fitting(settings),
        evidence=tallies.new_evidence(population, settings),
    )


@inline
def after_matching(
    extensions: Extensions, population: Population, matcher: Matcher, settings: Settings
) -> int:
    """May replace rules of [M], and then matches again. Gives the number that it replaced."""
    if settings.relevance_threshold:
        return relevance.narrow_match_set(extensions.relevance, population, matcher, settings)
    return 0


@inline
def after_acting(
    population: Population,
    matcher: Matcher,
    history: History,
    scratch: RuleSet,
    updates_last: bool,
    settings: Settings,
) -> None:
    """The history's last step has its reward. Its own rules change only if `updates_last`."""
    if settings.credit == "strength":
        strength.bucket_brigade(
            population, matcher.match_set, history, scratch, updates_last, settings
        )


@inline
def before_paying(
    extensions: Extensions,
    population: Population,
    action_set: RuleSet,
    history: History,
    number: int,
    settings: Settings,
    rng: Rng,
) -> tuple[int, int]:
    """The action set of this step of the history is about to be updated, and may lose members.

    Gives how many rules were made more specific, and how many were absorbed.
    """
    situation, payoff = history.situations[number], history.steps[number].payoff
    if settings.experience_horizon:
        forgetting.forget(population, action_set, settings)
    if settings.n_terms:
        fitting.fit(extensions.fitting, population, action_set, situation, payoff, settings)
    elif settings.split_threshold and not is_repeat(history, number):
        # Bumping into a wall twenty times is one piece of evidence.
        return weighing.weigh(
            extensions.evidence, population, action_set, situation, payoff, settings, rng
        )
    return 0, 0


@inline
def after_paying(extensions: Extensions, history: History, number: int, settings: Settings) -> None:
    """The action set of this step of the history has just been updated."""
    if settings.relevance_threshold:
        relevance.weigh_evidence(extensions.relevance, history, number, settings)


@inline
def after_inheriting(population: Population, child: Child, parent: int, settings: Settings) -> None:
    """The genetic algorithm has made the child a copy of the rule in this slot."""
    if settings.credit == "strength":
        strength.endow(population, child, parent, settings)


@inline
def at_birth(extensions: Extensions, child: Child, situation: Integers, settings: Settings) -> None:
    """The child has been given its condition, and is about to be inserted."""
    if settings.relevance_threshold:
        relevance.heed_relevant(extensions.relevance, child.condition, situation)
    if settings.credit == "strength":
        strength.derive_fitness(child, settings)
    if settings.n_terms:
        fitting.forget_inputs(extensions.fitting, child, settings)
