"""No setting is silently ignored, and none is refused that would have had an effect."""

import functools
from unittest import mock

import pytest

import xcs
from tests.support.staging import Examples, learner_in
from xcs.environments import CATALOGUE
from xcs.settings.declare import declarations

# tests/xcs/own_operators has those that name a user's function.
DECLARED = {name: one for name, one in declarations(xcs.Parameters).items() if not one.is_code}
MAZE = xcs.environment("woods1", max_steps=6)
MUX = xcs.environment("mux11", reward_noise=0.05)
PLAIN_MUX = xcs.environment("mux11")
GYMNASIUM = xcs.environment("gymnasium", id="xcslab/woods1-v0", max_steps=6)
RIDGE = xcs.environment("crossed_ridge", points=200)

# A short run in which most parameters have their say.
BUSY = {
    "env": MAZE,
    "population_size": 40,
    "memory_bits": 1,
    "theta_mna": 4,
    "p_hash": 0.8,
    "p_random": 0.7,
    "theta_ga": 2,
    "trace_decay": 0.5,
    "epsilon_0": 0.1,
    "theta_sub": 1,
    "theta_del": 1,
    "delta": 0.6,
    "specify": True,
    "specify_experience": 1,
    "explore_until": 120,
    "initial_rules": "#:1",
}

# Another value for each parameter that is no flag or choice.
OTHER_VALUES = {
    "population_size": 30,
    "initial_rules": "1:0",
    "initial_prediction": 0.5,
    "initial_error": 0.5,
    "initial_fitness": 0.5,
    "theta_mna": 1,
    "phi": 50,
    "p_hash": 0.6,
    "cover_spread": 0.1,
    "p_explore": 0.7,
    "explore_until": 50,
    "settle_every": 20,
    "p_random": 0.4,
    "optimism": 1,
    "beta": 0.3,
    "gamma": 0.9,
    "trace_decay": 0.9,
    "epsilon_0": 0.2,
    "alpha": 0.5,
    "nu": 2,
    "generality_bonus": 1,
    "theta_ga": 9,
    "tournament_size": 0.9,
    "chi": 0.3,
    "mu": 0.2,
    "mutation_step": 0.6,
    "mu_action": 0.5,
    "offspring_fitness": 0.5,
    "condense_from": 20,
    "theta_sub": 50,
    "specify_experience": 50,
    "p_specify": 0.9,
    "delta": 0.1,
    "theta_del": 50,
    "memory_bits": 2,
    "recall": 1,
    "p_random_until": 100,
    "p_random_again": 0.1,
    "experience_horizon": 10,
    "relevance_threshold": 1.5,
    "split_threshold": 1.5,
    "evidence_patience": 20,
    "drop_fitness": 0.9,
    "p_hash_internal": 0.1,
    "p_hash_action": 0.9,
    "mu_internal": 0.5,
    "mu_internal_action": 0.5,
    "tax": 0.5,
    "ga_rate": 0.9,
    "x0": 3,
    "eta": 0.7,
    "rls_scale": 0.1,
    "rls_memory": 0.8,
    "longest_hold": 4,
    "baseline_rate": 0.3,
    "replays": 2,
    "replay_memory": 5,
}

LEAST_SQUARES = {"prediction": "linear", "fitting": "rls"}
EVIDENCE = {"split_threshold": 2, "evidence_patience": 3, "drop_fitness": 0.01}
# Splits alone make few rules, and a population must fill up before any is deleted.
ONLY_SPLITS = {"ga": False, "specify": False, "drop_fitness": None, "population_size": 24}
SUPERVISED = {"env": PLAIN_MUX, "credit": "supervised", "memory_bits": 0, "theta_mna": 2}

# Changes to the busy run. Between them they meet and break every need.
CONTEXTS = {
    "busy": {},
    "single_step": {"env": MUX},
    "real_values": {"env": Examples(reward_noise=0.05), "p_hash": 0.4},
    "real_values_no_ga": {"env": Examples(), "p_hash": 0.4, "ga": False},
    "recall": {"env": GYMNASIUM, "recall": 2, "p_hash": 0.97, "mu": 0.1},
    "no_register": {"memory_bits": 0},
    "no_ga": {"ga": False},
    "no_discovery": {"ga": False, "specify": False, "p_hash": 0.5},
    "only_set_subsumption": {"ga": False, "action_set_subsumption": True},
    "no_subsumption": {"ga_subsumption": False},
    "no_mutation": {"mu": 0},
    "only_internal_mutation": {"mu": 0, "mu_internal": 0.3, "mu_action": 0.3},
    "never_crossed": {"chi": 0},
    "always_crossed": {"chi": 1},
    "never_random": {"p_random": 0},
    "always_random": {"p_random": 1},
    "no_traces": {"trace_decay": 0},
    "strength": {"credit": "strength", "ga_niche": "population"},
    "supervised": SUPERVISED,
    "shared": SUPERVISED | {"fitness_sharing": True},
    "computed": {"prediction": "linear"},
    "regression": {"env": RIDGE, "memory_bits": 0, "mu": 0.4} | LEAST_SQUARES,
    "evidence": EVIDENCE,
    "baseline": {"baseline_rate": 0.1},
    "replay": {"replays": 1},
    "only_replay": {"replays": 1, "replay_only": True},
    "replay_with_evidence": EVIDENCE | {"replays": 1},
    "only_splits": EVIDENCE | ONLY_SPLITS,
    "other_choices": {
        "covering": "low_prediction",
        "phi": 5,
        "initial_population": "seeded",
        "explore_regime": "alternating",
        "accuracy": "exponential",
        "selection": "tournament",
        "deletion": "size",
        "internal_actions": "binary",
    },
}

