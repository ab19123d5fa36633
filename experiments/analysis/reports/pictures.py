"""The main pictures of one configuration, for its run in MLflow."""

from matplotlib.figure import Figure

from experiments.analysis.plots import over_seeds, style
from experiments.analysis.results import targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.results.sources import Source
from tracking import Folder


def for_configuration(folder: Folder, configuration: str) -> dict[str, Figure]:
    """The learning curves with their intervals and the optimum, by name."""
    group = Group(configuration, [Source(folder, [configuration])])
    with style.for_paper():
        return {
            measure: style.drawn(over_seeds.plot_curves, Results([group]), measure)
            for measure in (*group.declared.curves, *targets.of_the_user(group))
            if measure in group.measures and group.curves(measure).has_values
        }
