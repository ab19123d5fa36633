"""The frozen policy: always taking the best action, without learning or changing the learner."""

import math

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import entry
from xcs.kernel.compiler.on_demand import always, on_demand
from xcs.kernel.compiler.structs import Floats, FloatTable, Integers, IntegerTable
from xcs.kernel.matching import register
from xcs.kernel.matching.matcher import Matcher, match_and_predict
from xcs.kernel.population.population import Population
from xcs.kernel.rng import restart
from xcs.kernel.rules.condition import copy_words, set_bit
from xcs.kernel.trial.world import World, advance, answer, enter, reset

NO_ACTION = -1
# Seeds the test problems, so that every learner is tested on the same ones.
_SAMPLE_KEY = 0x7E57
# Multiplying by an odd number shuffles the inputs, so that the first of them are a fair sample.
_SHUFFLE = 0x9E3779B1
# How many standard errors a sample must fall short of a level, for the rest not to be tried.
CLEARLY = 1.0


@on_demand(when=always)
def greedy_action(
    population: Population, matcher: Matcher, sensation: Integers, settings: Settings
) -> int:
    """The action of highest merit, and of equal ones the lowest. NO_ACTION if no rule matches."""
    register.perceive(matcher.register, sensation, matcher.situation, settings)
    match_and_predict(population, matcher, settings)
    best, highest = NO_ACTION, 0.0
    for number in range(matcher.array.size):
        action, merit = int(matcher.array.actions[number]), matcher.array.merits[number]
        if best == NO_ACTION or merit > highest or (merit == highest and action < best):
            best, highest = action, merit
    return best


@entry
def greedy_actions(
    population: Population,
    matcher: Matcher,
    sensations: IntegerTable,
    bits: int,
    actions: Integers,
    settings: Settings,
) -> None:
    """The action for each sensation, with these bits in the register. The matcher has the last."""
    register.clear(matcher.register)
    matcher.register.bits = bits
    for row in range(len(sensations)):
        actions[row] = greedy_action(population, matcher, sensations[row], settings)


@entry
def sample_sensations(world: World, sensations: IntegerTable) -> None:
    for row in range(len(sensations)):
        reset(world, _SAMPLE_KEY, row)
        copy_words(world.sensation, sensations[row])


@entry
def greedy_step(
    population: Population, matcher: Matcher, sensation: Integers, begins: bool, settings: Settings
) -> int:
    """The next external action in a problem that Python steps: 0 if no rule matches."""
    if begins:
        register.clear(matcher.register)
    action = greedy_action(population, matcher, sensation, settings)
    if action == NO_ACTION:  # Move 0, with the internal action that leaves every bit.
        action = settings.n_external * (settings.n_internal - 1)
    matcher.register.pending = action
    return register.external_action(action, settings)


@entry
def highest_merits(
    population: Population,
    matcher: Matcher,
    sensations: IntegerTable,
    merits: FloatTable,
    settings: Settings,
) -> None:
    """For each sensation and external action, write the best merit of any internal action."""
    register.clear(matcher.register)
    for row in range(len(sensations)):
        greedy_action(population, matcher, sensations[row], settings)
        for number in range(matcher.array.size):
            action = register.external_action(matcher.array.actions[number], settings)
            merits[row, action] = max(merits[row, action], matcher.array.merits[number])


@entry
def count_right(
    population: Population,
    matcher: Matcher,
    world: World,
    n_inputs: int,
    every: bool,
    level: float,
    settings: Settings,
) -> tuple[int, int]:
    """Right answers of a Boolean function, and inputs tried: random ones, or `every` one.

    It gives up early once the share of right answers is clearly under `level`.
    """
    register.clear(matcher.register)
    right = 0
    for number in range(n_inputs):
        reset(world, _SAMPLE_KEY, number)
        for place in range(settings.n_bits if every else 0):
            set_bit(world.sensation, place, number * _SHUFFLE >> place & 1)
        action = greedy_action(population, matcher, world.sensation, settings)
        if action != NO_ACTION and register.external_action(action, settings) == answer(world):
            right += 1
            continue
        due, at_most = (number + 1) * (1 - level), n_inputs * (1 - level) + 1e-6
        if number + 1 - right > min(due + CLEARLY * math.sqrt(due) + 1, at_most):
            return right, number + 1
    return right, n_inputs


@entry
def walk(
    population: Population,
    matcher: Matcher,
    world: World,
    limit: int,
    steps: Integers,
    settings: Settings,
) -> None:
    """Walk from each start in turn, and note the steps to food: 0 where the policy fails."""
    is_noisy = world.action_noise > 0 or settings.n_bits > world.bits
    for number in range(len(steps)):
        restart(world.rng, _SAMPLE_KEY, number)
        enter(world, number % len(world.sensations))
        register.clear(matcher.register)
        steps[number] = 0
        # Brent's test for going in circles: mark steps 1, 2, 4, 8 ... and stop on meeting the mark.
        mark = (-1, -1)
        for step in range(1, limit + 1):
            action = greedy_action(population, matcher, world.sensation, settings)
            here = (world.state, matcher.register.bits)
            if action == NO_ACTION or (here == mark and not is_noisy):
                break
            mark = here if step & step - 1 == 0 else mark
            matcher.register.pending = action
            if advance(world, register.external_action(action, settings))[1]:
                steps[number] = step
                break


@entry
def walk_t_maze(
    population: Population,
    matcher: Matcher,
    world: World,
    n_walks: int,
    totals: Floats,
    settings: Settings,
) -> None:
    """Walk a T-maze from each start in turn, and add up the right turns, rewards and steps.

    A walk that meets an input which no rule matches gets no further, and counts as cut off.
    """
    for number in range(n_walks):
        restart(world.rng, _SAMPLE_KEY, number)
        enter(world, number % len(world.shares))
        register.clear(matcher.register)
        world.steps, world.score, terminated = 0, 0.0, False
        while not terminated and world.steps < world.max_steps:
            action = greedy_action(population, matcher, world.sensation, settings)
            if action == NO_ACTION:
                break
            matcher.register.pending = action
            reward, terminated = advance(world, register.external_action(action, settings))
            totals[1] += reward
        totals[0] += world.score
        totals[2] += world.steps if terminated else world.max_steps


# The kinds of world that each test serves. It is compiled only once a learner is in one of them.
TESTS = {
    count_right: ("mux", "rmux", "parity", "carry", "majority", "examples"),
    walk: ("maze",),
    walk_t_maze: ("tmaze",),
}
