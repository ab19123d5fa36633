"""The values that make up each named algorithm."""

import dataclasses
from collections.abc import Mapping
from typing import Any


@dataclasses.dataclass(frozen=True)
class Preset:
    """An environment's defaults replace the `typical` values, and never the `defining` ones."""

    doc: str
    defining: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    typical: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    is_table: bool = False
    # One setting serves every problem, so it takes only `Environment.sizes` from it.
    goes_by_sizes: bool = False
    # Covering then draws only so many internal actions for each external one, on average.
    pairs_per_action: int | None = None


_WILSON = {
    "ga_niche": "match_set",
    "ga_clock": "all_steps",
    "covering": "low_prediction",
    "accuracy": "exponential",
    "update_order": "fitness_first",
    "averaging": "all",
    "exploit_updates": "previous",
    "deletion_niche": "match_set",
    "theta_del": None,
    "selection": "roulette",
    "crossover": "one_point",
    "mutation": "free",
    "action_mutation": "symbols",
    "ga_subsumption": False,
    "action_set_subsumption": False,
    "specify": False,
    "gradient_descent": False,
    "beta": 0.2,
    "gamma": 0.71,
    "theta_ga": 25,
    "chi": 0.8,
}

# What makes a system XCSM, and what makes it XCSMH (Lanzi 1998, sections 2.2 and 7.2).
_XCSM = {"null_action": True}
_XCSMH = {"register_write": "on_change", "hierarchical_exploration": True}
_ONE_BIT = {"memory_bits": 1}

# Lanzi states few parameters, so these two settings were fitted. docs/results/xcsm.md says how.
_FITTED = {
    "covering": "low_prediction",
    "update_order": "prediction_first",
    "ga_clock": "all_steps",
    "selection": "roulette",
    "crossover": "one_point",
    "mutation": "free",
    "specify": True,
}
# Gradient descent and multi-step returns are later than his paper.
_GENERALISING = _FITTED | {
    "gradient_descent": True,
    "averaging": "all",
    "trace_decay": 0.87,
    "initial_prediction": 0.028,
    "initial_error": 0.0008,
    "initial_fitness": 0.00004,
    "phi": 5.8,
    "p_hash": 0.53,
    "p_hash_internal": 0.47,
    "p_hash_action": 0.4,
    "p_random": 0.16,
    "beta": 0.021,
    "gamma": 0.67,
    "epsilon_0": 0.0008,
    "alpha": 0.2,
    "nu": 3.7,
    "theta_ga": 95,
    "chi": 0.65,
    "mu": 0.013,
    "mu_internal": 0.13,
    "mu_action": 0.022,
    "mu_internal_action": 0.025,
    "offspring_fitness": 0.25,
    "theta_sub": 80,
    "specify_experience": 6,
    "p_specify": 0.92,
    "delta": 0.1,
    "theta_del": 19,
}
# This one has only his mechanisms.
_LANZI = _FITTED | {
    "gradient_descent": False,
    "averaging": "all",
    "ga_restamps": False,
    "initial_prediction": 0.25,
    "initial_error": 0.0003,
    "initial_fitness": 0.00012,
    "phi": 0.58,
    "p_hash": 0.35,
    "p_hash_internal": 0.044,
    "p_hash_action": 0.34,
    "p_random": 0.12,
    "beta": 0.19,
    "gamma": 0.73,
    "epsilon_0": 0.0006,
    "alpha": 0.03,
    "nu": 8,
    "theta_ga": 60,
    "chi": 0.68,
    "mu": 0.0045,
    "mu_internal": 0.038,
    "mu_action": 0.0053,
    "mu_internal_action": 0.01,
    "offspring_fitness": 0.64,
    "theta_sub": 420,
    "specify_experience": 11,
    "p_specify": 0.89,
    "delta": 0.11,
    "theta_del": 6,
}

# No condition has a `#`, so each rule is one entry of a table.
_LOOKUP = {
    "covering": "low_prediction",
    "phi": 1.0,
    "initial_fitness": 0.001,
    "p_random": 0.1,
    "beta": 0.2,
    "gamma": 0.8,
    "update_order": "fitness_first",
    "gradient_descent": False,
    "accuracy": "exponential",
    "epsilon_0": 0.01,
    "ga_clock": "all_steps",
    "selection": "roulette",
    "deletion_niche": "match_set",
    "specify": True,
    "p_hash": 0.0,
    "p_hash_action": 0.15,
    "mu": 0.0,
    "mu_action": 0.04,
}

# docs/results/xcsmt.md gives the reason for each, and what happens without it.
_MULTI_STEP_RETURNS = {
    "population_size": 50_000,
    "memory_bits": 2,
    "internal_actions": "binary",
    "cover_every_move": True,
    "register_write": "on_change",
    "gamma": 0.9,
    "trace_decay": 0.9,
    "beta": 0.025,
    "experience_horizon": 5_000,
    "update_order": "prediction_first",
    "gradient_descent": False,
    "initial_prediction": 1.0,
    "optimism": 0.5,
    "p_explore": 0.9,
    "p_random": 1.0,
    "p_random_until": 60_000,
    "p_random_again": 0.25,
    "relevance_threshold": 4.5,
    "p_hash": 1.0,
    "p_hash_internal": 0.0,
    "theta_ga": 5_000,
    "mu": 0.002,
    "mu_internal": 0.0,
    "mu_action": 0.0,
    "inherit_experience": True,
}

