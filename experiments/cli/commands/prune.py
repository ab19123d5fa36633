"""Remove the trials of an earlier version of your own functions or files, once they ran again.

It lists them first, and asks before it deletes. Without a terminal it only lists them, unless you
give --yes. A configuration stays until the latest version has finished each of its seeds, with the
same settings.

  xcslab prune results/mine
"""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import tracking
from experiments import trials
from experiments.analysis.results.versions import Versions
from experiments.errors import Refused
from experiments.execution.running import provenance
from experiments.text import aligned, counted, tell


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a results folder")
    parser.add_argument("--yes", action="store_true", help="delete without asking")


def main(arguments: Namespace) -> int:
    folder = tracking.Folder(arguments.folder)
    old = Versions(folder)
    if not old.superseded:
        print(f"Every trial in {arguments.folder} has the latest version of its files.")
        return 0
    numbered, replaced = old.numbered(), old.replaced()
    sizes = {key: count.done + count.failed for key, count in folder.counts().items()}
    rows = [
        [f"{sizes[key]:,}", numbered.label(key), ", ".join(names)]
        for key, names in old.superseded.items()
        if key in replaced
    ]
    for key in (key for key in old.superseded if key not in replaced):
        tell(
            f"Kept: {numbered.label(key)}. The latest version has no finished trial with these "
            "settings for one of its seeds."
        )
    if not replaced:
        raise Refused("nothing was deleted; run the latest version with those settings and seeds")
    print(aligned([["trials", "configuration", "edited since"], *rows], [False, True, True]))
    how_many = counted(sum(sizes[key] for key in replaced), "trial")
    if not (arguments.yes or _agrees(f"\nDelete {how_many} for good? [y/N] ")):
        again = shlex.join([*arguments.command_line, "--yes"])
        print(f"\nNothing was deleted. To delete {how_many}: {again}")
        return 0

    with tracking.Writer(arguments.folder, provenance(arguments.command_line, {})) as writer:
        folder.refresh()
        if Versions(folder).replaced() != replaced:
            raise Refused(f"{arguments.folder} has changed meanwhile, so nothing was deleted")
        planned = folder.planned
        ids = {trials.trial_id(key, seed) for key in replaced for seed in planned[key]}
        writer.remove(replaced, ids)
    track = shlex.join(["xcslab", "track", str(arguments.folder)])
    print(f"\nDeleted {how_many}. The next run, or `{track}`, removes their runs from MLflow.")
    return 0


def _agrees(question: str) -> bool:
    if not sys.stdin.isatty():
        return False
    print(question, end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
