"""The columns and charts of an experiment's page, as one of the "saved views" of MLflow's UI.

A saved view is an experiment's tag. It holds the state of the UI's own code, whose names these are.
"""

import json
from typing import TYPE_CHECKING, Any

from tracking.mirroring.analysis import Overview
from tracking.mirroring.content import curve_key, safe_name
from tracking.mirroring.target import VIEW_TAG

if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment

_MOST_MEASURES = 10
# More curves than this make a chart slow, and hide each other.
_MOST_DRAWN = 20


def save(client: "MlflowClient", experiment: "Experiment", overview: Overview) -> None:
    """Give an experiment its view, unless the user has saved one of their own over it."""
    had = experiment.tags.get(VIEW_TAG)
    if had and (old := json.loads(had)).get("updatedAt") != old.get("createdAt"):
        return
    time = experiment.creation_time or 0
    state = json.dumps(_table(overview) | _charts(overview), separators=(",", ":"))
    view = json.dumps({"name": "Results", "createdAt": time, "updatedAt": time, "state": state})
    if view != had:
        client.set_experiment_tag(experiment.experiment_id, VIEW_TAG, view)


def _table(overview: Overview) -> dict[str, Any]:
    widths = {
        f"tags.`{key}`": max(map(_width, [key, *cells]))
        for key in overview.cells
        if (cells := [row.cells[key] for row in overview.rows if row.cells[key]])
    }
    for name in [*overview.measures[:_MOST_MEASURES], "seeds", "failed"]:
        widths[f"metrics.`{safe_name(name)}`"] = max(_width(name), 90)
    columns = list(widths)
    names = max((_width(row.name) + 50 for row in overview.rows), default=0)
    # The time can't be hidden, so it is cut to the sign of the run's status.
    widths = {"attributes.`Run Name`": max(names, 170), "runDateAndNestInfo": 44} | widths
    return {
        "searchFilter": "",
        "orderByKey": "attributes.start_time",
        "orderByAsc": False,
        "selectedColumns": columns,
        "columnOrder": list(widths),
        "columnWidths": widths,
    }


def _width(text: str) -> int:
    """In pixels, and in steps, so that the view seldom changes."""
    return min(15 * (len(text) // 2) + 30, 330)


def _charts(overview: Overview) -> dict[str, Any]:
    """The main charts, in a section each for curves and results. The UI adds the others below."""
    sections = {
        "Learning curves, where a step is one problem": ("LINE", curve_key, overview.curves),
        "Final results": ("BAR", safe_name, overview.measures),
    }
    return {
        "runsHiddenMode": f"FIRST_{_MOST_DRAWN}_RUNS",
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
