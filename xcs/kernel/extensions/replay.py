"""Experience replay: learning again from remembered steps, as in XCS-ER (Stein and others 2020).

The steps lie in a ring, in the order in which they were taken, so each one led to the next row's
situation. A replayed step's payoff looks one step ahead, with the rules as they are now.
"""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from xcs.encoding import packing
from xcs.kernel import step
from xcs.kernel.acting.action_selection import best_entry
from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import jit
from xcs.kernel.compiler.structs import Floats, Integers, IntegerTable, array_of, zeros
from xcs.kernel.discovery.covering import cover_action
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.history import History, add_action_set, new_history
from xcs.kernel.matching.matcher import Matcher, new_matcher
from xcs.kernel.matching.prediction_array import excused
from xcs.kernel.rng import below
from xcs.kernel.rules.condition import copy_words

# What followed a step: nothing that is known, the next row, or the problem's end.
_UNKNOWN, _NEXT_ROW, _END = range(3)


class Replay(Extension):
    count: int  # of all the steps that it has seen
    situations: IntegerTable
    is_illegal: Annotated[NDArray[np.uint8], array_of(np.uint8, 2)]  # by row and external action
    n_excused: Integers
    actions: Integers
    rewards: Floats
    sequels: Integers
    matcher: Matcher
    history: History

    def __init__(self, agent: Agent) -> None:
        settings, size = agent.settings, agent.settings.replay_memory
        super().__init__(
            agent,
            situations=zeros((size, settings.n_words)),
            is_illegal=zeros((size, settings.n_external), np.uint8),
            n_excused=zeros(size),
            actions=zeros(size),
            rewards=zeros(size, float),
            sequels=zeros(size),
            matcher=new_matcher(agent.population, settings),
            history=new_history(settings),
        )
        self.history.is_replayed = True
        agent.learns_online = not settings.replay_only

    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.replays > 0

    def checks(self, agent: Agent, conditions: IntegerTable) -> dict[str, Any]:
        settings, used = agent.settings, slice(max(self.count, 0))
        situations, moves = self.situations[used], self.actions[used] % settings.n_external
        wide = situations[:, settings.symbol_words : settings.first_interval]
        n_illegal = np.count_nonzero(self.is_illegal[used], axis=1)
        excuses = set(zip(n_illegal.tolist(), self.n_excused[used].tolist(), strict=True))
        return {
            "remembered steps": 0 <= self.count < 2**62
            and np.all(np.isin(packing.unpack(situations, settings.n_symbols), (1, 2)))
            and np.all((wide > 0) & (wide <= 1 << settings.n_values) & (wide & wide - 1 == 0))
            and np.all(self.actions >= 0)
            and np.all(self.actions < settings.n_external * settings.n_internal)
            and not np.any(self.is_illegal[np.arange(len(moves)), moves])
            and all(noted == excused(count, settings) for count, noted in excuses)
            and np.all(np.abs(self.rewards) < 1e100)
            and (not self.count or self.sequels[(self.count - 1) % len(self.sequels)] != _NEXT_ROW)
        }

    def after_learning(self, agent: Agent, n_known: int) -> None:
        if agent.explore or agent.settings.exploit_updates == "all":
            _remember(self, agent, n_known == agent.history.length)
            for _ in range(agent.settings.replays):
                row = below(agent.rng, min(self.count, len(self.actions)))
                if self.sequels[row] != _UNKNOWN:
                    _learn_again(self, agent, row)


@jit
def _remember(replay: Replay, agent: Agent, has_ended: bool) -> None:
    history, array, size = agent.history, agent.matcher.array, len(replay.actions)
    if history.length > 1:
        replay.sequels[(replay.count - 1) % size] = _NEXT_ROW
    row = replay.count % size
    replay.count += 1
    copy_words(agent.matcher.situation, replay.situations[row])
    for move in range(len(array.is_illegal)):
        replay.is_illegal[row, move] = array.is_illegal[move]
    replay.n_excused[row] = array.n_excused
    replay.actions[row] = agent.action
    replay.rewards[row] = history.steps[history.length - 1].reward
    replay.sequels[row] = _END if has_ended else _UNKNOWN


@jit
def _learn_again(replay: Replay, agent: Agent, row: int) -> None:
    matcher, array, history = replay.matcher, replay.matcher.array, replay.history
    payoff = replay.rewards[row]
    if replay.sequels[row] == _NEXT_ROW:
        best = _match(replay, agent, (row + 1) % len(replay.actions))
        payoff += agent.settings.gamma * array.predictions[best]
    _match(replay, agent, row)
    cover_action(agent, matcher, replay.actions[row])
    chosen = 0
    while array.actions[chosen] != replay.actions[row]:
        chosen += 1
    history.length = 0
    add_action_set(history, matcher, chosen, best_entry(array, agent.rng))
    history.steps[0].payoff = payoff
    step.learn_from(agent, history, 0)


@jit
def _match(replay: Replay, agent: Agent, row: int) -> int:
    """Form the prediction array of a row's legal actions. Gives its best entry."""
    matcher, array = replay.matcher, replay.matcher.array
    copy_words(replay.situations[row], matcher.situation)
    array.n_illegal, array.n_excused = 0, replay.n_excused[row]
    for move in range(len(array.is_illegal)):
        array.is_illegal[move] = replay.is_illegal[row, move]
        array.n_illegal += array.is_illegal[move] != 0
    step.match(agent, matcher)
    return best_entry(array, agent.rng)
