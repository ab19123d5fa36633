"""Shortens the first compilation, by not optimising the same function many times.

Numba would make machine code of each function, and do so again within each caller. Most of the
kernel's functions, its "parts", are called only by compiled code. So they stop at LLVM's
intermediate form, and are linked and optimised once, within the function that Python calls.
"""

import functools
import graphlib
from collections.abc import Callable
from typing import Any

import numba
from numba.core import codegen
from numba.core.targetconfig import ConfigStack
from numba.core.typing import templates

from xcs.kernel.compiler.passes import KernelCompiler, PartType


class _UnoptimisedLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """The part with all that it calls. LLVM takes a function only after one of its callers."""
        order: graphlib.TopologicalSorter[Any] = graphlib.TopologicalSorter({self: ()})
        found = [self]
        for caller in found:
            for callee in caller._linking_libraries:
                order.add(callee, caller)
                if isinstance(callee, _UnoptimisedLibrary) and callee not in found:
                    found.append(callee)
        whole, *others = (
            codegen.JITCodeLibrary._get_module_for_linking(library).clone()
            for library in order.static_order()
        )
        for module in others:
            whole.link_in(module)
        return whole

    # With no machine code, there is no address to look up and no environment to hand to it.

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> "_UnoptimisedLibrary":
        return self

    def set_env(self, name: str, environment: Any) -> None:
        pass


class _NeverInlinedLibrary(_UnoptimisedLibrary):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN3xcs") and not function.is_declaration:
                function.attributes.add("noinline")
        super().add_ir_module(module)


class PartCompiler(KernelCompiler):
    library: type[_UnoptimisedLibrary] = _UnoptimisedLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class ApartCompiler(PartCompiler):
    library = _NeverInlinedLibrary


def register(function: Callable[..., Any], is_inlined: bool | None, **options: Any) -> None:
    """Let compiled code call the function. With `is_inlined=None`, it is if its caller is.

    Numba's `register_jitable` would compile it again for each set of options that a caller has.
    """

    @functools.cache
    def compiled(forceinline: bool) -> Any:
        return numba.njit(forceinline=forceinline, no_cpython_wrapper=True, **options)(function)

    def for_this_caller() -> Any:
        return compiled(ConfigStack().top().forceinline if is_inlined is None else is_inlined)

    class Template(templates.AbstractTemplate):  # type: ignore[misc]
        key = staticmethod(function)
        metadata = {"target": "generic"}  # noqa: RUF012
        prefer_literal = False

        def generic(self, taken: Any, named: Any) -> Any:
            # Numba would also weigh the versions for other types, and warn of each near miss.
            part = for_this_caller()
            _, declared, exact, _ = part.get_call_template(taken, named)
            return part.overloads[tuple(exact)].signature.replace(pysig=declared)

        def get_impl_key(self, signature: Any) -> Any:
            return for_this_caller().get_overload(signature)

    templates.infer_global(function, PartType(Template))
