"""Teaches Numba a user's own fields: `settings.tau`, `child.rate` and `rules[slot].rate`.

The kernel keeps these numbers in plain arrays, and is compiled without knowing their names. A
user's function gets each argument that has some as a `WithOwn`: the argument, paired with the
address of its numbers. Only the names are compiled in, so new values need no compiling.
"""

import dataclasses
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
from llvmlite import ir
from numba import extending
from numba.core import cgutils, errors, imputils, types
from numba.core.typing import templates

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.struct_types import WORD, StructType
from xcs.kernel.rules.extra_state import EXTRAS
from xcs.kernel.rules.rule import RULE
from xcs.own_operators.guards import HUGE
from xcs.settings.declare import SettingError, suggestion
from xcs.user_code.own_numbers import PARAMETERS, RULE_NAMES, STATE, OwnNumbers

_KINDS = {float: types.float64, int: types.int64, bool: types.boolean}
_DOUBLE = ir.DoubleType()


class Layout(NamedTuple):
    """The names of the own numbers, in the order in which they are stored."""

    parameters: tuple[tuple[str, type], ...] = ()
    state: tuple[str, ...] = ()

    @classmethod
    def of(cls, numbers: OwnNumbers) -> "Layout":
        """Refuses a name that would hide one of the kernel's."""
        of_rule = {*RULE_NAMES, *(one.name for one in EXTRAS)}
        for table, owner, taken in (
            (PARAMETERS, "`settings`", numbers.parameters.keys() & Settings.field_names()),
            (STATE, "a rule", numbers.state.keys() & of_rule),
        ):
            for name in sorted(taken):
                key, file = numbers.sources[name]
                problem = f"can't have {name!r}, since {owner} has that name already"
                raise SettingError(key, f"{file}: {table} {problem}")
        return cls(tuple((k, type(v)) for k, v in numbers.parameters.items()), tuple(numbers.state))


@dataclasses.dataclass(frozen=True)
class _Number:
    column: int
    kind: Any


class WithOwn(types.Type):  # type: ignore[misc]
    def __init__(self, inner: Any, layout: Layout, is_written: bool) -> None:
        self.inner, self.layout, self.is_written = inner, layout, is_written
        self.is_settings = inner.name == "SettingsView"
        if self.is_settings:
            listed = enumerate(layout.parameters)
            self.own = {name: _Number(at, _KINDS[kind]) for at, (name, kind) in listed}
        else:
            columns = enumerate(() if isinstance(inner, types.Array) else layout.state, len(EXTRAS))
            self.own = {name: _Number(at, types.float64) for at, name in columns}
        super().__init__(inner.name)

    @property
    def key(self) -> Any:
        return self.inner, self.layout, self.is_written

    @property
    def mangling_args(self) -> Any:
        return "WithOwn", (self._code,)


def with_own(kind: Any, layout: Layout, is_written: bool) -> Any:
    """The type in which a user's function gets an argument."""
    item = kind.dtype if isinstance(kind, types.Array) else kind
    is_rule = isinstance(item, types.Record) or kind.name == "ChildView"
    has_own = layout.state if is_rule else layout.parameters and kind.name == "SettingsView"
    return WithOwn(kind, layout, is_written) if has_own else kind


