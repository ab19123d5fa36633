"""Start MLflow's UI on loopback, and print the link that opens on the runs. Ctrl-C stops it."""

import contextlib
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import tracking
from experiments.cli.options import add_uri
from experiments.execution.mlflow_analysis import ANALYSIS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=Path, nargs="?", metavar="DIR", help="whose runs; default: the latest sweep"
    )
    add_uri(parser)
    parser.add_argument("--port", type=int, help="default: 5000, or any other if that is taken")


def main(arguments: Namespace) -> int:
    with contextlib.ExitStack() as stack:
        folder = arguments.folder and stack.enter_context(tracking.opened(arguments.folder))
        print("Opening MLflow...", file=sys.stderr)
        page = stack.enter_context(tracking.ui(folder, arguments.uri, arguments.port, ANALYSIS))
        with contextlib.suppress(KeyboardInterrupt):
            print(page.link, flush=True)
            if page.server:
                print("Ctrl-C stops the UI.", file=sys.stderr)
                if status := page.server.wait():
                    raise tracking.TrackingError(f"MLflow's server ended with status {status}.")
    return 0
