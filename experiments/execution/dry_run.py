"""What a sweep would cost, from the first moments of some of its configurations."""

import collections
import dataclasses
import itertools
import math
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import tracking
from experiments import trials
from experiments.execution.executors.executor import RAY_SECONDS
from experiments.execution.executors.progress import duration
from experiments.execution.executors.worker import Clock, Order, Task, Worker
from experiments.sweep import reuse
from experiments.sweep.planning import Sweep
from experiments.text import counted
from tracking.records import last_line
from xcs.installation.cores import usable_cores

_MOST_PROBES = 20
# The CPU seconds of all probes together, and the least and the most of one.
_SECONDS = 10.0
_SHORTEST, _LONGEST = 0.1, 1.0
_SLICE_SECONDS = 0.01

_Missing = list[tuple[tracking.Configuration, int]]


class _Probe(NamedTuple):
    """The start of one trial: the CPU seconds after some problems, and what it would store."""

    problems: list[int]
    seconds: list[float]
    size: int
    error: str | None = None

    def cost(self, budget: int) -> float:
        """The CPU seconds for a whole trial, if it keeps the pace of the probe's last third.

        The mean pace would mislead: a maze's first problems take ten times the steps of its later.
        """
        recent = self.problems[-1] * 2 / 3
        before, within = np.interp([recent, budget], self.problems, self.seconds)
        pace = (self.seconds[-1] - before) / (self.problems[-1] - recent)
        return float(within + max(0, budget - self.problems[-1]) * pace)


def estimate(sweep: Sweep, clock: Clock = time) -> str:
    """The count of trials, and a rough time and size of those that are yet to run."""
    done = reuse.done(sweep.output)
    missing = [(one, sum((one.id, s) not in done for s in seeds)) for one, seeds in sweep.plan]
    missing = [(one, count) for one, count in missing if count]
    total, left = sum(len(seeds) for _, seeds in sweep.plan), sum(n for _, n in missing)
    counts = (
        f"{counted(len(sweep.plan), 'configuration')}, {counted(total, 'trial')}: "
        f"{total - left:,} done, {left:,} to run, into {sweep.output}"
    )
    return "\n".join([counts, *_costs(sweep, missing, clock)]) if left else counts


def _costs(sweep: Sweep, missing: _Missing, clock: Clock) -> Iterator[str]:
    seconds = longest = size = guessed = 0.0
    errors: dict[str, None] = {}
    for members, tried in _probed(missing, clock):
        errors |= {probe.error: None for probe in tried if probe.error}
        probes = [probe for probe in tried if not probe.error]
        if not probes:
            continue
        budgets: collections.Counter[int] = collections.Counter()
        for configuration, count in members:
            budgets[trials.budget(configuration.spec).size] += count
        for (budget, count), probe in itertools.product(budgets.items(), probes):
            each, weight = probe.cost(budget), count / len(probes)
            seconds, longest = seconds + weight * each, max(longest, each)
            guessed += weight * max(0, each - probe.seconds[-1])
            size += weight * probe.size
    if seconds:
        yield f"time: about {duration(seconds)} of CPU{_waiting(sweep, seconds, longest)}"
        if guessed > seconds / 2:
            yield (
                "      Only the trials' starts were timed. Where problems get shorter with "
                "learning, as in a maze, it can be several times less."
            )
        yield f"disk: about {size / 1e6:,.1f} MB, without MLflow's copy"
    yield from (f"A trial failed as it was timed, and isn't counted: {error}" for error in errors)


def _probed(missing: _Missing, clock: Clock) -> Iterator[tuple[_Missing, list[_Probe]]]:
    """The configurations of each algorithm and environment, with probes of some of them."""
    kinds: dict[tuple[str, str], _Missing] = collections.defaultdict(list)
    for entry in missing:
        kinds[entry[0].settings["algorithm"], entry[0].settings["env"]].append(entry)
    # Drawn at random, since every n-th point of a grid may share one value of a key.
    most, draw = max(1, _MOST_PROBES // len(kinds)), random.Random(0)
    samples = [draw.sample(members, min(most, len(members))) for members in kinds.values()]
    seconds = min(max(_SECONDS / sum(map(len, samples)), _SHORTEST), _LONGEST)
    for members, sample in zip(kinds.values(), samples, strict=True):
        yield members, [_probe(one, seconds, clock) for one, _ in sample]


def _probe(configuration: tracking.Configuration, most_seconds: float, clock: Clock) -> _Probe:
    key, worker = configuration.id, Worker(clock=clock)
    task = Task(trials.trial_id(key, 0), key, 0)
    order = Order([task], {key: configuration.spec}, _SLICE_SECONDS, checkpoint_every=math.inf)
    # What happens only once, such as compiling a user's operator, would else count for every trial.
    if not worker.work(order._replace(seconds=0)).trials:
        worker.cut_short()
    order = order._replace(specs={})
    problems, seconds, began = [0], [0.0], clock.thread_time()
    while True:
        report = worker.work(order)
        problems.append(problems[-1] + report.problems)
        seconds.append(clock.thread_time() - began)
        if report.trials or seconds[-1] >= most_seconds:
            break
    trial = report.trials[0] if report.trials else worker.cut_short()
    if trial.error:
        return _Probe([], [], 0, last_line(trial.error))
    # A file's own headers are shared by many trials, so they are taken off.
    curves, rules = ({k: v[:1] for k, v in part.items()} for part in (trial.curves, trial.rules))
    size = _bytes(trial) - _bytes(dataclasses.replace(trial, curves=curves, rules=rules))
    return _Probe(problems, seconds, size)


def _bytes(trial: tracking.Trial) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        with tracking.Writer(scratch, {}) as writer:
            writer.add(trial)
        return sum(path.stat().st_size for path in Path(scratch).rglob("*.parquet"))


def _waiting(sweep: Sweep, seconds: float, longest: float) -> str:
    executor = sweep.executor
    if executor.kind == "inline" or (executor.address and not executor.workers):
        return ""
    workers = executor.workers or usable_cores()
    wall = RAY_SECONDS + max(seconds / workers, longest)
    if executor.kind == "auto" and not executor.address and wall > seconds:
        return ""
    return f", or {duration(wall)} with {counted(workers, 'worker')}"
