"""A rule's model, with which it computes its prediction from the input (XCSF, Wilson 2002).

The model is a weighted sum of *terms*: the constant x0, each bit and real input scaled to lie from
−1 to 1, and in a quadratic model each product of two inputs. The sum is in units of the payoff
range. The weights follow a rule's other extra numbers, and least squares keeps a matrix after them.
Zeros pad the terms, the weights and each row of the matrix to a multiple of four numbers.
"""

import numpy as np

from xcs.encoding.shape import INPUT_BITS
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline, jit
from xcs.kernel.compiler.quads import load, padded, quad, total
from xcs.kernel.compiler.structs import Floats, Integers
from xcs.kernel.rules.condition import bit_at


def model_columns(settings: Settings) -> dict[str, slice]:
    """Where the parts of the model are among a rule's extra numbers, if it has one."""
    first, size = settings.first_weight, settings.n_terms
    columns = {"weights": slice(first, first + size)} if size else {}
    if columns and settings.fitting == "rls":
        columns["rls_matrix"] = slice(first + padded(size), first + (size + 1) * padded(size))
    return columns


def initial_model(settings: Settings) -> list[float]:
    """The numbers of a model that predicts p_I everywhere."""
    width = padded(settings.n_terms)
    parts = {
        "weights": np.eye(1, width) * settings.initial_prediction / settings.x0,
        "rls_matrix": np.eye(settings.n_terms, width) * settings.rls_scale,
    }
    return [number for name in model_columns(settings) for number in parts[name].flat]


@jit
def write_terms(situation: Integers, terms: Floats, settings: Settings) -> None:
    terms[0] = settings.x0
    for place in range(settings.n_bits):
        terms[1 + place] = 2 * bit_at(situation, place) - 1
    n_linear = 1 + settings.n_bits
    for word in range(settings.first_interval, settings.n_words):
        terms[n_linear] = situation[word] * 2.0 ** (1 - INPUT_BITS) - 1
        n_linear += 1
    if settings.prediction == "quadratic":
        term = n_linear
        for first in range(1, n_linear):
            for second in range(first, n_linear):
                terms[term] = terms[first] * terms[second]
                term += 1


@inline
def weighted_sum(extras: Floats, terms: Floats, size: int, settings: Settings) -> float:
    sums = quad(0.0, 0.0, 0.0, 0.0)
    for number in range((size + 3) >> 2):
        sums += load(extras, settings.first_weight + 4 * number) * load(terms, 4 * number)
    return total(sums)
