"""What MLflow's page of a folder shows: its main measures, their order, and its report."""

from experiments.analysis.reports.reporting import as_html
from experiments.analysis.results import targets
from experiments.analysis.results.loading import Results, read
from experiments.analysis.tables.answers import answer
from experiments.analysis.tables.summaries import ranked
from tracking import Folder
from tracking.mirroring.analysis import Overview
from xcs.environments import MEASURES
from xcs.measures import TO_SOLVE

_LEADING = "performance"


def of_folder(folder: Folder) -> Overview:
    """The configurations are in the order of the report's leading measure."""
    results = read(folder)
    finished = [group for group in results.groups if group.counts.done]
    own = [name for group in finished for name in targets.of_the_user(group)]

    def known(*names: str) -> list[str]:
        return [name for name in dict.fromkeys(names) if any(name in g.measures for g in finished)]

    return Overview(
        measures=known(
            _LEADING,
            *(m for m in MEASURES.main if m in MEASURES.of_policy),
            TO_SOLVE,
            *MEASURES.curves,
            *own,
        ),
        curves=known(*MEASURES.curves, *own),
        lower_is_better=any(group.about(_LEADING).lower_is_better for group in finished),
        ranks=_ranks(results),
        report=lambda: _report(results),
    )


def _ranks(results: Results) -> dict[str, str]:
    """Each configuration's place in its own problem, if there are several. MLflow sorts text."""
    problems = results.by_problem()
    if len(problems) < 2:
        return {}
    return {
        group.id: f"{name} #{place:0{len(str(len(part.groups)))}}"
        for name, part in problems.items()
        for place, group in enumerate(ranked(part, _LEADING), 1)
    }


def _report(results: Results) -> bytes:
    return as_html(answer(results))
