"""The right answers of the built-in Boolean functions, which read `bits` of an input.

Those are its first bits, unless it is shuffled. `places` then says where each of them lies.
"""

from xcs.encoding.shape import INPUT_BITS
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Integers
from xcs.kernel.rules.condition import bit_at


@inline
def _place(places: Integers, number: int) -> int:
    return int(places[number]) if len(places) else number


@inline
def read(sensation: Integers, places: Integers, number: int) -> int:
    """The function's bit of this number."""
    return bit_at(sensation, _place(places, number))


@inline
def multiplexer_address(sensation: Integers, places: Integers, address_bits: int) -> int:
    address = 0
    for number in range(address_bits):
        address = 2 * address + read(sensation, places, number)
    return address


@inline
def multiplexer(sensation: Integers, places: Integers, address_bits: int) -> int:
    address = multiplexer_address(sensation, places, address_bits)
    return read(sensation, places, address_bits + address)


@inline
def ones(sensation: Integers, places: Integers, bits: int) -> int:
    count = 0
    for number in range(bits):
        count += read(sensation, places, number)
    return count


@inline
def carry(sensation: Integers, places: Integers, bits: int) -> int:
    half, carried = bits >> 1, 0
    for number in range(half - 1, -1, -1):
        pair = read(sensation, places, number) + read(sensation, places, half + number)
        carried = (pair + carried) >> 1
    return carried


@inline
def real_multiplexer(sensation: Integers, places: Integers, address_bits: int) -> int:
    """The inputs are the last words, and one counts as 1 from the middle of its range."""
    first, address = len(sensation) - address_bits - (1 << address_bits), 0
    for number in range(address_bits):
        address = 2 * address + (sensation[first + _place(places, number)] >> INPUT_BITS - 1)
    return int(sensation[first + _place(places, address_bits + address)] >> INPUT_BITS - 1)
