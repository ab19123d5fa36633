"""Submitting what a sweep still lacks, as one job or as an array with a job that merges it."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import tracking
from experiments import settings
from experiments.errors import Refused
from experiments.execution.running import provenance
from experiments.slurm import commands, places, scripts, submitted
from experiments.sweep import reuse, shards
from experiments.sweep.planning import Sweep
from experiments.text import counted, listed
from experiments.trials import Plan
from tracking import addresses
from tracking.storage.files import write_whole
from tracking.storage.layout import SHARDS


@dataclasses.dataclass(frozen=True)
class Submission:
    """`words` are the arguments of `xcslab run`."""

    sweep: Sweep
    words: Sequence[str]
    request: scripts.Request
    array: scripts.Array | None

    @property
    def output(self) -> Path:
        return self.sweep.output.absolute()

    @property
    def mirror(self) -> dict[str, Any] | None:
        """What a job is told of MLflow. The user's own SQLite store doesn't suit a shared disk."""
        mirror = self.sweep.tracking
        if mirror is None or not settings.names_store(mirror["uri"]):
            return None
        return mirror | {"uri": None} if self.secrets else mirror

    @property
    def secrets(self) -> dict[str, str]:
        """An address with a password reaches the job as a variable, and never stands in a file."""
        uri = self.sweep.tracking and self.sweep.tracking["uri"]
        return {"MLFLOW_TRACKING_URI": uri} if uri and addresses.public(uri) != uri else {}

    def scripts(self, is_stored: bool = False) -> dict[str, str]:
        """The text of each, under its file's name. They run the stored sweep, or else `words`."""
        is_live = self.mirror and not self.array
        dropped = ("output",) if is_live else ("output", "tracking")
        words = [word for word in self.words if not word.lstrip("+~").startswith(dropped)]
        words += [] if is_live else ["tracking=none"]
        if is_live and self.secrets:
            words = [w for w in words if not w.lstrip("+").startswith("tracking.uri=")]
            words.append("tracking.uri=null")
        request = dataclasses.replace(self.request, variables=tuple(self.secrets))
        texts = {"job.sh": scripts.sweep(request, self.output, words, self.array, is_stored)}
        if self.array:
            texts["merge.sh"] = scripts.merge(request, self.output, self.mirror)
        return texts

    def send(self, command_line: Sequence[str]) -> list[str]:
        """Submit what is neither done nor queued. Gives sentences that say what that was."""
        texts, queue = self.scripts(is_stored=True), commands.queued(places.job_name(self.output))
        waiting = list(dict.fromkeys(job.id for job in queue))
        if queue and not (any(job.task is not None for job in queue) and self._is_repeat(texts)):
            raise Refused(
                f"{self.sweep.output} has a job in the queue already ({listed(waiting)}). "
                f"Wait for it, or end it with `scancel --name={places.job_name(self.output)}`"
            )
        self._record(command_line)
        if _trials(self.sweep.plan) <= reuse.done(self.output):
            return []
        # An array leaves MLflow to its merge.
        stored = dataclasses.replace(self.sweep, tracking=None if self.array else self.mirror)
        self._write(places.SWEEP, submitted.as_text(stored))
        paths = {name: self._write(name, text) for name, text in texts.items()}
        if not self.array:
            return [f"Submitted job {commands.submit(paths['job.sh'], **self.secrets)}."]

        tasks = sorted(set(self._unfinished_shards(self.array.size)) - {job.task for job in queue})
        news = []
        if tasks:
            array = f"--array={self.array.of(tasks)}"
            waiting.append(commands.submit(paths["job.sh"], array, **self.secrets))
            news.append(f"Submitted array {waiting[-1]}, with {counted(len(tasks), 'task')}.")
        after = [f"--dependency=afterany:{':'.join(waiting)}"] if waiting else []
        try:
            merging = commands.submit(paths["merge.sh"], *after, **self.secrets)
        except ChildProcessError as error:
            advice = "The job that merges the shards isn't queued; type the same command again."
            raise ChildProcessError(" ".join([*news, advice, str(error)])) from None
        return [*news, f"Job {merging} will merge the shards."]

    def _is_repeat(self, texts: Mapping[str, str]) -> bool:
        """Whether the tasks in the queue run this very sweep, cut into as many shards."""
        queued = self.output / places.JOBS / "job.sh"
        text = os.fsdecode(queued.read_bytes()) if queued.exists() else ""
        return scripts.command_of(text) == scripts.command_of(texts["job.sh"])

    def _record(self, command_line: Sequence[str]) -> None:
        """With the whole plan in it, the folder can always tell which trials it lacks."""
        with tracking.Writer(self.output, provenance(command_line, self.sweep.config)) as writer:
            reuse.record(writer, self.sweep.plan, self.sweep.named)

    def _unfinished_shards(self, among: int) -> list[int]:
        whole = reuse.done(self.output)
        unfinished = []
        for number, share in enumerate(shards.shares(self.sweep.plan, among)):
            own = self.output / SHARDS / shards.Shard(number, among).name
            if not _trials(share) <= whole and not _trials(share) - whole <= reuse.done(own):
                unfinished.append(number)
        return unfinished

    def _write(self, name: str, text: str) -> Path:
        path = self.output / places.JOBS / name
        write_whole(path, os.fsencode(text))  # a task that is running may read it
        return path


def _trials(plan: Plan) -> set[tuple[str, int]]:
    return {(one.id, seed) for one, seeds in plan for seed in seeds}
