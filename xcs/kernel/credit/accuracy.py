"""Accuracy, from which fitness follows (Wilson 1995, section 3.4)."""

import math

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import replaceable
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.quad_arithmetic import where
from xcs.kernel.rules.rule import Rule


@replaceable("own_accuracy")
@inline
def accuracy(rule: Rule, settings: Settings) -> float:
    """κ, which is 1 up to an error of ε0 and then falls steeply."""
    error = max(rule.prediction_error, settings.epsilon_0)
    if settings.accuracy == "exponential":
        return math.exp(settings.log_alpha * (error / settings.epsilon_0 - 1))
    ratio = settings.epsilon_0 / error
    # The usual exponents take three products or none, and any other is ten times slower.
    if settings.nu == 5:
        square = ratio * ratio
        power = ratio * (square * square)
    else:
        power = ratio if settings.nu == 1 else ratio**settings.nu
    return where(error > settings.epsilon_0, settings.alpha * power, 1.0)


@inline
def generality_bonus(rule: Rule, generality: float, settings: Settings) -> float:
    """The factor that favours the more general of the accurate rules (section 5.2)."""
    is_accurate = rule.prediction_error <= settings.epsilon_0
    return math.exp(settings.generality_bonus * generality) if is_accurate else 1.0
