"""The register, XCSM's bits of memory (Lanzi 1998, sections 2.2 and 7.2.1). Plain XCS has none."""

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers, Struct, zeros
from xcs.kernel.matching import recall
from xcs.kernel.rules.condition import HASH, copy_words, same_words, set_bit

_NONE = -1


class Register(Struct):
    bits: int
    pending: int  # the last action, which is remembered when the next sensation comes
    last_sensation: Integers
    last_situation: Integers  # the same with what was recalled


def new_register(settings: Settings) -> Register:
    return Register(
        last_sensation=zeros(settings.n_words),
        last_situation=zeros(settings.n_words),
        pending=_NONE,
    )


@inline
def external_action(action: int, settings: Settings) -> int:
    return action % settings.n_external if settings.memory_bits else action


@inline
def internal_action(action: int, settings: Settings) -> int:
    return action // settings.n_external if settings.memory_bits else 0


@inline
def clear(register: Register) -> None:
    register.bits = 0
    register.pending = _NONE


@inline
def perceive(
    register: Register, sensation: Integers, situation: Integers, settings: Settings
) -> None:
    """Carry out the last internal action, and join to the sensation all that is remembered."""
    copy_words(sensation, situation)
    if settings.recall:
        action = register.pending
        move = _NONE if action == _NONE else external_action(action, settings)
        recall.fill_in(situation, register.last_situation, move, settings)
        copy_words(situation, register.last_situation)
    if not settings.memory_bits:
        return
    if register.pending != _NONE and (
        settings.register_write == "always" or not same_words(sensation, register.last_sensation)
    ):
        internal = internal_action(register.pending, settings)
        register.bits = written(register.bits, internal, settings)
    copy_words(sensation, register.last_sensation)
    for bit in range(settings.memory_bits):
        set_bit(situation, settings.n_bits + bit, register.bits >> bit & 1)


@inline
def written(bits: int, internal: int, settings: Settings) -> int:
    """The register after an internal action: 0 and 1 set a bit, and `#` leaves it."""
    for bit in range(settings.memory_bits):
        internal, symbol = internal // 3, internal % 3
        bits = bits if symbol == HASH else bits & ~(1 << bit) | symbol << bit
    return bits
