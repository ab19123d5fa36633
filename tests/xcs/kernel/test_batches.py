"""Four rules at a time must give the very bits that one at a time gives."""

import math

import numba
import numpy as np
import pytest

import xcs
from xcs.kernel.compiler.quad_arithmetic import where
from xcs.kernel.compiler.quads import lanes, quad, transposed
from xcs.state import compilation


def formula(x, y):
    chosen = where((x > y) & (x > 0.5), max(x, 1.0) ** y, min(y, 1) - abs(x - 3))
    return where(x == y, 7.0, chosen / (1 + math.exp(x * y)))


def test_a_formula_gives_each_lane_what_it_gives_a_number():
    of_either = numba.njit(formula)

    @numba.njit
    def of_quads(x, y):
        return lanes(of_either(quad(x[0], x[1], x[2], x[3]), quad(y[0], y[1], y[2], y[3])))

    numbers = np.random.default_rng(0).normal(1, 2, (200, 2, 4))
    numbers[::3] = numbers[::3].round()  # for ties, and for the powers that need no call
    for x, y in numbers:
        assert list(of_quads(x, y)) == list(map(of_either, x, y))


def test_transposing_swaps_rows_and_columns():
    @numba.njit
    def columns():
        rows = quad(0, 1, 2, 3), quad(4, 5, 6, 7), quad(8, 9, 10, 11), quad(12, 13, 14, 15)
        a, b, c, d = transposed(*rows)
        return lanes(a), lanes(b), lanes(c), lanes(d)

    assert (np.array(columns()) == np.arange(16).reshape(4, 4).T).all()


def state(learner):
    population = learner._trial.agent.population
    totals = population.total_fitness, population.total_prediction, population.total_error
    return learner.digest(), totals, population.lottery.total, population.lottery.tickets.tolist()


@pytest.mark.bounds
@pytest.mark.parametrize(
    ("env", "algorithm", "values"),
    [
        ("mux11", "xcs", {}),
        ("mux11", "xcs", {"update_order": "error_first", "nu": 2.5, "averaging": "all"}),
        ("mux11", "xcs", {"nu": 1, "deletion": "size", "selection": "tournament"}),
        ("mux11", "xcs", {"deletion_niche": "match_set", "accuracy": "exponential"}),
        ("mux11", "xcs_evidence", {}),
        ("rmux6", "xcs", {}),
        ("sine", "xcsf", {}),
        ("woods2", "xcs", {"action_set_subsumption": True}),
        ("woods101", "xcsmt", {}),
        ("woods2", "xcs1995", {}),
        ("mux11", "xcs1995", {"averaging": "none", "deletion": "size"}),
        ("maze7", "xcsm", {}),
        ("woods101", "xcsmh", {"update_order": "fitness_first"}),
    ],
)
@pytest.mark.parametrize("size", [62, 200])  # With 62, the blank begins a new block of tickets.
def test_batches_update_as_single_rules_do(env, algorithm, values, size):
    batched, single = (
        xcs.Learner(env, algorithm, seed=3, population_size=size, **values) for _ in range(2)
    )
    assert not batched._trial.agent.settings.updates_singly
    single._trial.agent.settings.updates_singly = True
    compilation.load_for(single._trial.agent.settings, single._trial.world)
    assert state(batched.train(2_000)) == state(single.train(2_000))
    blank = batched._trial.agent.population.rules[-1]
    assert blank["numerosity"] == blank["fitness"] == 0
