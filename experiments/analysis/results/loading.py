"""Results folders as tidy DataFrames, and as configurations to choose from."""

import collections
import contextlib
import copy
import functools
import os
import shlex
import warnings
import weakref
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import tracking
from experiments.analysis.results import display, labels, pools, versions
from experiments.analysis.results.groups import Group
from experiments.analysis.results.labels import shown
from experiments.analysis.results.replay import replay
from experiments.analysis.results.sources import Source
from experiments.errors import Refused
from experiments.text import counted
from tracking import Folder, Trial
from tracking.sweep import as_typed, swept_keys
from tracking.views import View
from xcs.budgets import UNITS
from xcs.environments import switching
from xcs.settings.declare import suggestion

if TYPE_CHECKING:
    import pandas as pd

    from xcs import Learner

_NAMES_OF_A_PROBLEM = ("env.path", "env.id", "env.function", "env")
# Options that make another problem, though its name stays the same.
_OF_ANOTHER_PROBLEM = (
    "env.bits",
    "env.length",
    "env.maze_seed",
    "env.height",
    "env.width",
    "env.target",
    "env.test_path",
    "env.switch_at",
)


def load(
    *folders: str | os.PathLike[str] | Folder, pool: bool = True, all_versions: bool = False
) -> "Results":
    """Read results folders or bundles, also while sweeps write to them.

    A configuration that several folders hold pools its seeds, unless `pool` is false. Trials of an
    earlier version of your code or data are left out with a warning, unless `all_versions` is set.
    """
    results = read(*folders, pool=pool, all_versions=all_versions)
    for folder in results.folders:
        if isinstance(folder, View) and folder.note:
            warnings.warn(folder.note, stacklevel=2)
    return results


def read(
    *folders: str | os.PathLike[str] | Folder, pool: bool = True, all_versions: bool = False
) -> "Results":
    """`load` for the commands, which print each folder's warnings themselves."""
    named = {Path(each.path if isinstance(each, Folder) else each): each for each in folders}
    sources: dict[tuple[str, Path | None], list[Source]] = collections.defaultdict(list)
    fullness = {}
    for origin in {path.resolve(): path for path in named}.values():
        folder = each if isinstance(each := named[origin], Folder) else _opened(origin)
        folder = versions.chosen(folder, all_versions)
        source = Source(folder, list(folder.configurations), origin)
        fullness[source] = max(folder.fullness().values(), default=0)
        for id, one in folder.configurations.items():
            pooled = (each.folder.configurations[id] for each in sources.get((id, None), ()))
            is_alike = pool and not any(map(one.differing_files, pooled))
            sources[id, None if is_alike else origin].append(source)
    # A seed comes from the first source that has it, which shouldn't be a bundle without curves.
    ordered = {key: sorted(found, key=lambda s: -fullness[s]) for key, found in sources.items()}
    return Results([Group(id, found) for (id, _), found in ordered.items()])


def _opened(path: Path) -> Folder:
    """A bundle stays unpacked for as long as anything uses its folder."""
    with contextlib.ExitStack() as stack:
        folder = copy.copy(stack.enter_context(tracking.opened(path)))
        weakref.finalize(folder, stack.pop_all().close)
    return folder


