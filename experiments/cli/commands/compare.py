"""Compare configurations: the difference, the chance of improvement, and corrected tests.

Within each environment all pairs are compared, or with over six configurations each with the best.

  xcslab compare results/maze7
  xcslab compare results/a results/b --baseline algorithm=xcsm --window 10000:12500
  xcslab compare --experiment maze7 --measure policy_steps --margin 0.1
"""

import argparse
import sys
import tempfile
from pathlib import Path

from experiments.cli.options import add_label, add_versions, add_where
from experiments.errors import Refused
from experiments.text import paragraph

_FORMS = ("csv", "json", "latex")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", nargs="*", metavar="DIR", help="results folders or bundles")
    parser.add_argument(
        "--experiment", action="append", default=[], metavar="NAME", help="an MLflow experiment"
    )
    parser.add_argument("--uri", help="its MLflow store (default: the one that `run` uses)")
    add_where(parser)
    add_versions(parser)
    add_label(parser)
    parser.add_argument(
        "--baseline",
        action="append",
        metavar="KEY=VALUE",
        help="compare the others with the configurations that have this setting",
    )
    parser.add_argument(
        "--measure", help="a column of `xcslab table` (default: the test of the frozen policy)"
    )
    parser.add_argument(
        "--window", type=_window, metavar="FROM:TO", help="the mean over these problems or steps"
    )
    parser.add_argument(
        "--margin", type=float, help="also test that the means differ by less than this"
    )
    parser.add_argument("--level", type=float, default=0.95, help="confidence (default: 0.95)")
    formats = parser.add_mutually_exclusive_group()
    for name in _FORMS:
        formats.add_argument(f"--{name}", action="store_true", help=f"print the table as {name}")


def main(arguments: argparse.Namespace) -> int:
    import tracking
    from experiments.analysis import compare
    from experiments.analysis.results.loading import read
    from experiments.analysis.tables import formats

    if not arguments.folders and not arguments.experiment:
        raise Refused("Name a results folder, or an MLflow experiment with --experiment.")
    if arguments.uri and not arguments.experiment:
        raise Refused("--uri has an effect only with --experiment.")
    with tempfile.TemporaryDirectory() as scratch:
        downloaded = [
            tracking.download(name, Path(scratch, str(number)), uri=arguments.uri)
            for number, name in enumerate(arguments.experiment)
        ]
        results = read(
            *arguments.folders, *downloaded, pool=False, all_versions=arguments.all_versions
        ).select(arguments.where)
        found = compare(
            results.renamed(arguments.label),
            arguments.measure,
            baseline=arguments.baseline,
            window=arguments.window,
            margin=arguments.margin,
            level=arguments.level,
        )
        notes = [*found.notes, *results.warnings]
    above = [paragraph(text) for text in (*found.answer.sentences, found.method)]
    below = [paragraph(text) for text in notes]
    if form := next((name for name in _FORMS if getattr(arguments, name)), None):
        print(
            getattr(formats, f"as_{form}")(found.for_people if form == "latex" else found.rows),
            end="",
        )
        print(*above, *below, sep="\n", file=sys.stderr)
    else:
        print(*above, formats.as_text(found.for_people), *below, sep="\n\n")
    return 0


def _window(text: str) -> tuple[int, int]:
    try:
        start, stop = (int(float(end)) for end in text.split(":"))
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError(f"{text!r} is no window such as 10000:12500") from None
    return start, stop
