"""Calling Slurm's own commands."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from experiments.errors import Refused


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
    # These would override a script's options, or change what squeue prints.
    ours = {"SBATCH_JOB_NAME", "SBATCH_ARRAY_INX", "SBATCH_SIGNAL", "SBATCH_NO_REQUEUE"}
    variables = {k: v for k, v in os.environ.items() if k not in ours and "SQUEUE_" not in k}
    answer = subprocess.run([program, *words], capture_output=True, text=True, env=variables | more)
    if answer.returncode:
        raise ChildProcessError(f"{program} failed: {' '.join(answer.stderr.split())}")
    return answer.stdout.strip()


def submit(script: Path, *options: str, **variables: str) -> str:
    """The new job's id."""
    if not (answer := ask("sbatch", "--parsable", *options, str(script), **variables)):
        raise ChildProcessError("sbatch accepted the script, but queued no job.")
    return answer.splitlines()[-1].partition(";")[0]


def queued(name: str) -> list[Queued]:
    """This user's unfinished jobs of a name."""
    options = ["--noheader", "--array", f"--user={os.getuid()}", f"--name={name}", "--format=%F %K"]
    rows = map(str.split, ask("squeue", *options).splitlines())
    return [Queued(id, int(task) if task.isdecimal() else None) for id, task in rows]
