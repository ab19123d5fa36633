"""A report's picture of what was learnt in a regression."""

from experiments import data_files
from experiments.analysis.plots import fit_plot
from experiments.analysis.reports.page import Page
from experiments.analysis.results.loading import Results
from experiments.analysis.results.replay import replay
from experiments.analysis.tables import summaries
from xcs import user_code

_LONGEST_REPLAY = 30  # CPU seconds


def add_fit(page: Page, name: str, results: Results) -> None:
    """The picture needs a learner, so the first seed of the best configuration is run again."""
    first = results.groups[0]
    test = first.declared.of_policy[0]
    order = summaries.ranked(results, test if test in first.measures else "performance")
    best = next(group for group in order if group.counts.done)
    group = next(part for part in best.parts if part.counts.done)
    trial = min((one for one in group.trials if one.error is None), key=lambda one: one.seed)
    page.heading("The fit", 3)
    command = f"xcslab rules DIR --trial {trial.id} --fit fit.pdf"
    if not data_files.is_whole(group.folder, group.id):
        page.text(f"Drawing the fit needs the data. If you have them: {command} --data FILE")
    elif not all(code.is_trusted for code in user_code.within(group.folder.spec(group.id))):
        page.text(f"Drawing the fit runs this folder's code. To allow that: {command} --run-code")
    elif trial.results["cpu_seconds"] > _LONGEST_REPLAY:
        page.text(f"Drawing the fit takes as long as a trial does. To wait for that: {command}")
    else:
        learner = replay(group, trial)
        caption = f"Seed {trial.seed} of {results.label(best)}. {fit_plot.caption(learner)}"
        page.figure(f"{name}-fit", fit_plot.fit_figure(learner), caption)
