"""Every parameter of the learner.

The declared defaults are standard XCS (Butz and Wilson 2002). Never change one: a stored trial
lists only the values that differ from them. Presets and environments bring other defaults.
[M] is the match set, the rules that match the input, and [A] those of them with the chosen action.
"""

import dataclasses
import math
import warnings
from collections.abc import Mapping
from typing import Any, Literal, Self

from xcs import user_code
from xcs.encoding.actions import ActionSpace
from xcs.encoding.shape import Shape
from xcs.settings import declare
from xcs.settings.declare import Need, SettingError, code_setting, fraction, probability, setting
from xcs.settings.needs import (
    BY_ACCURACY,
    BY_REWARD,
    CHOICE,
    COMPUTED,
    CONSTANT,
    CROSSOVER,
    DISCOVERY,
    EVIDENCE,
    GA,
    HAS_RATE,
    LOW_PREDICTION,
    MAZE,
    MULTI_STEP,
    NICHE,
    NO_BASELINE,
    NO_TESTS,
    ONLINE,
    P_RANDOM,
    POWER,
    REGISTER,
    REPLAY,
    SHARED,
    SPACES,
    SPECIFY,
    SUBSUMPTION,
    WEAK_RULES,
    WIDE,
    WITH_ERROR,
    chosen,
)
from xcs.user_code import Code, own_numbers, syntax
from xcs.user_code.effective_source import effective_source

