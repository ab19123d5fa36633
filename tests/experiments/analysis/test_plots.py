import itertools

import numpy as np
import pytest
from matplotlib.collections import QuadMesh

import tracking
from experiments.analysis import load
from experiments.analysis.plots import over_seeds, standing_plots, style, sweep_plots
from experiments.analysis.plots.style import drawn
from experiments.analysis.reports import pictures
from experiments.analysis.results.design import Design
from tests.support.made_up_results import configuration, ending_at, run, trial, write


def laid_out(plot, *arguments, **size):
    """The axes, once it is checked that they are labelled and that the legend is clear of them."""
    with style.for_paper():
        figure = drawn(plot, *arguments, **size)
        figure.draw_without_rendering()
    ax = figure.axes[0]
    assert ax.get_xlabel() and (ax.get_ylabel() or plot is standing_plots.plot_final)
    assert ax.bbox.height > 0.4 * figure.bbox.height and ax.bbox.width > 0.4 * figure.bbox.width
    if legend := ax.get_legend():
        box = legend.get_window_extent()
        assert box.y0 >= ax.bbox.y1
        assert box.x1 <= figure.bbox.x1 and box.y1 <= figure.bbox.y1
    return ax


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def grid(path, **values):
    """A sweep whose performance is 0.5 plus the sum of its parameters."""
    points = [
        dict(zip(values, point, strict=True)) for point in itertools.product(*values.values())
    ]
    means = [(configuration(f"c{n}", **p), 0.5 + sum(p.values())) for n, p in enumerate(points)]
    return load(ending_at(path, means, range(2), spread=0))


def test_curves_are_the_means_with_the_optimum(woods):
    results = load(woods)
    ax = laid_out(over_seeds.plot_curves, results)
    assert legend(ax) == ["xcs", "xcsm", "xcsmh", "optimum 2.900", "shortest path 2.700"]
    means = results.curves.groupby(["algorithm", "problems"])["performance"].mean()
    assert ax.lines[1].get_ydata() == pytest.approx(means["xcsm"].to_numpy())
    assert [line.get_ydata()[0] for line in ax.lines[3:]] == [2.9, 2.7]
    assert ax.get_ylim()[0] < 2.7
    assert len({(line.get_linestyle(), line.get_marker()) for line in ax.lines[:3]}) == 3


def test_curves_of_different_lengths_end_where_they_end(tmp_path):
    short, long = configuration("short", problems=200), configuration("long", problems=300)
    trials = [trial(short, 0, [0.5, 0.6]), trial(long, 0, [0.5, 0.7, 0.9]), trial(long, 1, [0.7])]
    ax = laid_out(
        over_seeds.plot_curves, load(write(tmp_path, [(short, [0]), (long, [0, 1])], trials))
    )
    assert ax.lines[0].get_xydata().tolist() == [[100, 0.5], [200, 0.6]]
    assert ax.lines[1].get_xydata().tolist() == [[100, 0.6], [200, 0.7], [300, 0.9]]


def test_the_target_plot_ends_at_the_success_rate(mux):
    ax = laid_out(over_seeds.plot_target, load(mux))
    assert [line.get_xydata()[-1].tolist() for line in ax.lines] == [[8000, 0], [8000, 1]]


def test_one_parameter_gives_a_line(tmp_path):
    ax = laid_out(sweep_plots.plot_sweep, grid(tmp_path, beta=[0.1, 0.001, 0.01]))
    assert ax.lines[0].get_xydata() == pytest.approx(np.add([[0.001], [0.01], [0.1]], [0, 0.5]))
    assert ax.get_xscale() == "log"


def test_names_against_a_number_give_a_line_each_with_the_optimum_of_each_register(tmp_path):
    sweep = "env=maze10 algorithm=xcsm,xcsmh algorithm.memory_bits=1,2 problems=100 seeds=3"
    results = load(run(tmp_path, sweep))
    ax = laid_out(sweep_plots.plot_sweep, results, "policy_steps")
    assert legend(ax) == ["xcsm", "xcsmh", "optimum"]
    medians = results.trials.groupby(["algorithm", "algorithm.memory_bits"])[
        "policy_steps"
    ].median()
    assert ax.lines[1].get_ydata() == pytest.approx(medians["xcsmh"].to_numpy())
    assert ax.lines[2].get_xydata() == pytest.approx(np.array([[1, 5.5], [2, 91 / 18]]))


