"""A report's part on all of its problems together."""

from experiments.analysis.plots import rank_plots, style
from experiments.analysis.reports.page import Page
from experiments.analysis.tables.answers import Answer
from experiments.analysis.tables.ranking import MEANS, Ranking, rank
from experiments.errors import Refused


def add_study(page: Page, found: Answer) -> Ranking | None:
    """The tests over all problems, if several algorithms ran on several."""
    if not 1 < len(found.standings) < len(found.results.groups):
        return None
    try:
        ranking = rank(found)
    except Refused as refusal:
        page.text(f"The problems aren't ranked together. {refusal}")
        return None
    page.heading("Over all problems")
    page.text(" ".join([ranking.overall, *ranking.notes]))
    with page.fold("Ranks, tests and performance profiles"):
        page.table("study-means", ranking.starred, MEANS, whole=True, exact=ranking.exact)
        page.table("study-pairs", ranking.pairs, ranking.method)
        if page.has_files:
            _add_diagrams(page, ranking)
    return ranking


def _add_diagrams(page: Page, ranking: Ranking) -> None:
    figure = style.drawn(rank_plots.plot_ranks, ranking, size=rank_plots.ranks_size(ranking))
    caption = "Critical differences. A bar joins algorithms that the tests above don't tell apart."
    page.figure("study-ranks", figure, caption)
    caption = (
        "Performance profiles: higher is better. The bands are 95% intervals of a bootstrap that "
        "resamples the seeds within each problem."
    )
    if len(ranking.mean_ranks) > style.MOST_LINES:
        caption += f" Only the {style.MOST_LINES} best-ranked algorithms are drawn."
    page.figure("study-profiles", style.drawn(rank_plots.plot_profiles, ranking), caption)
