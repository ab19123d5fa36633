"""How the results were made, in words that can go into a paper. They suffice to repeat it."""

import collections
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import xcs
from experiments import trials
from experiments.analysis.results import changes, solving, targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.labels import shown
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.means import FEWEST_TO_RESAMPLE, LEVEL
from experiments.analysis.tables import wording
from experiments.analysis.tables.answers import Answer
from experiments.analysis.tables.ranking import RELATIVE, Ranking
from experiments.analysis.tables.standings import Standing
from experiments.folds import is_series
from experiments.text import counted
from tracking.sweep import as_typed
from xcs.goals import ONLINE, Goal
from xcs.measures import TIMES_TO_SOLVE, TO_RECOVER, Measure
from xcs.presets import read

# These are given even where they have their defaults. Any other goes by its name in an override.
SYMBOLS = {
    "population_size": "N",
    "beta": "β",
    "gamma": "γ",
    "epsilon_0": "ε0",
    "alpha": "α",
    "nu": "ν",
    "theta_ga": "θGA",
    "chi": "χ",
    "mu": "μ",
    "p_hash": "P#",
    "selection": "selection",
    "crossover": "crossover",
}
_USUAL = [f"algorithm.{name}" for name in SYMBOLS]
_SAID_OTHERWISE = ("solved.", "inputs", "env.fold", "env.split_seed")
_MOST_VALUES = 20

Values = Mapping[str, Any]


class _Place(NamedTuple):
    learner: str
    problem: str


class _Cell:
    """The configurations of one learner on one problem: what they share, and what varies."""

    def __init__(self, groups: Sequence[Group], changed: Iterable[str]) -> None:
        self.groups = groups
        seen = collections.defaultdict(set)
        in_words = [_in_words(group) for group in groups]
        for group, words in zip(groups, in_words, strict=True):
            for key, value in {**group.settings, **words}.items():
                seen[key].add(value)
        kept = {key: values for key, values in seen.items() if not key.startswith(_SAID_OTHERWISE)}
        self.shared = {key: one.pop() for key, one in kept.items() if len(one) == 1}
        self.varied = [key for key in kept if key not in self.shared]
        every = ({**g.settings, **words} for g, words in zip(groups, in_words, strict=True))
        self.rows = [{key: row[key] for key in self.varied if key in row} for row in every]
        # A reader must know which mechanisms the task turned on, although they are its defaults.
        taken = (
            key for one in groups for key in one.configuration.spec.get("from_environment", ())
        )
        self._told = dict.fromkeys([*_USUAL, *(f"algorithm.{key}" for key in taken), *changed])

    def told(self, *sections: str) -> list[str]:
        keys = (key for key in self._told if key.partition(".")[0] in sections)
        return [_assigned(key, self.shared[key]) for key in keys if key in self.shared]

    def said(self, key: str) -> list[Any]:
        return [self.shared[key]] if self.shared.get(key) else []


