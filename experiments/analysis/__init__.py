"""From results folders to a paper.

results = load("results/maze7")
results.trials, results.curves, results.rules    # tidy DataFrames
print(answer(results))                           # which is best, and how sure that is
plot_curves(results.select("algorithm=xcsm,xcsmh"))
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from experiments.analysis.plots.maze_plots import plot_maze, plot_policy, plot_predictions
    from experiments.analysis.plots.over_seeds import plot_curves, plot_target
    from experiments.analysis.plots.rank_plots import plot_profiles, plot_ranks
    from experiments.analysis.plots.register_plot import plot_registers
    from experiments.analysis.plots.standing_plots import plot_final
    from experiments.analysis.plots.sweep_plots import plot_sweep
    from experiments.analysis.reports.reporting import report
    from experiments.analysis.results.loading import Results, load
    from experiments.analysis.rules.play import save_episode
    from experiments.analysis.statistics.intervals import Estimate, estimate
    from experiments.analysis.tables.answers import Answer, answer
    from experiments.analysis.tables.comparison import compare
    from experiments.analysis.tables.ranking import rank

__all__ = [
    "Answer",
    "Estimate",
    "Results",
    "answer",
    "compare",
    "estimate",
    "load",
    "plot_curves",
    "plot_final",
    "plot_maze",
    "plot_policy",
    "plot_predictions",
    "plot_profiles",
    "plot_ranks",
    "plot_registers",
    "plot_sweep",
    "plot_target",
    "rank",
    "report",
    "save_episode",
]

# Matplotlib and SciPy take seconds to import, so each module is loaded when it is first asked for.
_MODULES = {
    "tables.answers": ["Answer", "answer"],
    "tables.comparison": ["compare"],
    "statistics.intervals": ["Estimate", "estimate"],
    "plots.maze_plots": ["plot_maze", "plot_policy", "plot_predictions"],
    "plots.over_seeds": ["plot_curves", "plot_target"],
    "plots.standing_plots": ["plot_final"],
    "tables.ranking": ["rank"],
    "plots.rank_plots": ["plot_profiles", "plot_ranks"],
    "plots.register_plot": ["plot_registers"],
    "plots.sweep_plots": ["plot_sweep"],
    "reports.reporting": ["report"],
    "rules.play": ["save_episode"],
    "results.loading": ["Results", "load"],
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
