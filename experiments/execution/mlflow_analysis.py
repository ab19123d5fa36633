"""What the analysis adds to MLflow's runs. Only the process that writes them imports it."""

from typing import TYPE_CHECKING

from experiments.execution import repeating
from tracking import Analysis, Folder, Trial
from xcs.environments import measures_of

if TYPE_CHECKING:
    from experiments.analysis.statistics.means import Floats
    from experiments.trials import Spec
    from tracking.mirroring.analysis import Overview


def _limits(spec: "Spec") -> dict[str, tuple[float, float]]:
    measures = measures_of(spec["environment"])
    return {name: measures[name].limits for name in measures.main}


def _interval(values: "Floats", is_curve: bool) -> "tuple[Floats, Floats]":
    from experiments.analysis.statistics.means import RESAMPLES, mean_band

    return (mean_band(values) if is_curve else mean_band(values, resamples=RESAMPLES))[1:]


def _rules(folder: Folder, trial: Trial) -> str:
    from experiments.analysis.reports.overview import rules_of

    return rules_of(folder, trial)


def _overview(folder: Folder) -> "Overview":
    from experiments.analysis.reports.overview import of_folder
    from experiments.analysis.search import record

    if not (found := record.read(folder)):
        return of_folder(folder)
    from experiments.analysis.search import overview

    return overview.of(found, folder)


def _superseded(folder: Folder) -> set[str]:
    from experiments.analysis.results.versions import Versions

    return set(Versions(folder).superseded)


ANALYSIS = Analysis(
    limits=_limits,
    interval=_interval,
    overview=_overview,
    superseded=_superseded,
    rules=_rules,
    command=repeating.command,
)
