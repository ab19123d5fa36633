"""A copy of compiled state, which can be put back far faster than that state can be built."""

from xcs.kernel.compiler.structs import Struct


class Snapshot:
    """It is put back into the same memory, so every address in the state stays valid."""

    def __init__(self, struct: Struct) -> None:
        self._parts = [(part, part.tobytes()) for part in struct.memory()]

    def restore(self) -> None:
        for part, content in self._parts:
            part[:] = content


def size(struct: Struct) -> int:
    """The bytes that a snapshot would take."""
    return sum(map(len, struct.memory()))
