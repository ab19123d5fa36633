"""The mutation of xcsf 1.5.0 as a user's operators, so that both programs breed alike.

Each rule has one rate for its condition and one for its action, which mutate before they are used.
"""

import math
from typing import Any

from xcs.operators import GA, HASH, below, chance, gaussian, set_symbol, symbol_at, uniform

STATE = {"condition_rate": 0.0, "action_rate": 0.0}
LOWEST_RATE = 0.0005


def birth(child: Any, origin: int, situation: Any, settings: Any, rng: Any) -> None:
    if origin != GA:
        child.condition_rate = LOWEST_RATE + (1 - LOWEST_RATE) * uniform(rng)
        child.action_rate = LOWEST_RATE + (1 - LOWEST_RATE) * uniform(rng)


def mutate(child: Any, situation: Any, settings: Any, rng: Any) -> None:
    rate = min(max(child.condition_rate * math.exp(gaussian(rng)), LOWEST_RATE), 1.0)
    child.condition_rate = rate
    for place in range(settings.n_bits):
        if chance(rng, rate):
            is_hash = symbol_at(child.condition, place) == HASH
            set_symbol(child.condition, place, below(rng, 2) if is_hash else HASH)
    child.action_rate = min(max(child.action_rate * math.exp(gaussian(rng)), LOWEST_RATE), 1.0)
    if chance(rng, child.action_rate):
        child.action = below(rng, settings.n_external)
