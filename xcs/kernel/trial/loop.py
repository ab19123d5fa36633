"""The loop that joins a learner to a compiled world."""

from xcs.kernel.acting.exploration import plan_problem
from xcs.kernel.agent import Agent, new_agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import entry, inline
from xcs.kernel.compiler.structs import Struct
from xcs.kernel.extensions.catalogue import extend
from xcs.kernel.matching import register
from xcs.kernel.rng import Rng, restart, uniform
from xcs.kernel.step import act, learn, tell
from xcs.kernel.trial.curves import Curves, add_row, count_problem, new_curves, next_row_at
from xcs.kernel.trial.world import World, advance, answer, reset


class TrialState(Struct):
    agent: Agent
    world: World
    curves: Curves
    # Separate random streams pose the problems and pick those that explore, whatever is learnt.
    world_key: int
    coin_key: int
    coin: Rng
    # Where the loop stands
    in_problem: bool
    pauses: bool
    is_paused: bool
    action: int
    reward: float


def new_state(settings: Settings, world: World) -> TrialState:
    extend(agent := new_agent(settings))
    return TrialState(agent=agent, world=world, curves=new_curves(), coin=Rng())


@entry
def run(trial: TrialState, until_problem: int, most_steps: int) -> None:
    """Learn until this many problems are done in all, or stop after this many more steps.

    A trial that `pauses` also stops at each decision, and the next call carries it out.
    """
    agent, world = trial.agent, trial.world
    for _ in range(most_steps):
        if not trial.in_problem:
            if agent.population.problem >= until_problem:
                return
            reset(world, trial.world_key, agent.population.problem)
            start_problem(trial)
        if not trial.is_paused:
            trial.action = act(agent, world.sensation)
        trial.is_paused = trial.pauses and not trial.is_paused
        if trial.is_paused:
            return
        trial.reward, terminated = advance(world, trial.action)
        truncated = not terminated and world.steps >= world.max_steps
        is_told = agent.settings.credit == "supervised"
        learn(agent, tell(agent, answer(world)) if is_told else trial.reward, terminated, truncated)
        if terminated or truncated:
            score = agent.error_sum if world.kind == "regression" else world.score
            finish_problem(trial, score, truncated)


@inline
def start_problem(trial: TrialState) -> None:
    agent = trial.agent
    restart(trial.coin, trial.coin_key, agent.population.problem)
    plan_problem(agent, uniform(trial.coin))
    register.clear(agent.matcher.register)
    agent.error_sum, agent.error_count, agent.history.length = 0.0, 0, 0
    trial.in_problem = True


@inline
def finish_problem(trial: TrialState, score: float, capped: bool) -> None:
    trial.in_problem = False
    trial.agent.population.problem += 1
    count_problem(trial.curves, trial.agent, score, capped)
    if trial.agent.population.problem == next_row_at(trial.curves):
        add_row(trial.curves, trial.agent, trial.world.optimal_conditions)
