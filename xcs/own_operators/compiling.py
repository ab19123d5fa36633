"""Compiles a user's functions, and gives the kernel their addresses."""

import dis
import functools
import inspect
import re
import warnings
from typing import Any

import numba
from numba import extending
from numba.core import types

import xcs.kernel.trial.loop  # noqa: F401  (declares the hooks)
from xcs.kernel.compiler.hooks import HOOKS
from xcs.own_operators import own_measure
from xcs.own_operators.guards import GUARDS
from xcs.own_operators.own_fields import Layout, adapted, with_own
from xcs.own_operators.read_only import viewed
from xcs.settings.declare import SettingError
from xcs.user_code import Code, cached, own_numbers

_NO_OWN = Layout()
_NOISE = re.compile(r"Failed in nopython|During: |raised from |File \"|\s*$")


def address(hook: str, code: Code, key: str | None = None, layout: Layout = _NO_OWN) -> int:
    """Compile a user's function within its guard, and give the address of the machine code."""
    code.require_trust(key or hook)
    compiled = _compiled(hook, code, key or hook, layout)
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def addresses(own_code: dict[str, Code]) -> dict[str, int]:
    """The address of each operator. All of them see the numbers that any of the files declares."""
    layout = Layout.of(own_numbers.declared(own_code))
    operators = {hook: code for hook, code in own_code.items() if hook != own_measure.KEY}
    return {hook: address(hook, code, layout=layout) for hook, code in operators.items()}


@cached()  # which also keeps the machine code alive
def _compiled(hook: str, code: Code, key: str, layout: Layout) -> Any:
    (standard, signature), guard = HOOKS[hook], GUARDS[hook]
    if hook == "own_answer":  # only its guard sees the world
        taken = {"bits": types.int64[::1]}
    else:
        signature = viewed(signature, guard)
        kinds = (with_own(k, layout, n in guard.written) for n, k in enumerate(signature.args))
        taken = dict(zip(inspect.signature(standard).parameters, kinds, strict=True))
    own = _alone(code, key, taken, gives_number=signature.return_type != types.none)
    wrapped = guard.wrap(adapted(own, list(taken.values())))
    return numba.njit(signature, no_cpython_wrapper=True)(wrapped).overloads[signature.args]


def _alone(code: Code, key: str, taken: dict[str, Any], gives_number: bool) -> Any:
    """The function compiled without its guard, so that an error is about the user's lines."""
    function, importer = code.load_with_importer(key)
    function = getattr(function, "py_func", function)
    if not inspect.isfunction(function):
        raise SettingError(key, f"{code.file}: {code.name} is no function")
    start = f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"
    try:
        inspect.signature(function).bind(*taken)
    except TypeError:
        raise SettingError(key, f"{start}: {code.name} must take ({', '.join(taken)})") from None
    _allow_compiling([function.__globals__, *map(vars, importer.modules.values())])
    own = numba.njit(boundscheck=True, forceinline=True, no_cpython_wrapper=True)(function)
    try:
        with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
            returned = own.get_call_template(tuple(taken.values()), {})[0].cases[0].return_type
    except Exception as error:
        raise SettingError(key, _explained(error, code.files, start)) from None

    # Numba's generators are seeded by the system, and are no part of a saved learner.
    if any("_random_state" in text for text in own.inspect_llvm().values()):
        problem = "draws from `random` or `np.random`, so no trial would repeat"
        advice = "use `rng` with uniform, below, chance or gaussian of xcs.operators"
        raise SettingError(key, f"{start}: {code.name} {problem}; {advice}")
    if not any(step.opname.startswith("RETURN") for step in dis.get_instructions(function)):
        # It always raises, and its guard still wants a number.
        return numba.njit(lambda *arguments: (own(*arguments), 0)[1])
    if gives_number and not isinstance(returned, types.Integer | types.Float | types.Boolean):
        problem = f"must return a number on every path, not {returned}"
        raise SettingError(key, f"{start}: {code.name} {problem}")
    if not gives_number and returned != types.none:
        problem = "must change its argument, and return nothing"
        raise SettingError(key, f"{start}: {code.name} {problem}")
    return own


def _allow_compiling(namespaces: list[dict[str, Any]]) -> None:
    """Let the functions of the user's files call one another, with every index checked."""
    compilable = functools.cache(extending.register_jitable(boundscheck=True))
    for namespace in namespaces:
        for name, value in namespace.items():
            plain = getattr(value, "py_func", value)
            if inspect.isfunction(plain) and any(plain.__globals__ is one for one in namespaces):
                namespace[name] = compilable(plain)


def _explained(error: Exception, files: list[str], start: str) -> str:
    """The innermost line of the user's that Numba names, and what it says of that."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    place = re.search(rf"({'|'.join(map(re.escape, files))})(?:\", line | \()(\d+)", text)
    line = place[2] if place else getattr(getattr(error, "loc", None), "line", None)
    file = place[1] if place else files[0]
    innermost = text[: place.start() if place else None].rpartition("nopython mode pipeline")[2]
    said = [part.strip() for part in innermost.splitlines()[text.startswith("Failed") :]]
    reason = " ".join([part for part in said if not _NOISE.match(part)][:2])
    reason = reason.removesuffix(" Raised from")
    return f"{f'{file}, line {line}' if line else start}: doesn't compile: {reason}"


def check(own_code: dict[str, Code]) -> None:
    """Refuse an operator or a measure that can't run, without compiling the kernel."""
    addresses(own_code)
    if measure := own_code.get(own_measure.KEY):
        own_measure.check(measure)
