"""The conditions under which a parameter has an effect. `p` is all the parameters."""

from xcs.settings.declare import Need


def chosen(name: str, *values: object) -> Need:
    words = " or ".join(str(value).lower() for value in values)
    return Need(f"{name}={words}", lambda p, env: getattr(p, name) in values)


BY_ACCURACY = chosen("credit", "accuracy")
BY_REWARD = chosen("credit", "accuracy", "strength")
WITH_ERROR = chosen("credit", "accuracy", "supervised")
SHARED = Need(
    "credit=accuracy or fitness_sharing",
    lambda p, env: p.credit == "accuracy" or (p.credit == "supervised" and p.fitness_sharing),
)
HAS_RATE = Need(
    "rewards or fitness_sharing", lambda p, env: p.credit != "supervised" or p.fitness_sharing
)
CONSTANT = chosen("prediction", "constant")
COMPUTED = Need(
    "a computed prediction", lambda p, env: p.credit == "accuracy" and p.prediction != "constant"
)
CHOICE = Need("actions to choose from", lambda p, env: not env.is_regression)
GA = chosen("ga", True)
NICHE = chosen("ga_niche", "action_set", "match_set")
SPECIFY = Need("specify=true", lambda p, env: p.specify and p.credit == "accuracy")
DISCOVERY = Need("ga=true or specify=true", lambda p, env: p.ga or SPECIFY.holds(p, env))
EVIDENCE = (Need("split_threshold", lambda p, env: p.split_threshold), BY_ACCURACY, CONSTANT)
NO_BASELINE = Need("baseline_rate=0", lambda p, env: not (p.baseline_rate and env.multi_step))
REPLAY = Need("replays above 0", lambda p, env: p.replays and NO_BASELINE.holds(p, env))
# Evidence must meet each step exactly once.
NO_TESTS = Need(
    "neither split_threshold nor relevance_threshold",
    lambda p, env: not (p.weighs_evidence(env) or p.relevance_threshold),
)
ONLINE = Need(
    "replay_only=false",
    lambda p, env: not (p.replay_only and REPLAY.holds(p, env) and NO_TESTS.holds(p, env)),
)
REGISTER = Need("memory_bits above 0", lambda p, env: p.memory_bits)
MULTI_STEP = Need("a multi-step environment", lambda p, env: env.multi_step)
MAZE = Need("a maze", lambda p, env: env.has_null_action)
SPACES = Need("a task with Gymnasium's spaces", lambda p, env: env.can_recall)
WIDE = Need(
    "real-valued inputs",
    lambda p, env: (
        env.n_intervals or any(a.ordered for a in env.attributes) or (p.recall and env.can_recall)
    ),
)
SUBSUMPTION = Need(
    "a kind of subsumption", lambda p, env: (p.ga and p.ga_subsumption) or p.action_set_subsumption
)
P_RANDOM = Need(
    "p_random above 0",
    lambda p, env: p.p_random and p.credit != "supervised" and not env.is_regression,
)
POWER = Need("accuracy=power", lambda p, env: p.accuracy == "power" or p.credit == "supervised")
CROSSOVER = Need("chi above 0", lambda p, env: p.chi)
WEAK_RULES = chosen("deletion", "size_and_fitness")
LOW_PREDICTION = chosen("covering", "low_prediction")
