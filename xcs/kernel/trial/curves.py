"""The learning curves. When their table is full every other row is dropped, so it never grows."""

import math

import numpy as np

from xcs.kernel.agent import COUNTERS, Agent
from xcs.kernel.compiler.jit import apart, entry, inline
from xcs.kernel.compiler.on_demand import always, on_demand
from xcs.kernel.compiler.struct_types import fields_getter
from xcs.kernel.compiler.structs import Floats, FloatTable, IntegerTable, Struct, zeros
from xcs.kernel.population.duplicates import ABSENT
from xcs.kernel.population.population import Population, find

WINDOW = 50  # exploit problems, as in both papers
MOST_ROWS = 512
# A saved learner holds its rows in this order.
COLUMNS = (
    "problems",
    "steps",
    "performance",
    "system_error",
    "macroclassifiers",
    "microclassifiers",
    "generality",
    "optimal_share",
    "exploit_problems",
    "performance_total",
    *COUNTERS,
    "capped_problems",
)
_ROW = np.dtype([(name, float) for name in COLUMNS])
_FIRST_COUNTER, _counts = COLUMNS.index(COUNTERS[0]), fields_getter(COUNTERS)


class Curves(Struct):
    rows: FloatTable
    n_rows: int
    interval: int  # problems from row to row
    recent_scores: Floats
    recent_errors: Floats
    exploit_problems: int
    performance_total: float
    capped_problems: int


def new_curves() -> Curves:
    return Curves(
        rows=zeros((MOST_ROWS, len(COLUMNS)), float),
        interval=WINDOW,
        recent_scores=zeros(WINDOW, float),
        recent_errors=zeros(WINDOW, float),
    )


@inline
def count_problem(curves: Curves, agent: Agent, score: float, capped: bool) -> None:
    curves.capped_problems += capped
    if not agent.explore or agent.settings.explore_regime == "always":
        place = curves.exploit_problems % WINDOW
        curves.recent_scores[place] = score
        unit = max(agent.error_count, 1) * agent.settings.payoff_range
        curves.recent_errors[place] = agent.error_sum / unit
        curves.exploit_problems += 1
        curves.performance_total += score


@inline
def next_row_at(curves: Curves) -> int:
    return (curves.n_rows + 1) * curves.interval


@apart
def add_row(curves: Curves, agent: Agent, optimal_conditions: IntegerTable) -> None:
    measure(curves, agent, optimal_conditions, curves.rows[curves.n_rows])
    curves.n_rows += 1
    if curves.n_rows == MOST_ROWS:
        curves.n_rows //= 2
        curves.interval *= 2
        for row in range(curves.n_rows):
            for column in range(len(COLUMNS)):
                curves.rows[row, column] = curves.rows[2 * row + 1, column]


@on_demand(when=always)
def measure(curves: Curves, agent: Agent, optimal_conditions: IntegerTable, row: Floats) -> None:
    """Write the present value of each of `COLUMNS`: NaN for a mean of nothing."""
    population = agent.population
    scores = errors = 0.0
    for place in range(WINDOW):
        scores += curves.recent_scores[place]
        errors += curves.recent_errors[place]
    window = min(curves.exploit_problems, WINDOW)
    now = row.view(_ROW)[0]
    now.problems, now.steps = population.problem, agent.steps
    now.performance, now.system_error = scores / window, errors / window
    now.macroclassifiers = population.n_slots - population.n_free
    now.microclassifiers = population.numerosity
    now.generality = population.total_generality / population.numerosity
    has_register = agent.settings.memory_bits > 0
    now.optimal_share = math.nan if has_register else _share_present(population, optimal_conditions)
    now.exploit_problems = curves.exploit_problems
    now.performance_total = curves.performance_total
    now.capped_problems = curves.capped_problems
    for column, count in enumerate(_counts(agent), _FIRST_COUNTER):
        row[column] = count


@inline
def _share_present(population: Population, conditions: IntegerTable) -> float:
    """The share of the optimal rules that the population holds: %[O] in Kovacs 1997."""
    present = 0
    for number in range(2 * len(conditions)):
        present += find(population, conditions[number >> 1], number & 1) != ABSENT
    return present / (2 * len(conditions))


@entry
def measure_now(
    curves: Curves, agent: Agent, optimal_conditions: IntegerTable, row: Floats
) -> None:
    measure(curves, agent, optimal_conditions, row)
