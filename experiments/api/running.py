"""`experiments.run`, and the planning that it shares with the command."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from experiments.analysis.results import versions
from experiments.api.arguments import Arguments
from experiments.errors import TrialsFailed
from experiments.execution.running import run_sweep
from experiments.sweep.composer import Composer, Functions, Sweep
from experiments.text import counted, tell
from tracking import Folder
from tracking.views import View

if TYPE_CHECKING:
    from experiments.analysis import Results

Overrides = str | Mapping[str, Any] | Sequence[str]


def run(
    *overrides: Overrides,
    config_dir: str | os.PathLike[str] | None = None,
    progress: bool = True,
    **keywords: Any,
) -> "Results":
    """Run the trials that the results folder doesn't hold yet, and give all that were asked for.

    The overrides are those of `xcslab run`, as texts, mappings or keywords. A list makes a grid,
    and an operator may be a function:

        run("env=mux11", {"algorithm.own_mutation": [None, mutate]}, seeds=5, output="results/m")

    Settings that can't be used raise `Refused` before anything runs. If trials fail, the others
    still run, and `TrialsFailed` is raised at the end. After an interrupt the same call goes on.
    """
    from experiments.analysis import load

    given = Arguments([*overrides, keywords])
    folder = None if config_dir is None else os.fspath(config_dir)
    sweep = planned(given.texts, folder, given.functions)
    # No command can name a function that has no file.
    command = ["experiments.run"] if given.functions else ["xcslab", "run"]
    command += [*given.texts, *(["--config-dir", folder] if folder else [])]
    try:
        run_sweep(sweep, command, progress)
    except KeyboardInterrupt:
        message = f"What was finished is in {sweep.output}, and the same call goes on from there."
        raise KeyboardInterrupt(message) from None

    whole, seeds = Folder(sweep.output), {one.id: seeds for one, seeds in sweep.plan}
    named = versions.chosen(whole).configurations
    results = load(
        View(whole, (named.get(key) or whole.configurations[key] for key in seeds), seeds)
    )
    failed = [(g, t) for g in results.groups for t in g.trials if t.error is not None]
    if failed:
        group, trial = failed[0]
        first = f"{trial.id} ({results.label(group)}, seed {trial.seed})"
        message = f"{counted(len(failed), 'trial')} failed. The first was {first}:\n{trial.error}"
        raise TrialsFailed(message.rstrip(), results)
    return results


def planned(
    overrides: Sequence[str], config_dir: str | Path | None, functions: Functions | None = None
) -> Sweep:
    """The checked sweep, once its notes have been printed."""
    sweep = Composer(config_dir).sweep(overrides, functions=functions)
    for note in sweep.notes:
        tell(f"Note: {note}.")
    return sweep
