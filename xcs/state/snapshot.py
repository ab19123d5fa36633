"""A copy of compiled state, which can be put back far faster than that state can be built."""

from collections.abc import Iterator

from xcs.kernel.compiler.structs import Struct


class Snapshot:
    """It is put back into the same memory, so every address in the state stays valid."""

    def __init__(self, struct: Struct) -> None:
        self._parts = [(part, part.tobytes()) for part in _memory(struct)]

    def restore(self) -> None:
        for part, content in self._parts:
            part[:] = content


def size(struct: Struct) -> int:
    """The bytes that a snapshot would take."""
    return sum(map(len, _memory(struct)))


def _memory(struct: Struct) -> Iterator[memoryview]:
    """The bytes of a struct's own fields, and of all that they point to."""
    yield struct._words.cast("B")
    for name in struct._pointers:
        value = getattr(struct, name)
        if isinstance(value, Struct):
            yield from _memory(value)
        elif value.size and value.flags.writeable:
            yield value.reshape(-1).view("B").data
