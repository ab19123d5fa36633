"""Runs the trials that claims ask for, and measures each claim on exactly its own seeds."""

import collections
import contextlib
import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from experiments.analysis.results import versions
from experiments.analysis.results.groups import Group
from experiments.analysis.results.replay import replays
from experiments.analysis.results.sources import Source
from experiments.execution.executors import Executor
from experiments.execution.running import recording
from experiments.replication.estimation import Sample
from experiments.replication.measures import BySeed
from experiments.replication.paper import Claim, Quantity, within
from experiments.sweep import reuse
from experiments.sweep.planning import Sweep
from experiments.text import counted, tell
from experiments.trials import Plan
from tracking import Folder, Writer
from tracking.views import View

Seeds = tuple[int, ...]


def readings_folder(sweep: Sweep) -> Path:
    """Other readings keep to a folder of their own, so that no table takes them for the paper's."""
    return sweep.output / "readings"


def size(plan: Plan) -> int:
    """How many trials it has."""
    return sum(len(seeds) for _, seeds in plan)


def planned(claims: Iterable[Claim], besides: Plan = ()) -> Plan:
    """The trials that these claims are judged on, and any others, each once."""
    found = {one.id: (one, set(seeds)) for one, seeds in besides}
    for claim in claims:
        for one in claim.configurations:
            found.setdefault(one.id, (one, set()))[1].update(claim.seeds)
    return [(one, sorted(seeds)) for one, seeds in found.values()]


def by_folder(sweep: Sweep, plan: Plan) -> list[Sweep]:
    """A plan, as a sweep of the paper's own configurations and one of any others."""
    own = {one.id for one, _ in sweep.plan}
    parts = (
        dataclasses.replace(sweep, plan=[entry for entry in plan if entry[0].id in own]),
        dataclasses.replace(
            sweep,
            plan=[entry for entry in plan if entry[0].id not in own],
            output=readings_folder(sweep),
            tracking=None,
        ),
    )
    return [part for part in parts if part.plan]


