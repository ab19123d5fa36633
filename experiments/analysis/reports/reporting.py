"""What a reviewer asks for, on one page: all problems together, then a section for each."""

import contextlib
import functools
import math
import os
from collections.abc import Callable
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from experiments.analysis.plots import over_seeds, style, sweep_plots
from experiments.analysis.reports import destination
from experiments.analysis.reports.fit import add_fit
from experiments.analysis.reports.held_out import add_held_out
from experiments.analysis.reports.methods import methods
from experiments.analysis.reports.page import Page, check_place
from experiments.analysis.reports.progress import Tell, shown
from experiments.analysis.reports.provenance import add_failures, add_provenance, caveats
from experiments.analysis.reports.study import add_study
from experiments.analysis.results import solving, targets
from experiments.analysis.results.design import Design
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.tables import summaries
from experiments.analysis.tables.comparison import Comparison, compare
from experiments.analysis.tables.pairs import MOST_FOR_ALL_PAIRS
from experiments.analysis.tables.ranking import Ranking, rank
from experiments.errors import Refused
from experiments.text import counted, listed
from xcs.environments import MEASURES
from xcs.environments.regression import TEST_MAE
from xcs.measures import TO_SOLVE, WHOLE_RUN

_SWEEP_CAPTIONS = {
    "line": "The {} over seeds at each value, with its 95% interval.",
    "heat map": "The mean over seeds; lighter is better. A dash has no finished trial.",
    "effects": "For each value, the mean of the configurations in which that key was varied, with "
    "its 95% interval over seeds. The parameter with the widest effect is first. "
    "Interactions don't show here.",
}


def report(
    results: Results,
    directory: str | os.PathLike[str] | None = None,
    *,
    measure: str = "performance",
    target: float | None = None,
    command: str | None = None,
    progress: bool = False,
) -> Path:
    """Write `report.html`, and return its path.

    By default it goes into the first results folder, or into `NAME-report` beside a bundle.
    With `progress`, standard error says what is being worked on.
    """
    if not results.groups:
        raise Refused("There are no configurations to report on.")
    targets.check_known(measure, results.groups)
    place = Path(directory or destination.beside(results.groups[0].sources[0].origin))
    check_place(place)
    page = Page(title(results))
    with shown(progress) as tell:
        fill(page, results, measure, target, command, tell)
    with destination.writing(place, "--output"):
        return page.write(place)


def title(results: Results) -> str:
    """What the report is called."""
    return "Results of " + ", ".join(folder.path.resolve().name for folder in results.folders)


def fill(
    page: Page,
    results: Results,
    measure: str,
    target: float | None = None,
    command: str | None = None,
    tell: Tell = lambda *_: None,
) -> None:
    """Put the whole report on a page."""
    done = sum(group.counts.done for group in results.groups)
    page.text(
        f"{counted(done, 'finished trial')} of {counted(len(results.groups), 'configuration')}. "
        "Every interval is a 95% interval over seeds."
    )
    for caveat in caveats(results):
        page.note(caveat)
    pooled = results.with_folds_pooled()
    problems = pooled.by_problem()
    tell("Comparing the configurations")
    comparison = None
    with contextlib.suppress(Refused):  # There is nothing to compare.
        comparison = compare(pooled, measure)
    with style.for_paper():
        ranking = _study(page, pooled, measure)
        for number, (name, part) in enumerate(problems.items(), 1):
            page.heading(name)
            if any(group.counts.done for group in part.groups):
                stage = f"Drawing {name} ({number} of {len(problems)})"
                section = _Section(page, name, part, measure, functools.partial(tell, stage))
                section.write(target, comparison)
            else:
                page.note("No trial has finished here.")
    if comparison and comparison.notes:
        page.heading("Notes on the comparisons")
        for note in comparison.notes:
            page.text(note)
    add_failures(page, results)
    page.heading("Methods")
    page.text(methods(pooled, comparison, ranking))
    add_provenance(page, results, command)


