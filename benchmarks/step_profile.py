"""Where a step's time goes: `python benchmarks/step_profile.py mux20`.

It needs Linux's `perf`, LLVM's `llvm-symbolizer` and binutils' `nm`. The kernel is compiled anew
with a table of its source lines, so that a sample can be traced even to an inlined function.
"""

import argparse
import collections
import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from numba.core import debuginfo
from speed import table
from workloads import TASKS

# A sample belongs to the innermost of these functions that it lies in.
PARTS = {
    "Matching": ("match_and_predict",),
    "The prediction array and the action set": ("predict", "act", "load_action_set"),
    "Updating rules and their deletion votes": ("pay_action_set", "note_matches_in_batches"),
    "Selection, mutation and subsumption": (
        *("in_action_set", "in_match_set", "run_ga", "_admit", "draw_subsumer", "specify"),
    ),
    "Insertion and deletion": ("insert", "add_copies", "delete_down_to"),
}
MATHEMATICS, REST = "Powers and logarithms", "The environment, the curves and the rest"


class LinesOnly(debuginfo.DIBuilder):
    """Numba's own debugging information would keep functions from being inlined."""

    def initialize(self) -> None:
        self.emission_kind = "LineTablesOnly"
        super().initialize()

    def mark_variable(self, *arguments: Any, **options: Any) -> None:
        pass

    def _di_subroutine_type(self, *arguments: Any) -> Any:
        nothing = self.module.add_metadata([])
        return self.module.add_debug_info("DISubroutineType", {"types": nothing})


class Code(NamedTuple):
    file: Path
    addresses: range


def loaded_code(folder: Path) -> Iterator[Code]:
    from xcs.kernel.trial import loop
    from xcs.state import compilation

    for function in (loop.run, *(one.function for one in compilation.mechanisms())):
        for compiled in function.overloads.values():
            library, name = compiled.library, compiled.fndesc.llvm_func_name
            start = library.get_pointer_to_function(name)
            (file := folder / f"{start:x}.o").write_bytes(library._get_compiled_object())
            listed = subprocess.check_output(["nm", "-SP", "--defined-only", file], text=True)
            symbols = [line.split() for line in listed.splitlines()]
            spans = {s[0]: (int(s[2], 16), int(s[3], 16)) for s in symbols if s[1] in "tTW"}
            start -= spans[name][0]
            yield Code(file, range(start, start + max(map(sum, spans.values()))))


def samples(name: str, seconds: float, folder: Path) -> list[tuple[int, str]]:
    """Where the processor was at each of them, and in which library."""
    work, data = TASKS[name], folder / "perf.data"
    with subprocess.Popen(["perf", "record", "-qN", "-o", data, "-p", str(os.getpid())]) as perf:
        end = time.monotonic() + seconds
        for seed in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count()):
            work.learner(seed).train(work.problems)
        perf.send_signal(signal.SIGINT)
    lines = subprocess.check_output(["perf", "script", "-i", data, "-F", "ip,dso"], text=True)
    return [(int(line.split()[0], 16), line.split()[-1]) for line in lines.splitlines()]


def part_of(frames: list[dict[str, Any]]) -> str:
    names = (frame["FunctionName"] for frame in frames)
    return next((part for name in names for part in PARTS if name in PARTS[part]), REST)


def shares(found: list[tuple[int, str]], code: list[Code]) -> dict[str, str]:
    """Of the time in compiled code, in percent."""
    counts = collections.Counter({MATHEMATICS: sum("libm." in library for _, library in found)})
    for file, addresses in code:
        if hits := collections.Counter(at - addresses.start for at, _ in found if at in addresses):
            command = ["llvm-symbolizer", "--output-style=JSON", "--functions=short", "-e", file]
            lines = subprocess.check_output(command, input="\n".join(map(hex, hits)), text=True)
            for count, line in zip(hits.values(), lines.splitlines(), strict=True):
                counts[part_of(json.loads(line)["Symbol"])] += count
    return {p: f"{100 * counts[p] / counts.total():.0f}" for p in (*PARTS, MATHEMATICS, REST)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", choices=TASKS, nargs="+")
    parser.add_argument("--seconds", type=float, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # Once the kernel is imported its cache is fixed, and the usual one mustn't get this code.
        os.environ["XCSLAB_CACHE_DIR"] = folder
        assert "xcs.kernel.compiler.jit" not in sys.modules
        from xcs.state import compilers

        debuginfo.DummyDIBuilder, compilers._MOST_HELPERS = LinesOnly, 0
        for name in arguments.tasks:
            TASKS[name].learner(0)
        code = list(loaded_code(Path(folder)))
        columns = [
            shares(samples(n, arguments.seconds, Path(folder)), code) for n in arguments.tasks
        ]
    rows = ((part, *(column[part] for column in columns)) for part in columns[0])
    table(("Share of the time, in %", *arguments.tasks), *rows)


if __name__ == "__main__":
    main()
