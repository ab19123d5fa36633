"""The stages of a tuning, each in a results folder of its own, so that no report mixes their seeds.

Each algorithm is searched. Then comes the walk from its defaults to its winner, and last the
confirmation.
"""

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path

import tracking
from experiments import settings, trials
from experiments.analysis.search import wording
from experiments.analysis.search.record import Outcome, Record
from experiments.analysis.statistics.differences import FEWEST_TO_TEST
from experiments.errors import Refused
from experiments.execution.executors import Executor
from experiments.execution.running import recording
from experiments.sweep.composer import Functions, Sweep
from experiments.text import tell
from experiments.tuning import ablation, confirmation, describing, problems, result, winner
from experiments.tuning.options import Options
from experiments.tuning.racing import Race
from experiments.tuning.running import Runner
from experiments.tuning.search import Search
from experiments.tuning.space import Entrant, Space, Subject
from tracking.storage import layout

_FIRST_FRESH_SEEDS = {layout.CONFIRMATION: 1_000_000, layout.ABLATION: 500_000_000}


class Tuner:
    """Making one checks everything, and writes nothing."""

    def __init__(
        self, typed: Sequence[str], functions: Functions, options: Options, command: Sequence[str]
    ) -> None:
        self._options, self._command = options, command
        self._space = space = Space(typed, options.config_dir, functions)
        each = space.candidates * len(space.seeds)
        if each * sum(len(one.problems) for one in space.subjects) > settings.MOST_TRIALS:
            raise Refused(
                f"samples: the search has over {settings.MOST_TRIALS:,} trials, the limit"
            )
        self._problems = problems.of(space, options.metric, options.direction)
        is_named = "output" in space.shared
        self.output = space.base.output if is_named else Path(f"{space.base.output}-tuning")
        names = {one["algorithm"] for each in space.subjects for one in each.problems}
        bases = {Path(name).expanduser().resolve() for name in names}
        for file in (one for one in self.output.glob("winner*.yaml") if one.resolve() in bases):
            raise Refused(f"output: the new winner would replace {file}, so name another folder")
        self._executor = Executor(space.base.executor)
        self.failures: list[tracking.Trial] = []

    def run(self) -> Record:
        """If no candidate at all has a score, or was solved, it ends without a confirmation."""
        space = self._space
        tell(*(f"Note: {note}." for note in space.notes))
        with self._executor, recording(self._sweep(), self._command) as writer:
            found = Record(
                invocation=writer.invocation,
                command=tracking.Folder(writer.path).invocations[-1]["command"],
                problems=self._problems,
                seeds=len(space.seeds),
                races=self._options.race,
            )
            result.begin(found, self.output)
            with self._runner(writer, space.seeds) as runner:
                searches = [self._search(subject, runner, found) for subject in space.subjects]
            if not all(map(wording.without_winner, found.outcomes)):
                self._examine(searches, found)
            found.is_over = True
            result.write(found, self.output)
        return found

    def _search(self, subject: Subject, runner: Runner, found: Record) -> Search[Entrant]:
        space, options = self._space, self._options
        race = Race(runner, len(space.seeds), options.race)
        search = Search(subject.axes, subject.in_search, race, space.seed)
        budgets = [trials.budget(one.spec).size for (one,) in subject.in_full({}).configurations]
        found.outcomes.append(outcome := Outcome(subject.name, budgets))
        for _ in search.batches(space.candidates, options.batch):
            outcome.candidates = describing.candidates(search, runner, self._problems)
            outcome.leaders = [number + 1 for number in search.leaders]
            found.save(self.output)
            self._tell(wording.progress(found, outcome))
        outcome.is_exhausted = len(search.points) < space.candidates
        return search

    def _examine(self, searches: Sequence[Search[Entrant]], found: Record) -> None:
        space, config_dir = self._space, self._options.config_dir
        flags = ["--config-dir", str(config_dir)] if config_dir else []
        names, arms = [], []
        self._tell("Walking from the defaults to the winner.")
        with self._stage(layout.ABLATION, max(len(space.seeds), FEWEST_TO_TEST + 1)) as runner:
            for subject, search, outcome in zip(
                space.subjects, searches, found.outcomes, strict=True
            ):
                if search.race.leader is None:
                    continue
                best = search.race.entrants[search.race.leader]
                names.append(subject.name)
                outcome.files = list(
                    map(str, winner.write(space, subject, best.point, self.output))
                )
                outcome.command = winner.command(space, subject, best.point, self.output, flags)
                outcome.parameters = describing.parameters(search, subject, found.score.sign)
                count = len(runner.seeds)
                outcome.steps = ablation.walk(
                    best, subject.in_search, runner, count, found.problems
                )
                found.ablation_seeds = count
                arms += [subject.in_full(best.point), subject.in_full({})]
        self._tell("Confirming on fresh seeds.")
        with self._stage(layout.CONFIRMATION, self._options.confirm) as runner:
            results = runner.resampled(arms)
            unsolved = [runner.unsolved(one, len(runner.seeds)) for one in arms]
        found.confirmation = confirmation.judged(names, results, unsolved, found.problems)

    def _sweep(self) -> Sweep:
        """A search starts small and ends large, so MLflow gets a large sweep's view at once."""
        base, view = self._space.base, self._space.base.tracking
        if view and view["runs"] == "auto":
            view = view | {"runs": "configurations"}
        metrics = [one.measure.name for one in self._problems]
        config = base.config | {"tune": {"searched": list(self._space.axes), "metrics": metrics}}
        return dataclasses.replace(base, output=self.output, tracking=view, config=config)

    @contextlib.contextmanager
    def _stage(self, name: str, count: int) -> Iterator[Runner]:
        """With seeds that no search in this folder has seen."""
        used = set[int]().union(self._space.seeds, *tracking.Folder(self.output).planned.values())
        # A search with another seed of its own doesn't share the luck of these.
        first = _FIRST_FRESH_SEEDS[name] + 1000 * (self._space.seed % 100_000)
        seeds = range(first, first + count)
        while not used.isdisjoint(seeds):
            seeds = range(seeds.stop, seeds.stop + count)
        sweep = dataclasses.replace(self._sweep(), output=self.output / name, tracking=None)
        with recording(sweep, self._command) as writer, self._runner(writer, seeds) as runner:
            yield runner

    @contextlib.contextmanager
    def _runner(self, writer: tracking.Writer, seeds: Sequence[int]) -> Iterator[Runner]:
        named, progress = [*self._space.base.named, *self._space.axes], self._options.progress
        runner = Runner(writer, self._executor, self._problems, seeds, named, progress)
        yield runner
        self.failures += runner.failures

    def _tell(self, line: str) -> None:
        if self._options.progress:
            tell(line)
