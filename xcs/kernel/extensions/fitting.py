"""Fitting the rules' models to a payoff, by NLMS or by recursive least squares (XCSF)."""

from typing import Any

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.quads import load, padded, quad, store, total
from xcs.kernel.compiler.structs import Floats, Integers, zeros
from xcs.kernel.extensions.extension import Extension
from xcs.kernel.history import History
from xcs.kernel.population.population import Population
from xcs.kernel.rules import model
from xcs.kernel.rules.rule import MOST_EXPERIENCE, TINY, Child, RuleSet, learning_rate


class Fitting(Extension):
    terms: Floats
    gains: Floats

    def __init__(self, agent: Agent) -> None:
        width = padded(agent.settings.n_terms)
        super().__init__(agent, terms=zeros(width, float), gains=zeros(width, float))

    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.n_terms > 0

    def saved(self, agent: Agent) -> dict[str, Any]:
        """Its arrays are scratch space, and the models are saved with their rules."""
        return {}

    def before_paying(self, agent: Agent, history: History, number: int) -> None:
        """Move each rule's weights and error. Its `prediction` is only the mean of its payoffs."""
        population, action_set, settings = agent.population, agent.action_set, agent.settings
        payoff = history.steps[number].payoff
        model.write_terms(history.situations[number], self.terms, settings)
        # Given the size as a constant, the compiler does away with the loops.
        if settings.n_terms == 2:
            _fit(self, population, action_set, payoff, 2, settings)
        elif settings.n_terms == 3:
            _fit(self, population, action_set, payoff, 3, settings)
        else:
            _fit(self, population, action_set, payoff, settings.n_terms, settings)

    def at_birth(self, agent: Agent, child: Child, situation: Integers) -> None:
        """A child keeps its parent's weights, and starts with a new matrix."""
        width = len(self.terms)
        matrix = agent.settings.first_weight + width
        for at in range(matrix, len(child.extras)):
            child.extras[at] = 0.0
        for at in range(matrix, len(child.extras), width + 1):
            child.extras[at] = agent.settings.rls_scale


@inline
def _fit(
    fitting: Fitting,
    population: Population,
    action_set: RuleSet,
    payoff: float,
    size: int,
    settings: Settings,
) -> None:
    rules, table, terms, gains = population.rules, population.extras, fitting.terms, fitting.gains
    target = (payoff - settings.payoff_offset) * settings.error_per_payoff
    norm = error_change = prediction_change = 0.0
    for term in range(size):
        norm += terms[term] * terms[term]
    for slot in action_set:
        rule, extras = rules[slot], table[slot]
        miss = target - model.weighted_sum(extras, terms, size, settings)
        if settings.fitting == "rls":
            _least_squares(extras, terms, gains, miss, size, settings)
        else:
            _move_weights(extras, terms, miss * (settings.eta / norm), size, settings)
        if settings.update_order == "prediction_first":
            miss = target - model.weighted_sum(extras, terms, size, settings)
        rate = learning_rate(min(rule.experience + 1, MOST_EXPERIENCE), settings)
        error = max(rule.prediction_error + rate * (abs(miss) - rule.prediction_error), TINY)
        step = rate * (payoff - rule.prediction)
        error_change += rule.numerosity * (error - rule.prediction_error)
        prediction_change += rule.numerosity * step
        rule.prediction_error = error
        rule.prediction += step
    # The rules' deletion tickets are left to `reinforce`, which comes next.
    population.total_error += error_change
    population.total_prediction += prediction_change


@inline
def _least_squares(
    extras: Floats, terms: Floats, gains: Floats, miss: float, size: int, settings: Settings
) -> None:
    """With the rule's symmetric matrix V and the terms z: g = Vz, then V −= g gᵀ / (λ + zᵀg)."""
    n_quads = (size + 3) >> 2
    width = 4 * n_quads
    matrix = settings.first_weight + width
    spread = zero = quad(0.0, 0.0, 0.0, 0.0)
    for number in range(n_quads):
        at, gain = 4 * number, zero
        for row in range(size):
            gain += load(extras, matrix + row * width + at) * terms[row]
        store(gains, at, gain)
        spread += gain * load(terms, at)
    memory = _memory(extras, matrix, size, width, settings) if settings.rls_memory < 1 else 1.0
    factor = 1 / (memory + max(total(spread), 0.0))
    _move_weights(extras, gains, factor * miss, size, settings)
    for number in range(n_quads):
        gain = load(gains, 4 * number)
        for row in range(size):
            at = matrix + row * width + 4 * number
            store(extras, at, load(extras, at) + gain * gains[row] * -factor)
    if memory < 1:
        for at in range(matrix, len(extras)):
            extras[at] /= memory


@jit
def _memory(extras: Floats, matrix: int, size: int, width: int, settings: Settings) -> float:
    """λ, or 1 once V is large: forgetting makes it grow without end where an input never varies."""
    trace = 0.0
    for row in range(size):
        trace += extras[matrix + row * width + row]
    memory: float = settings.rls_memory if trace < size * settings.rls_scale else 1.0
    return memory


@inline
def _move_weights(
    extras: Floats, way: Floats, factor: float, size: int, settings: Settings
) -> None:
    for number in range((size + 3) >> 2):
        at = settings.first_weight + 4 * number
        store(extras, at, load(extras, at) + load(way, 4 * number) * factor)
