"""State that Python and compiled code share, and that compiled code passes as one pointer.

A `Struct` declares its fields by annotation: numbers, `Literal` choices, arrays and other structs.
Both sides then write `population.numerosity += 1` or `settings.selection == "tournament"`.
Numba's own tuples are copied at each call, and its `StructRef` counts references at each access.
"""

import array
import math
import typing
from collections.abc import Iterator
from operator import setitem
from typing import Annotated, Any, ClassVar, Literal

import numba
import numpy as np
from numba.core import types
from numpy.typing import DTypeLike, NDArray

from xcs.kernel.compiler.struct_types import ChoiceType, Field, IterableStructType, StructType

_SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}
_CACHE_LINE = 64


def array_of(dtype: DTypeLike, dimensions: int = 1) -> types.Array:
    """The mark, within `Annotated`, of an array field."""
    return types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C")


Integers = Annotated[NDArray[np.int64], array_of(np.int64)]
IntegerTable = Annotated[NDArray[np.int64], array_of(np.int64, 2)]
Floats = Annotated[NDArray[np.float64], array_of(np.float64)]
FloatTable = Annotated[NDArray[np.float64], array_of(np.float64, 2)]
Indices = Annotated[NDArray[np.uint32], array_of(np.uint32)]


def zeros(shape: int | tuple[int, ...], dtype: DTypeLike = np.int64) -> NDArray[Any]:
    """Like `np.zeros`, but beginning at a cache line."""
    size = (math.prod(shape) if isinstance(shape, tuple) else shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def numba_type(hint: Any) -> types.Type:
    if typing.get_origin(hint) is Annotated:
        return hint.__metadata__[0]
    if typing.get_origin(hint) is Literal:
        return ChoiceType(typing.get_args(hint))
    if typing.get_origin(hint) is tuple:
        return types.Tuple([numba_type(one) for one in typing.get_args(hint)])
    return _SCALARS.get(hint) or hint._numba_type_


class Struct:
    """Numbers start at zero. Arrays and nested structs must be given, and only Python sets them.

    Compiled code can't write the numbers of a `constant` struct either. With `iterates`, the names
    of an array and of a count, it can loop over the struct for that many of the array's items.
    """

    _numba_type_: ClassVar[StructType]
    _n_words: ClassVar[int]
    _pointers: ClassVar[set[str]]

    def __init_subclass__(
        cls, constant: bool = False, iterates: tuple[str, str] | None = None
    ) -> None:
        fields = {}
        cls._n_words, cls._pointers = 0, set()
        for name, hint in typing.get_type_hints(cls, include_extras=True).items():
            if typing.get_origin(hint) is not ClassVar:
                kind = numba_type(hint)
                if is_pointer := isinstance(kind, types.Array | StructType):
                    cls._pointers.add(name)
                fields[name] = Field(cls._n_words, kind, mutable=not (is_pointer or constant))
                setattr(cls, name, _accessor(name, cls._n_words, kind))
                cls._n_words += 1 + getattr(kind, "ndim", 0)
        cls._numba_type_ = (
            IterableStructType(cls.__name__, fields, iterates)
            if iterates
            else StructType(cls.__name__, fields)
        )

    def __init__(self, **values: Any) -> None:
        if (
            wrong := self._pointers - values.keys()
            or values.keys() - self._numba_type_.fields.keys()
        ):
            raise TypeError(f"{type(self).__name__} lacks, or has no field for, {sorted(wrong)}")
        memory = array.array("q", bytes(8 * self._n_words))
        self.address = memory.buffer_info()[0]
        self._words = memoryview(memory)
        self._floats = self._words.cast("B").cast("d")
        for name, value in values.items():
            setattr(self, name, value)

    @classmethod
    def field_names(cls) -> tuple[str, ...]:
        return tuple(cls._numba_type_.fields)

    def views(self) -> dict[str, NDArray[Any]]:
        """Its arrays, and each of its numbers as an array of one. Nested structs are left out."""
        words, views = np.frombuffer(self._words, np.int64), {}
        for name, (word, kind, _) in self._numba_type_.fields.items():
            if isinstance(kind, types.Array):
                views[name] = getattr(self, name)
            elif not isinstance(kind, StructType):
                views[name] = words[word : word + 1].view(float if kind is types.float64 else int)
        return views

    def memory(self) -> Iterator[memoryview]:
        """The bytes of its own fields, and of all that they point to."""
        yield self._words.cast("B")
        for name in self._pointers:
            value = getattr(self, name)
            if isinstance(value, Struct):
                yield from value.memory()
            elif value.size and value.flags.writeable:
                yield value.reshape(-1).view("B").data

    def __reduce__(self) -> Any:
        raise TypeError("A struct holds addresses, so it can't be copied")


def _accessor(name: str, word: int, kind: types.Type) -> property:
    """How Python reads and writes a field."""
    if isinstance(kind, types.Array):
        layout = (numba.np.numpy_support.as_dtype(kind.dtype), kind.ndim, True)

        def write_array(struct: Struct, value: NDArray[Any]) -> None:
            if (value.dtype, value.ndim, value.flags.c_contiguous) != layout:
                raise TypeError(f"{name} must be {kind}")
            for offset, number in enumerate((value.ctypes.data, *value.shape)):
                struct._words[word + offset] = number
            vars(struct)[name] = value

        return property(lambda struct: vars(struct)[name], write_array)
    if isinstance(kind, StructType):

        def write_struct(struct: Struct, value: Struct) -> None:
            struct._words[word] = value.address
            vars(struct)[name] = value

        return property(lambda struct: vars(struct)[name], write_struct)
    if isinstance(kind, ChoiceType):
        return property(
            lambda struct: kind.choices[struct._words[word]],
            lambda struct, value: setitem(struct._words, word, kind.choices.index(value)),
        )
    if kind is types.float64:
        return property(
            lambda struct: struct._floats[word],
            lambda struct, value: setitem(struct._floats, word, value),
        )
    as_type = bool if kind is types.boolean else int
    return property(
        lambda struct: as_type(struct._words[word]),
        lambda struct, value: setitem(struct._words, word, int(value)),
    )