# Here an unused parameter names a mechanism that the system lacks, and it is turned off on purpose.
OTHER_SYSTEMS = {"strength", "supervised", "shared", "regression", "baseline"}
# These would only do harm where their needs aren't met, so they are turned off there too.
TURNED_OFF = {"longest_hold", "baseline_rate", "replay_only"}
IDLE_BY_COINCIDENCE = {
    # With no mutation at all, a child that wasn't crossed merges with its parent, estimates unread.
    ("inheritance", "no_mutation"),
    # Here a covering rule is updated as soon as it is made, and the first update replaces these.
    ("initial_error", "regression"),
    ("initial_fitness", "supervised"),
    # Each turns `replay_only` off, which the kernel isn't told when it gets every parameter.
    *(
        (name, "only_replay")
        for name in ("baseline_rate", "relevance_threshold", "split_threshold")
    ),
    # Splits alone make no rules that overlap, so there is nothing to absorb.
    *(
        (name, "only_splits")
        for name in ("action_set_subsumption", "evidence_patience", "evidence_absorbs")
    ),
}
# Choices that learn as another one does, or are refused.
LEFT_OUT = {
    ("exploit_updates", "only_replay"): "previous",  # Only `all` remembers exploit problems.
    ("explore_regime", "busy"): "always",  # It differs from `switched` in what is measured.
    ("ga_niche", "regression"): "match_set",  # With one action, that is the action set.
    **{("update_order", context): "fitness_first" for context in ("computed", "regression")},
    **{("exploit_updates", c): "previous" for c, change in CONTEXTS.items() if "env" in change},
}


def setting_up(context, **change):
    values = BUSY | CONTEXTS[context] | change
    env = values.pop("env")
    symbol, action = values["initial_rules"].split(":")
    register = "/" + "0" * values["memory_bits"] if values["memory_bits"] else ""
    values["initial_rules"] = f"{symbol.ljust(env.n_bits, '#')}{register}:{action}{register}"
    return env, xcs.Parameters(**values)


UNUSED = {context: setting_up(context)[1].unused(setting_up(context)[0]) for context in CONTEXTS}


@functools.cache
def digest(env, parameters, seed):
    """The result if the kernel got every parameter, even those that are declared unused."""
    if parameters.credit != "accuracy" or env.is_regression:
        return xcs.Learner(env, parameters, seed=seed).train(150).digest()
    with mock.patch.object(xcs.Parameters, "in_use", lambda self, env: dict(vars(self))):
        return xcs.Learner(env, parameters, seed=seed).train(150).digest()


def digests(name, context, seed):
    """The result of each value of a flag or a choice, or of two values of a number."""
    declared = DECLARED[name]
    values = declared.choices or ((False, True) if declared.kind is bool else ())
    values = [value for value in values if value != LEFT_OUT.get((name, context))]
    changes = [{name: value} for value in values] or [{}, {name: OTHER_VALUES[name]}]
    return [digest(*setting_up(context, **change), seed) for change in changes]


def all_differ(name, context):
    results = (digests(name, context, seed) for seed in range(20))
    return any(len(set(one)) == len(one) for one in results)


@pytest.mark.parametrize("name", DECLARED)
def test_a_parameter_changes_the_result_where_its_needs_are_met(name):
    contexts = [context for context in CONTEXTS if name not in UNUSED[context]]
    assert contexts, "no context meets its needs"
    wanted = contexts if DECLARED[name].needs else ["supervised" if name == "credit" else "busy"]
    wanted = [context for context in wanted if (name, context) not in IDLE_BY_COINCIDENCE]
    assert [context for context in wanted if not all_differ(name, context)] == []


@pytest.mark.parametrize("name", [name for name, one in DECLARED.items() if one.needs])
def test_a_parameter_could_change_nothing_where_a_need_is_not_met(name):
    contexts = [context for context in CONTEXTS if name in UNUSED[context]]
    for need in DECLARED[name].needs:
        broken = (not need.holds(*reversed(setting_up(context))) for context in contexts)
        assert any(broken), f"no context is without {need.what}"
    for context in contexts:
        if context not in OTHER_SYSTEMS and name not in TURNED_OFF:
            assert len(set(digests(name, context, 0))) == 1, context


def test_an_override_without_effect_is_refused_and_is_no_part_of_the_identity():
    with pytest.raises(xcs.SettingError, match="gamma: has an effect only with a multi-step"):
        xcs.Learner("mux6", gamma=0.5)
    assert xcs.Parameters(gamma=0.5, beta=0.1).identity(MUX) == {"beta": 0.1}


OTHER_OPTIONS = {
    "irrelevant_bits": 2,
    "action_noise": 0.1,
    "reward_noise": 0.1,
    "bits": {"mux": 11, "parity": 4, "carry": 4, "majority": 5},
    "payoff": "layered",
    "max_steps": 3,
    "shuffle": 1,
    "switch_at": 20,
    "switch_to": {"reward_noise": 0.5},
}


@pytest.mark.parametrize("name", ["mux", "parity", "carry", "majority", "woods1"])
def test_every_option_of_an_environment_changes_the_result_and_the_identity(name):
    envs = [xcs.environment(name)]
    for option in declarations(CATALOGUE[name].cls):
        if option == "shuffle" and name in ("parity", "majority"):  # whose bits are all alike
            assert xcs.environment(name, shuffle=1).identity() == envs[0].identity()
            continue
        value = OTHER_OPTIONS[option]
        options = {option: value[name] if option == "bits" else value}
        if option.startswith("switch"):  # Neither goes without the other.
            options = {"switch_at": 50, "switch_to": {"action_noise": 0.5}} | options
        envs.append(xcs.environment(name, **options))
    assert len({learner_in(env).train(100).digest() for env in envs}) == len(envs)
    assert len({str(env.identity()) for env in envs}) == len(envs)
