"""A paragraph on how the results were made, in words that can go into a paper."""

import collections
import contextlib
from collections.abc import Iterable, Iterator

from experiments.analysis.results.groups import Group
from experiments.analysis.results.labels import shown
from experiments.analysis.results.loading import Results
from experiments.analysis.results.pools import Pool
from experiments.analysis.tables.answers import Answer
from experiments.analysis.tables.comparison import Comparison
from experiments.analysis.tables.ranking import RELATIVE, Ranking
from experiments.text import counted
from xcs.presets import PRESETS, read, resolve
from xcs.settings.declare import SettingError

_SYMBOLS = {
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
    "memory_bits": "register bits",
    "gradient_descent": "gradient descent",
    "trace_decay": "λ",
    "split_threshold": "split threshold",
}
_SAID_ONLY_IF_ON = ("memory_bits", "gradient_descent", "trace_decay", "split_threshold")
_MOST_VALUES = 8


def paragraphs(
    found: Answer, ranking: Ranking | None = None, target: float | None = None
) -> list[str]:
    """How the results were made."""
    return [methods(found.results, None, ranking)]


def methods(results: Results, comparison: Comparison | None, ranking: Ranking | None) -> str:
    """The software, the algorithms, the problems, the seeds, the parameters and the statistics."""
    return " ".join(
        [*_experiment(results), *_parameters(results), *_statistics(comparison, ranking)]
    )


def _experiment(results: Results) -> Iterator[str]:
    runs = (each for folder in results.folders for each in folder.invocations)
    versions = filter(None, (each.get("versions", {}).get("xcslab") for each in runs))
    names = dict.fromkeys(str(group.settings.get("algorithm")) for group in results.groups)
    algorithms = (
        str(results.renamings.get(name, name))
        + (f" ({_in_brackets(read(name).doc)})" if name in PRESETS else "")
        for name in names
    )
    by_budget = collections.defaultdict(list)
    for name, part in results.by_problem().items():
        budgets = sorted({group.budget for group in part.groups})
        by_budget[_either(f"{budget:,}" for budget in budgets)].append(name)
    problems = (f"on {_all(some)} for {budget} problems" for budget, some in by_budget.items())
    software = f"xcslab {_all(versions)}".strip()
    yield f"We ran {_all(algorithms)} {_all(problems)}, with {software}."
    yield "A count of problems includes both explore and exploit problems."
    seeds = sorted({group.counts.done for group in results.groups} - {0}) or [0]
    fewest = f"{seeds[0]:,} to " if len(seeds) > 1 else ""
    yield f"Each configuration was run with {fewest}{counted(seeds[-1], 'random seed')}."
    if pools := [group for group in results.groups if isinstance(group, Pool)]:
        parts = _either(str(pool.settings["env.folds"]) for pool in pools)
        ran = _either(str(len(pool.members)) for pool in pools)
        yield f"Data sets were cut into {parts} stratified folds, and {ran} splits were run."
    yield "Performance is the mean over the last 50 exploit problems."
    goals = collections.defaultdict(list)
    for group in (group for group in results.groups if group.goal):
        goals[str(group.goal)].append(results.problem_name(group))
    if goals:
        where = (f"{goal} on {_all(names)}" for goal, names in goals.items())
        yield f"A run counted as solved at the first check with {', and with '.join(where)}."


def _in_brackets(sentence: str) -> str:
    return sentence.removesuffix(".").replace("(", "[").replace(")", "]").replace("`", "")


def _parameters(results: Results) -> Iterator[str]:
    """What all share, and then what differs: by algorithm where that explains it."""
    by_name = collections.defaultdict(list)
    for group in results.groups:
        by_name[group.settings.get("variant") or group.settings.get("algorithm")].append(group)
    swept = [
        key.removeprefix("algorithm.") for key in results.swept if key.startswith("algorithm.")
    ]
    keys = list(dict.fromkeys([*_SYMBOLS, *swept, *_overridden(results.groups)]))
    found = {name: _values(results, groups, keys) for name, groups in by_name.items()}
    shared = [
        text for text in next(iter(found.values())) if all(text in own for own in found.values())
    ]
    if shared:
        yield f"The parameters were {'; '.join(shared)}."
    for name, texts in found.items():
        if own := [text for text in texts if text not in shared]:
            yield f"For {results.renamings.get(str(name), name)}, {'; '.join(own)}."
    yield "All other parameters had the algorithm's or the environment's defaults."


def _overridden(groups: list[Group]) -> Iterator[str]:
    """The parameters that differ from their defaults. One configuration of each kind tells."""
    kinds = {tuple(map(g.settings.get, ("variant", "algorithm", "env"))): g for g in groups}
    for group in kinds.values():
        name = str(group.settings.get("algorithm"))
        if name not in PRESETS or group.environment is None:
            continue
        size_only = group.settings.get("env_defaults") == "size"
        with contextlib.suppress(SettingError):  # It may run only with its overrides.
            usual = vars(resolve(name, group.environment, {}, size_only))
            for key, value in usual.items():
                if group.settings.get(f"algorithm.{key}", value) != value:
                    yield key


def _values(results: Results, groups: list[Group], keys: list[str]) -> list[str]:
    """Each parameter's values. One that follows the problem says which has which."""
    texts = []
    for key in keys:
        places = collections.defaultdict(set)
        for group in groups:
            if (name := f"algorithm.{key}") in group.settings:
                places[group.settings[name]].add(results.problem_name(group))
        if not places or (key in _SAID_ONLY_IF_ON and not any(places)):
            continue
        values = sorted(places) if all(type(v) in (int, float) for v in places) else list(places)
        if len(values) > 1 and sum(map(len, places.values())) == len(set().union(*places.values())):
            text = _either(f"{_text(v)} ({', '.join(sorted(places[v]))})" for v in values)
        elif len(values) > _MOST_VALUES:
            text = f"{_text(values[0])} to {_text(values[-1])}"
        else:
            text = _either(map(_text, values))
        texts.append(f"{_SYMBOLS.get(key, key)} = {text}")
    return texts


def _text(value: object) -> str:
    return shown(value).removesuffix(".0")


def _statistics(comparison: Comparison | None, ranking: Ranking | None) -> Iterator[str]:
    yield (
        "We report means over seeds with 95% confidence intervals: from five seeds on a percentile "
        "bootstrap, never narrower than Student's interval."
    )
    if comparison and (tests := int(comparison.rows["p"].count())):
        kinds = {
            "paired": "t-tests paired by seed",
            "unpaired": "the more cautious of Welch's and the pooled t-test",
            "folds": "Nadeau and Bengio's corrected t-test over folds",
        }
        holm = f", with Holm's correction for all {tests:,} tests" if tests > 1 else ""
        used = _either(kinds[design] for design in comparison.rows["design"])
        yield f"Configurations were compared by {used}{holm}."
        yield "Where the two sides had ties, a permutation test had to agree."
    if ranking:
        friedman = "Friedman's test and by " if len(ranking.mean_ranks) > 2 else ""
        holm = " with Holm's correction" if len(ranking.pairs) > 1 else ""
        used = f"{friedman}Wilcoxon's signed-rank test{holm}"
        yield f"Across problems, algorithms were compared by {used}."
        if RELATIVE in ranking.method:
            yield RELATIVE


def _all(words: Iterable[str], last: str = "and") -> str:
    *others, final = dict.fromkeys(words) or [""]
    return f"{', '.join(others)} {last} {final}" if others else final


def _either(words: Iterable[str]) -> str:
    return _all(words, last="or")
