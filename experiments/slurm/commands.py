"""Calling Slurm's own commands."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from experiments.errors import Refused
from experiments.slurm import scripts

_DROPPED = re.compile(
    "SQUEUE_.*"  # would filter the queue
    "|SBATCH_(ARRAY_INX|ERROR|WAIT)"  # would repeat a job, divert its log, or wait for its end
    "|SLURM_(MEM_PER|ARRAY)_.*"  # those of a job that submits would pass for the new job's own
)


class Queued(NamedTuple):
    """A job that waits or runs. `task` is its index in an array."""

    id: str
    task: int | None


def ask(program: str, *words: str, **more: str) -> str:
    """What a command prints. If it fails, the error has its own words. `more` are variables."""
    if not shutil.which(program):
        raise Refused(
            f"there is no `{program}` here. Submit on a login node of a Slurm cluster, "
            "or see the script with --print"
        )
    variables = {k: v for k, v in os.environ.items() if not _DROPPED.fullmatch(k)}
    answer = subprocess.run([program, *words], capture_output=True, text=True, env=variables | more)
    if answer.returncode:
        raise ChildProcessError(f"{program} failed: {' '.join(answer.stderr.split())}")
    return answer.stdout.strip()


def submit(script: Path, *options: str, **variables: str) -> str:
    """The new job's id."""
    # Variables such as SBATCH_PARTITION override a script's options, but not the command line's.
    words = ["--parsable", *scripts.options_of(os.fsdecode(script.read_bytes())), *options]
    if not (answer := ask("sbatch", *words, str(script), **variables)):
        raise ChildProcessError("sbatch accepted the script, but queued no job.")
    return answer.splitlines()[-1].partition(";")[0]


def queued(name: str) -> list[Queued]:
    """This user's unfinished jobs of a name, in hidden partitions too."""
    options = ["--all", "--array", f"--user={os.getuid()}", f"--name={name}"]
    rows = map(str.split, ask("squeue", *options, "--noheader", "--format=%F %K").splitlines())
    return [Queued(id, int(task) if task.isdecimal() else None) for id, task in rows]
