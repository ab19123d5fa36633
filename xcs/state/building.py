"""From parameters, an environment and a seed to the kernel's state."""

import hashlib
import math
from typing import Any

import numpy as np

from xcs.encoding import packing
from xcs.encoding.actions import SYMBOLS
from xcs.encoding.notation import WrittenRule, parse_rules
from xcs.encoding.recollections import Recollection
from xcs.environments import Environment
from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.credit.reinforcement import is_beyond_batches
from xcs.kernel.rules.extra_state import EXTRAS
from xcs.kernel.trial.loop import TrialState, new_state
from xcs.kernel.trial.populating import add_initial_rules
from xcs.parameters import OWN, Parameters
from xcs.state import compilation
from xcs.user_code import own_numbers

_NEUTRAL = vars(Parameters())
# What the kernel's shared parts must be told, where the kind of credit leaves no choice.
_FOR_CREDIT: dict[str, dict[str, Any]] = {
    "accuracy": {},
    # Every rule counts as weak, and has a set size of 1, so its deletion vote is 1 / strength.
    "strength": {
        "ga_subsumption": False,
        "delta": math.inf,
        "theta_del": None,
        "keeps_copies_apart": True,
    },
    # It acts on its best guess, and then covers and learns from the answer.
    "supervised": {"theta_mna": 0, "p_random": 0.0, "exploit_updates": "none"},
}


def new_trial(parameters: Parameters, env: Environment, seed: int) -> TrialState:
    """A trial before its first problem."""
    trial = empty_trial(parameters, env, seed)
    _populate(trial.agent, parameters, env)
    return trial


def empty_trial(parameters: Parameters, env: Environment, seed: int) -> TrialState:
    """A trial without its initial rules."""
    settings = new_settings(parameters, env)
    world = env.world(settings.n_words)
    compilation.load_for(settings, world, has_encoder=env.encoder is not None)
    trial = new_state(settings, world)
    _set_seed(trial, seed)
    return trial


class Recycler:
    """Gives `new_trial` for seed after seed, each time in the memory of the one before."""

    def __init__(self, parameters: Parameters, env: Environment) -> None:
        self._parameters, self._env = parameters, env
        self._trial = empty_trial(parameters, env, 0)
        # It is put back into the same memory, so every address in the state stays valid.
        self._empty = [(part, part.tobytes()) for part in self._trial.memory()]

    def new_trial(self, seed: int) -> TrialState:
        for part, content in self._empty:
            part[:] = content
        _set_seed(self._trial, seed)
        _populate(self._trial.agent, self._parameters, self._env)
        return self._trial


def _set_seed(trial: TrialState, seed: int) -> None:
    """Set all that depends on the seed."""
    trial.agent.rng.state = _key(seed, "learner")
    trial.world_key = _key(seed, "problems")
    trial.coin_key = _key(seed, "explore")


def _populate(agent: Agent, parameters: Parameters, env: Environment) -> None:
    """Add the initial population (Wilson 1995, section 3)."""
    kind, settings = parameters.initial_population, agent.settings
    if kind == "empty":
        return
    actions = parameters.actions(env)
    rules = parse_rules(parameters.initial_rules, env, actions) if kind == "seeded" else []
    if kind == "general":
        symbols = set(SYMBOLS[: actions.n_symbols])
        numbers = (n for n in range(actions.span) if set(actions.pair(n)[1]) <= symbols)
        rules = [WrittenRule("", number) for number in numbers]
    compilation.load_populating()
    add_initial_rules(
        agent,
        packing.condition_words([rule.symbols for rule in rules], settings.n_words),
        np.array([rule.action for rule in rules], np.int64),
        parameters.population_size if kind == "random" else 0,
    )


def new_settings(parameters: Parameters, env: Environment) -> Settings:
    actions = parameters.actions(env)
    n_symbols = env.n_bits + parameters.memory_bits
    symbol_words = packing.words_for(n_symbols)
    # Unused parameters get their defaults, so that two trials that differ only in them run alike.
    values = _NEUTRAL | parameters.in_use(env) | _FOR_CREDIT[parameters.credit]
    values |= dict.fromkeys(OWN, 0)
    del values["initial_rules"], values["own"]
    codes = parameters.own_code(env)
    own = own_numbers.declared(codes)
    if codes and all(code.is_trusted for code in codes.values()):  # or it can only be looked at
        from xcs.own_operators import compiling

        values |= compiling.addresses(codes)
    first_interval = symbol_words + len(env.attributes)
    values |= {name: parameters.null(name, env) for name, value in values.items() if value is None}
    settings = Settings(
        **values,
        payoff_range=env.payoff_range,
        payoff_offset=env.payoff_offset,
        error_per_payoff=1 / env.payoff_range,
        log_alpha=math.log(parameters.alpha),
        log_unmutated=_log_of_rest(values["mu"]),
        log_absent=_log_of_rest(values["tournament_size"]),
        # The relevance test looks only at bits, and takes every wide attribute to be relevant.
        p_hash_wide=0.0 if values["relevance_threshold"] else values["p_hash"],
        n_bits=env.n_bits,
        n_symbols=n_symbols,
        n_places=n_symbols + len(env.attributes) + env.n_intervals,
        symbol_words=symbol_words,
        first_interval=first_interval,
        n_words=first_interval + env.n_intervals,
        n_values=np.array([attribute.n_values for attribute in env.attributes], np.int64),
        is_ordered=np.array([attribute.ordered for attribute in env.attributes], np.int64),
        recollections=_recollections(env, first_interval + env.n_intervals),
        n_external=actions.n_external,
        n_internal=3**parameters.memory_bits,
        n_terms=parameters.n_terms(env),
        first_weight=len(EXTRAS) + len(own.state),
        fitness_counts_copies=parameters.credit == "supervised" and not values["fitness_sharing"],
        own_values=np.array([parameters.own.get(k, v) for k, v in own.parameters.items()], float),
    )
    settings.own_state = own.state
    settings.updates_singly = is_beyond_batches(settings)
    return settings


def _recollections(env: Environment, n_words: int) -> Any:
    """An encoder counts some words from the end, and the kernel all from the start."""
    rows = [
        one._replace(word=one.word % n_words, source_word=one.source_word % n_words)
        for one in env.recollections()
    ]
    return np.array(rows, np.int64).reshape(-1, len(Recollection._fields))


def _log_of_rest(probability: float) -> float:
    return math.log1p(-probability) if probability < 1 else -math.inf


def _key(seed: int, stream: str) -> int:
    digest = hashlib.sha256(f"{stream} {seed}".encode()).digest()
    return int.from_bytes(digest[:8], "little", signed=True)