MOST_RULES = 2_000_000
MOST_PROBLEMS = 10**12
MOST_MEMORY_BITS = 8
USUAL_THETA_MNA = 100
_NEVER = 2**62
# Options that earlier releases stored, each with the value that did nothing.
_REMOVED = {"p_random_per": "step", "p_random_internal": 0.0}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Parameters(declare.Checked):
    """The parameters of one learner. Errors are fractions of the environment's payoff range."""

    # The population
    population_size: int = setting(800, "N, the most rules, with copies.", low=2, high=MOST_RULES)
    initial_population: Literal["empty", "random", "general", "seeded"] = setting(
        "empty",
        "Start with no rules, N random ones, one all-`#` rule for each action, or `initial_rules`.",
    )
    initial_rules: str = setting(
        "",
        "The first rules, separated by spaces: `01#0##:0`, or with a register `01#0##/1#:0/#1`.",
        chosen("initial_population", "seeded"),
    )
    initial_prediction: float = setting(
        0.01,
        "p_I, a new rule's prediction, as a fraction of the payoff range.",
        BY_REWARD,
        low=-10,
        high=5,
    )
    initial_error: float = probability(0.0, "ε_I, a new rule's prediction error.", BY_ACCURACY)
    initial_fitness: float = fraction(0.01, "F_I, a new rule's fitness.", WITH_ERROR)

    # Covering
    covering: Literal["missing_actions", "low_prediction"] = setting(
        "missing_actions",
        "When new rules are made to match the input: while [M] has fewer than θ_mna actions, or "
        "when [M] is empty or its prediction is under φ times the population's mean.",
        BY_REWARD,
    )
    theta_mna: int | None = setting(
        None,
        "θ_mna, how many different actions [M] must have. Null is all of them, but at most N/2 "
        f"and, with a register, at most {USUAL_THETA_MNA}.",
        chosen("covering", "missing_actions"),
        BY_REWARD,
        CHOICE,
        low=1,
        high=MOST_RULES,
        null=lambda p, env: p.usual_theta_mna(env),
    )
    cover_every_move: bool = setting(
        False,
        "[M] must also have every external action, which θ_mna random pairs may leave out.",
        chosen("covering", "missing_actions"),
        BY_REWARD,
        Need("a θ_mna that can leave a move out", lambda p, env: p.can_miss_a_move(env)),
    )
    phi: float = setting(
        0.5, "φ, the threshold in `covering`.", LOW_PREDICTION, BY_REWARD, low=0, high=100
    )
    covering_compares: Literal["total", "mean", "best"] = setting(
        "total",
        "Which prediction of [M] that is: its rules' total, their mean, or its best action's.",
        LOW_PREDICTION,
        BY_REWARD,
    )
    covering_replaces: bool = setting(
        False,
        "Covering first deletes the rules of [M] that predict less than that threshold.",
        LOW_PREDICTION,
        BY_REWARD,
    )
    covering_repeats: bool = setting(
        False,
        "Keep covering until [M]'s prediction is high enough, as Lanzi's xcslib does.",
        LOW_PREDICTION,
        BY_REWARD,
    )
    covering_prediction: Literal["initial", "population_mean"] = setting(
        "initial",
        "A covering rule's prediction: p_I, or the population's mean.",
        BY_REWARD,
        CONSTANT,
    )
    p_hash: float = probability(0.33, "P#, the chance of a `#` at each place of a new condition.")
    cover_spread: float = probability(
        0.5, "How far a new interval may reach from the input, as a share of the range.", WIDE
    )

    # Exploration
    explore_regime: Literal["coin", "alternating", "annealed", "switched", "always"] = setting(
        "coin",
        "Which problems explore: each with the chance `p_explore`; every other one; each with a "
        "chance that falls from 1 to 0 at `explore_until`; all until `explore_until`; or the same, "
        "but with `performance` measured on them all, and not only on exploit problems.",
    )
    p_explore: float = probability(
        0.5, "The chance that a problem explores.", chosen("explore_regime", "coin")
    )
    explore_until: int | None = setting(
        None,
        "Stop exploring after this many problems. Null is never.",
        low=0,
        high=MOST_PROBLEMS,
        null=_NEVER,
    )
    settle_every: int | None = setting(
        None,
        "The last fifth of each stretch of this many problems only exploits, so that the policy "
        "settles. Null never pauses.",
        low=5,
        high=MOST_PROBLEMS,
    )
    action_selection: Literal["uniform", "roulette"] = setting(
        "uniform",
        "How a random action is drawn: evenly, or in proportion to its prediction.",
        P_RANDOM,
    )
    p_random: float = probability(
        1.0,
        "P_s, the chance that an explore problem takes a random action, not the best.",
        BY_REWARD,
        CHOICE,
    )
    p_random_until: int | None = setting(
        None,
        "`p_random` falls steadily, to 0 at this problem. A default budget in problems lasts "
        "at least that long. Null keeps `p_random` constant.",
        P_RANDOM,
        low=1,
        high=MOST_PROBLEMS,
    )
    p_random_again: float = probability(
        1.0,
        "Once an action that wasn't the best has changed the input or the register, `p_random` is "
        "multiplied by this for the rest of the problem.",
        MULTI_STEP,
        P_RANDOM,
    )
    longest_hold: int = setting(
        1,
        "A random action is kept up for n steps or more with the chance 1/n, up to this many.",
        MULTI_STEP,
        P_RANDOM,
        low=1,
        high=10**6,
    )
    optimism: float = setting(
        0.0,
        "Actions are ranked by their prediction plus this times their error.",
        BY_ACCURACY,
        CHOICE,
        low=-10,
        high=10,
    )

    # Reinforcement
    credit: Literal["accuracy", "strength", "supervised"] = setting(
        "accuracy",
        "What makes a rule fit: how accurately it predicts its payoff (XCS), how much payoff it "
        "collects (ZCS), or how often it gives the right answer, which it is told (UCS).",
    )
    tax: float = probability(
        0.1,
        "The share of their strength that the rules of [M] outside [A] lose.",
        chosen("credit", "strength"),
    )
    beta: float = fraction(0.2, "β, the learning rate.", HAS_RATE)
    gamma: float = probability(0.71, "γ, the discount on later rewards.", MULTI_STEP)
    trace_decay: float = probability(
        0.0,
        "λ, as in Q(λ). At 0 a payoff looks one step ahead, and at 1 to the end.",
        MULTI_STEP,
        ONLINE,
        BY_ACCURACY,
    )
    cut_traces: bool = setting(
        True,
        "A payoff looks no further ahead than the next action that wasn't the best.",
        MULTI_STEP,
        Need("trace_decay above 0", lambda p, env: p.trace_decay),
        ONLINE,
        P_RANDOM,
        BY_ACCURACY,
    )
    baseline_rate: float = probability(
        0.0,
        "The rate at which a baseline learns what each situation is worth. Rules then predict how "
        "much better than that their action turns out. At 0 there is none.",
        MULTI_STEP,
        BY_ACCURACY,
    )
    update_order: Literal["prediction_first", "error_first", "fitness_first"] = setting(
        "prediction_first",
        "The order in which a rule is updated: prediction, error, fitness; error, prediction, "
        "fitness; or fitness, error, prediction.",
        BY_ACCURACY,
    )
    averaging: Literal["all_but_fitness", "all", "none"] = setting(
        "all_but_fitness",
        "Which estimates are plain averages over a rule's first 1/β updates.",
        BY_ACCURACY,
    )
    experience_horizon: int | None = setting(
        None,
        "Lets seldom used rules learn faster: after d problems without an update, a rule's "
        "experience is cut to at most this number divided by d. Null never cuts it.",
        BY_ACCURACY,
        low=1,
        high=10**9,
    )
    gradient_descent: bool = setting(
        False,
        "Scale each prediction's update by the rule's share of its set's fitness.",
        BY_ACCURACY,
        CONSTANT,
    )
    exploit_updates: Literal["all", "previous", "none"] = setting(
        "all",
        "Which action sets an exploit problem updates: all, all but its last, or none.",
        BY_REWARD,
    )

    # Experience replay
    replays: int = setting(
        0,
        "m, how many remembered steps are drawn and learnt from again after each new one.",
        NO_BASELINE,
        BY_ACCURACY,
        low=0,
        high=10**4,
    )
    replay_memory: int = setting(
        50_000,
        "How many of the latest steps are remembered.",
        REPLAY,
        BY_ACCURACY,
        low=2,
        high=10**7,
    )
    replay_only: bool = setting(
        False,
        "A step is learnt from only when it is drawn, as in XCS-ER (Stein and others 2020).",
        REPLAY,
        NO_TESTS,
        BY_ACCURACY,
    )

    # Computed prediction
    prediction: Literal["constant", "linear", "quadratic"] = setting(
        "constant", "A rule predicts one number, or such a function of the input.", BY_ACCURACY
    )
    fitting: Literal["nlms", "rls"] = setting(
        "nlms",
        "How its weights are learnt: by normalised least mean squares, or recursive least squares.",
        COMPUTED,
    )
    x0: float = setting(
        1.0,
        "The constant beside the inputs, which lie from −1 to 1.",
        COMPUTED,
        low=0.001,
        high=1000,
    )
    eta: float = fraction(
        0.2, "η, the weights' learning rate.", COMPUTED, chosen("fitting", "nlms")
    )
    rls_scale: float = setting(
        1000.0,
        "How freely a new rule's weights move: its matrix starts as this times the identity.",
        COMPUTED,
        chosen("fitting", "rls"),
        above=0,
        high=10**9,
    )
    rls_memory: float = setting(
        1.0,
        "Each update multiplies the weight of all earlier payoffs by this. Often written λ.",
        COMPUTED,
        chosen("fitting", "rls"),
        low=0.5,
        high=1,
    )

    # Fitness
    fitness_sharing: bool = setting(
        False,
        "The rules that give the right answer share one unit of fitness, as [A] does in XCS.",
        chosen("credit", "supervised"),
    )
    accuracy: Literal["power", "exponential"] = setting(
        "power",
        "Accuracy at an error ε above ε0: α·(ε/ε0)^−ν, or exp(ln α · (ε−ε0)/ε0).",
        BY_ACCURACY,
    )
    epsilon_0: float = setting(
        0.01, "ε0, the most error of an accurate rule.", WITH_ERROR, low=1e-12, high=1
    )
    alpha: float = fraction(
        0.1, "α, the factor by which accuracy drops once the error is over ε0.", SHARED
    )
    nu: float = setting(5.0, "ν, the exponent of accuracy.", WITH_ERROR, POWER, above=0, high=100)
    generality_bonus: float = setting(
        0.0,
        "An accurate rule's accuracy becomes exp(this × its share of `#`).",
        BY_ACCURACY,
        low=0,
        high=100,
    )

    # The genetic algorithm
    ga: bool = setting(True, "Whether the genetic algorithm (GA) runs, on explore problems.")
    ga_niche: Literal["action_set", "match_set", "population"] = setting(
        "action_set", "Where the GA acts.", GA
    )
    ga_rate: float = probability(
        0.25, "ρ, the chance of a GA run at each step.", GA, chosen("ga_niche", "population")
    )
    theta_ga: float = setting(
        25.0,
        "θ_GA, the mean steps that a set's rules wait between GA runs.",
        GA,
        NICHE,
        low=0,
        high=10**9,
    )
    ga_clock: Literal["explore_steps", "all_steps"] = setting(
        "explore_steps", "Which steps count towards `theta_ga`.", GA, NICHE
    )
    ga_restamps: bool = setting(
        True, "After a GA run, the whole set waits `theta_ga` again.", GA, NICHE
    )
    selection: Literal["roulette", "tournament"] = setting(
        "roulette", "How parents are chosen.", GA
    )
    tournament_size: float = fraction(
        0.4, "τ, each copy's chance to enter a tournament.", GA, chosen("selection", "tournament")
    )
    chi: float = probability(0.8, "χ, the chance of crossover.", GA)
    crossover: Literal["two_point", "one_point", "uniform"] = setting(
        "two_point", "How conditions are crossed.", GA, CROSSOVER
    )
    mutation: Literal["niche", "free"] = setting(
        "niche",
        "A symbol changes between `#` and the input's value, or to either other symbol.",
        GA,
        Need("mu or mu_internal above 0", lambda p, env: p.mu or (p.memory_bits and p.mu_internal)),
    )
    mu: float = probability(0.04, "μ, the chance of mutation at each place of a condition.", GA)
    mutation_step: float = probability(
        0.2,
        "The most that mutation moves an interval's end: a share of all bins, or of an exact "
        "interval's own width.",
        GA,
        WIDE,
    )
    mu_action: float | None = probability(
        None, "μ for the external action. Null is `mu`.", GA, CHOICE, null=lambda p, env: p.mu
    )
    action_mutation: Literal["whole", "symbols"] = setting(
        "whole",
        "Mutation replaces the action by any other, or changes each symbol of its code separately. "
        "Nine actions are coded as two symbols of three values, and any other number in bits.",
        GA,
        Need("more than two actions", lambda p, env: env.n_actions > 2),
        Need("mu_action above 0", lambda p, env: p.meant("mu_action", env)),
    )
    inheritance: Literal["mean", "mean_if_crossed"] = setting(
        "mean",
        "Offspring take their parents' mean estimates always, or only when crossed.",
        GA,
        Need("chi below 1", lambda p, env: p.chi < 1),
    )
    offspring_estimates: Literal["parents", "population"] = setting(
        "parents",
        "Offspring take their error and fitness from their parents, or the population's means.",
        DISCOVERY,
        WITH_ERROR,
    )
    offspring_fitness: float = fraction(
        0.1,
        "The share of that fitness that offspring start with.",
        Need(
            "ga=true, specify=true or drop_fitness",
            lambda p, env: (
                DISCOVERY.holds(p, env) or (p.weighs_evidence(env) and p.drop_fitness is not None)
            ),
        ),
        WITH_ERROR,
    )
    inherit_experience: bool = setting(
        False,
        "A new rule starts with its parent's experience, so its first payoffs don't count extra.",
        Need(
            "ga, specify, relevance_threshold or split_threshold",
            lambda p, env: p.ga or p.specify or p.relevance_threshold or p.weighs_evidence(env),
        ),
        WITH_ERROR,
    )
    condense_from: int | None = setting(
        None,
        "Shrinks the population to its best rules: after this many problems the GA only copies "
        "rules, without crossover or mutation, and Specify, splits and drops stop. Null is never.",
        Need(
            "ga=true, specify=true or split_threshold",
            lambda p, env: DISCOVERY.holds(p, env) or p.weighs_evidence(env),
        ),
        low=0,
        high=MOST_PROBLEMS,
        null=_NEVER,
    )

    # Subsumption and Specify
    ga_subsumption: bool = setting(
        True, "An accurate, more general parent absorbs its child.", GA, WITH_ERROR
    )
    ga_subsumers: Literal["parents", "niche"] = setting(
        "parents",
        "Which rules may absorb a child: its parents, or after them any rule of the GA's set.",
        GA,
        WITH_ERROR,
        chosen("ga_subsumption", True),
    )
    action_set_subsumption: bool = setting(
        False, "The most general accurate rule of [A] absorbs those that it covers.", WITH_ERROR
    )
    theta_sub: int = setting(
        20,
        "θ_sub: only a more experienced rule absorbs others.",
        SUBSUMPTION,
        WITH_ERROR,
        low=0,
        high=10**9,
    )
    specify: bool = setting(False, "Add a more specific rule where errors stay high.", BY_ACCURACY)
    specify_experience: int = setting(
        20, "N_Sp: Specify waits for this mean experience in [A].", SPECIFY, low=0, high=10**9
    )
    p_specify: float = probability(0.5, "P_Sp, the chance that Specify fills a `#`.", SPECIFY)
    relevance_threshold: float | None = setting(
        None,
        "Tests whether the payoff depends on each input bit. Once the evidence exceeds this many "
        "standard errors, no rule may have a `#` at that bit. Categories and real inputs are "
        "assumed to matter, so covering puts no `#` there. Null turns all this off.",
        BY_ACCURACY,
        low=1,
        high=1000,
    )

    # Rules that weigh their own evidence (docs/results/evidence.md)
    split_threshold: float | None = setting(
        None,
        "Each rule tests whether an input that it ignores explains its payoff, and splits in two "
        "once the evidence exceeds this many standard errors. Null turns all this off.",
        BY_ACCURACY,
        CONSTANT,
        low=1,
        high=1000,
    )
    evidence_patience: int = setting(
        48,
        "A rule is settled once it has found no such input in this many payoffs, or in as many as "
        "the split took that made it.",
        *EVIDENCE,
        low=1,
        high=10**6,
    )
    evidence_absorbs: bool = setting(
        True,
        "A settled rule absorbs more specific ones that predict the same. Even without this, a "
        "split or a drop makes no rule that a settled rule with an error under ε0 covers.",
        *EVIDENCE,
    )
    drop_fitness: float | None = probability(
        None,
        "A settled rule with at least this fitness tries to do without each input that it "
        "specifies. Null never drops one.",
        *EVIDENCE,
        null=math.inf,
    )

    # Deletion
    deletion_niche: Literal["action_set", "match_set"] = setting(
        "action_set",
        "A rule is likelier to be deleted when its sets of this kind are large.",
        BY_ACCURACY,
        CHOICE,
    )
    deletion: Literal["size_and_fitness", "size"] = setting(
        "size_and_fitness",
        "Whether a rule with low fitness is also likelier to be deleted.",
        WITH_ERROR,
    )
    delta: float = fraction(
        0.1, "δ: fitness is low below this share of the mean.", WEAK_RULES, WITH_ERROR
    )
    theta_del: int | None = setting(
        20,
        "θ_del: low fitness counts once a rule has more experience. Null is at once.",
        WEAK_RULES,
        WITH_ERROR,
        low=0,
        high=10**9,
        null=-1,
    )

    # Memory
    recall: int = setting(
        0,
        "Rules can also test the inputs and actions of this many earlier steps, what each input "
        "was before its last change, which values it has had, and the number of steps so far.",
        SPACES,
        low=0,
        high=100,
    )
    memory_bits: int = setting(0, "b, the register's bits of memory.", low=0, high=MOST_MEMORY_BITS)
    internal_actions: Literal["ternary", "binary"] = setting(
        "ternary", "Whether an internal action may leave a bit as it is (`#`).", REGISTER
    )
    null_action: bool = setting(False, "Add a ninth action, which doesn't move.", REGISTER, MAZE)
    register_write: Literal["always", "on_change"] = setting(
        "always",
        "Write the register at every step, or only when the sensation changed.",
        REGISTER,
        MULTI_STEP,
    )
    hierarchical_exploration: bool = setting(
        False,
        "Exploring draws only the move at random, and writes to the register as the best would.",
        REGISTER,
        P_RANDOM,
    )
    p_hash_internal: float | None = probability(
        None,
        "P# for the internal condition. Null is `p_hash`.",
        REGISTER,
        null=lambda p, env: p.p_hash,
    )
    p_hash_action: float | None = probability(
        None,
        "P# for the internal action. Null is a third.",
        REGISTER,
        chosen("internal_actions", "ternary"),
        null=1 / 3,
    )
    mu_internal: float | None = probability(
        None, "μ for the internal condition. Null is `mu`.", REGISTER, GA, null=lambda p, env: p.mu
    )
    mu_internal_action: float | None = probability(
        None,
        "μ for each symbol of the internal action. Null is `mu_action`.",
        REGISTER,
        GA,
        null=lambda p, env: p.meant("mu_action", env),
    )

    # A user's own functions (docs/how-to/own-operator.md)
    own_selection: str | Code | None = code_setting("Your function to choose a parent.", GA)
    own_crossover: str | Code | None = code_setting("Your function for crossover.", GA, CROSSOVER)
    own_mutation: str | Code | None = code_setting("Your function for mutation.", GA)
    own_covering: str | Code | None = code_setting("Your function for covering's condition.")
    own_update: str | Code | None = code_setting(
        "Your function to update prediction and error.", BY_ACCURACY, CONSTANT
    )
    own_accuracy: str | Code | None = code_setting(
        "Your function for a rule's accuracy.", WITH_ERROR
    )
    own_deletion_vote: str | Code | None = code_setting("Your function for a rule's deletion vote.")
    own_action_selection: str | Code | None = code_setting(
        "Your function to choose an action, in place of a random one.", P_RANDOM
    )
    own_subsumption: str | Code | None = code_setting(
        "Your function to say whether a rule may absorb more specific ones.",
        SUBSUMPTION,
        WITH_ERROR,
    )
    own_birth: str | Code | None = code_setting("Your function to change each new rule.")
    own_measure: str | Code | None = code_setting("Your function of the rules, kept as a curve.")
    # Values for the PARAMETERS that those functions' files declare.
    own: Mapping[str, Any] = dataclasses.field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in OWN:
            if (given := getattr(self, name)) is not None:
                object.__setattr__(self, name, user_code.as_code(name, given))
        codes = {name: code for name in OWN if (code := getattr(self, name))}
        defaults = own_numbers.declared(codes).parameters
        object.__setattr__(self, "own", own_numbers.checked(self.own, defaults))
        if self.explore_regime in ("annealed", "switched") and self.explore_until is None:
            raise SettingError("explore_until", f"explore_regime={self.explore_regime} needs it")

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
        """The parameters that any release stored, without the options that are gone."""
        lost = [name for name, idle in _REMOVED.items() if stored.get(name, idle) != idle]
        if stored.get("mutation") == "specialize":
            lost.append("mutation")
        for name in lost:
            warnings.warn(
                f"{name}={stored[name]} was stored, which only xcslab 0.2.0 and earlier can run. "
                "Any training here goes without it, so it won't repeat the original.",
                stacklevel=2,
            )
        return cls(**{k: v for k, v in stored.items() if k not in _REMOVED and k not in lost})

    def __setstate__(self, stored: Mapping[str, Any]) -> None:
        vars(self).update(vars(self.from_stored(stored)))

    def meant(self, name: str, env: Shape) -> Any:
        """A parameter's value, or what its null stands for."""
        return self.null(name, env) if (value := getattr(self, name)) is None else value

    def null(self, name: str, env: Shape) -> Any:
        null = declare.declarations(Parameters)[name].null
        return null(self, env) if callable(null) else null

    def weighs_evidence(self, env: Shape) -> bool:
        return all(need.holds(self, env) for need in EVIDENCE)

    def unused(self, env: Shape) -> dict[str, str]:
        """The parameters that have no effect in this environment, each with the reason."""
        declared = declare.declarations(Parameters)
        found = {name: why for name, one in declared.items() if (why := one.unmet(self, env))}
        for name in self.own.keys() - self.own_in_use(env).keys() if self.own else ():
            known = own_numbers.declared(self.own_code(env)).parameters
            unread = f"has an effect only with an operator that reads settings.{name}"
            found[f"own.{name}"] = unread if name in known else own_numbers.undeclared(name, known)
        return found

    def in_use(self, env: Shape) -> dict[str, Any]:
        """The parameters that can affect a run in this environment. Code is given by its name."""
        unused = self.unused(env)
        values = {k: v for k, v in vars(self).items() if k not in unused and k != "own"}
        if names := {name: str(values[name]) for name in OWN if values.get(name)}:
            values |= names | ({"own": own} if (own := self.own_in_use(env)) else {})
        return values

    def actions(self, env: Shape) -> ActionSpace:
        """The pairs of external and internal action that a rule can have."""
        null = self.null_action and self.memory_bits > 0 and env.has_null_action
        n_symbols = 3 if self.internal_actions == "ternary" else 2
        return ActionSpace(env.n_actions + null, self.memory_bits, n_symbols)

    def usual_theta_mna(self, env: Shape) -> int:
        actions = self.actions(env)
        most = max(USUAL_THETA_MNA, actions.n_external)
        return min(actions.count, most, self.population_size // 2)

    def can_miss_a_move(self, env: Shape) -> bool:
        """Whether all moves but one have θ_mna pairs between them."""
        actions, theta_mna = self.actions(env), int(self.meant("theta_mna", env))
        return theta_mna <= actions.count - actions.count // actions.n_external

    def n_terms(self, env: Shape) -> int:
        """How many weights a rule's computed prediction has."""
        if not COMPUTED.holds(self, env):
            return 0
        inputs = env.n_bits + env.n_intervals
        return 1 + inputs + (inputs * (inputs + 1) // 2 if self.prediction == "quadratic" else 0)

    def own_code(self, env: Shape) -> dict[str, Code]:
        """The user's functions that are in use."""
        declared = declare.declarations(Parameters)
        given = {name: code for name in OWN if (code := getattr(self, name))}
        return {name: code for name, code in given.items() if not declared[name].unmet(self, env)}

    def own_in_use(self, env: Shape) -> dict[str, Any]:
        """The value of each own parameter that one of the operators in use reads."""
        codes = self.own_code(env)
        operators = [
            effective_source(code) for name, code in codes.items() if name != "own_measure"
        ]
        return {
            name: self.own.get(name, default)
            for name, default in own_numbers.declared(codes).parameters.items()
            if any(name in syntax.mentioned(source) for source in operators)
        }

    def identity(self, env: Shape) -> dict[str, Any]:
        """What tells this learner from every other: `Parameters(**identity)` runs the same."""
        sources = {name: code.to_dict() for name, code in self.own_code(env).items()}
        return declare.without_defaults(Parameters, self.in_use(env)) | sources


# The hooks: the places where a user's function can stand in. Everything else goes by this list.
OWN = tuple(name for name, one in declare.declarations(Parameters).items() if one.is_code)
