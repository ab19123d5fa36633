"""Rank algorithms over several problems: mean ranks, wins and losses, and corrected tests.

An algorithm is a name together with any swept parameters. The folds of a data set are one problem.

  xcslab rank results/study
  xcslab rank results/a results/b --measure problems_to_solve --diagram ranks.pdf
"""

import argparse
import json
import sys
from pathlib import Path

from experiments.cli import options
from experiments.text import paragraph


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folders", nargs="+", metavar="DIR", help="results folders or bundles")
    options.add_where(parser)
    options.add_versions(parser)
    options.add_label(parser)
    add("--measure", help="a column of `xcslab table` (default: the test of the frozen policy)")
    add("--diagram", metavar="FILE", help="draw the critical-difference diagram: PDF, PNG or SVG")
    add("--profiles", metavar="FILE", help="draw the performance profiles")
    forms = parser.add_mutually_exclusive_group()
    forms.add_argument("--json", action="store_true", help="print everything as JSON")
    forms.add_argument("--csv", action="store_true", help="print the table of means as CSV")
    forms.add_argument("--latex", action="store_true", help="print that table as LaTeX")


def main(arguments: argparse.Namespace) -> int:
    from experiments.analysis import rank
    from experiments.analysis.reports import destination
    from experiments.analysis.results.loading import read
    from experiments.analysis.tables import formats, ranking

    pictures = {"--diagram": arguments.diagram, "--profiles": arguments.profiles}
    pictures = {option: path for option, path in pictures.items() if path}
    for option, path in pictures.items():
        destination.check_file(Path(path), option)
    results = read(*arguments.folders, all_versions=arguments.all_versions)
    results = results.select(arguments.where).renamed(arguments.label)
    found = rank(results, arguments.measure)
    notes = [*found.notes, *results.warnings]
    if pictures:
        from experiments.analysis.plots import rank_plots, style

        plots = {
            "--diagram": (rank_plots.plot_ranks, rank_plots.ranks_size(found)),
            "--profiles": (rank_plots.plot_profiles, style.SIZE),
        }
        for option, path in pictures.items():
            plot, size = plots[option]
            with style.for_paper(), destination.writing(Path(path), option):
                style.save(style.drawn(plot, found, size=size), path)
            print(f"Wrote {path}", file=sys.stderr)
    if arguments.json:
        print(json.dumps(found.as_data(), indent=1))
    elif arguments.csv or arguments.latex:
        print(
            formats.as_csv(found.exact) if arguments.csv else formats.as_latex(found.starred),
            end="",
        )
        print(*map(paragraph, notes), sep="\n", file=sys.stderr)
    else:
        parts = [paragraph(ranking.MEANS), formats.as_text(found.starred), paragraph(found.overall)]
        parts += [paragraph(found.method), formats.as_text(found.pairs), *map(paragraph, notes)]
        print(*parts, sep="\n\n")
    return 0
