"""A small model and its scores, for people."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from experiments.analysis.rules.trade_off import TradeOff
from experiments.text import aligned, listed, paragraph

if TYPE_CHECKING:
    from xcs.small.model import SmallModel

_MOST_COLUMNS, _MOST_PAIRS = 8, 3


def model_text(model: "SmallModel") -> Iterator[str]:
    """Its paragraphs for a terminal."""
    card = model.card()
    yield aligned(card, [False] * (len(card[0]) - 1) + [True])
    yield "\n".join(map(paragraph, model.directions()))
    if effects := effects_text(model):
        yield "\n".join(map(paragraph, effects))


def effects_text(model: "SmallModel") -> list[str]:
    columns = [f"{name} {share:.0%}" for name, share in model.effects.columns.items()]
    pairs = [f"{a} with {b} {share:.0%}" for (a, b), share in model.effects.pairs.items()]
    lines = [f"Importance: {listed(columns, _MOST_COLUMNS)}."] if columns else []
    return [*lines, f"Acting together: {listed(pairs, _MOST_PAIRS)}."] if pairs else lines


def as_data(model: "SmallModel") -> dict[str, Any]:
    """What a program needs beside the rules."""
    return {
        "classes": model.classes,
        "start": model.start.tolist(),
        "bonus": None if model.bonus is None else model.bonus.tolist(),
        "importances": model.effects.columns,
        "interactions": [[*pair, size] for pair, size in model.effects.pairs.items()],
    }


def scores_text(found: TradeOff, folds: int) -> str:
    table = scores_table(found)
    heading = "On held-out rows" if folds == 1 else f"Mean of {folds} folds"
    rows = [[heading, *table.columns[1:]], *table.to_numpy().tolist()]
    return aligned(rows, [True] + [False] * (len(table.columns) - 1))


def scores_table(found: TradeOff) -> pd.DataFrame:
    """The means over the folds, as texts."""
    means = found.means()
    limits = means["max_rules"].map(lambda size: f", at most {size}" if size else "")
    table = {
        "model": means["model"] + limits,
        "rules": means["rules"].map("{:,.0f}".format, "ignore"),
    }
    for measure in found.measures:
        table[measure.name] = means[measure.name].map(f"{{:{measure.form}}}".format, "ignore")
    return pd.DataFrame(table).fillna("").drop_duplicates()
