"""A report's part on a data set's held-out rows."""

import pandas as pd

from experiments import folds
from experiments.analysis.reports.page import Page
from experiments.analysis.results.loading import Results
from experiments.analysis.tables import formats
from experiments.analysis.tables.summaries import final_estimates

_MOST_MATRICES = 8
_MOST_CLASSES = 30


def add_held_out(page: Page, name: str, results: Results) -> None:
    """Accuracy over the folds, and the confusion matrices of the best few configurations."""
    groups = [g for g in results.groups if g.counts.done and "balanced_accuracy" in g.measures]
    if not groups:
        return
    shares = {measure: final_estimates(groups, measure) for measure in groups[0].declared.of_policy}
    columns = {
        "configuration": list(map(results.label, groups)),
        "folds": [len(group.parts) for group in groups],
        "seeds": [len(group.seeds) for group in groups],
    }
    page.heading("Held-out rows", 3)
    caption = (
        "Each seed's accuracy over all its folds, for the seeds that finished every fold. The "
        "interval is over seeds: it doesn't show how much another sample of data would differ."
    )
    page.table(f"{name}-held-out", pd.DataFrame(columns | shares), caption)
    best_first = sorted(
        zip(groups, next(iter(shares.values())), strict=True), key=lambda x: -x[1].value
    )
    for number, (group, _) in enumerate(best_first[:_MOST_MATRICES]):
        label, seeds = results.label(group), set(group.seeds)
        matrix = folds.confusion(trial for trial in group.trials if trial.seed in seeds)
        if len(matrix) > _MOST_CLASSES:
            cells = [(true, *cell) for true, row in matrix.items() for cell in row.items()]
            table = pd.DataFrame(cells, columns=["true class", "given class", "rows"])
        else:
            table = pd.DataFrame(
                {"true class": true} | {f"as {given}": row[given] for given in matrix}
                for true, row in matrix.items()
            )
            formats.as_written(table, table.columns[1:])
        caption = f"The confusion matrix of {label}, summed over its folds and seeds."
        page.table(f"{name}-confusion-{number + 1}", table, caption, folded=number > 0)
