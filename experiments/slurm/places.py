"""Where a submitted sweep keeps its scripts, its logs and its shards, within its results folder."""

import hashlib
import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from tracking.storage.layout import SHARDS

JOBS = "slurm"
SWEEP = "sweep.json"
# A variable that is set within a job. It names the file of the sweep, unless the job was printed.
IN_A_JOB = "XCSLAB_SUBMITTED"


def job_name(output: Path) -> str:
    """The same for every job of one folder, so that Slurm's queue shows if it has one."""
    whole = output.resolve()
    name = re.sub(r"[^A-Za-z0-9.]+", "-", whole.name)[:30]
    return f"{name}-{hashlib.sha256(bytes(whole)).hexdigest()[:6]}"


def shard_folders(output: Path) -> list[Path]:
    """Those that a job has begun to write."""
    return sorted(marker.parent for marker in (output / SHARDS).glob("*-of-*/xcslab.json"))


def is_shard_of(path: Path, outputs: Iterable[Path]) -> bool:
    return path.parent.name == SHARDS and path.parent.parent in outputs


def merge_command(output: Path) -> str:
    """The arguments of `xcslab` that join an array's shards, for a shell."""
    return f"merge {shlex.quote(str(output / SHARDS))}/*-of-*/ --output {shlex.quote(str(output))}"
