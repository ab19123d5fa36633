"""The pictures among the files of MLflow's runs."""

import dataclasses
import io
from collections.abc import Iterable

from matplotlib.figure import Figure

from experiments.analysis.plots import curves, over_seeds, style
from experiments.analysis.reports.learnt import Replays, add_learnt
from experiments.analysis.reports.page import Page
from experiments.analysis.results import targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.results.sources import Source
from experiments.analysis.tables.standings import Standing
from tracking import Folder

_REPLAY_SECONDS = 5


def for_configuration(folder: Folder, configuration: str) -> dict[str, Figure]:
    """The learning curves with their intervals and the optimum, by name."""
    group = Group(configuration, [Source(folder, [configuration])])
    with style.for_paper():
        return {
            measure: style.drawn(over_seeds.plot_curves, Results([group]), measure)
            for measure in (*group.declared.curves, *targets.of_the_user(group))
            if measure in group.measures and group.curves(measure).has_values
        }


def of_all_curves(results: Results) -> bytes:
    with style.for_paper():
        return as_png(curves.curves_figure(results))


def as_png(figure: Figure) -> bytes:
    figure.savefig(content := io.BytesIO(), format="png", dpi=110)
    return content.getvalue()


def of_what_was_learnt(standings: Iterable[Standing]) -> bytes:
    """The report's part on that, for each problem's leader alone, as a page."""
    page, replays = Page("What was learnt", with_files=False), Replays(_REPLAY_SECONDS)
    with style.for_paper():
        for one in standings:
            if one.leader.sample.by_seed:
                page.heading(f"What {one.leader.label} learnt on {one.problem}")
                add_learnt(page, dataclasses.replace(one, rows=[one.leader]), replays)
    return page.html()
