"""A world is an environment in the form that compiled code can run: tables and arithmetic.

It is always in one of its states. Each state gives an input, the "sensation", some of whose bits
may be random. A maze has a state for each empty cell, a T-maze one for each cell and cue, and a
data set one for each row. A Boolean function has just one, all of whose bits are random. A
Gymnasium environment has one too: the loop pauses at each step, and Python writes the sensation,
the reward and the score.
"""

from typing import Literal

from xcs.encoding.shape import INPUT_BITS
from xcs.kernel.compiler.bits import wrapping_add
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.structs import Floats, FloatTable, Integers, IntegerTable, Struct
from xcs.kernel.rng import Rng, below, chance, gaussian, other_than, random_word, restart, uniform
from xcs.kernel.trial import boolean_functions

FOOD = -1


class World(Struct):
    kind: Literal[
        "mux",
        "rmux",
        "parity",
        "carry",
        "majority",
        "examples",
        "regression",
        "maze",
        "python",
        "tmaze",
    ]
    sensations: IntegerTable
    shares: Floats  # the running total of the states' chances to come first; empty if equal
    random_bits: Integers  # a mask of the places that are drawn at random
    random_reals: int  # how many of the last words are real inputs that are drawn at random
    targets: Floats  # in regression, each state's payoff
    outcomes: IntegerTable  # for each state: where each move leads, or the right answer
    move_rewards: FloatTable  # in a T-maze, what each move pays in each state
    n_actions: int
    bits: int  # how many a Boolean function reads; for a multiplexer, only its address bits
    places: Integers  # where each of its bits lies in a shuffled input; empty if not shuffled
    reward: float
    layered: bool
    action_noise: float
    reward_deviation: float
    max_steps: int
    optimal_conditions: IntegerTable
    own_answer: int  # the address of a user's Boolean function, or 0
    own_bits: Integers  # room for its argument

    # The problem at hand
    rng: Rng
    state: int
    sensation: Integers
    steps: int
    terminated: bool  # written by Python, for a Gymnasium environment
    score: float  # 1 for a right answer or turn and otherwise 0, or the steps taken in a maze


@inline
def reset(world: World, key: int, problem: int) -> None:
    """Pose a problem. It depends on the key and its number alone, not on what the learner did."""
    restart(world.rng, key, problem)
    world.steps = 0
    is_weighted = len(world.shares)
    enter(world, _weighted_state(world) if is_weighted else below(world.rng, len(world.sensations)))


@jit
def _weighted_state(world: World) -> int:
    point, low, high = uniform(world.rng), 0, len(world.shares) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if point < world.shares[middle] else (middle + 1, high)
    return low


@inline
def enter(world: World, state: int) -> None:
    world.state = state
    if world.kind == "regression":  # Fetched now, so that memory is waited for only once.
        world.reward = world.targets[state]
    for word, places in enumerate(world.random_bits):
        world.sensation[word] = world.sensations[state, word]
        if places:
            world.sensation[word] |= wrapping_add(places, random_word(world.rng) & places)
    for word in range(len(world.sensation) - world.random_reals, len(world.sensation)):
        world.sensation[word] = below(world.rng, 2**INPUT_BITS)


@replaceable("own_answer")
@jit
def answer(world: World) -> int:
    """The right action, in a single-step world."""
    if world.kind == "mux":
        return boolean_functions.multiplexer(world.sensation, world.places, world.bits)
    if world.kind == "rmux":
        return boolean_functions.real_multiplexer(world.sensation, world.places, world.bits)
    if world.kind == "parity":
        return boolean_functions.ones(world.sensation, world.places, world.bits) & 1
    if world.kind == "majority":
        ones = boolean_functions.ones(world.sensation, world.places, world.bits)
        return 1 if 2 * ones > world.bits else 0
    if world.kind == "carry":
        return boolean_functions.carry(world.sensation, world.places, world.bits)
    return int(world.outcomes[world.state, 0])


@inline
def advance(world: World, action: int) -> tuple[float, bool]:
    """Carry out an action. Gives the reward, and whether the state is terminal."""
    world.steps += 1
    done = action
    if action < world.n_actions and chance(world.rng, world.action_noise):
        done = other_than(world.rng, action, world.n_actions)
    if world.kind == "maze":
        world.score = world.steps
        terminated = _move(world, done)
        reward = world.reward * terminated
    elif world.kind == "tmaze":
        reward = world.move_rewards[world.state, done]
        world.score = reward > 0
        terminated = _move(world, done)
    elif world.kind == "python":
        enter(world, 0)
        reward, terminated = world.reward, world.terminated
    elif world.kind == "regression":
        reward, terminated = world.reward, True
    else:
        right = answer(world)
        world.score = action == right
        terminated = True
        reward = world.reward * (done == right)
        if world.layered:  # Wilson 1995, section 4.2.1
            address = boolean_functions.multiplexer_address(
                world.sensation, world.places, world.bits
            )
            reward = 300.0 * (done == right) + 100.0 * (2 * address + right)
    if world.reward_deviation:
        reward += world.reward_deviation * gaussian(world.rng)
    return reward, terminated


@inline
def _move(world: World, action: int) -> bool:
    if action == world.n_actions:  # XCSM's null action
        return False
    target = world.outcomes[world.state, action]
    if target != FOOD and target != world.state:
        enter(world, target)
    return bool(target == FOOD)
