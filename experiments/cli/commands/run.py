"""Run the trials that the results folder doesn't hold yet, and summarise the folder.

  xcslab run algorithm=xcsm,xcsmh env=maze7 algorithm.beta=0.1,0.2 seeds=10 output=results/maze7

Overrides use Hydra's grammar. A list, range(...) or glob(...) makes a grid.
"""

import argparse
import contextlib
import os
import sys
import textwrap
import time
from pathlib import Path
from typing import TYPE_CHECKING

from experiments import settings
from experiments.cli import completion
from experiments.cli.resume_command import going_on
from experiments.slurm.places import IN_A_JOB
from experiments.sweep import config_groups
from experiments.text import counted
from tracking.mirroring.live import Follower

if TYPE_CHECKING:
    from experiments.execution.executors import Outcome
    from experiments.sweep.planning import Sweep


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="see below")
    parser.add_argument(
        "--dry-run", action="store_true", help="check everything, and estimate time and disk"
    )
    parser.add_argument(
        "-c", "--cfg", choices=["job"], help="print each resolved configuration, and run nothing"
    )
    parser.add_argument("-p", "--package", help="with --cfg, print only this part, such as env")
    parser.add_argument(
        "-cd",
        "--config-dir",
        type=Path,
        metavar="DIR",
        help="a folder with your own experiment/, algorithm/ and env/ files",
    )
    parser.add_argument(
        "-sc",
        "--shell-completion",
        metavar="install=SHELL",
        help='for bash, zsh or fish: eval "$(xcslab run -sc install=bash)"',
    )
    for flags in (["-m", "--multirun"], ["--resolve"]):
        parser.add_argument(*flags, action="store_true", help="accepted, and not needed")
    # The groups' options depend on --config-dir, which may follow --help.
    parser.epilog = _keys(completion.config_dir(sys.argv))


def main(arguments: argparse.Namespace) -> int:
    if arguments.shell_completion:
        print(completion.answer(arguments.shell_completion))
        return 0
    if stored := os.environ.get(IN_A_JOB):
        from experiments.slurm import submitted

        return _run(submitted.read(Path(stored), arguments.overrides), arguments.command_line)
    only_looks = arguments.cfg or arguments.package or arguments.dry_run
    # Only the plan says for sure whether MLflow is wanted, but it is slow to load.
    may_track = not only_looks and "tracking=none" not in arguments.overrides
    with Follower() if may_track else contextlib.nullcontext() as follower:
        from experiments.api.running import planned

        sweep = planned(arguments.overrides, arguments.config_dir)
        if not only_looks:
            return _run(sweep, arguments.command_line, follower)
    if arguments.cfg or arguments.package:
        print(sweep.as_yaml(arguments.package), end="")
    else:
        from experiments.execution.dry_run import estimate

        print(estimate(sweep))
    return 0


def _run(sweep: "Sweep", command_line: list[str], follower: Follower | None = None) -> int:
    from experiments.execution.running import finished

    began = time.monotonic()
    try:
        with finished(sweep, command_line, follower=follower) as outcome:
            _summarise(sweep, outcome, time.monotonic() - began)
    except KeyboardInterrupt:
        news = f"interrupted. What was finished is in {sweep.output}."
        if IN_A_JOB not in os.environ:  # whose command is no use outside it
            news += f" To go on:\n  {going_on(command_line, sweep.output)}"
        raise KeyboardInterrupt(news) from None
    return 1 if outcome.failed else 0


def _summarise(sweep: "Sweep", outcome: "Outcome", seconds: float) -> None:
    from experiments.analysis.results import versions
    from experiments.analysis.results.loading import read
    from experiments.analysis.tables.answers import answer
    from experiments.cli import summary
    from experiments.execution.executors.progress import duration
    from tracking import Folder
    from tracking.views import View

    folder = versions.chosen(Folder(sweep.output))
    for failure in summary.failures(folder) if outcome.failed else []:
        print(failure, file=sys.stderr)
    parts = [f"{counted(outcome.done, 'trial')} done in {duration(seconds)}"]
    if outcome.failed:
        parts.append(f"{outcome.failed:,} failed")
    if outcome.skipped:
        parts.append(f"{outcome.skipped:,} done before")
    print(f"{', '.join(parts)}. The results are in {sweep.output}.", file=sys.stderr)
    print(summary.summary(answer(read(folder))), flush=True)
    if isinstance(folder, View) and folder.note:
        print(folder.note, file=sys.stderr)


def _keys(config_dir: Path | None) -> str:
    def entry(name: str, text: str) -> str:
        return textwrap.fill(text, 100, initial_indent=f"  {name:<14}", subsequent_indent=" " * 16)

    lines = ["groups:"]
    lines += [
        entry(f"{g}=", ", ".join(config_groups.options(g, config_dir))) for g in settings.GROUPS
    ]
    lines += ["", "keys:"]
    declared = settings.declared()
    lines += [entry(f"{key}=", doc) for key, (_, doc) in settings.LISTS.items()]
    lines += [entry(f"{key}=", one.doc) for key, one in declared.items() if "." not in key]
    for group in (*settings.BASES, "solved"):
        lines.append(entry(f"{group}.", ", ".join(settings.section(declared, group))))
    return "\n".join(
        [*lines, "", "`--cfg job` shows the values, and docs/reference/settings.md explains them."]
    )