class Results:
    """Configurations and their trials. `trials`, `curves` and `rules` are read when first used."""

    def __init__(self, groups: Sequence[Group], renamings: Mapping[str, str] | None = None) -> None:
        self.groups = list(groups)
        self.renamings = dict(renamings or {})

    def __repr__(self) -> str:
        trials = sum(group.tried for group in self.groups)
        return (
            f"<Results: {counted(trials, 'trial')} of {counted(len(self.groups), 'configuration')}>"
        )

    def _repr_html_(self) -> str:
        return display.as_html({self.label(group): group for group in self.groups}, self.warnings)

    @functools.cached_property
    def trials(self) -> "pd.DataFrame":
        """A row for each trial, failed ones too."""
        return self._frame("trials")

    @functools.cached_property
    def curves(self) -> "pd.DataFrame":
        """A row for each trial and recorded problem."""
        return self._frame("curves")

    @functools.cached_property
    def rules(self) -> "pd.DataFrame":
        """A row for each rule of each trial's final population."""
        return self._frame("rules")

    @functools.cached_property
    def folders(self) -> list[Folder]:
        """Where the trials come from."""
        return list(dict.fromkeys(s.folder for group in self.groups for s in group.sources))

    @property
    def warnings(self) -> list[str]:
        """What a reader should know of the folders."""
        return [text for folder in self.folders for text in folder.warnings]

    @functools.cached_property
    def swept(self) -> list[str]:
        """The keys that tell these configurations apart."""
        configurations = [group.configuration for group in self.groups]
        named = [key for folder in self.folders for key in folder.swept]
        return swept_keys(configurations, [*named, "algorithm", "env"])

    def select(self, overrides: str | Iterable[str]) -> "Results":
        """The configurations with these settings, such as `"env=maze7 algorithm=xcsm,xcsmh"`."""
        groups = self.groups
        for word in shlex.split(overrides) if isinstance(overrides, str) else overrides:
            key, _, wanted = word.partition("=")
            known = dict.fromkeys(key for group in groups for key in group.settings)
            if key not in known and key in (short := {self.short_key(k): k for k in self.swept}):
                key = short[key]  # as the labels write it
            if key not in known:
                raise Refused(f"No configuration has the key {key!r}{suggestion(key, known)}")
            held = [group for group in groups if key in group.settings]
            texts = [wanted, *wanted.split(",")]
            groups = [g for g in held if any(_is(g.settings[key], text) for text in texts)]
            if not groups:
                values = ", ".join(dict.fromkeys(as_typed(g.settings[key]) for g in held))
                raise Refused(f"No configuration has {word}; {key} is one of {values}.")
        return self.among(groups)

    def among(self, groups: Sequence[Group]) -> "Results":
        """Some of these configurations, which keep any names that they were given."""
        return self if groups == self.groups else Results(groups, self.renamings)

    def renamed(self, renamings: Iterable[str]) -> "Results":
        """With other labels in tables and figures, each given as `"OLD=NEW"`."""
        texts = [renamings] if isinstance(renamings, str) else list(renamings)
        new = labels.renamings(texts, self.groups, self.swept) if texts else {}
        return Results(self.groups, self.renamings | new)

    def with_folds_pooled(self) -> "Results":
        """With the folds of each cross-validation as one configuration."""
        return self.among(pools.pooled(self.groups))

    def trial(self, id: str | None = None, seed: int | None = None) -> tuple[Group, Trial]:
        """The first trial that has this id, or start of one, and seed; a finished one if any is."""
        found = [
            (group, trial)
            for group in self.groups
            for trial in group.trials
            if trial.id.startswith(id or "") and seed in (None, trial.seed)
        ]
        if not found:
            wanted = f" {id!r}" if id else ""
            wanted += "" if seed is None else f" with seed {seed}"
            raise Refused(f"There is no trial{wanted}; `xcslab table` lists them.")
        if id and len({trial.id for _, trial in found}) > 1:
            raise Refused(f"{len(found):,} trials start with {id!r}.")
        group, trial = min(found, key=lambda pair: pair[1].error is not None)
        folder = next(s.folder for s in group.sources if trial in s.trials[group.id])
        return group, folder.trial(trial.id)

    def learner(
        self,
        trial: str | None = None,
        *,
        seed: int | None = None,
        problems: int | None = None,
        run_code: bool = False,
    ) -> "Learner":
        """A trial's learner at its end, or after so many problems, made by running it again.

        The trial is given by its id or its seed, and is otherwise the first that finished. Any code
        that the folder holds runs only with `run_code`.
        """
        return replay(*self.trial(trial, seed), problems, run_code)

    def by_problem(self) -> dict[str, "Results"]:
        """The configurations of each environment. Options, such as noise, stay together."""
        found = collections.defaultdict(list)
        for group in self.groups:
            found[self.problem_name(group)].append(group)
        return {name: self.among(groups) for name, groups in found.items()}

    def problem_name(self, group: Group) -> str:
        """What to call a configuration's environment, without its options."""
        return self._problem_names[group]

    def label(self, group: Group) -> str:
        """A short name that tells a configuration from the others here, as `xcsm, beta=0.1`."""
        return self._labels[group]

    def short_key(self, key: str) -> str:
        """A swept key without its group, unless another has the same name."""
        return labels.short_key(key, self.swept)

    @functools.cached_property
    def _labels(self) -> dict[Group, str]:
        return labels.labels(self.groups, self.swept, self.renamings)

    @functools.cached_property
    def _problem_names(self) -> dict[Group, str]:
        namesakes = collections.defaultdict(list)
        for group in self.groups:
            names = filter(None, map(group.settings.get, _NAMES_OF_A_PROBLEM))
            namesakes[str(next(names, "Results")) + _second_task(group)].append(group)
        found = {}
        for name, groups in namesakes.items():
            keys = [k for k in _OF_ANOTHER_PROBLEM if len({g.settings.get(k) for g in groups}) > 1]
            # One file's target may be classes for one algorithm, and a number for another.
            is_mixed = len({group.about("performance") for group in groups}) > 1
            has_both_units = len({group.unit for group in groups}) > 1
            for group in groups:
                parts = [name, *(f"{key[4:]}={shown(group.settings.get(key))}" for key in keys)]
                if is_mixed and group.about("performance").unit == "target":
                    parts.append("regression")
                if has_both_units:
                    parts.append(f"budget in {group.unit}")
                found[group] = ", ".join(self.renamings.get(part, part) for part in parts)
        # One table or maze may have come under several names, and goes by the first.
        first: dict[str, str] = {}
        return {group: first.setdefault(group.problem, found[group]) for group in self.groups}

    def _frame(self, table: Literal["trials", "curves", "rules"]) -> "pd.DataFrame":
        import pandas as pd

        parts = []
        taken: set[tuple[Group, int]] = set()
        for folder in self.folders:
            sources = {g: s for g in self.groups for s in g.sources if s.folder is folder}
            here = {group.id: group for group in sources}
            # A trial that pooled folders both hold counts once, and as done if either did it.
            mine = {(g, seed) for g, s in sources.items() for seed in _standing(g, s)} - taken
            taken |= mine
            part = folder.frame(table, here)
            pairs = pd.MultiIndex.from_frame(part[["configuration", "seed"]])
            part = part[pairs.isin([(group.id, seed) for group, seed in mine])]
            # In `trials` the folder has put in its own swept keys, which may be other ones.
            given = [key for key in self.swept if table == "trials" and key not in UNITS]
            part = part.drop(columns=given, errors="ignore")
            for key in [*reversed(self.swept), "label"]:
                values = {
                    id: self.label(g) if key == "label" else g.settings.get(key)
                    for id, g in here.items()
                }
                if (name := _free_name(key, part.columns)) not in part:
                    part.insert(3, name, part["configuration"].map(values))
            parts.append(part)
        return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def _second_task(group: Group) -> str:
    if not (given := group.settings.get("env.switch_to")):
        return ""
    changes = switching.changes(given).items()
    return ", then " + " ".join(shown(v) if k == "env" else f"{k}={shown(v)}" for k, v in changes)


def _standing(group: Group, source: Source) -> list[int]:
    """The seeds that a folder has finished, and those that failed there and finished nowhere."""
    failed = {trial.seed for trial in source.failures[group.id]}
    return [*source.finished(group.id), *(t.seed for t in group.failures if t.seed in failed)]


def _free_name(key: str, columns: Collection[str]) -> str:
    """No setting takes the place of what was recorded: beside `problems`, the key is `budget`."""
    if key not in columns:
        return key
    return "budget" if key in UNITS else f"configuration_{key}"


def _is(value: Any, text: str) -> bool:
    if text in (as_typed(value), shown(value)):
        return True
    try:
        return not isinstance(value, bool) and bool(value == float(text))
    except ValueError:
        return False
