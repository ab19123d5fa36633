"""Refusing parameters that are valid alone, but can't work in an environment."""

from xcs.encoding.notation import parse_rules
from xcs.encoding.shape import REAL_CELLS
from xcs.environments import Environment
from xcs.parameters import Parameters
from xcs.settings.declare import SettingError

MOST_PLACES = 4 * 10**9
MOST_MODEL_BYTES = 2 * 10**9


def places(env: Environment) -> int:
    return env.n_bits + 32 * (len(env.attributes) + env.n_intervals)


def check_fit(parameters: Parameters, env: Environment) -> None:
    _check_kind(parameters, env)
    actions = parameters.actions(env)
    size = parameters.population_size
    theta_mna = parameters.in_use(env).get("theta_mna") or 1
    if theta_mna > actions.count:
        raise SettingError("theta_mna", f"is {theta_mna}, but there are {actions.count} actions")
    needed = {"theta_mna": theta_mna}
    if parameters.initial_population == "general":
        needed["initial_population"] = actions.count
    if parameters.initial_population == "seeded":
        needed["initial_rules"] = len(parse_rules(parameters.initial_rules, env, actions))
    for key, rules in needed.items():
        if rules > size:
            raise SettingError(key, f"needs {rules:,} rules, but population_size is {size:,}")
    # The conditions and their index take a quarter of a byte each for a place.
    if size * places(env) > MOST_PLACES:
        raise SettingError("population_size", f"{size:,} rules of this length need over 2 GB")
    terms = parameters.n_terms(env)
    rows = terms + 1 if parameters.fitting == "rls" else 1
    if 8 * size * rows * (terms + 3) > MOST_MODEL_BYTES:
        problem = f"{size:,} rules with {terms:,} weights each need over 2 GB"
        raise SettingError("prediction", f"{problem}; fitting=nlms or fewer rules need less")
    cells = env.n_bits + sum(one.n_values + 1 for one in env.attributes)
    cells += REAL_CELLS * env.n_intervals
    if parameters.weighs_evidence(env) and 8 * size * cells > MOST_MODEL_BYTES:
        problem = f"{size:,} rules that each weigh {cells:,} values of the inputs need over 2 GB"
        raise SettingError("population_size", problem)
    steps = parameters.in_use(env).get("replay_memory", 0)
    if steps * (places(env) // 4 + actions.n_external) > MOST_MODEL_BYTES:
        raise SettingError("replay_memory", f"{steps:,} steps of this task need over 2 GB")


def _check_kind(parameters: Parameters, env: Environment) -> None:
    if env.is_regression and parameters.credit != "accuracy":
        problem = f"{parameters.credit} needs actions or classes, but {env.name} has a number"
        raise SettingError("credit", f"{problem} to predict; algorithm=xcsf does that")
    if parameters.memory_bits and (env.is_regression or parameters.credit == "supervised"):
        raise SettingError("memory_bits", "a register needs actions that are chosen and rewarded")
    if parameters.n_terms(env) and parameters.update_order == "fitness_first":
        raise SettingError("update_order", "with a computed prediction, fitness is updated last")
    if parameters.credit == "supervised" and (why := env.why_no_answers()):
        raise SettingError("credit", f"supervised learning {why}")
