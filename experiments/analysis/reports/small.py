"""A table's small model, and what it costs in accuracy to have few rules."""

from typing import TYPE_CHECKING

import pandas as pd

from experiments.analysis.plots.trade_off_plot import trade_off_figure
from experiments.analysis.reports.page import Page
from experiments.analysis.results.replay import refitted
from experiments.analysis.rules import trade_off
from experiments.analysis.rules.small_listing import effects_text, scores_table
from experiments.analysis.tables import formats
from experiments.text import counted

if TYPE_CHECKING:
    from xcs import Learner


def add_small_model(page: Page, name: str, title: str, learners: "list[Learner]") -> None:
    """From one learner for each fold. After several folds, the model is one of all rows."""
    from xcs.small.fitting import USUAL_RULES, small_models

    found = None
    if learners[0].environment.tests():
        found = trade_off.trade_off(learners, trade_off.SIZES, with_boosting=True)
    if found and len(learners) == 1:
        model, rows = found.first[USUAL_RULES], "the training rows"
    else:
        (model,) = small_models(refitted(learners[0]) if found else learners[0], [USUAL_RULES])
        rows = "all rows"
    headings, *lines = model.card()
    headings[1:-3] = [f"For {one}" for one in headings[1:-3]]  # A class may be called Right.
    card = pd.DataFrame(lines, columns=headings)[["Rule", "Condition", *headings[1:-1]]]
    caption = (
        f"A small model: {counted(len(model.conditions), 'rule')} from the population, shortened "
        f"and weighed on {rows}. {' '.join(model.directions())}"
    )
    exact = card.assign(
        **{one: pd.to_numeric(card[one].str.replace(",", "")) for one in headings[1:-1]}
    )
    formats.as_written(card, card.columns)
    page.table(f"{name}-model", card, caption, title=title, whole=True, exact=exact)
    page.text(" ".join(effects_text(model)))
    if found:
        caption = "The score on held-out rows against the number of rules."
        if len(learners) > 1:
            caption += f" Marks are means over the {len(learners)} folds, and dots are the folds."
        page.figure(f"{name}-trade-off", trade_off_figure(found), caption, title)
        caption = "The same models by all measures. Boosting is scikit-learn's, with 100 trees."
        with page.fold("The trade-off in numbers"):
            page.table(f"{name}-trade-off", scores_table(found), caption, exact=found.means())
    page.text("All else on this page is about the whole population.")