def adapted(own: Callable[..., Any], kinds: list[Any]) -> Callable[..., Any]:
    """A function of the kernel's arguments, which calls the user's with these types."""
    if not any(isinstance(kind, WithOwn) for kind in kinds):
        return own
    inner = [getattr(kind, "inner", kind) for kind in kinds]
    holder = [kind.name for kind in inner].index("SettingsView")

    @extending.intrinsic  # type: ignore[untyped-decorator]
    def paired(typing: Any, arguments: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            values = cgutils.unpack_tuple(builder, given[0])

            def setting(name: str) -> Any:
                return _get(context, builder, inner[holder], values[holder], name)

            results = [
                _pair(
                    context,
                    builder,
                    kind,
                    value,
                    _address(context, builder, kind, value, setting),
                    setting("extras_bytes"),
                )
                if isinstance(kind, WithOwn)
                else value
                for kind, value in zip(kinds, values, strict=True)
            ]
            return context.make_tuple(builder, signature.return_type, results)

        return types.Tuple(kinds)(arguments), emit

    call: Callable[..., Any] = numba.njit(lambda *given: own(*paired(given)), forceinline=True)
    return call


def _address(
    context: Any, builder: Any, kind: WithOwn, value: Any, setting: Callable[[str], Any]
) -> Any:
    """Where the argument's own numbers begin."""
    if isinstance(kind.inner, StructType):
        name = "own_values" if kind.is_settings else "extras"
        array = _get(context, builder, kind.inner, value, name)
        data = context.make_array(kind.inner.fields[name].kind)(context, builder, array).data
        return builder.ptrtoint(data, WORD)
    if isinstance(kind.inner, types.Array):
        return setting("extras_address")
    table = setting("rules_address"), setting("extras_address"), setting("extras_bytes")
    return _row(builder, value, *table)


def _row(builder: Any, rule: Any, rules_address: Any, extras_address: Any, row_bytes: Any) -> Any:
    offset = builder.sub(builder.ptrtoint(rule, WORD), rules_address)
    slot = builder.udiv(offset, WORD(RULE.itemsize))
    return builder.add(extras_address, builder.mul(slot, row_bytes))


def _pair(context: Any, builder: Any, kind: WithOwn, *members: Any) -> Any:
    pair = context.make_helper(builder, kind)
    pair.inner, pair.address, pair.row_bytes = members
    return pair._getvalue()


def _get(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    return context.get_getattr(kind, name)(context, builder, kind, value, name)


def _cell(builder: Any, pair: Any, number: _Number) -> Any:
    return builder.gep(builder.inttoptr(pair.address, _DOUBLE.as_pointer()), [WORD(number.column)])


@extending.register_model(WithOwn)
class _Model(extending.models.StructModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: WithOwn) -> None:
        members = [("inner", kind.inner), ("address", types.int64), ("row_bytes", types.int64)]
        super().__init__(manager, kind, members)


@templates.infer_getattr
class _Attributes(templates.AttributeTemplate):  # type: ignore[misc]
    key = WithOwn

    def generic_resolve(self, kind: WithOwn, name: str) -> Any:
        if name in kind.own:
            return kind.own[name].kind
        if (fields := getattr(kind.inner, "fields", None)) and name not in fields:
            what = "the settings have" if kind.is_settings else "a rule has"
            hint = suggestion(name, [*kind.own, *fields])
            raise errors.TypingError(f"{what} no {name!r} here{hint}")
        return self.context.resolve_getattr(kind.inner, name)


@extending.lower_getattr_generic(WithOwn)  # type: ignore[untyped-decorator]
def _read(context: Any, builder: Any, kind: WithOwn, value: Any, name: str) -> Any:
    pair = context.make_helper(builder, kind, value)
    if not (number := kind.own.get(name)):
        return _get(context, builder, kind.inner, pair.inner, name)
    stored = builder.load(_cell(builder, pair, number))
    return context.cast(builder, stored, types.float64, number.kind)


@extending.lower_setattr_generic(WithOwn)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    kind, given = signature.args
    pair = context.make_helper(builder, kind, arguments[0])
    if not (number := kind.own.get(name)):
        write = context.get_setattr(name, types.none(kind.inner, given))
        write(builder, (pair.inner, arguments[1]))
        return
    if not kind.is_written:
        whose = "settings." if kind.is_settings else "a rule's "
        raise errors.TypingError(f"this operator can't set {whose}{name}")
    value = context.cast(builder, arguments[1], given, types.float64)
    is_sound = builder.and_(
        builder.fcmp_ordered("<", value, _DOUBLE(HUGE)),
        builder.fcmp_ordered(">", value, _DOUBLE(-HUGE)),
    )
    with cgutils.if_unlikely(builder, builder.not_(is_sound)):
        problem = f"A rule's {name} must be a number within ±1e90"
        context.call_conv.return_user_exc(builder, ValueError, (problem,))
    builder.store(value, _cell(builder, pair, number))


@extending.type_callable(operator.getitem)  # type: ignore[untyped-decorator]
def _type_of_item(context: Any) -> Any:
    def typer(rules: Any, slot: Any) -> Any:
        is_rules = isinstance(rules, WithOwn) and isinstance(rules.inner, types.Array)
        if is_rules and isinstance(slot, types.Integer):
            return WithOwn(rules.inner.dtype, rules.layout, False)
        return None

    return typer


@imputils.lower_builtin(operator.getitem, WithOwn, types.Integer)  # type: ignore[untyped-decorator]
def _item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (kind, slot), item = signature.args, signature.return_type
    pair = context.make_helper(builder, kind, arguments[0])
    get = context.get_function(operator.getitem, item.inner(kind.inner, slot))
    rule = get(builder, (pair.inner, arguments[1]))
    first = builder.ptrtoint(
        context.make_array(kind.inner)(context, builder, pair.inner).data, WORD
    )
    row = _row(builder, rule, first, pair.address, pair.row_bytes)
    return _pair(context, builder, item, rule, row, pair.row_bytes)


@extending.overload(len)  # type: ignore[untyped-decorator]
def _length(rules: Any) -> Any:
    def length(rules: Any) -> Any:
        return rules.size

    return length if isinstance(rules, WithOwn) else None
