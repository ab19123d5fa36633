"""Which sets of rules a step pays, that is, updates. `reinforcement.py` says how."""

from xcs.kernel import history
from xcs.kernel.agent import Agent
from xcs.kernel.compiler.jit import inline
from xcs.kernel.credit.batches import reinforce_in_batches
from xcs.kernel.credit.reinforcement import estimate_match_set_size, reinforce
from xcs.kernel.extensions import seams


@inline
def pay_action_set(agent: Agent, number: int) -> bool:
    """Update the action set of step `number` of the history, unless `exploit_updates` forbids it.

    Returns whether it did. The set is left in `agent.action_set`, for the GA and Specify to use.
    """
    population, action_set, settings = agent.population, agent.action_set, agent.settings
    step = agent.history.steps[number]
    agent.error_sum += abs(step.payoff - step.prediction)
    agent.error_count += 1
    if not _updates(agent, number == agent.history.length - 1):
        return False
    history.recall(agent.history, number, population.rules, action_set)
    narrowed, absorbed = seams.before_paying(
        agent.extensions, population, action_set, agent.history, number, settings, agent.rng
    )
    agent.specifications += narrowed
    agent.subsumptions += absorbed
    if settings.reinforcement_address:  # Only learners that can't use batches have one.
        reinforce(population, action_set, step.payoff, agent.accuracies, settings)
    elif settings.credit == "accuracy":  # The other kinds have updated all of [M] already.
        reinforce_in_batches(population, action_set, step.payoff, agent.batches, settings)
    seams.after_paying(agent.extensions, agent.history, number, settings)
    return True


@inline
def update_match_set(agent: Agent, terminated: bool, truncated: bool) -> None:
    """Where deletion goes by the size of match sets, let the members of [M] note its size."""
    population, matcher, settings = agent.population, agent.matcher, agent.settings
    is_only_step = terminated and agent.history.length == 1
    if settings.deletion_niche == "match_set" and _updates(agent, is_only_step):
        estimate_match_set_size(population, matcher.match_set, settings)
    if _updates(agent, False):
        pays_last = _updates(agent, terminated) and not truncated
        seams.after_acting(
            population, matcher, agent.history, agent.action_set, pays_last, settings
        )


@inline
def _updates(agent: Agent, is_final_set: bool) -> bool:
    """Whether this problem updates a set. Wilson's exploit problems leave out the final one."""
    if agent.explore or agent.settings.exploit_updates == "all":
        return True
    return agent.settings.exploit_updates == "previous" and not is_final_set
