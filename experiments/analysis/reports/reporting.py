"""One page: which is best, by how much, how sure that is, and what it learnt."""

import contextlib
import functools
import os
from pathlib import Path

from experiments.analysis.plots import standing_plots, style
from experiments.analysis.reports import destination, methods
from experiments.analysis.reports.learnt import Replays
from experiments.analysis.reports.page import Page, check_place
from experiments.analysis.reports.problem import Problem
from experiments.analysis.reports.progress import Tell, shown
from experiments.analysis.reports.provenance import add_caveats, add_failures, add_provenance
from experiments.analysis.reports.study import add_study
from experiments.analysis.results.loading import Results
from experiments.analysis.tables import latex, wording
from experiments.analysis.tables.answers import Answer, answer
from experiments.errors import Refused
from experiments.text import counted

# Of more problems than this, each is folded. A page without files gives them only their sentences.
_MOST_OPEN = 3
# The CPU seconds of the trials that may be run again, with files and without.
_REPLAY_SECONDS, _QUICK_REPLAY_SECONDS = 90, 5


def report(
    results: Results,
    directory: str | os.PathLike[str] | None = None,
    *,
    measure: str | None = None,
    target: float | None = None,
    command: str | None = None,
    progress: bool = False,
) -> Path:
    """Write `report.html`, and return its path.

    It judges by `measure`, or else by the frozen policy, as `answer` does.
    By default it goes into the first results folder, or into `NAME-report` beside a bundle.
    With `progress`, standard error says what is being worked on.
    """
    if not results.groups:
        raise Refused("There are no configurations to report on.")
    place = Path(directory or destination.beside(results.groups[0].sources[0].origin))
    check_place(place)
    page = Page(_title(results))
    with shown(progress) as tell:
        tell("Comparing the configurations")
        _fill(page, answer(results, measure), target, command, tell)
    with destination.writing(place, "--output"):
        return page.write(place)


def as_html(found: Answer) -> bytes:
    """The page alone, which is quicker: it has no files, and leaves out the further figures."""
    page = Page(_title(found.results), with_files=False)
    _fill(page, found)
    return page.html()


def _title(results: Results) -> str:
    return "Results of " + ", ".join(folder.path.resolve().name for folder in results.folders)


def _fill(
    page: Page,
    found: Answer,
    target: float | None = None,
    command: str | None = None,
    tell: Tell = lambda *_: None,
) -> None:
    with style.for_paper():
        _add_answer(page, found)
        for note in found.notes:
            page.note(note)
        add_caveats(page, found.results)
        page.contents()
        # Tests over all problems come first only where they have the power to show something.
        if len(found.standings) > _MOST_OPEN:
            ranking = add_study(page, found)
            _add_problems(page, found, target, tell)
        else:
            _add_problems(page, found, target, tell)
            ranking = add_study(page, found)
    add_failures(page, found.results)
    page.heading("Methods")
    paragraphs = methods.paragraphs(found, ranking, target)
    for paragraph in paragraphs:
        page.text(paragraph)
    page.file("methods", "tex", latex.prose(paragraphs))
    add_provenance(page, found.results, command)
    if not page.has_files:
        page.text("`xcslab report` adds further figures, and writes each as a file for a paper.")


def _add_answer(page: Page, found: Answer) -> None:
    groups, standings = found.results.groups, found.standings
    done = sum(part.counts.done for group in groups for part in group.parts)
    size = f"{counted(done, 'finished trial')} of {counted(len(groups), 'configuration')}"
    if (folds := max(len(group.parts) for group in groups)) > 1:
        size += f", in {folds:,} folds"
    page.opening(size, found.headline)
    if len(standings) == 1:
        page.text(" ".join(wording.details(standings[0])))
    if any(one.leader.sample.by_seed for one in standings):
        page.figure("answer", *standing_plots.answer_figure(standings))


def _add_problems(page: Page, found: Answer, target: float | None, tell: Tell) -> None:
    problems = found.results.by_problem()
    replays = Replays(_REPLAY_SECONDS if page.has_files else _QUICK_REPLAY_SECONDS)
    if is_folded := len(problems) > _MOST_OPEN:
        page.heading("Each problem")
    for number, (name, part) in enumerate(problems.items(), 1):
        here = set(part.groups)
        standings = [one for one in found.standings if any(row.group in here for row in one.rows)]
        if len(problems) > 1:
            page.heading(name, 3 if is_folded else 2)
        for one in standings if len(found.standings) > 1 else []:
            page.text(wording.verdict(one))
        if is_folded and not page.has_files:
            continue
        level = 4 if is_folded else 3 if len(problems) > 1 else 2
        stage = functools.partial(tell, f"Drawing {name} ({number} of {len(problems)})")
        with page.fold(f"All about {name}") if is_folded else contextlib.nullcontext():
            Problem(page, name, part, standings, level).write(target, replays, stage)
