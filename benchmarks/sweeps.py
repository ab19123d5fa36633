"""What the platform costs: throughput, memory, disk, speed-up and the driver's ceiling.

    .venv/bin/python benchmarks/sweeps.py [throughput] [many] [first] [overhead] [speedup] [ceiling]

It needs a quiet machine. `--scale 0.1` tries it out with a tenth of the trials. `--before FOLDER`
also measures the checkout in that folder, part by part.
"""

import argparse
import contextlib
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import psutil

import tracking
import xcs
from experiments.execution.executors import Executor, ExecutorSettings
from experiments.sweep.composer import Composer
from experiments.trials import Plan
from xcs.installation.cores import usable_cores

XCSLAB = str(Path(sys.executable).with_name("xcslab"))
PROBLEMS, FEW_PROBLEMS = 4000, 100
HUNDRED = ["env=mux6", "algorithm.beta=range(0.1,0.3,0.02)", "algorithm.mu=range(0.01,0.06,0.005)"]


class Usage:
    """What a command's processes have taken, by looking at them every half second."""

    def __init__(self) -> None:
        self.driver_mb = self.mlflow_mb = self.all_mb = 0.0
        self._cpu_seconds: dict[int, float] = {}

    @property
    def cpu_seconds(self) -> float:
        """The system wouldn't count Ray's processes, as nobody waits for their ends."""
        return sum(self._cpu_seconds.values())

    def follow(self, driver: psutil.Popen) -> None:
        while driver.poll() is None:
            with contextlib.suppress(psutil.Error):
                self._look(driver)
            with contextlib.suppress(psutil.TimeoutExpired):
                driver.wait(0.5)

    def _look(self, driver: psutil.Popen) -> None:
        together = 0.0
        for process in [driver, *driver.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                self._cpu_seconds[process.pid] = sum(process.cpu_times()[:2])
                memory = process.memory_info()
                together += (memory.rss - memory.shared) / 1e6
                if process is driver:
                    self.driver_mb = max(self.driver_mb, memory.rss / 1e6)
                elif "tracking.mirroring.follower" in process.cmdline():
                    self.mlflow_mb = max(self.mlflow_mb, memory.rss / 1e6)
        self.all_mb = max(self.all_mb, together)


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # exact, but without Ray's processes
    usage: Usage
    folder_mb: float
    files: int
    trials: int
    learning_seconds: float

    def __str__(self) -> str:
        usage = self.usage
        return (
            f"{self.trials:,} trials in {self.seconds:.1f} s, with {usage.cpu_seconds:.0f} s of "
            f"CPU; driver {usage.driver_mb:.0f} MB, MLflow's process {usage.mlflow_mb:.0f} MB, all "
            f"processes {usage.all_mb:.0f} MB without shared libraries; "
            f"folder {self.folder_mb:.0f} MB in {self.files:,} files"
        )


def run(*overrides: str) -> Run:
    """One `xcslab run` from command to prompt, into a new folder and a new MLflow store."""
    with tempfile.TemporaryDirectory() as scratch:
        output, usage = Path(scratch, "results"), Usage()
        env = os.environ | {"MLFLOW_TRACKING_URI": f"sqlite:///{scratch}/mlflow.db"}
        before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
        driver = psutil.Popen(
            [XCSLAB, "run", *overrides, f"output={output}"], env=env, stdout=subprocess.DEVNULL
        )
        usage.follow(driver)
        seconds, after = time.monotonic() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
        if driver.returncode:
            sys.exit(f"xcslab run ended with status {driver.returncode}")
        sizes = [path.stat().st_size for path in output.rglob("*") if path.is_file()]
        learning = [trial.results["cpu_seconds"] for trial in tracking.Folder(output).trials()]
    cpu = sum(after[:2]) - sum(before[:2])
    return Run(seconds, cpu, usage, sum(sizes) / 1e6, len(sizes), len(learning), sum(learning))


def hundred(problems: int, seeds: float) -> list[str]:
    return [*HUNDRED, f"problems={problems}", f"seeds={max(1, round(seeds))}"]


def throughput(scale: float) -> None:
    print(f"{PROBLEMS:,} problems:", run(*hundred(PROBLEMS, 100 * scale)))


def many(scale: float) -> None:
    print(f"{FEW_PROBLEMS} problems:", run(*hundred(FEW_PROBLEMS, 1000 * scale)))


def first(scale: float) -> None:
    """A machine's first sweep, which compiles the learner, starts Ray and makes MLflow's store."""
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, XCSLAB_CACHE_DIR=cache),
    ):
        print("With nothing compiled:", run("env=mux6", "seeds=10", "executor=ray"))


def overhead(scale: float) -> None:
    """Inline, where all CPU is one process's. The start-up is taken off by a run of one seed."""
    for problems in (FEW_PROBLEMS, PROBLEMS):
        few, more = (
            run(*hundred(problems, seeds), "tracking=none", "executor=inline")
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
    try:
        from tracking.storage import batches
    except ImportError:  # an earlier checkout
        return contextlib.nullcontext()
    return mock.patch.object(batches, "FEWEST", batches.Packing.at_pace(1, 64 * 2).fewest)


@contextlib.contextmanager
def _writer() -> Iterator[tracking.Writer]:
    with tempfile.TemporaryDirectory() as scratch, tracking.Writer(scratch, {}) as writer:
        yield writer


def main() -> None:
    parts = {part.__name__: part for part in (throughput, many, first, overhead, speedup, ceiling)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=[*parts, []], help="default: all")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--before", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    xcs.compile()
    for name in arguments.parts or parts:
        if arguments.before:
            print("Before:", flush=True)
            command = [sys.executable, __file__, name, f"--scale={arguments.scale}"]
            env = os.environ | {"PYTHONPATH": str(arguments.before.absolute())}
            subprocess.run(command, env=env, check=True)
            print("Now:", flush=True)
        parts[name](arguments.scale)


if __name__ == "__main__":
    main()
