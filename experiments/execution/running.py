"""A sweep, run into its results folder."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tracking
import xcs
from experiments.execution.executors import Executor, Outcome
from experiments.execution.mlflow_analysis import ANALYSIS
from experiments.sweep import reuse
from experiments.sweep.planning import Sweep
from experiments.text import tell
from xcs.installation.version import source_hash


def provenance(command_line: Sequence[str], config: Mapping[str, Any]) -> dict[str, Any]:
    """The record of a command that starts now, with this engine."""
    return tracking.provenance(command_line, config, source_hash(), xcs.RESULTS_VERSION)


@contextlib.contextmanager
def recording(sweep: Sweep, command_line: Sequence[str]) -> Iterator[tracking.Writer]:
    """The sweep's folder, held for writing, and mirrored in MLflow if the sweep says so."""
    with tracking.Writer(sweep.output, provenance(command_line, sweep.config)) as writer:
        tell(*writer.warnings)
        if sweep.tracking is None:
            yield writer
            return
        with tracking.Mirror(writer, **sweep.tracking, analysis=ANALYSIS) as mirrored:
            yield writer
        tell(mirrored.message)


def run_sweep(sweep: Sweep, command_line: Sequence[str], progress: bool = True) -> Outcome:
    """Run the trials that the sweep's folder doesn't hold yet."""
    with recording(sweep, command_line) as writer, Executor(sweep.executor) as executor:
        reuse.record(writer, sweep.plan, sweep.named)
        return executor.run(sweep.plan, writer, progress=progress)
