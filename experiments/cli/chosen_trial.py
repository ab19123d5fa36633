"""The trial that a command's options choose, and its learner."""

import argparse
import warnings
from typing import TYPE_CHECKING

from experiments.cli.options import add_data, add_versions, add_where
from experiments.errors import Refused
from experiments.text import tell

if TYPE_CHECKING:
    from xcs import Learner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="a results folder or a bundle")
    add_where(parser)
    add_versions(parser)
    add_data(parser)
    add = parser.add_argument_group("which trial (default: the first that finished)").add_argument
    add("--trial", metavar="ID", help="its id in `xcslab table`, or the start of it")
    add("--seed", type=int, help="its seed")
    add("--at", type=int, metavar="N", help="look after N problems, by running the trial again")
    add("--run-code", action="store_true", help="let that run any code that the folder holds")


class ChosenTrial:
    def __init__(self, arguments: argparse.Namespace) -> None:
        from experiments import data_files
        from experiments.analysis.results import loading

        self._arguments = arguments
        all_versions = arguments.all_versions or bool(arguments.trial)
        results = loading.read(arguments.folder, all_versions=all_versions)
        data_files.supply(results.folders, arguments.data)
        tell(*results.warnings)
        self.group, self.trial = results.select(arguments.where).trial(
            arguments.trial, arguments.seed
        )
        if self.trial.error is not None and arguments.at is None:
            raise Refused(
                f"Trial {self.trial.id} failed and left no rules; --at looks at an earlier moment."
            )
        self.label = self.group.folder.label(self.group.id)
        length = self.trial.results.get("problems", self.group.budget)
        self.problems = length if arguments.at is None else arguments.at

    def __str__(self) -> str:
        name = f"{self.label}, seed {self.trial.seed}"
        return f"Trial {self.trial.id} ({name}) after {self.problems:,} problems"

    def learner(self) -> "Learner":
        from experiments.analysis.results.replay import replay

        with warnings.catch_warnings(record=True) as caught:
            learner = replay(self.group, self.trial, self._arguments.at, self._arguments.run_code)
        for warning in caught:
            tell(f"xcslab: {warning.message}")
        return learner
