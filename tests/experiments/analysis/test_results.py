import gc

import numpy as np
import pandas as pd
import pytest

import tracking
import xcs
from experiments import analysis
from experiments.analysis import load
from experiments.analysis.reports import provenance
from experiments.analysis.tables import formats, summaries
from experiments.errors import Refused
from tests.support.made_up_results import configuration, failure, run, trial, write


def test_a_folder_loads_as_tidy_frames(mux):
    results = load(mux)
    trials, curves, rules = results.trials, results.curves, results.rules
    first = ["trial", "configuration", "seed", "label", "algorithm.population_size"]
    assert list(trials)[:5] == list(curves)[:5] == list(rules)[:5] == first
    assert trials["label"].unique().tolist() == ["population_size=20", "population_size=400"]
    trials = trials.set_index("trial")
    assert (
        curves.groupby("trial")["performance"].last().to_dict() == trials["performance"].to_dict()
    )
    assert rules.groupby("trial").size().to_dict() == trials["macroclassifiers"].to_dict()


def test_every_public_name_is_there():
    assert all(callable(getattr(analysis, name)) for name in analysis.__all__)


def test_selection(mux):
    results = load(mux)
    assert len(results.select("algorithm.population_size=4e2").trials) == 6
    assert len(results.select("algorithm.population_size=20,400 env=mux6").groups) == 2
    with pytest.raises(Refused, match=r"did you mean algorithm\.beta"):
        results.select("algorithm.betta=0.2")
    with pytest.raises(Refused, match="is one of 20, 400"):
        results.select("algorithm.population_size=30")


def test_folders_pool_their_seeds_and_count_a_trial_once(tmp_path):
    one = configuration("one")
    first = write(tmp_path / "a", [(one, [0, 1, 2])], [trial(one, 0, [0.6]), failure(one, 1)])
    second = write(tmp_path / "b", [(one, [0, 1])], [trial(one, 0, [0.6]), trial(one, 1, [0.8])])
    pooled = load(first, second, first)
    assert pooled.groups[0].counts == (2, 0, 1)
    assert pooled.trials[["seed", "performance"]].to_numpy().tolist() == [[0, 0.6], [1, 0.8]]
    assert len(pooled.curves) == 2
    apart = load(first, second, pool=False)
    assert apart.trials["label"].tolist() == [f"xcs ({first})"] * 2 + [f"xcs ({second})"] * 2


def test_a_window_is_the_mean_of_its_exploit_problems(mux):
    learner = xcs.Learner("mux6", seed=2, population_size=400).train(300)
    rewards = []
    for _ in range(200):
        (step,) = learner.trace()
        rewards += [] if step["explore"] else [step["reward"] / 1000]
        learner.train(1)
    assert load(mux).groups[1].over(300, 500)[2] == pytest.approx(np.mean(rewards))


def test_runs_that_miss_the_target_or_fail_are_censored(tmp_path):
    """Fifty exploit problems lie between two points, so a level must be held for twenty."""
    one = configuration("one", problems=3200)
    curves = [[1] * 32, [0.5] * 2 + [1] * 30, [0.5] * 12 + [1] * 20, [1, 0.9] * 16]
    trials = [*(trial(one, seed, curve) for seed, curve in enumerate(curves)), failure(one, 4)]
    results = load(write(tmp_path, [(one, range(6))], trials))

    def row(target):
        table = formats.flat(summaries.target_table(results, target, results.groups))
        return table[["reached", "censored", "success_rate", "median_problems"]].iloc[0].tolist()

    assert row(None) == [3, 2, 0.6, 3200]
    assert row(0.5) == [4, 1, 0.8, 2000]
    assert row(1.5) == [0, 5, 0, np.inf]


def test_in_a_maze_the_target_follows_the_optimum(woods):
    results = load(woods)
    table = summaries.target_table(results, None, results.groups)
    assert table["target"].tolist() == pytest.approx([2.7 * 1.05, 2.9 * 1.05, 2.9 * 1.05])
    optimal = np.isclose(results.trials["policy_steps"], 2.9).reshape(3, 3).mean(axis=1)
    assert [share.value for share in table["optimal_policy"]] == optimal.tolist()


def test_an_edited_input_file_is_named_as_the_difference(tmp_path):
    for row in ("#F..#", "#.F.#"):
        (tmp_path / "map.txt").write_text(f"#####\n{row}\n#####")
        line = f"env=maze env.path={tmp_path}/map.txt algorithm.beta=0.1,0.2 problems=50 seeds=1"
        results = load(run(tmp_path / "out", line), all_versions=True)
        edited = [text for text in provenance.caveats(results) if "several versions" in text]
        assert len(edited) == (row == "#.F.#")
    assert [results.label(group).partition("version=")[2] for group in results.groups] == [*"1122"]


def test_a_bundle_is_read_as_its_folder_is(mux, tmp_path, xcslab):
    bundle = tmp_path / "a.zip"
    tracking.bundle(tracking.Folder(mux), bundle)
    assert xcslab("compare", bundle).out == xcslab("compare", mux).out
    assert xcslab("rules", bundle).out == xcslab("rules", mux).out
    assert xcslab("report", bundle).out == f"{tmp_path / 'a-report/report.html'}\n"
    assert "only if it is made with --full" in (tmp_path / "a-report/report.html").read_text()
    unpacked = (results := load(bundle)).folders[0].path
    assert len(results.trials) == 12
    del results
    gc.collect()
    assert not unpacked.exists()


def test_no_swept_key_takes_the_place_of_a_column(tmp_path):
    results = load(run(tmp_path, "env=mux6 problems=200,400"))
    assert results.curves["problems"].tolist() == [*range(50, 201, 50), *range(50, 401, 50)]
    assert results.curves["budget"].tolist() == [200] * 4 + [400] * 8
    assert results.trials["problems"].tolist() == [200, 400]


def test_each_generated_maze_is_a_problem_of_its_own(tmp_path):
    sweep = "env=random_maze env.maze_seed=1,2 env.reward_noise=0,0.1 problems=10"
    parts = load(run(tmp_path, sweep)).by_problem()
    assert {name: len(part.groups) for name, part in parts.items()} == {
        "random_maze, maze_seed=1": 2,
        "random_maze, maze_seed=2": 2,
    }


def test_the_digits_suit_the_interval():
    cells = {"median": (np.inf, 3500.0, np.inf), "difference": (0.001, -0.25, 0.252)}
    table = pd.DataFrame({name: [analysis.Estimate(*cell)] for name, cell in cells.items()})
    assert formats.formatted(table) == [["∞ [3,500, ∞]", "0.001 [−0.250, 0.252]"]]
