"""The seams: the points of the step at which extensions are called, if they are turned on.

A seam calls the method of its own name in each extension that has one. The kernel holds only the
addresses of those methods, so it imports no extension, and an extension may use any part of it.
"""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from numba.core import types

from xcs.kernel.agent import Agent
from xcs.kernel.compiler.hooks import caller, signature_of
from xcs.kernel.compiler.jit import F, inline
from xcs.kernel.compiler.structs import Integers, Struct, zeros
from xcs.kernel.history import History
from xcs.kernel.matching.matcher import Matcher
from xcs.kernel.rules.rule import Child

# The signature of each. In this order, each has two columns of `Agent.attached`: the address of a
# method and that of its extension, with a row for each such method and then a row of zeros.
SEAMS: dict[str, Any] = {}


def _seam(declared: F) -> F:
    column = 2 * len(SEAMS)
    signature = SEAMS[declared.__name__] = signature_of(declared)
    call = caller(types.none(types.int64, *signature.args))

    def call_each(agent: Agent, *arguments: Any) -> None:
        attached, row = agent.attached, 0
        while attached[row, column]:
            call(attached[row, column], (attached[row, column + 1], agent) + arguments)  # noqa: RUF005
            row += 1

    call_each.__qualname__ = f"seam_{declared.__name__}"
    return cast(F, inline(call_each))


def attach(agent: Agent, extensions: Sequence[tuple[Struct, Mapping[str, int]]]) -> None:
    """Have the seams call these extensions in turn. Each comes with its methods' addresses."""
    agent.extensions = [extension for extension, _ in extensions]
    agent.attached = zeros((len(extensions) + 1, 2 * len(SEAMS)))
    for number, seam in enumerate(SEAMS):
        called = ((methods[seam], one.address) for one, methods in extensions if seam in methods)
        for row, addresses in enumerate(called):
            agent.attached[row, 2 * number : 2 * number + 2] = addresses


@_seam
def after_matching(agent: Agent, matcher: Matcher) -> None:
    """[M] is formed, and covering comes next. Whoever changes its rules must match again."""


@_seam
def after_exploring(agent: Agent, is_random: bool) -> None:
    """An explore problem has chosen `agent.entry`, which may change. `agent.action` is the last."""


@_seam
def with_payoffs(agent: Agent, n_known: int) -> None:
    """The first `n_known` steps of `agent.history` now have their payoffs, which may change."""


@_seam
def after_acting(agent: Agent, updates_last: bool) -> None:
    """The history's last step has its reward. Its own rules may change only if `updates_last`."""


@_seam
def before_paying(agent: Agent, history: History, number: int) -> None:
    """`agent.action_set` is that of this step, and is about to be updated. It may lose members."""


@_seam
def after_paying(agent: Agent, history: History, number: int) -> None:
    """The action set of this step has just been updated."""


@_seam
def after_inheriting(agent: Agent, child: Child, parent: int) -> None:
    """The genetic algorithm has made the child a copy of the rule in this slot."""


@_seam
def at_birth(agent: Agent, child: Child, situation: Integers) -> None:
    """The child has been given its condition, and is about to be inserted."""


@_seam
def after_learning(agent: Agent, n_known: int) -> None:
    """The step is over, and the first `n_known` steps of `agent.history` have their payoffs.

    Each led to the situation of the next. If the history has no next step, it ended the problem.
    Only here may an extension call `step.match` and `step.learn_from`.
    """
