"""Which problems explore, and which of their steps take a random action."""

from xcs.kernel import history, seams
from xcs.kernel.acting.action_selection import select_action
from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.rng import chance


@inline
def plan_problem(agent: Agent, coin: float) -> None:
    """Decide by a coin from 0 to 1 whether the next problem explores, and set its `p_random`."""
    problem, settings = agent.population.problem, agent.settings
    agent.explore = _explores(problem, coin, settings)
    agent.p_random = _p_random_at(problem, settings) if agent.explore else 0.0
    agent.has_strayed = False


@inline
def choose(agent: Agent, best: int) -> int:
    """The entry of the prediction array that a step of an explore problem takes."""
    array, settings, rng = agent.matcher.array, agent.settings, agent.rng
    if settings.p_random_again < 1 and history.strayed(agent.history, agent.matcher.situation):
        agent.has_strayed = True
    p_random = agent.p_random * (settings.p_random_again if agent.has_strayed else 1.0)
    is_random = chance(rng, p_random)
    agent.entry = select_action(array, best, settings, rng) if is_random else best
    seams.after_exploring(agent, is_random)
    return agent.entry


@inline
def _explores(problem: int, coin: float, settings: Settings) -> bool:
    stretch = settings.settle_every
    if problem >= settings.explore_until or (stretch and 5 * (problem % stretch) >= 4 * stretch):
        return False
    if settings.explore_regime == "coin":
        return bool(coin < settings.p_explore)
    if settings.explore_regime == "alternating":
        return problem & 1 == 0
    if settings.explore_regime == "annealed":
        return bool(coin < 1 - problem / settings.explore_until)
    return True


@inline
def _p_random_at(problem: int, settings: Settings) -> float:
    if settings.p_random_until:
        return settings.p_random * max(1 - problem / settings.p_random_until, 0.0)
    return settings.p_random
