"""What can be recalled of an episode, as the kernel is told it. See `kernel/matching/recall.py`."""

from typing import NamedTuple

# What a recalled input holds.
EARLIER, BEFORE_CHANGE, HAS_BEEN, LAST_ACTION, STEP = range(5)


class Recollection(NamedTuple):
    """How one input is worked out, from the input that is its source."""

    kind: int
    word: int
    bit: int
    source_word: int
    source_bit: int
    # A bit for each value that counts: all the source's, that of `HAS_BEEN`, or the last `STEP`.
    mask: int
