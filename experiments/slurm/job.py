"""What a job runs: its sweep, over Ray if it has several nodes, and again after its time limit.

    python -m experiments.slurm.job FOLDER PATIENCE OVERRIDES...

Slurm sends SIGUSR1 shortly before the limit. The sweep then saves its trials, and the job puts
itself back into the queue.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import tracking
from experiments.errors import INTERRUPTED, Refused
from experiments.slurm import commands, places, scripts
from experiments.text import quoted
from tracking.storage import checkpoints

_MOST_EARLY = 60


class Job:
    def __init__(self, folder: Path, patience: float, words: Sequence[str]) -> None:
        self._folder, self._patience = folder, patience
        self._words = [*words, f"output={quoted(str(folder))}"]
        self._is_warned = self._is_ending = False
        self._stop_at: float | None = None

    def run(self) -> int:
        signal.signal(signal.SIGUSR1, lambda *_: setattr(self, "_is_warned", True))
        # When it ends a job, Slurm tells every process. The sweep needs time to save its trials.
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "_is_ending", True))
        before = self._progress()
        status = self._sweep()
        if not self._is_late() or self._is_ending or status not in (INTERRUPTED, -signal.SIGTERM):
            return status
        if self._progress() == before:
            raise ChildProcessError(
                "The time limit came before any trial had ended or been saved, so the job isn't "
                "queued again. Submit it with a longer --time."
            )
        print("The time limit is near, so the job goes back into the queue.", file=sys.stderr)
        commands.ask("scontrol", "requeue", _own_id())
        return 0

    def _sweep(self) -> int:
        with contextlib.ExitStack() as stack:
            words, cluster = self._words, None
            if int(os.environ.get("SLURM_JOB_NUM_NODES", 1)) > 1:
                from experiments.slurm import ray_cluster

                cluster = stack.enter_context(ray_cluster.started(self._patience))
                words = [*words, f"executor.address={quoted(cluster.address)}"]
            command = [sys.executable, "-P", "-m", "experiments.cli", "run", *words]
            sweep = subprocess.Popen(command, env={places.IN_A_JOB: "", **os.environ})
            is_lost = False
            while sweep.poll() is None and not (self._is_late() or self._is_ending or is_lost):
                is_lost = cluster is not None and not cluster.is_up()
                time.sleep(0.2)
            if not self._is_ending:  # A second signal would keep it from saving.
                sweep.terminate()
            status = sweep.wait()
        if is_lost and not self._is_ending:
            raise ChildProcessError("Ray has ended, so the sweep was stopped. Submit it again.")
        return status

    def _is_late(self) -> bool:
        """Slurm may warn a minute early, so it is asked how much time is really left."""
        if self._is_warned and self._stop_at is None:
            self._stop_at = time.monotonic()
            with contextlib.suppress(OSError, Refused, ValueError):
                asked = "--noheader", f"--job={_own_id()}", "--format=%L %l"
                left, limit = commands.ask("squeue", *asked).split()
                self._stop_at += min(scripts.seconds(left) - scripts.warning(limit), _MOST_EARLY)
        return self._stop_at is not None and time.monotonic() >= self._stop_at

    def _progress(self) -> tuple[int, set[str]]:
        """It changes whenever a trial is done or a checkpoint is replaced."""
        try:
            done = tracking.Folder(self._folder).total().done
        except tracking.FolderError:  # The sweep will make it, or say what is wrong.
            return 0, set()
        return done, {path.name for path in checkpoints.files(self._folder)}


def _own_id() -> str:
    # An array's last task has the id of the whole array.
    if task := os.environ.get("SLURM_ARRAY_TASK_ID"):
        return f"{os.environ['SLURM_ARRAY_JOB_ID']}_{task}"
    return os.environ["SLURM_JOB_ID"]


if __name__ == "__main__":
    try:
        sys.exit(Job(Path(sys.argv[1]), float(sys.argv[2]), sys.argv[3:]).run())
    except (OSError, Refused) as error:
        sys.exit(f"xcslab: {error}")