def test_two_parameters_give_a_heat_map_and_stay_readable(tmp_path):
    betas, mus = np.arange(1, 11) / 50, np.arange(1, 11) / 1000
    results = grid(tmp_path, beta=betas.tolist(), mu=mus.tolist())
    ax = laid_out(sweep_plots.plot_sweep, results)
    (mesh,) = ax.findobj(QuadMesh)
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("algorithm.beta", "algorithm.mu")
    assert np.asarray(mesh.get_array()) == pytest.approx(0.5 + np.add.outer(betas, mus))
    names = legend(laid_out(over_seeds.plot_curves, results))
    assert names[0] == "beta=0.2, mu=0.01"
    assert names[5:] == ["the other 95", "optimum"]
    ax = laid_out(standing_plots.plot_final, results, size=(style.WIDE, 4))
    rows = [label.get_text() for label in ax.get_yticklabels()]
    assert (rows[0], rows[10:]) == ("beta=0.2, mu=0.01", ["the means of the other 90"])


def test_two_dozen_curves_are_all_told_apart(tmp_path):
    results = grid(tmp_path, beta=[0.1, 0.2, 0.3], mu=(np.arange(8) / 100).tolist())
    ax = drawn(over_seeds.plot_curves, results).axes[0]
    assert legend(ax)[:24] == list(map(results.label, results.groups))
    assert len({(line.get_color(), line.get_linestyle()) for line in ax.lines[:24]}) == 24


def test_the_final_plot_and_the_sweep_judge_the_frozen_policy(mux):
    assert drawn(standing_plots.plot_final, load(mux)).axes[0].get_xlabel().startswith("Test acc")
    assert drawn(sweep_plots.plot_sweep, load(mux)).axes[0].get_ylabel() == "Test accuracy"


def test_more_parameters_give_their_effects_with_the_widest_first(tmp_path):
    results = grid(tmp_path, chi=[0.0, 0.02], beta=[0.0, 0.2], mu=[0.0, 0.1])
    size = sweep_plots.sweep_size(Design(results))
    ax = laid_out(sweep_plots.plot_sweep, results, size=size)
    assert [label.get_text() for label in ax.get_yticklabels()][::3] == ["beta", "mu", "chi"]
    assert ax.lines[0].get_xdata() == pytest.approx([0.56, 0.76])


def test_sampled_parameters_are_shown_in_ranges(tmp_path):
    points = np.random.default_rng(0).random((30, 2)).tolist()
    means = [(configuration(f"c{n}", beta=b, mu=m), b) for n, (b, m) in enumerate(points)]
    results = load(ending_at(tmp_path, means, range(2), spread=0))
    ax = laid_out(sweep_plots.plot_sweep, results)
    fifths = np.sort(np.array(points)[:, 0]).reshape(5, 6).mean(axis=1)
    assert ax.lines[0].get_xdata() == pytest.approx(fifths)


def test_a_plot_makes_its_own_axes_or_returns_those_given(mux):
    from matplotlib import pyplot

    ax = standing_plots.plot_final(load(mux), "optimal_share")
    assert ax is pyplot.gca()
    assert over_seeds.plot_curves(load(mux), ax=ax) is ax
    pyplot.close(ax.figure)


def test_the_pictures_for_mlflow(mux):
    folder = tracking.Folder(mux)
    found = pictures.for_configuration(folder, next(iter(folder.configurations)))
    assert list(found) == ["performance", "system_error", "macroclassifiers", "optimal_share"]
    assert legend(found["performance"].axes[0]) == ["xcs", "optimum"]


def test_long_names_leave_the_legend_in_the_picture(tmp_path):
    names = ("mine.py:better_of_two", "mine.py:worse_of_two")
    means = [(configuration(f"c{n}", own_selection=name), 0.9) for n, name in enumerate(names)]
    results = load(ending_at(tmp_path, means, range(2), spread=0))
    with style.for_paper():
        size = style.WIDE, 2
        figure = drawn(standing_plots.plot_final, results, "performance", size=size)
        figure.draw_without_rendering()
        assert figure.get_tightbbox().x1 <= size[0]


def test_an_axis_of_shares_ends_at_one(tmp_path):
    perfect = [(configuration(f"c{n}", beta=n), 1) for n in (0.1, 0.2)]
    results = load(ending_at(tmp_path, perfect, spread=0))
    assert laid_out(over_seeds.plot_curves, results).get_ylim()[1] == 1
    assert laid_out(standing_plots.plot_final, results).get_xlim()[1] == 1
    assert laid_out(sweep_plots.plot_sweep, results).get_ylim()[1] == 1


def test_accuracy_and_steps_on_one_axis_get_a_warning(real_sweep):
    with pytest.warns(
        UserWarning, match="mixes unlike measures: Fraction correct in training, Steps"
    ):
        drawn(over_seeds.plot_curves, load(real_sweep))
