"""The answer as MLflow shows it: a description, a row for each configuration, and the report.

Matplotlib takes 30 MB, so it is imported only to draw. Of a large sweep, that is at its end.
"""

import functools
import re
from collections.abc import Iterator

from experiments.analysis.results import targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results, read
from experiments.analysis.results.sources import Source
from experiments.analysis.rules import listing
from experiments.analysis.tables import wording
from experiments.analysis.tables.answers import Answer, answer
from experiments.analysis.tables.standings import Row, Standing
from experiments.analysis.tables.summaries import final_mean
from experiments.text import counted
from tracking import Folder, Trial
from tracking.mirroring import analysis
from tracking.mirroring.analysis import Files, Link, Overview, Paragraph
from xcs.environments import MEASURES
from xcs.measures import TIMES_TO_SOLVE

_REPORT, _LEARNT = Link("The report", "report.html"), Link("What it learnt", "learnt.html")
# MLflow's table cuts a name after about so many letters, until its column is made wider.
_LETTERS_SEEN = 14
_MOST_PROBLEMS, _MOST_PICTURED = 6, 20
# Longer rules go on in the next lines, in pieces that fit MLflow's window.
_LONGEST_LINE, _PIECE_OF_A_LINE = 120, re.compile(r".{1,80}(?=\s|$)|.{80}")
_CELLS = ("mean and interval", "standing", "behind the best", "its budget")
_ITS_RULES = Link("The rules of its typical seed", "typical-seed.txt")
_OPTIMUM = ("optimum", "distance_from_optimum")
_BOUND = ("bound", "distance_from_bound")


def of_folder(folder: Folder) -> Overview:
    """The rows are those of `answer`, in its order."""
    found = answer(read(folder))
    pairs = [(one, row) for one in found.standings for row in one.rows]
    finished = [row.group for _, row in pairs if row.group.counts.done]
    own = [name for group in finished for name in targets.of_the_user(group)]

    def known(*names: str) -> list[str]:
        return [name for name in dict.fromkeys(names) if any(name in g.measures for g in finished)]

    judged = [one.measure.name for one in found.standings]
    tests = [name for name in MEASURES.main if name in MEASURES.of_policy]
    problems = list(found.results.by_problem().items())[:_MOST_PROBLEMS]
    pictures = {
        Link(f"Curves on {name}" if problems[1:] else "All curves", f"curves-{number}.png"): part
        for number, (name, part) in enumerate(problems, 1)
    }
    has_steps = any(one.measure.unit == "steps" for one in found.standings)
    return Overview(
        description=list(_description(found, [_LEARNT, *pictures, _REPORT])),
        rows=[_row(found, *pair, name) for pair, name in zip(pairs, _names(found), strict=True)],
        cells=_CELLS,
        measures=[
            *(_OPTIMUM if has_steps else ()),
            *known(*judged, *tests, *TIMES_TO_SOLVE, *MEASURES.curves, *own),
        ],
        curves=known(*MEASURES.curves, *own),
        files={
            _REPORT.file: lambda: _report(found),
            _LEARNT.file: lambda: _learnt(found),
            **{link.file: functools.partial(_curves, part) for link, part in pictures.items()},
        },
    )


def rules_of(folder: Folder, trial: Trial) -> str:
    """A trial's whole population, as `xcslab rules` lists it."""
    return _rules(_group(folder, trial.configuration), trial)


@functools.lru_cache(1)
def _group(folder: Folder, configuration: str) -> Group:
    return Group(configuration, [Source(folder, [configuration])])


def _description(found: Answer, links: list[Link]) -> Iterator[Paragraph]:
    """MLflow may show only the first line, so the headline comes first."""
    yield found.headline
    standings = found.standings
    if len(standings) == 1:
        yield " ".join(wording.details(standings[0]))
    else:
        briefs = map(wording.brief, standings[:_MOST_PROBLEMS])
        yield " ".join(text for text in briefs if text != found.headline)
    yield links
    if len(standings) > 1:
        yield from map(wording.verdict, standings[:_MOST_PROBLEMS])
    counts = [group.counts for group in found.results.groups]
    if left := sum(count.failed + count.missing for count in counts):
        yield f"Trials that failed or have not run, and are in no mean or test: {left:,}."
    yield wording.method(found.standings)


