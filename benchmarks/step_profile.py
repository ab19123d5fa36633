"""Where a step's time goes: `python benchmarks/step_profile.py mux20`. Needs Linux's `perf`.

The kernel is compiled anew with its mechanisms kept as functions, so that perf can tell them apart.
"""

import argparse
import itertools
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from workloads import LARGE_SETS, WORKLOADS

import xcs
from xcs.kernel.compiler import parts

MECHANISMS = {
    *("look_up", "predict", "best_entry", "add_action_set", "recall", "ga_is_due"),
    *("reinforce_in_batches", "run_ga", "select_parent", "crossover", "mutate", "insert"),
    *("delete_down_to", "add_row", "cover_and_predict"),
}
TASKS = WORKLOADS | LARGE_SETS


def function_name(symbol: str) -> str | None:
    """The last part of a mangled name, in which each part follows its length."""
    rest, name = symbol.removeprefix("_ZN"), None
    while symbol.startswith("_ZN3xcs6kernel") and (length := re.match(r"\d+", rest)):
        end = length.end() + int(length[0])
        name, rest = rest[length.end() : end], rest[end:]
    return name


def keep_mechanisms_apart() -> None:
    library = parts._UnoptimisedLibrary
    add_module = library.add_ir_module

    def add_marked_module(self: Any, module: Any) -> None:
        for function in module.functions:
            if function_name(function.name) in MECHANISMS:
                function.attributes.discard("alwaysinline")
                function.attributes.add("noinline")
        add_module(self, module)

    library.add_ir_module = add_marked_module


def write_symbol_map() -> Path:
    """Tell perf which of the kernel's functions is at which address."""
    from xcs.kernel.trial import loop

    (compiled,) = loop.run.overloads.values()
    library = compiled.library
    starts = sorted(
        (library.get_pointer_to_function(function.name), function.name)
        for function in library.get_defined_functions()
    )
    lines = []
    for (start, name), (end, _) in itertools.pairwise([*starts, (starts[-1][0] + 20_000, "")]):
        if start and (function := function_name(name)):
            lines.append(f"{start:x} {end - start:x} {function}\n")
    path = Path(f"/tmp/perf-{os.getpid()}.map")  # where perf looks
    path.write_text("".join(lines))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workload", choices=TASKS, nargs="+")
    parser.add_argument("--seconds", type=float, default=3)
    arguments = parser.parse_args()
    cache = tempfile.TemporaryDirectory()
    os.environ["XCSLAB_CACHE_DIR"] = cache.name
    # Once the kernel is imported its cache is fixed, and the usual one mustn't get slower code.
    assert "xcs.kernel.compiler.jit" not in sys.modules
    keep_mechanisms_apart()
    xcs.compile(everything=False)
    symbols = write_symbol_map()
    for name in arguments.workload:
        with tempfile.NamedTemporaryFile() as samples:
            record = ["perf", "record", "-qN", "-o", samples.name, "-p", str(os.getpid())]
            perf = subprocess.Popen(record)
            end = time.monotonic() + arguments.seconds
            for seed in itertools.takewhile(lambda _, e=end: time.monotonic() < e, range(10**6)):
                TASKS[name].learner(seed).train(TASKS[name].problems)
            perf.send_signal(signal.SIGINT)
            perf.wait()
            report = ["perf", "report", "-qi", samples.name, "--sort=symbol", "--percent-limit=1"]
            print(name, subprocess.check_output(report, text=True).rstrip(), sep="\n")
    symbols.unlink()
    cache.cleanup()


if __name__ == "__main__":
    main()
