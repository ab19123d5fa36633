"""Subsumption: an accurate, experienced rule absorbs more specific ones (Butz and Wilson 2002)."""

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import apart, inline
from xcs.kernel.population.duplicates import ABSENT
from xcs.kernel.population.population import Population, add_copies, keep_survivors
from xcs.kernel.rng import Rng, below
from xcs.kernel.rules.condition import is_more_general
from xcs.kernel.rules.rule import Child, Rule, RuleSet


@replaceable("own_subsumption")
@inline
def could_subsume(rule: Rule, settings: Settings) -> bool:
    return bool(
        (rule.experience > settings.theta_sub) & (rule.prediction_error < settings.epsilon_0)
    )


@inline
def subsumes(population: Population, slot: int, child: Child, settings: Settings) -> bool:
    rule = population.rules[slot]
    return (
        could_subsume(rule, settings)
        & (rule.action == child.action)
        & is_more_general(population.conditions[slot], child.condition, settings)
    )


@apart
def draw_subsumer(
    population: Population, niche: RuleSet, child: Child, settings: Settings, rng: Rng
) -> int:
    """One of the niche's rules that subsume the child, each with the same chance, or `ABSENT`."""
    chosen, count = ABSENT, 0
    # Few rules pass on the first word alone, unless it is an interval, which works differently.
    accepted = ~child.condition[0] if settings.first_interval else 0
    # Nor is the child's own condition more general. No word is ever -1.
    same = child.condition[0] if settings.n_words == settings.first_interval == 1 else -1
    for slot in niche:
        first = population.conditions[slot, 0]
        if first & accepted | (first == same):
            continue
        if subsumes(population, slot, child, settings):
            count += 1
            chosen = int(slot) if below(rng, count) == 0 else chosen
    return chosen


@inline
def in_action_set(agent: Agent) -> None:
    if agent.settings.action_set_subsumption:
        agent.subsumptions += _absorb(agent.population, agent.action_set, agent.settings)


@apart
def _absorb(population: Population, action_set: RuleSet, settings: Settings) -> int:
    """Let the most general subsumer absorb what it can. Gives the number of rules absorbed."""
    subsumer, highest = -1, -1.0
    for slot in action_set:
        generality = population.births[slot].generality
        if could_subsume(population.rules[slot], settings) and generality > highest:
            subsumer, highest = int(slot), generality
    if subsumer < 0:
        return 0
    for slot in action_set:
        if is_more_general(population.conditions[subsumer], population.conditions[slot], settings):
            copies = population.rules[slot].numerosity
            add_copies(population, slot, -copies, settings)
            add_copies(population, subsumer, copies, settings)
    size = action_set.size
    keep_survivors(population, action_set)
    return size - action_set.size
