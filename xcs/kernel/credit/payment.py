"""Which sets of rules a step pays, that is, updates. `reinforcement.py` says how."""

from xcs.kernel import seams
from xcs.kernel.agent import Agent
from xcs.kernel.compiler.jit import inline
from xcs.kernel.credit.batches import note_matches_in_batches, reinforce_in_batches
from xcs.kernel.credit.reinforcement import note_matches, reinforce
from xcs.kernel.history import History, load_action_set


@inline
def note_error(agent: Agent, number: int) -> None:
    """Count by how much the system's prediction for this step missed its payoff."""
    step = agent.history.steps[number]
    agent.error_sum += abs(step.payoff - step.prediction)
    agent.error_count += 1


@inline
def pay_action_set(agent: Agent, history: History, number: int) -> bool:
    """Update the action set of step `number` of the history, unless `exploit_updates` forbids it.

    Returns whether it did. The set is left in `agent.action_set`, for the GA and Specify to use.
    """
    population, action_set, settings = agent.population, agent.action_set, agent.settings
    step = history.steps[number]
    if not _updates(agent, number == history.length - 1):
        return False
    load_action_set(history, number, population, action_set)
    seams.before_paying(agent, history, number)
    if settings.updates_singly:
        reinforce(population, action_set, step.payoff, agent.accuracies, settings)
    elif settings.credit == "accuracy":  # The other kinds have updated all of [M] already.
        reinforce_in_batches(population, action_set, step.payoff, agent.batches, settings)
    seams.after_paying(agent, history, number)
    return True


@inline
def update_match_set(agent: Agent, terminated: bool, truncated: bool) -> None:
    """Where deletion goes by the size of match sets, let the members of [M] note its size."""
    population, matcher, settings = agent.population, agent.matcher, agent.settings
    is_only_step = terminated and agent.history.length == 1
    if settings.deletion_niche == "match_set" and _updates(agent, is_only_step):
        if settings.updates_singly:
            note_matches(population, matcher.match_set, settings)
        else:
            note_matches_in_batches(population, matcher.match_set, settings)
    if _updates(agent, False):
        seams.after_acting(agent, _updates(agent, terminated) and not truncated)


@inline
def _updates(agent: Agent, is_final_set: bool) -> bool:
    """Whether this problem updates a set. Wilson's exploit problems leave out the final one."""
    if agent.explore or agent.settings.exploit_updates == "all":
        return True
    return agent.settings.exploit_updates == "previous" and not is_final_set
