"""Recall: further inputs that say what has happened in this problem, as in McCallum's U-Tree.

What a register holds must be learnt together with what to do about it, and neither pays without
the other. These inputs mean something from the start, so rules can test them like any others.
"""

from xcs.encoding.recollections import BEFORE_CHANGE, EARLIER, HAS_BEEN, LAST_ACTION
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.on_demand import on_demand
from xcs.kernel.compiler.structs import Integers

# An input has one bit set, that of its value. These are its first two values.
_FIRST, _SECOND = 1, 2


@on_demand(when=lambda settings: settings.recall)
def fill_in(situation: Integers, last: Integers, move: int, settings: Settings) -> None:
    """Add what is recalled, after this move in the `last` situation. It is -1 at the start."""
    plan, begins = settings.recollections, move < 0
    for row in range(len(plan)):
        kind, word, bit, mask = plan[row, 0], plan[row, 1], plan[row, 2], plan[row, 5]
        source = situation[plan[row, 3]] >> plan[row, 4] & mask
        # Before the start, the input counts as having been what it is at the start.
        earlier = source if begins else last[plan[row, 3]] >> plan[row, 4] & mask
        own = last[word] >> bit
        if kind == EARLIER:
            value = earlier
        elif kind == BEFORE_CHANGE:
            value = earlier if begins or earlier != source else own & mask
        elif kind == HAS_BEEN:
            value = _SECOND if source or (own & _SECOND and not begins) else _FIRST
        elif kind == LAST_ACTION:
            value = _FIRST << move + 1
        else:
            value = _FIRST if begins else min(own << 1, mask)
        situation[word] |= value << bit
