"""Provenance: who ran what, where, and with which versions."""

import datetime
import functools
import importlib.metadata
import os
import platform
import socket
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tracking.addresses import public_command, public_record

_PACKAGES = ("xcslab", "numba", "llvmlite", "numpy", "ray", "hydra-core", "mlflow", "pyarrow")
_USED_BY_A_TRIAL = ("xcslab", "numba", "llvmlite", "numpy", "gymnasium")


def provenance(
    command: Iterable[str], config: Mapping[str, Any], source_hash: str, results_version: int
) -> dict[str, Any]:
    """The record of an invocation, one use of a command, that starts now in this process."""
    return {
        "started": now(),
        "command": public_command(command),
        "config": public_record(config),
        "source_hash": source_hash,
        "results_version": results_version,
        "versions": {"python": platform.python_version()} | {n: _version(n) for n in _PACKAGES},
        "git": _git_state(),
        "host": socket.gethostname(),
        "platform": _platform(),
    }


@functools.cache
def machine() -> dict[str, str]:
    """The node that this process runs on, with all about it that might change a trial's result."""
    versions = {name: version for name in _USED_BY_A_TRIAL if (version := _version(name))}
    return {"node": node_name(), **_platform(), "python": platform.python_version(), **versions}


def node_name() -> str:
    """What this machine is called on its cluster."""
    return os.environ.get("SLURMD_NODENAME") or socket.gethostname()


def now() -> str:
    """The time in UTC, in ISO 8601."""
    return datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds")


def _platform() -> dict[str, str]:
    return {
        "system": platform.system(),
        "machine": platform.machine(),
        "processor": _processor(),
        "libc": " ".join(platform.libc_ver()).strip(),
    }


def _version(package: str) -> str | None:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:
        return None


def _git_state() -> dict[str, Any] | None:
    """The commit of the repository that the user works in, and whether they have edited it."""
    try:
        # The working folder may be someone else's, and its settings can name programs to run.
        scoped = (line.partition("\t") for line in _git("config --list --name-only --show-scope"))
        own = (key for scope, _, key in scoped if scope not in ("system", "global"))
        off = [key for key in own if key.startswith("filter.")]
        lines = _git("status --porcelain=v2 --branch -uno --ignore-submodules=dirty", off)
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    commit = next((line.split()[-1] for line in lines if line.startswith("# branch.oid")), None)
    return {"commit": commit, "dirty": any(not line.startswith("#") for line in lines)}


def _git(words: str, off: Sequence[str] = ()) -> list[str]:
    """Git's answer, with some settings emptied. It may neither write nor fetch."""
    variables = {"GIT_OPTIONAL_LOCKS": "0", "GIT_ALLOW_PROTOCOL": "none"}
    inherited = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    variables["GIT_CONFIG_COUNT"] = str(inherited + len(off))
    for number, key in enumerate(off, inherited):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": ""}
    answer = subprocess.run(
        ["git", "-c", "core.fsmonitor=false", *words.split()],
        env=os.environ | variables,
        capture_output=True,
        check=True,
        timeout=10,
    )
    return os.fsdecode(answer.stdout).split("\n")[:-1]


def _processor() -> str:
    try:
        with Path("/proc/cpuinfo").open() as file:
            return next(line.partition(":")[2].strip() for line in file if "model name" in line)
    except (OSError, StopIteration):
        return platform.processor()
