"""A batch: copies of four rules side by side, so that one instruction works on all four.

It has a rule's numbers under the same names, each as a quad, so a formula that is written for one
rule also serves a batch. A set's last batch is filled up with the *blank*, a rule after the
population's last slot. It has no copies and no fitness, and so adds nothing to any sum.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import extending
from numba.core import cgutils, types

from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.quad_arithmetic import QUAD, VECTOR
from xcs.kernel.compiler.quads import Quad, lanes, load, quad, store, transposed, whole_lanes
from xcs.kernel.compiler.struct_types import WORD, Field, StructType
from xcs.kernel.compiler.structs import FloatTable, zeros
from xcs.kernel.rules.rule import Rules, RuleSet

Batch = Any
Four = tuple[int, int, int, int]

_ESTIMATES = ("prediction", "prediction_error", "fitness", "set_size")
# The weight is accuracy × copies.
_FIELDS = (*_ESTIMATES, "numerosity", "experience", "matches", "weight")
_BATCH = StructType("Batch", {name: Field(4 * n, QUAD, True) for n, name in enumerate(_FIELDS)})


def new_batches(n_rules: int) -> FloatTable:
    """Room for this many rules, with a row for each batch."""
    return zeros((n_rules // 4 + 1, 4 * len(_FIELDS)), float)


def _batch_at(typing: Any, batches: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table = context.make_array(batches)(context, builder, values[0])
        if context.enable_boundscheck:
            n_rows = builder.extract_value(table.shape, 0)
            cgutils.do_boundscheck(context, builder, values[1], n_rows)
        start = builder.mul(values[1], WORD(4 * len(_FIELDS)))
        return builder.bitcast(builder.gep(table.data, [start]), WORD.as_pointer())

    return _BATCH(batches, types.int64), emit


def _spare_batch(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(
            cgutils.alloca_once(builder, ir.ArrayType(VECTOR, len(_FIELDS))), WORD.as_pointer()
        )

    return _BATCH(), emit


# For a pass that keeps nothing for a second. The processor then holds the batch in its registers.
spare_batch = cast(Callable[[], Batch], extending.intrinsic(_spare_batch))
batch_at = cast(Callable[[FloatTable, int], Batch], extending.intrinsic(_batch_at))


@inline
def fill_up(members: RuleSet, rules: Rules) -> int:
    """Write the blank's slot after a set's members. Gives the number of its batches."""
    size = members.size
    for beyond in range(3):
        members.slots[size + beyond] = len(rules) - 1
    return (size + 3) >> 2


@inline
def slots_of(members: RuleSet, number: int) -> Four:
    slots, first = members.slots, 4 * number
    return slots[first], slots[first + 1], slots[first + 2], slots[first + 3]


@inline
def fetch(batch: Batch, rules: Rules, slots: Four) -> None:
    a, b, c, d = rules[slots[0]], rules[slots[1]], rules[slots[2]], rules[slots[3]]
    numerosity = quad(a.numerosity, b.numerosity, c.numerosity, d.numerosity)
    experience = quad(a.experience, b.experience, c.experience, d.experience)
    estimates = transposed(load(a, 0), load(b, 0), load(c, 0), load(d, 0))
    batch.prediction, batch.prediction_error, batch.fitness, batch.set_size = estimates
    batch.numerosity, batch.experience = numerosity, experience


@inline
def put_back(batch: Batch, rules: Rules, slots: Four) -> None:
    """Write the estimates and the experience to the rules themselves."""
    rows = transposed(batch.prediction, batch.prediction_error, batch.fitness, batch.set_size)
    experience = whole_lanes(batch.experience)
    for lane in range(4):
        rule = rules[slots[lane]]
        store(rule, 0, rows[lane])
        rule.experience = experience[lane]


@inline
def fetch_fitness(batch: Batch, rules: Rules, slots: Four) -> None:
    """With the numerosity. Unlike `fetch`, it can read the rules that a user's operator holds."""
    a, b, c, d = rules[slots[0]], rules[slots[1]], rules[slots[2]], rules[slots[3]]
    batch.fitness = quad(a.fitness, b.fitness, c.fitness, d.fitness)
    batch.numerosity = quad(a.numerosity, b.numerosity, c.numerosity, d.numerosity)


@inline
def fetch_matches(batch: Batch, rules: Rules, slots: Four) -> None:
    a, b, c, d = rules[slots[0]], rules[slots[1]], rules[slots[2]], rules[slots[3]]
    batch.matches = quad(a.matches, b.matches, c.matches, d.matches)


@inline
def put_back_matches(batch: Batch, rules: Rules, slots: Four) -> None:
    """Write the matches, and the set size that goes by them."""
    matches, set_size = whole_lanes(batch.matches), lanes(batch.set_size)
    for lane in range(4):
        rule = rules[slots[lane]]
        rule.matches, rule.set_size = matches[lane], set_size[lane]


@inline
def add_in_turn(sums: Quad, first: Quad, second: Quad, third: Quad, fourth: Quad) -> Quad:
    """Add each of four quads to its own sum, rule after rule, so that it rounds as a loop would."""
    a, b, c, d = transposed(first, second, third, fourth)
    return sums + a + b + c + d