def _names(found: Answer) -> list[str]:
    """Where the labels would be cut, their values come first, as in `0.2, 800 (beta, theta_ga)`."""
    labels = [", ".join(_parts(found, one, row)) for one in found.standings for row in one.rows]
    if len({label[:_LETTERS_SEEN] for label in labels}) == len(labels) and all(
        "=" not in label or len(label) <= _LETTERS_SEEN for label in labels
    ):
        return labels
    key = re.compile(r"(?:^|(?<=, ))([\w.]+)=")
    return [
        f"{key.sub('', label)} ({', '.join(keys)})" if (keys := key.findall(label)) else label
        for label in labels
    ]


def _parts(found: Answer, standing: Standing, row: Row) -> list[str]:
    if len(found.standings) == 1:
        return [row.label]
    is_one_learner = len({each.label for one in found.standings for each in one.rows}) == 1
    return [standing.problem] if is_one_learner else [row.label, standing.problem]


def _row(found: Answer, standing: Standing, row: Row, name: str) -> analysis.Row:
    measure, value = standing.measure, wording.with_interval(row.value, standing.measure)
    verdict = wording.of_row(standing, row)
    has_gap = row.verdict and measure.lower_is_better is not None
    behind = wording.behind(row.verdict, measure) if row.verdict and has_gap else ""
    sentence = f"{row.label} on {standing.problem}. {measure.title}: {value or 'no result'}."
    if verdict and value:
        sentence += f" Place {row.place:,} of {len(standing.rows):,}: {verdict}"
        sentence += f", behind {standing.leader.label} by {behind}." if behind else "."
    budget = f"{row.group.budget:,}" if len(standing.budgets) > 1 else ""
    cells = dict(zip(_CELLS, (value, verdict, behind, budget), strict=True))
    if len(found.standings) > 1:
        cells["rank"] = f"{standing.problem} #{row.place:0{len(str(len(standing.rows)))}}"
    has_pictures = len(found.results.groups) <= _MOST_PICTURED
    return analysis.Row(
        configurations=[part.id for part in row.group.parts],
        name=name,
        cells=cells,
        description=[sentence, [_ITS_RULES, _REPORT] if value else []],
        basis=f"{measure.name} {row.value.value:.12g}",
        metrics=lambda: _metrics(standing, row),
        files=lambda: _files(row, has_pictures),
    )


def _metrics(standing: Standing, row: Row) -> dict[str, float]:
    group, name, (value, low, high) = row.group, standing.measure.name, row.value
    metrics = {each: final_mean(group, each) for each in group.measures if len(group.parts) > 1}
    metrics |= {name: value, "seeds": group.counts.done}
    if name not in group.declared.curves:  # whose intervals are curves, too
        metrics |= {f"intervals/{name}_low": low, f"intervals/{name}_high": high}
    if best := row.optimum:
        gap = row.sample.sign * (best.value - value)
        metrics |= zip(_OPTIMUM if best.is_attained else _BOUND, (best.value, gap), strict=True)
    return metrics


def _files(row: Row, has_pictures: bool) -> Files:
    group, files = row.group, {_ITS_RULES.file: lambda: _typical_rules(row).encode()}
    if has_pictures and len(group.parts) == 1:
        from experiments.analysis.reports import pictures

        for name, figure in pictures.for_configuration(group.folder, group.id).items():
            files[f"{name}.png"] = functools.partial(pictures.as_png, figure)
    return files


def _report(found: Answer) -> bytes:
    from experiments.analysis.reports import reporting

    return reporting.as_html(found)


def _learnt(found: Answer) -> bytes:
    from experiments.analysis.reports import pictures

    return pictures.of_what_was_learnt(found.standings[:_MOST_PROBLEMS])


def _curves(results: Results) -> bytes:
    from experiments.analysis.reports import pictures

    return pictures.of_all_curves(results)


def _typical_rules(row: Row) -> str:
    """Of folds it takes the first."""
    if not row.sample.by_seed:
        return "No seed has a result."
    group, seed = row.group.parts[0], row.typical_seed
    trial = group.trial(seed)
    if not trial.rules:
        return "This folder holds no rules."
    size = counted(len(trial.rules["condition"]), "rule")
    fold = f", in fold {group.settings['env.fold']}," if len(row.group.parts) > 1 else ""
    heading = f"The typical seed, {seed}{fold or ','} learnt {size}. The most numerous come first."
    return f"{heading}\n\n{_rules(group, trial)}"


def _rules(group: Group, trial: Trial) -> str:
    env = group.environment
    rules = listing.ordered(listing.rule_frame(trial.rules, env), [], False, env)
    lines = listing.as_text(rules, env).splitlines()
    if max(map(len, lines)) > _LONGEST_LINE:
        lines = ["\n       ".join(_PIECE_OF_A_LINE.findall(line)) for line in lines]
    return "\n".join(lines)