def _study(page: Page, results: Results, measure: str) -> Ranking | None:
    """The first section, if several algorithms ran on several problems."""
    if not 1 < len({group.problem for group in results.groups}) < len(results.groups):
        return None
    try:
        ranking = rank(results, measure)
    except Refused as refusal:
        page.text(f"The problems aren't ranked together. {refusal}")
        return None
    add_study(page, ranking)
    return ranking


def curves_caption(results: Results, measure: str) -> str:
    """What a plot of curves shows."""
    what = over_seeds.measure_title(measure, results.groups)
    if measure in ("performance", "system_error"):
        regimes = {group.settings.get("algorithm.explore_regime") for group in results.groups}
        problems = "problems" if regimes == {"always"} else "exploit problems"
        what += f", over the last {targets.WINDOW} {problems}"
    seeds = sorted({group.counts.done for group in results.groups} - {0})
    if seeds == [1]:
        return f"{what}: one seed."
    span = f"{seeds[0]:,}" + (f" to {seeds[-1]:,}" if len(seeds) > 1 else "")
    return f"{what}: the mean of {span} seeds, with its 95% interval at each point."


class _Section:
    """The figures and tables of one environment."""

    def __init__(
        self, page: Page, name: str, results: Results, measure: str, tell: Callable[..., None]
    ) -> None:
        self.page, self.name, self.results, self.tell = page, name, results, tell
        tell()
        self.known = {name for group in results.groups for name in group.measures}
        self.asked = measure
        self.measure = measure if measure in self.known else "performance"
        self.many = len(results.groups) > style.MOST_LINES
        self.order = summaries.ranked(results, self.measure) if self.many else results.groups
        self.finished = [group for group in results.groups if group.counts.done]
        self.own = [name for group in self.finished for name in targets.of_the_user(group)]

    def write(self, target: float | None, comparison: Comparison | None) -> None:
        if self.measure != self.asked:
            self.page.note(f"These trials have no {self.asked}, so performance leads here.")
        if self.measure == TO_SOLVE:
            self.page.note(
                "In the means of problems to solve, an unsolved trial counts as its budget."
            )
        add_held_out(self.page, self.name, self.results)
        if any(group.curves("problems").seeds for group in self.finished):
            self._curves()
        self._finals()
        self._fit()
        self._solved(target)
        if (design := Design(self.results)).has_parameters:
            self._sweep(design)
        if comparison:
            self._comparison(comparison)

    def _figure(self, name: str, figure: Figure, caption: str) -> None:
        self.tell(name)
        self.page.figure(f"{self.name}-{name}", figure, caption)

    def _curves(self) -> None:
        self.page.heading("Learning curves", 3)
        budgets = sorted({group.budget for group in self.finished})
        if len(budgets) > 1:
            self.page.note(
                f"The budgets differ, from {budgets[0]:,} to {budgets[-1]:,} problems. Each curve "
                "ends at its own, and final values come after different amounts of learning."
            )
        if any(group.stops for group in self.finished):
            self.page.note(
                "A trial stopped when it was solved, and keeps its last value from there on."
            )
        if any(_is_ragged(group) for group in self.finished):
            self.page.note(
                "Some curves of one configuration differ in length. Each point is "
                "the mean of the seeds that have it."
            )
        if self.many:
            self.page.text(
                f"The best {over_seeds.HIGHLIGHTED} of {len(self.results.groups):,} "
                "configurations by final performance are named, and tables put the best first. "
                "The best of many owes some of its lead to luck: confirm it on fresh seeds."
            )
        for measure in dict.fromkeys([*MEASURES.curves, *self.own, self.measure]):
            if measure in self.known and any(g.curves(measure).has_values for g in self.finished):
                figure = style.drawn(over_seeds.plot_curves, self.results, measure)
                self._figure(f"curve-{measure}", figure, curves_caption(self.results, measure))

    def _finals(self) -> None:
        self.page.heading("Final results", 3)
        if any(group.optimum and group.optimum.steps is None for group in self.finished):
            self.page.text(
                "Where the register is too small for any deterministic policy to reach food from "
                "every start, the shortest path stands in for the optimum."
            )
        tests = [group.declared.of_policy[0] for group in self.finished]
        leading = [m for m in dict.fromkeys([self.measure, *tests]) if m in self.known]
        every = [*leading, *MEASURES.of_policy, WHOLE_RUN, *MEASURES.curves, *self.own]
        measures = [m for m in dict.fromkeys(every) if m in self.known]
        self.tell("the final results")
        tables = summaries.final_tables(self.results, measures, self.order)
        for measure in leading:
            size = over_seeds.final_size(self.results)
            figure = style.drawn(over_seeds.plot_final, self.results, measure, size=size)
            caption = f"{self._title(measure)} at the end: the mean and its 95% interval."
            self._figure(f"final-{measure}", figure, caption)
        for measure, table in tables.items():
            caption = f"{self._title(measure)}: mean, median and interquartile mean."
            self.page.table(f"{self.name}-final-{measure}", table, caption, measure not in leading)

    def _fit(self) -> None:
        if TEST_MAE.name in self.finished[0].declared:
            self.tell("the fit")
            add_fit(self.page, self.name, self.results)

    def _solved(self, target: float | None) -> None:
        self.page.heading("Problems to solve", 3)
        table = summaries.target_table(self.results, target, self.order)
        if table.empty:
            self.page.text(
                "Nothing says when this problem is solved. Give the run a solved.level, or give "
                "the report a --target for performance."
            )
            return
        goals = (found.goal for group in self.finished if (found := solving.times(group, target)))
        reached = listed(list(dict.fromkeys(map(str, goals))))
        caption = (
            f"A trial is solved at the first check with {reached}. "
            "Trials that never are, or that failed, are censored at the budget: they stay in the "
            "count, and ∞ stands for a time beyond it."
        )
        if "optimal_policy" in table:
            caption += " The last column is the share of seeds whose frozen policy ends optimal."
        figure = style.drawn(over_seeds.plot_target, self.results, target)
        self._figure("target", figure, "The share of all seeds that have been solved so far.")
        self.page.table(f"{self.name}-target", table, caption)

    def _sweep(self, design: Design) -> None:
        self.page.heading("The sweep", 3)
        how = _SWEEP_CAPTIONS[sweep_plots.sweep_kind(design)]
        if self.finished[0].about(self.measure).lower_is_better is None:
            how = how.replace("better", "higher")
        size = sweep_plots.sweep_size(design)
        frozen = [
            m for m in MEASURES.of_policy if m in self.known and MEASURES[m].statistic == "median"
        ]
        for measure in dict.fromkeys([self.measure, *frozen, WHOLE_RUN]):
            figure = style.drawn(sweep_plots.plot_design, design, measure, size=size)
            caption = f"{self._title(measure)}. {how.format(sweep_plots.line_statistic(measure))}"
            self._figure(f"sweep-{measure}", figure, caption)

    def _comparison(self, whole: Comparison) -> None:
        """This environment's rows of the one comparison that `xcslab compare` also makes."""
        here = set(self.results.groups)
        pairs = {row: pair for row, pair in enumerate(whole.pairs) if here.issuperset(pair)}
        if not pairs or len(pairs) > math.comb(MOST_FOR_ALL_PAIRS, 2):
            return
        self.page.heading("Comparison", 3)
        rows = whole.for_people.iloc[list(pairs)]
        for side, groups in zip("ab", zip(*pairs.values(), strict=True), strict=True):
            rows[side] = list(map(self.results.label, groups))
        rows = rows[list(dict.fromkeys(["a", "b", "verdict", *rows]))]
        self.page.table(f"{self.name}-comparison", rows, whole.method)

    def _title(self, measure: str) -> str:
        return self.finished[0].about(measure).label


def _is_ragged(group: Group) -> bool:
    """Whether some seeds lack a point that others have."""
    return bool(np.isnan(group.curves("problems").values).any())
