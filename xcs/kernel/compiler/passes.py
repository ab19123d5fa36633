"""From a Python function to LLVM's intermediate form, in half the time that Numba would take.

The kernel has no closures, generators, array expressions or counted references. So it needs few of
Numba's passes, and none of the analyses of variables' lifetimes that Numba repeats between them.
"""

from typing import Any

from numba import extending
from numba.core import bytecode, compiler, ir, ir_utils, ssa, transforms, types
from numba.core import typed_passes as typed
from numba.core import untyped_passes as untyped
from numba.core.targetconfig import ConfigStack

_SIGNATURES: dict[Any, Any] = {}


class _Remembering:
    """Numba's typing context, which would search anew for the meaning of each `+` and `[]`."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, taken: Any, named: Any) -> Any:
        if named or isinstance(function, PartType):
            return self._context.resolve_function_type(function, taken, named)
        if (call := (function, *taken)) not in _SIGNATURES:
            _SIGNATURES[call] = self._context.resolve_function_type(function, taken, named)
        return _SIGNATURES[call]


class PartType(types.Function):  # type: ignore[misc]
    """The type of one of the kernel's own functions. What a call means depends on its caller."""


extending.register_model(PartType)(extending.models.OpaqueModel)


def _count_indices_from_the_front(calls: dict[Any, Any]) -> None:
    """Allowing for a negative index costs three instructions, so only a lone constant may be."""
    for call, signature in list(calls.items()):
        is_indexing = isinstance(call, ir.SetItem) or getattr(call, "op", "") == "getitem"
        if is_indexing and isinstance(signature.args[0], types.Array):
            array, index, *value = signature.args
            if isinstance(index, types.Integer):
                index = types.uint64
            elif isinstance(index, types.BaseTuple):
                index = types.UniTuple(types.uint64, len(index))
            dict.__setitem__(calls, call, signature.replace(args=(array, index, *value)))


class KernelCompiler(compiler.CompilerBase):  # type: ignore[misc]
    def compile_extra(self, function: Any) -> Any:
        state = self.state
        state.func_id = bytecode.FunctionIdentity.from_function(function)
        state.lifted = ()
        with ConfigStack().enter(state.flags.copy()):
            self._run(untyped.ExtractByteCode, untyped.TranslateByteCode, untyped.FixupArgs)
            state.func_ir.blocks = transforms.canonicalize_cfg(state.func_ir.blocks)
            self._run(untyped.GenericRewrites)
            self._go_on_with(ssa.reconstruct_ssa(state.func_ir))
            context, state.typingctx = state.typingctx, _Remembering(state.typingctx)
            self._run(typed.NopythonTypeInference)
            state.typingctx = context
            _count_indices_from_the_front(state.calltypes)
            self._go_on_with(typed.PreLowerStripPhis()._strip_phi_nodes(state.func_ir))
            self._run(typed.NativeLowering, typed.NoPythonBackend)
        return state.cr

    def _run(self, *passes: Any) -> None:
        for one in passes:
            one().run_pass(self.state)

    def _go_on_with(self, code: Any) -> None:
        code._definitions = ir_utils.build_definitions(code.blocks)
        self.state.func_ir = code
