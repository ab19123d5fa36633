"""The parameters as compiled code sees them, with nulls filled in and the sizes of the problem."""

from typing import TYPE_CHECKING, Any, Literal

from xcs.kernel.compiler.structs import Floats, Integers, IntegerTable, Struct
from xcs.parameters import Parameters
from xcs.settings.declare import declarations

# A user's function is held as its address, or 0: see compiler/hooks.py. Free text is left out.
_FIELDS = {
    name: int if one.is_code else Literal[one.choices] if one.choices else one.kind
    for name, one in declarations(Parameters).items()
    if one.is_code or one.choices or one.kind is not str
}
if TYPE_CHECKING:
    _Declared = Any
else:
    _Declared = type("_Declared", (), {"__annotations__": _FIELDS})


class Settings(_Declared, Struct, constant=True):  # type: ignore[misc]
    """Has a field for each of `Parameters`, and these."""

    payoff_range: float
    payoff_offset: float  # what a model with no weights predicts
    error_per_payoff: float
    log_alpha: float
    log_unmutated: float  # ln(1 − μ)
    log_absent: float  # ln(1 − τ)
    p_hash_wide: float  # P# for a wide attribute
    # A condition's places are the input's bits, then the register's, the wide attributes and the
    # exact intervals.
    n_bits: int
    n_symbols: int
    n_places: int
    # A word holds 32 symbols, or one wide attribute or interval.
    symbol_words: int
    first_interval: int
    n_words: int
    n_values: Integers
    is_ordered: Integers
    recollections: IntegerTable  # a row for each input that is recalled
    # See xcs/encoding/actions.py.
    n_external: int
    n_internal: int
    # See rules/model.py. A rule without a model has no terms.
    n_terms: int
    first_weight: int
    # What follows from the kind of credit.
    keeps_copies_apart: bool
    fitness_counts_copies: bool
    updates_singly: bool  # see credit/reinforcement.py
    # The numbers that a user's files declare, and where their operators find each rule's state.
    own_values: Floats
    rules_address: int
    extras_address: int
    extras_bytes: int  # of one rule

    if TYPE_CHECKING:  # for Python only
        own_state: dict[str, float]
