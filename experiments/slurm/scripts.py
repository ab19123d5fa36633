"""The job scripts. A user's text in them is quoted, both for the shell and for `sbatch`."""

import dataclasses
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from experiments.errors import Refused
from experiments.slurm import places
from tracking.storage.layout import SHARDS

# -P keeps a user's own experiments.py, in the working folder, from replacing ours.
_PYTHON = shlex.join([sys.executable, "-P", "-m"])
_XCSLAB = f"{_PYTHON} experiments.cli"
# A job is warned this long before its time limit, to save its trials. A short one is warned later.
_WARNING_SECONDS = 120
_TIME = re.compile(r"(?:([0-9]+)-)?([0-9]+)(?::([0-9]+))?(?::([0-9]+))?")


@dataclasses.dataclass(frozen=True)
class Request:
    """What to ask Slurm for. None leaves a choice to the cluster."""

    partition: str | None
    nodes: int
    cores: int
    time: str | None
    mem: str | None
    further: Sequence[str]
    # How many seconds the nodes may take to join Ray.
    patience: float
    # The variables that the job must inherit.
    variables: Sequence[str] = ()


class Array(NamedTuple):
    """How many tasks there are, and how many of them may run at once."""

    size: int
    at_once: int | None

    @classmethod
    def parse(cls, text: str) -> "Array":
        if not (match := re.fullmatch("([1-9][0-9]*)(?:%([1-9][0-9]*))?", text)):
            raise Refused(f"--array: must be a count, as in 100 or 100%10, not {text!r}")
        return cls(int(match[1]), int(match[2]) if match[2] else None)

    def of(self, tasks: Sequence[int]) -> str:
        """These of its tasks, as in `0-3,7%2`."""
        have = set(tasks)
        firsts = [n for n in tasks if n - 1 not in have]
        lasts = [n for n in tasks if n + 1 not in have]
        spans = (f"{a}-{b}" if a < b else str(a) for a, b in zip(firsts, lasts, strict=True))
        return ",".join(spans) + (f"%{self.at_once}" if self.at_once else "")


def sweep(
    request: Request, output: Path, words: Sequence[str], array: Array | None, is_stored: bool
) -> str:
    """The script that runs `xcslab run WORDS`, or one shard of it in each task of an array."""
    options = {
        "nodes": request.nodes,
        "ntasks-per-node": 1,
        "cpus-per-task": request.cores,
        "signal": f"B:USR1@{warning(request.time)}",
        "requeue": None,
        "no-kill": None,  # The other nodes go on if one fails.
    }
    folder, more = shlex.quote(str(output)), ""
    if array:
        options["array"] = array.of(range(array.size))
        folder = f'{shlex.quote(str(output / SHARDS))}/"$SLURM_ARRAY_TASK_ID"-of-{array.size}'
        more = f' shard="$SLURM_ARRAY_TASK_ID"/{array.size}'
    job = f"exec {_PYTHON} experiments.slurm.job {folder} {request.patience:g}"
    log = "%A_%a" if array else "%j"
    lines = [f"{job} \\\n  {shlex.join(words)}{more}"]
    if is_stored:
        stored = shlex.quote(str(output / places.JOBS / places.SWEEP))
        lines.insert(0, f"export {places.IN_A_JOB}={stored}")
    return _script(request, output, options, log, lines)


def merge(request: Request, output: Path, tracking: Mapping[str, Any] | None) -> str:
    """The script that joins an array's shards, and copies them to MLflow if there is a store."""
    folder = shlex.quote(str(output))
    lines = [f"{_XCSLAB} {places.merge_command(output)} || status=$?"]
    if tracking:
        flags = [f"--{key}={value}" for key, value in tracking.items() if value]
        lines.append(f"{_XCSLAB} track {folder} {shlex.join(flags)}")
    lines.append('exit "${status:-0}"')
    return _script(request, output, {"nodes": 1, "cpus-per-task": 1}, "%j-merge", lines)


def _script(
    request: Request, output: Path, own: Mapping[str, object], log: str, lines: Sequence[str]
) -> str:
    if "\\" in str(output):  # sbatch would then fill in no %j
        raise Refused(f"output: Slurm can't write logs to a path with a backslash, as in {output}")
    given = {"partition": request.partition, "time": request.time, "mem": request.mem}
    given["export"] = "ALL" if request.variables else None
    options = {
        "job-name": places.job_name(output),
        **{name: value for name, value in given.items() if value},
        **own,
        "output": f"{str(output / places.JOBS).replace('%', '%%')}/{log}.log",
        "open-mode": "append",
    }
    directives = [_directive(name, value) for name, value in options.items()]
    for option in request.further:
        name, has_value, value = option.removeprefix("--").partition("=")
        if not re.fullmatch("[a-z][a-z-]+", name):
            raise Refused(f"--sbatch: takes a long option of sbatch, as in qos=low, not {option!r}")
        if name in {*options, "array", "partition", "time", "dependency"}:
            raise Refused(f"--sbatch: xcslab sets {name} itself; `xcslab submit --help` says how")
        directives.append(_directive(name, value if has_value else None))
    start = ["set -eu", f"cd {shlex.quote(str(Path.cwd()))}"]
    start += [f': "${{{name}:?must be set when you run sbatch}}"' for name in request.variables]
    return "\n".join(["#!/bin/bash", *directives, *start, *lines, ""])


def _directive(name: str, value: object) -> str:
    if value is None:
        return f"#SBATCH --{name}"
    text = str(value)
    if not text.isprintable():
        raise Refused(f"{name}: a job script can't hold the control character in {text!r}")
    if not re.fullmatch(r"[\w%@:,./=+-]+", text):
        text = '"{}"'.format(re.sub(r'(["\\])', r"\\\1", text))
    return f"#SBATCH --{name}={text}"


def warning(limit: str | None) -> int:
    """How many seconds before its time limit a job stops, to save its trials."""
    # Slurm rounds a limit up to whole minutes, and takes 0 for none.
    total = 0 if limit is None else seconds(limit)
    return min(_WARNING_SECONDS, max(total, 60) // 4) if total else _WARNING_SECONDS


def seconds(time: str) -> int:
    """Of a span of time as Slurm writes it."""
    match = _TIME.fullmatch(time)
    if not match:
        raise Refused(f"--time: must be MINUTES, HOURS:MM:SS or DAYS-HOURS, not {time!r}")
    days, *parts = match.groups()
    units = (3600, 60, 1) if days or parts[2] else (60, 1, 0)
    return 86_400 * int(days or 0) + sum(u * int(n or 0) for u, n in zip(units, parts, strict=True))


def options_of(script: str) -> list[str]:
    """What a script asks Slurm for, as arguments of `sbatch`."""
    directives = script.partition("\nset -eu\n")[0].split("\n")[1:]
    return [shlex.split(line)[1] for line in directives]


def command_of(script: str) -> str:
    """What a sweep's script runs, whatever it asks Slurm for."""
    return script.partition("\nset -eu\n")[2]
