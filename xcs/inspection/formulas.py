"""The rules' models as formulas in the inputs' own names and units, such as `3.5 - 2*x0*x1`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from xcs.environments import Environment
from xcs.kernel.compiled_settings import Settings


def formulas(weights: NDArray[Any], env: Environment, settings: Settings) -> NDArray[np.str_]:
    """For each row of weights. A bit counts as 0 or 1."""
    names, low, width = _inputs(env)
    # Each scaled input is slope * input + shift.
    slope, shift, n = 2 / width, -1 - 2 * low / width, len(names)
    linear = weights[:, 1 : 1 + n].copy()
    constant = weights[:, 0] * settings.x0 + (linear * shift).sum(axis=1)
    products = weights[:, 1 + n :].copy()
    pairs = zip(*np.triu_indices(n), strict=True) if settings.prediction == "quadratic" else ()
    for weight, (first, second) in zip(products.T, pairs, strict=True):
        constant += weight * shift[first] * shift[second]
        linear[:, first] += weight * shift[second]
        linear[:, second] += weight * shift[first]
        weight *= slope[first] * slope[second]
        names.append(f"{names[first]}*{names[second]}")
    factors = settings.payoff_range * np.column_stack([constant, linear * slope, products])
    factors[:, 0] += settings.payoff_offset
    # Far from zero, large terms cancel, so they need more digits.
    lost = np.log10(np.abs(shift).max(initial=1)) * (2 if products.size else 1)
    digits = min(6 + int(lost), 17)
    return np.array(
        [_text(row, names, digits) for row in factors.tolist()], np.dtypes.StringDType()
    )


def _inputs(env: Environment) -> tuple[list[str], NDArray[np.float64], NDArray[np.float64]]:
    """The names of the bits and of the real inputs, and where their ranges begin and how wide."""
    bits, reals = (env.encoder.bits, env.encoder.reals) if env.encoder else ([], [])
    names = [f"[{one.test(0b01)}]" if one.n_values > 1 else f"0*{one.name}" for one in bits]
    names += [f"b{place}" for place in range(len(bits), env.n_bits)]
    low = np.array([0.0] * env.n_bits + [one.low for one in reals])
    width = np.array([1.0] * env.n_bits + [one.width for one in reals])
    return [*names, *(one.name for one in reals)], low, width


def _text(factors: list[float], names: list[str], digits: int) -> str:
    terms = (
        f" {'-' if factor < 0 else '+'} {abs(factor):.{digits}g}*{name}"
        for factor, name in zip(factors[1:], names, strict=True)
        if factor
    )
    return f"{factors[0]:z.{digits}g}{''.join(terms)}"