class _Study:
    """Says each fact once, for all the learners and problems of which it is true."""

    def __init__(self, results: Results) -> None:
        self.results = results
        found = collections.defaultdict(list)
        for group in results.groups:
            found[_Place(self._learner(group), _problem(results.problem_name(group)))].append(group)
        self.cells = {
            place: _Cell(groups, changes.among(groups, results.problem_name(groups[0])))
            for place, groups in found.items()
        }
        self._learners, self._problems = (self._places_by(axis) for axis in range(2))

    def _learner(self, group: Group) -> str:
        name = str(group.settings.get("algorithm"))
        called = group.settings.get("variant") or name
        called = self.results.renamings.get(called, called)
        return name if called == name else f"{called} ({name})"

    def _places_by(self, axis: int) -> dict[str, list[_Place]]:
        found = collections.defaultdict(list)
        for place in self.cells:
            found[place[axis]].append(place)
        return found

    def facts(self, of: Callable[[_Cell], Iterable[str]]) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Where some facts hold, which is empty for everywhere, and those facts."""
        left = {place: list(of(cell)) for place, cell in self.cells.items()}
        wide = [list(left), *self._learners.values(), *self._problems.values()]
        found = collections.defaultdict[tuple[str, ...], list[_Place]](list)
        for scope in [*(one for one in wide if len(one) > 1), *([place] for place in left)]:
            if common := tuple(f for f in left[scope[0]] if all(f in left[one] for one in scope)):
                found[common] += scope
                left |= {one: [f for f in left[one] if f not in common] for one in scope}
        return ((self._where(set(places)), facts) for facts, places in found.items())

    def sentences(self, form: str, of: Callable[[_Cell], Iterable[str]]) -> Iterator[str]:
        for where, facts in self.facts(of):
            text = form.format(_all(facts))
            yield _sentence(f"{where}, {text}" if where else text)

    def sentence(self, form: str, of: Callable[[_Cell], Iterable[str]]) -> Iterator[str]:
        """For a fact of which each learner has one on each problem."""
        if each := [f"{_all(facts)} {where}".strip() for where, facts in self.facts(of)]:
            yield form.format("; ".join(each))

    def _where(self, places: set[_Place]) -> str:
        if len(places) == len(self.cells):
            return ""
        parts = []
        for word, scopes in (("for", self._learners), ("on", self._problems)):
            if whole := [name for name, scope in scopes.items() if places.issuperset(scope)]:
                parts.append(f"{word} {_all(whole)}")
                places = places.difference(*(scopes[name] for name in whole))
        rest = collections.defaultdict(list)
        for problem, scope in self._problems.items():
            rest[_all(one.learner for one in scope if one in places)].append(problem)
        parts += [f"for {who} on {_all(some)}" for who, some in rest.items() if who]
        return ", and ".join(parts)

    def pairings(self) -> str:
        """Which learners ran on which problems."""
        found = collections.defaultdict(list)
        for learner, scope in self._learners.items():
            found[_all(place.problem for place in scope)].append(learner)
        return "; and ".join(f"{_all(some)} on {problems}" for problems, some in found.items())


def paragraphs(
    found: Answer, ranking: Ranking | None = None, target: float | None = None
) -> list[str]:
    """What was run, with which parameters, for how long, and how it was judged."""
    study = _Study(found.results)
    parts = (
        [*_algorithms(study), *_problems(study)],
        _parameters(study),
        _training(study, target),
        [*_measures(found.standings), *_statistics(found.standings, ranking)],
    )
    return [" ".join(sentences) for sentences in parts]


def _algorithms(study: _Study) -> Iterator[str]:
    versions = (run.get("versions", {}).get("xcslab") for run in _runs(study.results))
    software = f"xcslab {_all(filter(None, versions))}".strip()
    yield f"With {software} we ran {study.pairings()}."
    groups = study.results.groups
    for name, preset in {g.settings.get("algorithm"): changes.preset(g) for g in groups}.items():
        if name == preset:
            doc = read(name).doc.replace("`", "").replace("Standard", "standard")
            yield _sentence(f"the algorithm {name} is {doc.removesuffix('.')}")
        else:
            yield f"Our algorithm {name} is {preset} with the settings below."
    firsts = (group.configuration for group in groups if "inputs" in group.settings)
    if code := _all(
        str(one.settings.get(key, key)) for one in firsts for key in trials.functions(one)
    ):
        yield f"We wrote {code} ourselves, and the results hold that source."


def _problems(study: _Study) -> Iterator[str]:
    for name, part in study.results.by_problem().items():
        environments = (group.environment for group in part.groups)
        for extent in dict.fromkeys(env.extent() for env in environments if env):
            if extent:
                yield f"The data set {_problem(name)} has {extent}."
    yield from study.sentences("we split the rows into {}", lambda cell: cell.said("split"))
    yield from study.sentences("the environment had {}", lambda cell: cell.told("env"))


def _parameters(study: _Study) -> Iterator[str]:
    yield from study.sentences("we set {}", lambda cell: cell.told("algorithm", "env_defaults"))
    yield from study.sentences("we varied {}", _variation)
    configs = (run.get("config", {}) for run in _runs(study.results))
    if drawn := _all(words for config in configs for words in config.get("drawn", ())):
        yield f"Values were drawn with {drawn}."
    yield (
        f"Every other setting had the value that xcslab {xcs.__version__} gives that algorithm on "
        "that problem."
    )


def _training(study: _Study, target: float | None) -> Iterator[str]:
    yield from study.sentence(
        "A run lasted {}.", lambda cell: [counted(n, "problem") for n in cell.said("problems")]
    )
    yield from study.sentence(
        "A run ended with the problem in which it reached {}.",
        lambda cell: [counted(n, "step") for n in cell.said("steps")],
    )
    for unit in dict.fromkeys(group.unit for group in study.results.groups):
        yield f"A count of {unit} includes both explore and exploit problems."
    yield from study.sentence("Each configuration was run with {}.", lambda c: c.said("seeds"))
    yield from study.sentence(
        "A run counted as solved at the first check with {}.", lambda cell: cell.said("goal")
    )
    if target is not None:
        yield from study.sentence(
            "The times to solve that we report are those of the first check with {}.",
            lambda cell: [_goal(solving.held_goal(cell.groups[0], target))],
        )
    _, failed, missing = map(sum, zip(*(g.counts for g in study.results.groups), strict=True))
    if failed:
        yield f"The means leave out {counted(failed, 'run')} that failed."
    if missing:
        yield f"The means lack {counted(missing, 'run')} that had not finished."


def _runs(results: Results) -> Iterator[Values]:
    return (run for folder in results.folders for run in folder.invocations)


def _in_words(group: Group) -> Values:
    """Its environment, its seeds, its goal and its split."""
    goal = group.goal and _goal(group.goal) + (" (which ended the run)" if group.stops else "")
    planned = (source.planned[part.id] for part in group.parts for source in part.sources)
    seeds = _numbered("seed", set(group.seeds).union(*planned))
    return {"env": changes.environment(group), "seeds": seeds, "goal": goal} | _split(group)


def _split(group: Group) -> dict[str, str]:
    if "env.fold" not in (first := group.parts[0].settings):
        return {}
    if first["env.fold"] is None:
        return {"split": "one part, with none held out"}
    held = collections.defaultdict(set)
    for part in group.parts:
        held[part.settings["env.split_seed"]].add(part.settings["env.fold"])
    seeds = collections.defaultdict(list)
    for seed, folds in held.items():
        is_all = len(folds) == first["env.folds"]
        seeds["each in turn" if is_all else _numbered("fold", folds)].append(str(seed))
    tests = (
        f"{folds} held out for testing (split_seed = {_all(some)})" for folds, some in seeds.items()
    )
    kind = "stratified folds"
    if is_series(first):
        later = f"values of {first['env.time']}" if first.get("env.time") else "rows"
        kind = f"folds that are each tested on later {later} than they were trained on"
    elif subjects := first.get("env.groups"):
        kind += f" that keep the rows of each {subjects} together"
    return {"split": f"{first['env.folds']} {kind}, with {_all(tests)}"}


def _goal(goal: Goal) -> str:
    return str(goal).replace(f" {goal.level:.4g}", f" {goal.level:.7g}", 1)


def _variation(cell: _Cell) -> Iterator[str]:
    """Keys that were crossed, each with those that follow from it, or else every combination."""
    if not (keys := cell.varied):
        return
    followers: dict[str, list[str]] = {}
    for key in sorted(keys, key=lambda key: -len(_combinations(cell.rows, [key]))):
        leaders = (one for one in followers if _follows(cell.rows, key, one))
        followers.setdefault(next(leaders, key), []).append(key)
    axes = [_combinations(cell.rows, some) for some in followers.values()]
    every = _combinations(cell.rows, keys)
    if math.prod(map(len, axes)) != len(every):
        axes = [every]
    crossed = f", in all {len(every):,} combinations" if len(axes) > 1 else ""
    yield "; and ".join(map(_axis, axes)) + crossed


def _follows(rows: Sequence[Values], key: str, leader: str) -> bool:
    return len(_combinations(rows, [leader, key])) == len(_combinations(rows, [leader]))


def _combinations(rows: Sequence[Values], keys: Sequence[str]) -> list[Values]:
    found = dict.fromkeys(tuple((key, row[key]) for key in keys if key in row) for row in rows)
    return [dict(pairs) for pairs in found]


def _axis(points: Sequence[Values]) -> str:
    keys = list(dict.fromkeys(key for point in points for key in point))
    if len(keys) == 1:
        return _over(keys[0], points)
    if len(points) > _MOST_VALUES:
        spans = "; ".join(_over(key, points) for key in keys)
        return f"{spans}, in {len(points):,} combinations that the results list"
    tuples = (", ".join(_text(point.get(key, "unused")) for key in keys) for point in points)
    return f"({', '.join(map(_name, keys))}) over {_all(f'({one})' for one in tuples)}"


def _over(key: str, points: Iterable[Values]) -> str:
    values = list(dict.fromkeys(point[key] for point in points if key in point))
    if len(values) > _MOST_VALUES and all(type(value) in (int, float) for value in values):
        span = f"from {shown(min(values))} to {shown(max(values))}"
        return f"{_name(key)} over {len(values):,} values {span}"
    return f"{_name(key)} over {_all(map(_text, values))}"


def _measures(standings: Sequence[Standing]) -> Iterator[str]:
    problems = collections.defaultdict(list)
    for one in standings:
        problems[one.measure].append(one.problem)
    for measure, some in problems.items():
        where = f"on {_all(map(_problem, some))}, " if len(problems) > 1 else ""
        yield _sentence(f"{where}we judged each run by the {_meaning(measure)}")
    for title in dict.fromkeys(one.soonest.measure.title for one in standings if one.soonest):
        yield f"Configurations that ended equal were compared by their {title.lower()}."
    if any(one.at_smallest_budget for one in standings):
        yield "Where the budgets differed, we also compared all after the smallest of them."


def _meaning(measure: Measure) -> str:
    title = f"{measure.title[0].lower()}{measure.title[1:]} ({measure.name})"
    if title == f"{measure.name} ({measure.name})":
        title = f"measure {measure.name}"
    if measure.source == "policy":
        return f"{title}, measured after training with a policy that neither explores nor learns"
    if measure.name == TO_RECOVER:
        return f"{title} from the switch, where a run that never did counts as all that were left"
    if measure.name in TIMES_TO_SOLVE:
        return f"{title}, where an unsolved run counts as the smallest budget"
    if measure.name in ONLINE:
        return f"{title}, as the mean over its last {targets.WINDOW} exploit problems"
    return f"{title} at its end"


def _statistics(standings: Sequence[Standing], ranking: Ranking | None) -> Iterator[str]:
    samples = [row.sample for one in standings for row in one.rows]
    seeds = [len(one.by_seed) for one in samples if len(one.by_split) < 2]
    if max(seeds, default=0) > 1:
        yield f"We report means over seeds, with {LEVEL:.0%} confidence intervals by Student's t."
    if max(seeds, default=0) >= FEWEST_TO_RESAMPLE:
        yield f"From {FEWEST_TO_RESAMPLE} seeds on, a percentile bootstrap may widen them."
    if len(seeds) < len(samples):
        yield (
            f"For cross-validation we report the mean over seeds and folds, with a {LEVEL:.0%} "
            "confidence interval over folds that has Nadeau and Bengio's correction."
        )
    if tests := wording.method(standings):
        yield tests
    if ranking:
        friedman = "Friedman's test and by " if len(ranking.mean_ranks) > 2 else ""
        holm = " with Holm's correction" if len(ranking.pairs) > 1 else ""
        used = f"{friedman}Wilcoxon's signed-rank test{holm}"
        yield f"Across problems, algorithms were compared by {used}."
        if RELATIVE in ranking.method:
            yield RELATIVE


def _problem(name: str) -> str:
    """With its options in brackets, so that it reads as one item of a list."""
    name, _, options = name.partition(", ")
    return f"{name} ({options})" if options else name


def _assigned(key: str, value: object) -> str:
    return f"{_name(key)} = {_text(value)}"


def _name(key: str) -> str:
    name = key.removeprefix("algorithm.")
    return SYMBOLS.get(name) or name.removeprefix("env.")


def _text(value: object) -> str:
    return as_typed(value).removesuffix(".0") if isinstance(value, float) else as_typed(value)


def _numbered(noun: str, numbers: set[int]) -> str:
    """Such as "seeds 0 to 9 and 20"."""
    texts = []
    for _, run in itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0]):
        some = [str(number) for _, number in run]
        texts += [f"{some[0]} to {some[-1]}"] if len(some) > 2 else some
    return f"{noun if len(numbers) == 1 else noun + 's'} {_all(texts)}"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _all(words: Iterable[str]) -> str:
    *others, final = dict.fromkeys(words) or [""]
    return f"{', '.join(others)} and {final}" if others else final
