"""What the parameters need to know of an environment: its inputs and its actions."""

from typing import ClassVar, NamedTuple, Protocol

MOST_VALUES = 61  # of one attribute
# The precision of a real input that isn't binned, and of an exact interval's ends.
INPUT_BITS, MARGIN_BITS = 40, 31
FARTHEST = 2**20  # how many times its range such an input can lie beyond it
# A rule that weighs evidence tests such an input at the edges of this many equal parts.
REAL_CELLS = 32


class Attribute(NamedTuple):
    """An input that isn't a bit: a category, or a real value cut into bins."""

    n_values: int
    ordered: bool


class Shape(Protocol):
    multi_step: ClassVar[bool]
    has_null_action: ClassVar[bool]
    can_recall: ClassVar[bool]

    @property
    def n_bits(self) -> int: ...
    @property
    def attributes(self) -> tuple[Attribute, ...]: ...
    @property
    def n_intervals(self) -> int: ...
    @property
    def is_regression(self) -> bool: ...
    @property
    def n_actions(self) -> int: ...
    @property
    def first_action(self) -> int: ...