# docs/results/evidence.md and xcsm-evidence.md say what happens without each part of these two.
_XCS_EVIDENCE = {
    "split_threshold": 4.5,
    "drop_fitness": 0.2,
    "p_hash": 1.0,
    "beta": 0.025,
    "epsilon_0": 0.001,
    "p_explore": 0.9,
    "exploit_updates": "none",
    "update_order": "error_first",
    "theta_ga": 100,
    "crossover": "uniform",
    "mu_action": 0.04,
}
_XCSM_EVIDENCE = {
    "split_threshold": 4.0,
    "ga": False,
    "p_hash": 1.0,
    "beta": 0.012,
    "epsilon_0": 0.003,
    "population_size": 20_000,
    "memory_bits": 6,
    "cover_every_move": True,
    "register_write": "on_change",
    "p_hash_action": 0.25,
    "gamma": 0.93,
    "trace_decay": 0.97,
    "experience_horizon": 5_000,
    "initial_prediction": 1.0,
    "p_explore": 0.95,
    "p_random_until": 300_000,
    "p_random_again": 0.25,
}

_TABLE = {
    "ga": False,
    "p_hash": 0.0,
    "cover_spread": 0.0,
    "gradient_descent": False,
    "internal_actions": "binary",
}

# Wilson 1994. The roulette runs over strengths, and its problems both teach and are measured.
_ZCS = {
    "credit": "strength",
    "initial_population": "random",
    "initial_prediction": 0.02,
    "covering": "low_prediction",
    "covering_prediction": "population_mean",
    "explore_regime": "always",
    "action_selection": "roulette",
    "p_random": 1.0,
    "exploit_updates": "all",
    "ga_niche": "population",
    "selection": "roulette",
    "chi": 0.5,
    "crossover": "one_point",
    "mutation": "free",
    "action_mutation": "symbols",
    "inheritance": "mean_if_crossed",
    "mu": 0.002,
}

_UCS = {"credit": "supervised", "explore_regime": "always"}

PRESETS = {
    "xcs": Preset("Standard XCS, as Butz and Wilson (2002) describe it."),
    "xcs1995": Preset("XCS as Wilson (1995) published it.", _WILSON, {"population_size": 400}),
    "xcsm": Preset(
        "XCS with a register (Lanzi 1998), plus gradient descent and multi-step returns.",
        _GENERALISING | _XCSM,
        _ONE_BIT,
    ),
    "xcsmh": Preset(
        "`xcsm` with hierarchical exploration, writing to its register only on a change.",
        _GENERALISING | _XCSMH,
        _ONE_BIT,
    ),
    "xcsm1998": Preset("XCSM with only the mechanisms of Lanzi (1998).", _LANZI | _XCSM, _ONE_BIT),
    "xcsmh1998": Preset(
        "XCSMH with only the mechanisms of Lanzi (1998).", _LANZI | _XCSMH, _ONE_BIT
    ),
    "xcsm_table": Preset(
        "XCSM's register on a lookup table, which doesn't generalise.", _LOOKUP | _XCSM, _ONE_BIT
    ),
    "xcsmh_table": Preset(
        "XCSMH's register and exploration on a lookup table.", _LOOKUP | _XCSMH, _ONE_BIT
    ),
    "xcsmt": Preset(
        "XCS with a register and multi-step returns, for aliased problems.", _MULTI_STEP_RETURNS
    ),
    "xcs_evidence": Preset(
        "XCS whose rules test the inputs that they ignore, and split on those that matter.",
        _XCS_EVIDENCE,
        goes_by_sizes=True,
    ),
    "xcsm_evidence": Preset(
        "Rules that split on the inputs that matter, with a register and multi-step returns.",
        _XCSM_EVIDENCE,
        goes_by_sizes=True,
        pairs_per_action=9,
    ),
    "zcs": Preset(
        "ZCS (Wilson 1994), whose rules have only a strength.", _ZCS, {"population_size": 400}
    ),
    "zcsm": Preset(
        "ZCS with a register (Cliff and Ross 1994).",
        _ZCS | _XCSM,
        {"population_size": 400} | _ONE_BIT,
    ),
    "ucs": Preset(
        "UCS (Bernadó-Mansilla and Garrell 2003), which is told each right answer.",
        _UCS,
        {"nu": 10.0},
    ),
    "xcsf": Preset(
        "XCSF (Wilson 2002), whose rules compute their predictions from the input.",
        {"prediction": "linear"},
    ),
    "qlearning": Preset(
        "Tabular Q-learning: a rule for each input, register value and action, and room for all.",
        _TABLE,
        is_table=True,
    ),
}
