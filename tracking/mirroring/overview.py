"""The page that an experiment opens on, as one of the "saved views" of MLflow's UI.

A saved view is an experiment's tag. It holds the state of the UI's own code, whose names these are.
"""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tracking.mirroring.analysis import Overview
from tracking.mirroring.content import curve_key, safe_name
from tracking.mirroring.target import VIEW_TAG

if TYPE_CHECKING:
    from mlflow import MlflowClient

RANK = "rank"
# The view lists the runs with this tag. In a sorted table, trials would mix with their means.
LISTED = "trials"
_MOST_PARAMETERS = 20
_MOST_MEASURES = 12


def save(
    client: "MlflowClient", experiment_id: str, swept: Sequence[str], overview: Overview
) -> None:
    """Give an experiment its view, unless the user has saved one of their own over it."""
    experiment = client.get_experiment(experiment_id)
    had = experiment.tags.get(VIEW_TAG)
    if had and (old := json.loads(had)).get("updatedAt") != old.get("createdAt"):
        return
    time = experiment.creation_time or 0
    state = json.dumps(_table(swept, overview) | _charts(overview), separators=(",", ":"))
    view = json.dumps({"name": "Results", "createdAt": time, "updatedAt": time, "state": state})
    if view != had:
        client.set_experiment_tag(experiment_id, VIEW_TAG, view)


def _table(swept: Sequence[str], overview: Overview) -> dict[str, Any]:
    measures = [*overview.measures[:_MOST_MEASURES], "seeds", "failed"]
    metrics = [f"metrics.`{safe_name(name)}`" for name in measures]
    parameters = [f"params.`{safe_name(key)}`" for key in swept[:_MOST_PARAMETERS]]
    rank = [f"tags.`{RANK}`"] if overview.ranks else []
    columns = [*rank, *parameters, *metrics]
    widths = {column: min(max(7 * len(column.split("`")[1]) + 40, 90), 240) for column in columns}
    widths = {"attributes.`Run Name`": 240} | widths | dict.fromkeys(rank, 130)
    return {
        "searchFilter": f"tags.{LISTED} != ''",
        "orderByKey": [*rank, *metrics][0],
        "orderByAsc": bool(rank) or overview.lower_is_better,
        "selectedColumns": columns,
        "columnOrder": list(widths),
        "columnWidths": widths,
    }


def _charts(overview: Overview) -> dict[str, Any]:
    """The main charts, in a section each for curves and results. The UI adds the others below."""
    sections = {
        "Learning curves, where a step is one problem": ("LINE", curve_key, overview.curves),
        "Final results": ("BAR", safe_name, overview.measures),
    }
    return {
        "isAccordionReordered": True,
        "compareRunSections": [
            {"uuid": name, "name": name, "display": True, "isReordered": True} for name in sections
        ],
        "compareRunCharts": [
            {
                "uuid": key(name),
                "type": kind,
                "metricSectionId": section,
                "metricKey": key(name),
                "xAxisKey": "step",
                "useGlobalXaxisKey": True,
                "useGlobalLineSmoothing": True,
            }
            for section, (kind, key, names) in sections.items()
            for name in names[:_MOST_MEASURES]
        ],
    }