class Sampler:
    """Holds the folders and the executor from one look to the next. `failed` counts trials."""

    def __init__(self, sweep: Sweep, command_line: Sequence[str]) -> None:
        self.failed = 0
        self._sweep, self._command_line = sweep, command_line
        self._held = contextlib.ExitStack()
        self._executor = Executor(sweep.executor)
        self._writers: dict[Path, Writer] = {}
        self._asked: dict[str, set[int]] = collections.defaultdict(set)
        # What has been measured in replayed learners, by quantity.
        self._replayed: dict[str, BySeed] = collections.defaultdict(dict)

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Run the paper's own sweep. Claims can be sampled until this ends."""
        with self._held, self._executor:
            self._run(self._new(self._sweep.plan))
            yield

    def sample(self, claims: Sequence[Claim]) -> list[list[Sample]]:
        """For each claim its quantity, and any that it is divided by."""
        if new := self._new(planned(claims)):
            trials = counted(size(new), "more trial")
            seeds = max(len(claim.seeds) for claim in claims)
            rows = counted(len({claim.text for claim in claims}), "claim")
            tell(f"Looking at {rows} on up to {seeds:,} seeds, with {trials}.")
            self._run(new)
        groups = self.groups_of(claims)
        self._replay(claims, groups)
        found = []
        for claim in claims:
            with within(f"claim {claim.text!r}"):
                found.append([self._sample(side, groups[claim.seeds]) for side in claim.sides])
        return found

    def groups_of(self, claims: Iterable[Claim]) -> dict[Seeds, dict[str, Group]]:
        """For each claim's seeds, the configurations with just those."""
        alike = collections.defaultdict(list)
        for claim in claims:
            alike[claim.seeds].append(claim)
        folders = self._folders()
        return {seeds: self._groups(planned(some), folders) for seeds, some in alike.items()}

    def groups(self, plan: Plan) -> dict[str, Group]:
        """These trials and no others, whatever else the folders hold."""
        return self._groups(plan, self._folders())

    @property
    def own_plan(self) -> Plan:
        """The paper's own configurations, with all the seeds that they were asked for."""
        return [(one, sorted(self._asked[one.id])) for one, _ in self._sweep.plan]

    def _new(self, plan: Plan) -> Plan:
        """So a trial that fails isn't tried again at every look."""
        left = ((one, [s for s in seeds if s not in self._asked[one.id]]) for one, seeds in plan)
        return [entry for entry in left if entry[1]]

    def _run(self, plan: Plan) -> None:
        for part in by_folder(self._sweep, plan):
            if part.output not in self._writers:
                opened = recording(part, self._command_line)
                self._writers[part.output] = self._held.enter_context(opened)
            writer = self._writers[part.output]
            reuse.record(writer, part.plan, part.named)
            self.failed += self._executor.run(part.plan, writer).failed
        for one, seeds in plan:
            self._asked[one.id].update(seeds)

    def _folders(self) -> dict[Path, Folder]:
        return {path: Folder(path) for path in self._writers}

    def _groups(self, plan: Plan, folders: Mapping[Path, Folder]) -> dict[str, Group]:
        found: dict[str, Group] = {}
        for part in by_folder(self._sweep, plan):
            whole, seeds = folders[part.output], {one.id: seeds for one, seeds in part.plan}
            named = whole.configurations | versions.chosen(whole).configurations
            source = Source(View(whole, (named[id] for id in seeds), seeds), list(seeds))
            found |= {id: Group(id, [source]) for id in seeds}
        return found

    def _sample(self, quantity: Quantity, all_groups: Mapping[str, Group]) -> Sample:
        groups, gauge = [all_groups[one.id] for one in quantity.configurations], quantity.gauge
        limits = gauge.limits or groups[0].limits(quantity.options.get("curve", quantity.name))
        longest = max(groups, key=lambda group: group.budget)
        # An unsolved trial needs more than it had: all its problems, or those that explored.
        exploited = longest.final("exploit_problems") if gauge.reads == "groups" else {}
        least = longest.horizon(quantity.name) - max(exploited.values(), default=0)
        finished = sorted(set.intersection(*(set(group.seeds) for group in groups)))
        if gauge.reads == "learner" or not finished:
            values = self._replayed[quantity.key]
        else:
            values = gauge.function(
                groups if gauge.reads == "groups" else groups[0], **quantity.options
            )
        return Sample({seed: values[seed] for seed in finished}, limits, least, gauge.is_exact)

    def _replay(self, claims: Sequence[Claim], groups: Mapping[Seeds, Mapping[str, Group]]) -> None:
        """Run each trial again just once, for all that the claims read in its rules."""
        wanted: dict[Group, list[tuple[Claim, Quantity]]] = collections.defaultdict(list)
        for claim in claims:
            for side in (side for side in claim.sides if side.gauge.reads == "learner"):
                wanted[groups[claim.seeds][side.configurations[0].id]].append((claim, side))
        for group, sides in wanted.items():
            new = [t.id for t in group.trials if not t.error and self._lacking(sides, t.seed)]
            for trial in group.folder.trials([group.id], new, curves=True):
                moments = collections.defaultdict(list)
                for claim, side in self._lacking(sides, trial.seed):
                    moments[side.options.get("at", trial.results["problems"])].append((claim, side))
                for learner in replays(group, trial, sorted(moments)):
                    for claim, side in moments[learner.problems]:
                        options = {k: v for k, v in side.options.items() if k != "at"}
                        with within(f"claim {claim.text!r}"):
                            value = side.gauge.function(learner, **options)
                        self._replayed[side.key][trial.seed] = value

    def _lacking(
        self, sides: list[tuple[Claim, Quantity]], seed: int
    ) -> list[tuple[Claim, Quantity]]:
        return [(claim, side) for claim, side in sides if seed not in self._replayed[side.key]]
