"""Teaches Numba to read and write a `Struct`, which is a pointer to 8-byte words.

A number or a choice is one word, a nested struct its address, and an array its address and shape.
"""

import functools
import operator
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import llvmlite.binding
from llvmlite import ir
from numba import extending
from numba.core import errors, imputils, types
from numba.core.typing import templates
from numba.np import numpy_support

WORD = ir.IntType(64)
# Compiled code finds this text by a symbol. Making it anew would take most of a call's time.
_ADDRESS, _SYMBOL = sys.intern("address"), f"{__name__}.address"
llvmlite.binding.add_symbol(_SYMBOL, id(_ADDRESS))


class Field(NamedTuple):
    word: int
    kind: types.Type
    mutable: bool


class StructType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, fields: dict[str, Field]) -> None:
        self.fields = fields
        super().__init__(name)


class IterableStructType(StructType, types.IterableType):  # type: ignore[misc]
    def __init__(self, name: str, fields: dict[str, Field], iterates: tuple[str, str]) -> None:
        self.iterates = iterates
        super().__init__(name, fields)

    @property
    def iterator_type(self) -> types.Type:
        return self.fields[self.iterates[0]].kind.iterator_type


class ChoiceType(types.Type):  # type: ignore[misc]
    """One of a few texts, held as its position. Comparing it with any other doesn't compile."""

    def __init__(self, choices: tuple[str, ...]) -> None:
        self.choices = choices
        super().__init__(f"Choice({'|'.join(choices)})")


@extending.register_model(StructType)
@extending.register_model(IterableStructType)
@extending.register_model(ChoiceType)
class _Model(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: types.Type) -> None:
        super().__init__(manager, kind, WORD if isinstance(kind, ChoiceType) else WORD.as_pointer())


@extending.unbox(StructType)  # type: ignore[untyped-decorator]
def _unbox(kind: StructType, struct: Any, c: Any) -> Any:
    module = c.builder.module
    name = module.globals.get(_SYMBOL) or ir.GlobalVariable(module, struct.type.pointee, _SYMBOL)
    address = c.pyapi.object_getattr(struct, name)
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), WORD.as_pointer())
    c.pyapi.decref(address)
    return extending.NativeValue(pointer)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> types.Type | None:
        return struct.fields[name].kind if name in struct.fields else None


@extending.lower_getattr_generic(StructType)  # type: ignore[untyped-decorator]
def _read(
    context: Any, builder: Any, struct: StructType, pointer: Any, name: str, length: Any = None
) -> Any:
    word, kind, mutable = struct.fields[name]

    def load(offset: int, as_type: ir.Type) -> Any:
        place = builder.gep(pointer, [WORD(word + offset)], inbounds=True)
        value = builder.load(builder.bitcast(place, as_type.as_pointer()))
        if not mutable:  # lets LLVM keep it in a register across stores
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if kind == types.boolean:
        return builder.icmp_signed("!=", load(0, WORD), WORD(0))
    if not isinstance(kind, types.Array):
        return load(0, context.get_value_type(kind))
    model = context.data_model_manager[kind]
    shape = [length] if length else [load(1 + axis, WORD) for axis in range(kind.ndim)]
    strides = [WORD(numpy_support.as_dtype(kind.dtype).itemsize)]
    for extent in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], extent))
    # Numba's own `populate_array` takes four times as many instructions, all slow to compile.
    array, position = model.get_value_type()(None), model.get_field_position
    data = load(0, array.type.elements[position("data")])
    n_items = functools.reduce(builder.mul, shape)
    for member, value in {"nitems": n_items, "itemsize": strides[-1], "data": data}.items():
        array = builder.insert_value(array, value, position(member))
    for axis in range(kind.ndim):
        array = builder.insert_value(array, shape[axis], [position("shape"), axis])
        array = builder.insert_value(array, strides[axis], [position("strides"), axis])
    return array


def fields_getter(names: tuple[str, ...]) -> Any:
    """Like `operator.attrgetter`, for compiled code."""

    def getter(typing: Any, struct: StructType) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            values = [_read(context, builder, struct, arguments[0], name) for name in names]
            return context.make_tuple(builder, signature.return_type, values)

        return types.Tuple([struct.fields[name].kind for name in names])(struct), emit

    return extending.intrinsic(getter)


@extending.lower_setattr_generic(StructType)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    struct, given = signature.args
    word, kind, mutable = struct.fields[name]
    if not mutable:
        raise errors.TypingError(f"{struct}.{name} can't be set")
    value = context.cast(builder, arguments[1], given, kind)
    if kind == types.boolean:
        value = builder.zext(value, WORD)
    place = builder.gep(arguments[0], [WORD(word)], inbounds=True)
    builder.store(value, builder.bitcast(place, value.type.as_pointer()))


@imputils.lower_builtin("getiter", IterableStructType)  # type: ignore[untyped-decorator]
def _iterate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    from numba.np import arrayobj  # Slow to import, and cached code doesn't need it.

    struct, pointer = signature.args[0], arguments[0]
    items, count = struct.iterates
    length = _read(context, builder, struct, pointer, count)
    array = _read(context, builder, struct, pointer, items, length)
    of_array = signature.return_type(struct.fields[items].kind)
    return arrayobj.getiter_array(context, builder, of_array, [array])


def _compare_choices(comparison: Callable[[Any, Any], Any], symbol: str) -> None:
    @extending.type_callable(comparison)  # type: ignore[untyped-decorator]
    def _typing(context: Any) -> Any:
        def typer(choice: types.Type, text: types.Type) -> types.Type | None:
            literal = getattr(text, "literal_value", None)
            is_valid = isinstance(choice, ChoiceType) and literal in choice.choices
            return types.boolean if is_valid else None

        return typer

    @extending.lower_builtin(comparison, ChoiceType, types.StringLiteral)  # type: ignore[untyped-decorator]
    def _lowering(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        choice, text = signature.args
        position = WORD(choice.choices.index(text.literal_value))
        return builder.icmp_signed(symbol, arguments[0], position)


_compare_choices(operator.eq, "==")
_compare_choices(operator.ne, "!=")
