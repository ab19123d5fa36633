"""What sweeps cost, and how that compares with the last release.

    .venv/bin/python benchmarks/sweeps.py [PART ...] [--rounds 3] [--scale 0.1]

These parts take turns with the release: `grid` takes half a minute a round, and `many` and
`throughput` take two minutes each. `overhead`, `speedup` and `ceiling` measure this checkout once,
in a minute or two each. It needs a quiet machine. `--scale 0.1` tries a tenth of the trials.
"""

import argparse
import atexit
import contextlib
import functools
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import psutil
import release
from speed import table

import tracking
import xcs
from experiments.execution.executors import Executor, ExecutorSettings
from experiments.sweep.composer import Composer
from experiments.trials import Plan
from tracking.mirroring import connection
from tracking.mirroring.target import Store
from tracking.storage import batches
from xcs.installation.cores import usable_cores

XCSLAB = str(Path(sys.executable).with_name("xcslab"))
PROBLEMS, FEW_PROBLEMS = 4000, 100
HUNDRED = ["env=mux6", "algorithm.beta=range(0.1,0.3,0.02)", "algorithm.mu=range(0.01,0.06,0.005)"]
GRID = ["env=mux11", "algorithm.beta=0.1,0.2,0.3", "algorithm.mu=0.01,0.02,0.04,0.08"]
# The first fields of a `Run`.
SHOWN = (
    "seconds until the answer",
    "seconds until the prompt",
    "MB in all processes",
    "MB in the driver",
    "MB in MLflow's process",
    "MB in the folder",
)


class Run(NamedTuple):
    answer_seconds: float
    seconds: float
    all_mb: float
    driver_mb: float
    mlflow_mb: float
    folder_mb: float
    cpu_seconds: float  # without Ray's processes, as nobody waits for their ends
    learning_seconds: float
    trials: int


