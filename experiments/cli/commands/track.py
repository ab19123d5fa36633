"""Bring an MLflow store up to date with a results folder. Doing it twice changes nothing."""

from argparse import ArgumentParser, Namespace

import tracking
from experiments.cli import options
from experiments.execution.mlflow_analysis import ANALYSIS


def add_arguments(parser: ArgumentParser) -> None:
    options.add_folder(parser)
    options.add_uri(parser)
    parser.add_argument(
        "--experiment",
        metavar="NAME",
        help="default: the one that has the folder already, or a new one with the folder's name",
    )
    parser.add_argument(
        "--runs",
        choices=tracking.RUNS,
        default="auto",
        help="whether each trial gets a run; auto: up to 100 trials",
    )


def main(arguments: Namespace) -> int:
    with options.opened(arguments) as folder:
        tracked = tracking.track(
            folder, arguments.uri, arguments.experiment, arguments.runs, ANALYSIS
        )
    print(
        f"MLflow's experiment {tracked.experiment!r} is up to date: {tracked.written:,} new runs."
    )
    return 0
