"""The trial that a command's options choose, and its learner."""

import argparse
import functools
import warnings
from typing import TYPE_CHECKING

from experiments.cli.options import add_data, add_versions, add_where
from experiments.errors import Refused
from experiments.text import tell

if TYPE_CHECKING:
    from experiments.analysis.results.groups import Group
    from tracking import Trial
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

        if arguments.max_rules is not None and arguments.max_rules < 1:
            raise Refused(f"--max-rules must be 1 or more, not {arguments.max_rules}.")
        self._arguments = arguments
        all_versions = arguments.all_versions or bool(arguments.trial)
        results = loading.read(arguments.folder, all_versions=all_versions)
        data_files.supply(results.folders, arguments.data)
        tell(*results.warnings)
        self._results = results.select(arguments.where)
        self.group, self.trial = self._results.trial(arguments.trial, arguments.seed)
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

    @functools.cached_property
    def folds(self) -> "list[tuple[Group, Trial]]":
        """This trial, and those of its seed in the other folds that the options leave open."""
        from experiments.folds import pool_key

        key = None if self._arguments.trial else pool_key(self.group.configuration)
        return [(self.group, self.trial)] + [
            (group, group.trial(self.trial.seed))
            for group in self._results.groups
            if key
            and group is not self.group
            and self.trial.seed in group.seeds
            and pool_key(group.configuration) == key
        ]

    @property
    def final_title(self) -> str:
        """What `final` gives."""
        if len(self.folds) == 1:
            return str(self)
        return f"{self}, run again on all rows since it is one of {len(self.folds)} folds"

    def final(self, learner: "Learner") -> "Learner":
        """The one to use on new rows. After a cross-validation, it has learnt from all rows."""
        from experiments.analysis.results.replay import refitted

        return refitted(learner) if len(self.folds) > 1 else learner

    def learner(self, fold: int = 0) -> "Learner":
        """That of this trial, or of another of the `folds`."""
        from experiments.analysis.results.replay import replay

        with warnings.catch_warnings(record=True) as caught:
            learner = replay(*self.folds[fold], self._arguments.at, self._arguments.run_code)
        for warning in caught:
            tell(f"xcslab: {warning.message}")
        return learner
