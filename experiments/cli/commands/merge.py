"""Join results folders or bundles into one folder, which may exist already.

  xcslab merge results/part0 results/part1 --output results/whole

A trial that several of them hold is kept once. The exit status is 1 if its digests disagree, or if
a file is damaged. The folders that are read stay as they are.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import tracking
from experiments.cli import options
from experiments.errors import Refused
from experiments.execution.running import provenance
from experiments.sweep import shards
from experiments.text import counted, tell
from tracking.merging import merge


def add_arguments(parser: ArgumentParser) -> None:
    options.add_folders(parser)
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="the folder that takes them"
    )


def main(arguments: Namespace) -> int:
    if not arguments.output:
        raise Refused("--output: is empty")
    for source in arguments.folders:
        if source.resolve() in Path(arguments.output).resolve().parents:
            raise Refused(f"--output: lies within {source}, which is to stay as it is")
    origin = provenance(arguments.command_line, {})
    with options.each_opened(arguments.folders) as sources:
        for source in sources:
            for path in source.damaged:
                tell(f"{path} is damaged, and what it held is left out.")
            if source.running:
                tell(f"{source.path} is still being written. Merge again later.")
        with tracking.Writer(arguments.output, origin) as writer:
            tell(*writer.warnings)
            merged = merge(sources, writer)
        options.name_conflicts(merged.conflicts)
    whole = tracking.Folder(arguments.output)
    tell(*shards.absent(whole.invocations))
    parts = [f"{counted(merged.added, 'trial')} added"]
    if merged.duplicates:
        parts.append(f"{counted(merged.duplicates, 'duplicate')} dropped")
    if merged.conflicts:
        parts.append(f"{len(merged.conflicts):,} in disagreement")
    done, failed, missing = whole.total()
    print(
        f"{', '.join(parts)}. "
        f"{arguments.output} has {done:,} done, {failed:,} failed, {missing:,} missing."
    )
    return 1 if merged.conflicts or any(source.damaged for source in sources) else 0
