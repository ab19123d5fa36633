"""A sweep, run into its results folder."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tracking
import xcs
from experiments.execution.executors import Executor, Outcome, interrupts
from experiments.execution.mlflow_analysis import ANALYSIS
from experiments.sweep import reuse
from experiments.sweep.planning import Sweep
from experiments.text import tell
from tracking.mirroring.live import Follower
from xcs import user_code
from xcs.installation.version import source_hash


def provenance(command_line: Sequence[str], config: Mapping[str, Any]) -> dict[str, Any]:
    """The record of a command that starts now, with this engine."""
    return tracking.provenance(command_line, config, source_hash(), xcs.RESULTS_VERSION)


@contextlib.contextmanager
def recording(sweep: Sweep, command_line: Sequence[str]) -> Iterator[tracking.Writer]:
    """The sweep's folder, held for writing, and mirrored in MLflow if the sweep says so."""
    with _recorded(sweep, command_line) as (writer, _):
        yield writer


@contextlib.contextmanager
def finished(
    sweep: Sweep,
    command_line: Sequence[str],
    progress: bool = True,
    follower: Follower | None = None,
) -> Iterator[Outcome]:
    """Run the trials that the sweep's folder doesn't hold yet.

    The `with` block begins once the folder is whole. MLflow catches up meanwhile.
    """
    with _recorded(sweep, command_line, follower) as (writer, mirror):
        with Executor(sweep.executor) as executor:
            reuse.record(writer, sweep.plan, sweep.named)
            outcome = executor.run(sweep.plan, writer, progress=progress)
        writer.close()
        if mirror:
            mirror.conclude()
        with interrupts.never_lost():
            yield outcome
        # Only a command has a process of its own to draw in. That trusts the sweep's code, which
        # a report would then run, and which may crash.
        has_code = any(code for one, _ in sweep.plan for code in user_code.within(one.spec))
        if mirror and follower and outcome.done and not has_code:
            with interrupts.never_lost():
                mirror.help_to_draw()


def run_sweep(sweep: Sweep, command_line: Sequence[str], progress: bool = True) -> Outcome:
    """The same, for a caller that has nothing to do until MLflow has caught up."""
    with finished(sweep, command_line, progress) as outcome:
        return outcome


@contextlib.contextmanager
def _recorded(
    sweep: Sweep, command_line: Sequence[str], follower: Follower | None = None
) -> Iterator[tuple[tracking.Writer, tracking.Mirror | None]]:
    with tracking.Writer(sweep.output, provenance(command_line, sweep.config)) as writer:
        tell(*writer.warnings)
        if sweep.tracking is None:
            if follower:
                follower.end()
            yield writer, None
            return
        mirror = tracking.Mirror(writer, **sweep.tracking, analysis=ANALYSIS, follower=follower)
        try:
            with mirror:
                yield writer, mirror
        finally:
            if mirror.is_concluded:
                tell(mirror.message)
