"""Read-only forms of the kernel's types: a user's function that writes to one doesn't compile."""

from typing import Any

from numba import extending
from numba.core import datamodel, errors, types
from numba.np.arrayobj import record_setattr

from xcs.kernel.compiler.struct_types import Field, IterableStructType, StructType
from xcs.own_operators.guards import Guard
from xcs.settings.declare import suggestion


class RuleView(types.Record):  # type: ignore[misc]
    def __init__(self, record: Any, written: tuple[str, ...], hidden: str | None) -> None:
        self.written, self._hidden = written, hidden
        fields = [(name, one._asdict()) for name, one in record.fields.items() if name != hidden]
        super().__init__(fields, record.size, record.aligned)
        self.name = "Rule"

    def typeof(self, name: str) -> Any:
        if name not in self.fields:
            raise errors.TypingError(f"a rule has no {name!r} here{suggestion(name, self.fields)}")
        return super().typeof(name)

    @property
    def key(self) -> Any:
        return self.written, self._hidden

    @property
    def mangling_args(self) -> Any:
        return "RuleView", (self._code,)


extending.register_model(RuleView)(datamodel.models.RecordModel)


@extending.lower_setattr_generic(RuleView)  # type: ignore[untyped-decorator]
def _write(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    if name not in signature.args[0].written:
        raise errors.TypingError(f"this operator can't set a rule's {name}")
    record_setattr(context, builder, signature, arguments, name)


def viewed(signature: Any, guard: Guard) -> Any:
    """The signature with views in place of the kernel's types. They are the same in memory."""
    kinds = enumerate(signature.args)
    return signature.return_type(
        *(_view(k, guard.written.get(n, ()), guard.hidden) for n, k in kinds)
    )


def _view(kind: Any, written: tuple[str, ...], hidden: str | None = None) -> Any:
    if isinstance(kind, types.Record):
        return RuleView(kind, written, hidden)
    if isinstance(kind, types.Array):
        return kind.copy(dtype=_view(kind.dtype, ()), readonly=not written)
    if not isinstance(kind, StructType) or kind.name == "Rng":
        return kind
    fields = {
        name: one if name in written else Field(one.word, _view(one.kind, ()), mutable=False)
        for name, one in kind.fields.items()
    }
    if isinstance(kind, IterableStructType):
        return IterableStructType(f"{kind.name}View", fields, kind.iterates)
    return StructType(f"{kind.name}View", fields)
