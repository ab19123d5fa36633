import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from experiments.analysis import answer, load, plot_profiles, plot_ranks, rank
from experiments.analysis.plots.style import drawn
from experiments.analysis.statistics import ranks
from experiments.errors import Refused
from tests.support.made_up_results import configuration, ending_at, run

FUNCTIONS = ["mux6", "mux11", "parity3", "carry4", "majority5", "majority3"]
ALGORITHMS = ["xcs", "xcs1995", "qlearning"]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    problems = ",".join([*FUNCTIONS, "woods1", "maze4"])
    sweep = f"env={problems} algorithm={','.join(ALGORITHMS)} problems=300 seeds=5"
    return run(tmp_path_factory.mktemp("study"), sweep)


def made_up(path, table):
    """A problem for each row and an algorithm for each column."""
    means = []
    for (row, column), mean in np.ndenumerate(table):
        one = configuration(f"c{row}-{column}", f"parity{row + 2}")
        one.settings["algorithm"] = f"p_{column}"
        means.append((one, mean))
    return load(ending_at(path, means, range(2), spread=0))


def test_the_ranks_and_p_values_are_scipys(study, xcslab):
    found = json.loads(xcslab("rank", study, "--json").out)
    trials = load(study).trials
    trials["learnt"] = trials["test_accuracy"].fillna(trials["policy_steps"])
    means = trials.pivot_table("learnt", "env", "algorithm")[ALGORITHMS].round(12)
    means.loc[["woods1", "maze4"]] *= -1
    assert found["mean_ranks"] == pytest.approx(
        means.rank(axis=1, ascending=False).mean().to_dict()
    )
    assert found["friedman_p"] == ranks.friedman(means.to_numpy())
    pairs = list(itertools.combinations(ALGORITHMS, 2))
    gaps = [(means[a] - means[b]) / (means[a].abs() + means[b].abs()) for a, b in pairs]
    p_values = [stats.wilcoxon(one).pvalue for one in gaps]
    table = pd.DataFrame(found["pairs"])
    assert table["p"].tolist() == pytest.approx(p_values)
    assert table["p_holm"].tolist() == pytest.approx(multipletests(p_values, method="holm")[1])
    assert table["wins"].tolist() == [(means[a] > means[b]).sum() for a, b in pairs]
    assert (table["wins"] + table["ties"] + table["losses"] == 8).all()


def test_a_clear_order_is_shown_and_drawn(tmp_path):
    rows = np.arange(8)[:, None] / 100
    found = rank(made_up(tmp_path, [0.9, 0.5, 0.5] + rows * [1, 2, 2]))
    assert found.mean_ranks == {"p_0": 1, "p_1": 2.5, "p_2": 2.5}
    assert found.pairs["verdict"].tolist() == ["A is better"] * 2 + ["no difference shown"]
    assert found.pairs["ties"].tolist() == [0, 0, 8]
    assert found.starred.iloc[0].tolist()[2:] == ["0.900*", "0.500", "0.500"]
    ax = drawn(plot_ranks, found).axes[0]
    assert [line.get_xdata().tolist() for line in ax.lines if line.get_lw() == 3] == [[2.5, 2.5]]
    assert {text.get_text().strip() for text in ax.texts} == {
        "p_0 (1.00)",
        "p_1 (2.50)",
        "p_2 (2.50)",
    }
    best, worst, _ = drawn(plot_profiles, found).axes[0].lines
    assert set(best.get_ydata()) == {1} and worst.get_ydata()[:2].tolist() == [1, 0]


def test_five_wins_among_eleven_ties_show_no_difference(tmp_path, xcslab):
    made_up(tmp_path, [[0.5, 0.5]] * 11 + [[0.6 + n / 20, 0.5] for n in range(5)])
    (pair,) = json.loads(xcslab("rank", tmp_path, "--json").out)["pairs"]
    assert (pair["ties"], pair["p"], pair["verdict"]) == (11, 0.0625, "no difference shown")


def test_small_losses_in_steps_do_not_outweigh_large_wins_in_accuracy(tmp_path):
    means = []
    for n in range(40):
        env, pair = (f"parity{n + 2}", (0.9, 0.6 + n / 500))
        if n >= 20:
            env, pair = ("woods1", (20.5 + n / 500, 20))
        for name, mean in zip("ab", pair, strict=True):
            one = configuration(f"{name}{n}", env)
            one.settings.update({"algorithm": name, "env.max_steps": 100 + n})
            if n >= 20:
                one.spec["environment"]["max_steps"] = 100 + n
            means.append((one, mean))
    found = rank(load(ending_at(tmp_path, means, range(2), spread=0)))
    assert found.pairs[["wins", "losses", "verdict"]].values.tolist() == [[20, 20, "A is better"]]
    assert "relative to the two means" in found.method


def test_ties_everywhere_show_nothing(tmp_path):
    found = rank(made_up(tmp_path, [[0.1 + 0.2, 0.3, 0.3]] * 3))
    assert (found.friedman_p, set(found.mean_ranks.values()), set(found.pairs["p"])) == (
        1,
        {2},
        {1},
    )
    assert "takes at least 7" in found.notes[0]


def test_two_algorithms_have_no_friedman_test(tmp_path):
    assert rank(made_up(tmp_path, [[0.1, 0.2]] * 3)).as_data()["friedman_p"] is None


def test_a_problem_that_lacks_an_algorithm_is_left_out(tmp_path):
    results = made_up(tmp_path, [[0.1, 0.2]] * 3)
    found = rank(results.among(results.groups[1:]))
    assert list(found.means.index) == ["parity3", "parity4"]
    assert "parity2 (no p_0)" in found.notes[0]


def test_a_profiles_band_comes_from_the_seeds_within_each_problem():
    """Problems that differ greatly add no width, since each is in every resample."""
    share, low, high = ranks.profile([np.zeros(10), np.ones(10)], np.array([0.5]))
    assert share == low == high == 0.5
    _, low, high = ranks.profile([np.arange(100) % 2.0] * 4, np.array([0.5]))
    assert (high - low) / 2 == pytest.approx(1.96 * 0.5 / 20, rel=0.1)


def test_what_cannot_be_ranked_is_refused(study):
    with pytest.raises(Refused, match="not 3 algorithms on 1 problem"):
        rank(load(study).select("env=mux6"))
    with pytest.raises(Refused, match="Neither more nor less generality"):
        rank(load(study), "generality")


@pytest.mark.parametrize("measure", [None, "problems_to_solve"])
def test_results_rank_as_their_answer_does(study, measure):
    results = load(study)
    assert rank(results, measure).as_data() == rank(answer(results, measure)).as_data()
