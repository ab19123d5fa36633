"""A report's part on one problem: how sure the answer is, what was learnt, and how."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from experiments.analysis.plots import curves, over_seeds, style, sweep_plots
from experiments.analysis.reports.learnt import Replays, add_learnt
from experiments.analysis.reports.page import Page
from experiments.analysis.results import solving, targets
from experiments.analysis.results.design import Design
from experiments.analysis.results.loading import Results
from experiments.analysis.tables import effects, summaries, wording
from experiments.analysis.tables.standings import Row, Standing
from experiments.text import listed
from xcs.environments import MEASURES
from xcs.measures import RETURN, TIMES_TO_SOLVE, WHOLE_RUN

_MOST_PORTRAYED = 3
# Reading one more curve of so many configurations takes seconds.
_MOST_WITH_ALL_CURVES = 1000
_SWEEP_CAPTIONS = {
    "line": "The {} at each value, with its 95% interval.",
    "heat map": "The mean, with its 95% interval where there is room. A frame marks the best, and "
    "those that can't be told from it.",
    "effects": "For each value, the mean of the configurations in which that key was varied, with "
    "its 95% interval over seeds. Interactions don't show here.",
}


class Problem:
    """One environment. It has a standing for each choice of its options, such as noise."""

    def __init__(
        self, page: Page, name: str, results: Results, standings: Sequence[Standing], level: int
    ) -> None:
        self.page, self.name, self.results, self.level = page, name, results, level
        self.standings = [one for one in standings if one.leader.sample.by_seed]
        self.measure = standings[0].measure
        self.order = [row.group for one in standings for row in one.rows]
        self.finished = [group for group in results.groups if group.counts.done]
        self.known = {name for group in self.finished for name in group.measures}
        self.own = [name for group in self.finished for name in targets.of_the_user(group)]
        self.design = Design(results)

    def write(self, target: float | None, replays: Replays, tell: Callable[..., None]) -> None:
        tell()
        if not self.standings:
            self.page.note("No trial has a result here.")
            return
        self._standings()
        if target is not None:
            self.page.heading("How soon is the target reached?", self.level)
            self._solved(target)
        tell("what was learnt")
        self.page.heading("What was learnt?", self.level)
        first, *others = self.standings
        if others:
            self.page.heading(first.problem, self.level + 1)
        add_learnt(self.page, first, replays)
        for one in others[: _MOST_PORTRAYED - 1]:
            with self.page.fold(one.problem):
                add_learnt(self.page, one, replays)
        if len(self.standings) > _MOST_PORTRAYED:
            self.page.text("For the other options of this problem, choose them with --where.")
        tell("the sweep")
        if self.design.has_parameters:
            self._sweep()
        tell("the curves")
        self.page.heading("How did learning go?", self.level)
        self._curves()
        if target is None and self.page.has_files:
            has_switch = any(group.switch_at for group in self.finished)
            with self.page.fold(f"How soon it {'recovered' if has_switch else 'was solved'}"):
                self._solved(None)
        tell("the other measures")
        with self.page.fold("Every measure: mean, median and interquartile mean"):
            self._finals()

    def _standings(self) -> None:
        is_compared = any(len(one.rows) > 1 for one in self.standings)
        heading = "By how much, and how sure is that?" if is_compared else "How sure is that?"
        self.page.heading(heading, self.level)
        for one in self.standings:
            title = one.problem if len(self.standings) > 1 else ""
            self._standing(one, "comparison", title)
            if one.soonest:
                self._standing(one.soonest, "soonest", "Of those that end equal, who was first")
            if then := one.at_smallest_budget:
                self._standing(then, "equal-budgets", f"After {one.budgets[0]:,} {one.unit} each")

    def _standing(self, standing: Standing, name: str, title: str) -> None:
        is_final = name == "comparison"
        table = pd.DataFrame(_record(standing, row, is_final) for row in standing.rows)
        table = table.dropna(axis="columns", how="all")
        caption = f"{standing.measure.title}, with 95% intervals."
        if standing.measure.name in TIMES_TO_SOLVE:
            caption += f" An unsolved trial counts as {standing.leader.sample.horizon:,}."
        if "p_corrected" in table:
            caption += " Each is tested against the first."
        if "ends_solved" in table:
            goals = listed(
                list(dict.fromkeys(str(r.group.goal) for r in standing.rows if r.group.goal))
            )
            caption += f" Solved means {goals}."
        name = f"{standing.problem}-{name}"
        self.page.table(name, table, caption, title=title, measure=standing.measure)

    def _sweep(self) -> None:
        self.page.heading("Which parameter matters?", self.level)
        self.page.text(" ".join(effects.sentences(self.design, self.measure)))
        ahead = [row.group for one in self.standings if one.rows[1:] for row in one.contenders]
        how = _SWEEP_CAPTIONS[sweep_plots.sweep_kind(self.design)]
        name, size = self.measure.name, sweep_plots.sweep_size(self.design)
        figure = style.drawn(sweep_plots.plot_design, self.design, name, ahead, size=size)
        caption = f"{self.measure.title}. {how.format(sweep_plots.line_statistic(name))}"
        self.page.figure(f"{self.name}-sweep-{name}", figure, caption)

    def _curves(self) -> None:
        leading = ["performance", *self.own, self.measure.name]
        is_few = len(self.finished) <= _MOST_WITH_ALL_CURVES
        every = [*leading, *MEASURES.curves] if self.page.has_files and is_few else leading
        drawn = [
            name
            for name in dict.fromkeys(every)
            if name in self.known and any(group.curves(name).has_values for group in self.finished)
        ]
        if not drawn:
            self.page.text("These trials have no learning curves.")
            return
        text = (
            "The curves are measured in training, while the rules still change, and neighbouring "
            "points are averaged."
        )
        if self.finished[0].about("performance").unit == RETURN.unit:
            text += f" A return is the mean of the last {targets.WINDOW} episodes that exploit."
        if any(group.stops for group in self.finished):
            text += " A trial stopped when it was solved, and keeps its last value from there on."
        if any(np.isnan(group.curves("problems").values).any() for group in self.finished):
            text += (
                " Some curves of one configuration differ in length. Each point is the mean of "
                "the seeds that have it."
            )
        if not is_few:
            text += " For the curves of other measures, choose fewer configurations with --where."
        self.page.text(f"{text} Point at a curve to name it.")
        for name in (name for name in drawn if name in leading):
            self._curve(name)
        if others := [name for name in drawn if name not in leading]:
            with self.page.fold("The other curves"):
                for name in others:
                    self._curve(name)

    def _curve(self, measure: str) -> None:
        figure = curves.curves_figure(self.results, measure, self.design)
        caption = curves.caption(self.results, measure, self.design)
        self.page.figure(f"{self.name}-curve-{measure}", figure, caption)

    def _solved(self, target: float | None) -> None:
        table = summaries.target_table(self.results, target, self.order)
        if table.empty:
            self.page.text(
                "Nothing says when this problem is solved. Give the run a solved.level, or give "
                "the report a --target for performance."
            )
            return
        goals = (found.goal for group in self.finished if (found := solving.times(group, target)))
        caption = (
            f"A trial has reached its goal at the first check with "
            f"{listed(list(dict.fromkeys(map(str, goals))))}, whatever happens later. "
            "Trials that never do, or that failed, are censored at the budget: they stay in the "
            "count, and ∞ stands for a time beyond it."
        )
        if any(group.switch_at for group in self.finished):
            caption += " Problems are counted from the switch."
        if "optimal_policy" in table:
            caption += " The last column is the share of seeds whose frozen policy ends optimal."
        size = style.WIDE, style.SIZE[1]
        figure = style.drawn(over_seeds.plot_target, self.results, target, size=size)
        self.page.figure(f"{self.name}-target", figure, "The share of all trials solved so far.")
        shown = table.drop(columns=["measure", "target"])  # The caption has them.
        self.page.table(f"{self.name}-target", shown, caption, exact=table)

    def _finals(self) -> None:
        if any(group.optimum and group.optimum.steps is None for group in self.finished):
            self.page.text(
                "Where the register is too small for any deterministic policy to reach food from "
                "every start, the shortest path stands in for the optimum."
            )
        every = [self.measure.name, *MEASURES.of_policy, WHOLE_RUN, *MEASURES.curves, *self.own]
        measures = [name for name in dict.fromkeys(every) if name in self.known]
        for name, table in summaries.final_tables(self.results, measures, self.order).items():
            about = self.finished[0].about(name)
            caption = "At the end, with 95% intervals."
            name = f"{self.name}-final-{name}"
            self.page.table(name, table, caption, title=about.title, measure=about)


def _record(standing: Standing, row: Row, is_final: bool) -> dict[str, object]:
    verdict, group = row.verdict, row.group
    sign = 1 if standing.measure.lower_is_better else -1
    gap = "difference" if standing.measure.lower_is_better is None else "behind_by"
    record: dict[str, object] = {
        "configuration": row.label,
        "mean": row.value,
        gap: verdict and verdict.difference.times(1 if gap == "difference" else sign).interval(),
        "p_corrected": verdict and verdict.p,
        "verdict": wording.of_row(standing, row) or None,
    }
    if not is_final:
        return record
    return record | {
        "seeds": None if group.goal and not group.parts[1:] else len(row.sample.by_seed),
        "budget": group.budget if len(standing.budgets) > 1 else None,
        **{name: None if n is None else f"{n:,}/{group.tried:,}" for name, n in row.solved.items()},
    }
