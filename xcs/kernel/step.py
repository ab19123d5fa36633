"""The learning step, in the papers' order. `act` and `learn` take turns until a problem ends."""

from xcs.kernel import history, seams
from xcs.kernel.acting import exploration
from xcs.kernel.acting.action_selection import best_entry
from xcs.kernel.agent import Agent
from xcs.kernel.compiler.jit import apart, inline, jit
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.credit import payment, supervision
from xcs.kernel.discovery import covering, genetic_algorithm, specify, subsumption
from xcs.kernel.history import History
from xcs.kernel.matching import register
from xcs.kernel.matching.matcher import Matcher, is_current, match_and_predict


@jit
def act(agent: Agent, sensation: Integers) -> int:
    """Match, cover, predict and select. Gives the external action, which the caller carries out."""
    matcher, settings = agent.matcher, agent.settings
    agent.steps += 1
    genetic_algorithm.advance_clock(agent)

    register.perceive(matcher.register, sensation, matcher.situation, settings)
    match(agent, matcher, history.stood_still(agent.history, matcher.situation))
    best = best_entry(matcher.array, agent.rng)
    chosen = exploration.choose(agent, best) if agent.explore else best
    history.add_action_set(agent.history, matcher, chosen, best)
    agent.action = matcher.array.actions[chosen]
    matcher.register.pending = agent.action
    return register.external_action(agent.action, settings)


@inline
def match(agent: Agent, matcher: Matcher, is_same_situation: bool = False) -> None:
    """Form [M] and the prediction array for the matcher's situation, and cover if need be.

    A third of XCSM's steps in a maze meet the same situation again, with the same rules.
    """
    if not (is_same_situation and is_current(agent.population, matcher)):
        match_and_predict(agent.population, matcher, agent.settings)
    seams.after_matching(agent, matcher)
    if covering.needs_covering(agent.population, matcher.match_set, matcher.array, agent.settings):
        covering.cover_and_predict(agent, matcher)


@jit
def learn(agent: Agent, reward: float, terminated: bool, truncated: bool) -> None:
    """Reinforce and discover, in each action set whose payoff is now known."""
    n_known = history.work_out_payoffs(agent.history, reward, terminated, truncated, agent.settings)
    if n_known:
        seams.with_payoffs(agent, n_known)
    payment.update_match_set(agent, terminated, truncated)
    for number in range(n_known):
        payment.note_error(agent, number)
        if agent.learns_online:
            learn_from(agent, agent.history, number)
    if agent.explore:
        genetic_algorithm.in_match_set(agent)
        genetic_algorithm.in_population(agent)
    seams.after_learning(agent, n_known)

    if n_known and not (terminated or truncated):
        history.keep_last(agent.history)


@inline
def learn_from(agent: Agent, steps: History, number: int) -> None:
    """Move the rules of a step's action set towards its payoff, and discover new ones there."""
    if payment.pay_action_set(agent, steps, number):
        subsumption.in_action_set(agent)
    if agent.explore:
        specify.in_action_set(agent, steps.situations[number])
        genetic_algorithm.in_action_set(agent, steps.situations[number])


@apart
def tell(agent: Agent, answer: int) -> float:
    """Between `act` and `learn`, for a learner that is told the right action. Gives its reward."""
    if agent.explore:
        covering.cover_action(agent, agent.matcher, answer)
        supervision.update_match_set(agent, answer, agent.settings)
    # On an explore problem, [C] now stands where the chosen action's set stood.
    return float(agent.settings.payoff_range * (agent.explore or agent.action == answer))