def megabytes(driver: psutil.Process) -> tuple[float, float, float]:
    """What all of a command's processes hold now, and of that the driver and MLflow's process.

    A process counts with its resident memory, less the part that files back, such as libraries.
    """
    together = own = mlflow = 0.0
    with contextlib.suppress(psutil.Error):
        for process in [driver, *driver.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                memory = process.memory_info()
                together += (held := (memory.rss - memory.shared) / 1e6)
                if process is driver:
                    own = held
                elif "tracking.mirroring.follower" in process.cmdline():
                    mlflow = held
    return together, own, mlflow


def run(source: Path, *overrides: str) -> Run:
    """One `xcslab run` from command to prompt, into a new folder and an empty MLflow store."""
    with tempfile.TemporaryDirectory() as scratch:
        output, peaks = Path(scratch, "results"), (0.0, 0.0, 0.0)
        store = shutil.copy(_empty_store(), Path(scratch, "mlflow.db"))
        env = release.environment(source)
        env |= {"MLFLOW_TRACKING_URI": f"sqlite:///{store}", "PYTHONUNBUFFERED": "1"}
        command = [XCSLAB, "run", *overrides, f"output={output}"]
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        with (
            tempfile.TemporaryFile("w+") as errors,
            psutil.Popen(command, env=env, stdout=subprocess.PIPE, stderr=errors) as driver,
            ThreadPoolExecutor(1) as reader,
        ):
            # The output ends when the command does.
            printed = reader.submit(lambda: [time.monotonic() for _ in driver.stdout])
            while wait([printed], timeout=0.5).not_done:
                peaks = tuple(map(max, peaks, megabytes(driver)))
            status, seconds = driver.wait(), time.monotonic() - began
            errors.seek(0)
            news = errors.read()
        if status or not ("tracking=none" in overrides or "The runs are in MLflow" in news):
            sys.exit(f"xcslab run ended with status {status}:\n{news}")
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - sum(before[:2])
        size = sum(path.stat().st_size for path in output.rglob("*") if path.is_file()) / 1e6
        learning = [trial.results["cpu_seconds"] for trial in tracking.Folder(output).trials()]
    answered = printed.result()[-1] - began
    return Run(answered, seconds, *peaks, size, cpu, sum(learning), len(learning))


@functools.cache
def _empty_store() -> Path:
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    store = Store.at(folder / "mlflow.db")
    connection.connect(store)
    connection.settle(store)
    return folder / "mlflow.db"


def compare(title: str, overrides: Sequence[str], rounds: int) -> None:
    for source in (release.checkout(), release.HERE):  # compiles the engine, and Python's bytecode
        run(source, "env=mux6")
    figures = release.each_in_turn(lambda source: run(source, *overrides)[: len(SHOWN)], rounds)
    rows = [(name, *release.compared(pairs)) for name, pairs in zip(SHOWN, figures, strict=True)]
    table((title, "in 0.2.0", "now", "times as much in 0.2.0"), *rows)


def hundred(problems: int, seeds: float) -> list[str]:
    return [*HUNDRED, f"problems={problems}", f"seeds={max(1, round(seeds))}"]


def grid(scale: float, rounds: int) -> None:
    compare("A grid of short trials", [*GRID, f"seeds={max(1, round(8 * scale))}"], rounds)


def many(scale: float, rounds: int) -> None:
    compare(f"Trials of {FEW_PROBLEMS} problems", hundred(FEW_PROBLEMS, 1000 * scale), rounds)


def throughput(scale: float, rounds: int) -> None:
    compare(f"Trials of {PROBLEMS:,} problems", hundred(PROBLEMS, 100 * scale), rounds)


def overhead(scale: float) -> None:
    """Inline, where all CPU is one process's. The start-up is taken off by a run of one seed."""
    for problems in (FEW_PROBLEMS, PROBLEMS):
        few, more = (
            run(release.HERE, *hundred(problems, seeds), "tracking=none", "executor=inline")
            for seeds in (1, 1 + 100 * scale)
        )
        each = (more.cpu_seconds - few.cpu_seconds) / (more.trials - few.trials)
        learning = (more.learning_seconds - few.learning_seconds) / (more.trials - few.trials)
        print(
            f"CPU for a trial of {problems:,} problems: {learning * 1e3:.2f} ms of learning, "
            f"and {(each - learning) * 1e3:.2f} ms for all else"
        )


def speedup(scale: float) -> None:
    cores = usable_cores()
    seeds = cores * max(1, round(20 * scale))
    plan = Composer().sweep(["env=mux20", "problems=1e6", f"seeds={seeds}"]).plan
    warm_up = Composer().sweep(["env=mux20", "problems=4e6", f"seeds={cores}"]).plan
    seconds = {}
    for kind in ("inline", "ray"):
        with Executor(ExecutorSettings(kind=kind)) as executor, _writer() as writer:
            xcs.compile() if kind == "inline" else executor.run(warm_up, progress=False)
            writer.plan(plan)
            began = time.monotonic()
            executor.run(plan, writer, progress=False)
            seconds[kind] = time.monotonic() - began
    gain = seconds["inline"] / seconds["ray"]
    print(
        f"{seeds} trials of {seconds['inline'] / seeds:.1f} s on {cores} running actors: "
        f"{gain:.2f} times as fast as inline, {gain / cores:.0%} of the ideal"
    )


def ceiling(scale: float) -> None:
    """The driver's own CPU for a trial: it can't record more trials a second than fit into that."""
    short, longer = (
        Composer().sweep(hundred(problems, 100 * scale)).plan
        for problems in (FEW_PROBLEMS, PROBLEMS)
    )
    singles = [[(one, [seed])] for one, seeds in longer for seed in seeds[:10]]
    with Executor(ExecutorSettings(kind="ray")) as executor:

        def measure(what: str, plans: list[Plan]) -> None:
            with _writer() as writer:
                writer.plan([entry for plan in plans for entry in plan])
                began = time.process_time()
                done = sum(executor.run(plan, writer, progress=False).done for plan in plans)
                writer.close()
                rate = done / (time.process_time() - began)
            print(f"Ceiling, {what}: {rate:,.0f} trials a second", flush=True)

        with _writer() as warming:  # starts the actors, and imports what writing needs
            executor.run(short[:20], warming, progress=False)
        with _packing_as_for_many_workers():
            measure(f"{FEW_PROBLEMS} problems", [short])
            measure(f"{PROBLEMS:,} problems", [longer])
        measure("one trial to a report", singles)


def _packing_as_for_many_workers() -> contextlib.AbstractContextManager[object]:
    """A driver of two workers has time to spare, and leaves more trials to its journal."""
    return mock.patch.object(batches, "FEWEST", batches.Packing.at_pace(1, 64 * 2).fewest)


@contextlib.contextmanager
def _writer() -> Iterator[tracking.Writer]:
    with tempfile.TemporaryDirectory() as scratch, tracking.Writer(scratch, {}) as writer:
        yield writer


def main() -> None:
    in_turn = {part.__name__: part for part in (grid, many, throughput)}
    alone = {part.__name__: part for part in (overhead, speedup, ceiling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*in_turn, *alone, []], help="default: all")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1.0)
    arguments = parser.parse_args()
    for name in arguments.parts or [*in_turn, *alone]:
        if name in in_turn:
            in_turn[name](arguments.scale, arguments.rounds)
        else:
            xcs.compile()
            alone[name](arguments.scale)


if __name__ == "__main__":
    main()
