import json

import pytest

from experiments.analysis import compare, load
from experiments.analysis.statistics.selection import among
from tests.support.made_up_results import configuration, ending_at, failure, run, trial, write

LOW, HIGH = configuration("low", beta=0.1), configuration("high", beta=0.2)


def test_real_trials_from_a_folder(mux, xcslab):
    (row,) = json.loads(xcslab("compare", mux, "--json").out)
    means = load(mux).trials.groupby("algorithm.population_size")["test_accuracy"].mean()
    assert row["difference"] == pytest.approx(means[400] - means[20])
    assert 0 < row["difference_low"] < row["difference"] < row["difference_high"]
    assert (row["design"], row["improvement"], row["verdict"]) == ("paired", 1, "B is better")
    assert "B is worse" in xcslab("compare", mux, "--baseline", "algorithm.population_size=400").out
    assert "B is worse" in xcslab("compare", mux, "--measure", "macroclassifiers", "--csv").out


def test_an_mlflow_experiment_gives_what_its_folder_gives(tmp_path, monkeypatch, xcslab):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    folder = run(
        tmp_path / "betas", "env=mux6 algorithm.beta=0.1,0.9 problems=500 seeds=5", "mlflow"
    )
    options = "--window", "100:400", "--json"
    mirrored = json.loads(xcslab("compare", "--experiment", "betas", *options).out)
    assert mirrored == json.loads(xcslab("compare", folder, *options).out)
    assert len(list(tmp_path.rglob("performance.png"))) == 2


def test_in_a_maze_fewer_steps_are_better(tmp_path):
    means = [(configuration(f"c{n}", "maze4", beta=n / 10), n) for n in (9, 4)]
    row = compare(load(ending_at(tmp_path, means))).table.iloc[0]
    assert (row["improvement"], row["verdict"]) == (1, "B is better")


def test_one_configuration_in_two_folders_with_other_seeds(tmp_path, xcslab):
    first = ending_at(tmp_path / "a", [(LOW, 0.8)], range(10))
    second = ending_at(tmp_path / "b", [(LOW, 0.8)], range(10, 22))

    def row(*options):
        return json.loads(xcslab("compare", first, second, "--json", *options).out)[0]

    assert [row()[name] for name in ("design", "n_a", "n_b")] == ["unpaired", 10, 12]
    assert row()["verdict"] == "no difference shown"
    assert row("--margin", 0.35)["verdict"] == "equivalent"
    assert row("--margin", 0.05)["verdict"] == "too few seeds to tell"  # a tenth might fail
    assert row("--margin", 0.001)["verdict"] == "too few seeds to tell"


def test_a_window_sees_what_the_end_does_not(tmp_path):
    trials = [trial(LOW, seed, [0.5, 0.5, 0.6 + seed / 100, 1]) for seed in range(6)]
    trials += [trial(HIGH, seed, [0.5, 0.9, 0.9, 1]) for seed in range(6)]
    results = load(write(tmp_path, [(LOW, range(6)), (HIGH, range(6))], trials))
    assert compare(results).table["verdict"][0] == "no difference shown"
    found = compare(results, window=(100, 310))
    assert found.table["difference"][0] == pytest.approx(0.9 - (0.5 + 0.625) / 2)
    assert found.notes == ["The window was moved to the nearest recorded problems: 100 to 300."]


def test_it_says_when_seeds_are_few_or_lost_and_when_designs_differ(tmp_path):
    other = configuration("other", "mux11", problems=200)
    trials = [trial(LOW, seed, [0.5] * 4) for seed in range(4)]
    trials += [*(trial(other, seed, [0.9] * 2) for seed in range(3)), failure(other, 3)]
    found = compare(load(write(tmp_path, [(LOW, range(5)), (other, range(4))], trials)))
    assert found.table["verdict"].tolist() == ["too few seeds to tell"]
    for words, note in zip(
        ("problems differ", "failed", "not run", "Pairing", "5 seeds"),
        found.notes,
        strict=True,
    ):
        assert words in note


def test_pairs_stay_within_an_environment_and_a_baselines_share_one_correction(tmp_path):
    means = [
        (configuration(f"{env}-{beta}", env, beta=beta), 0.7 + beta / 10)
        for env in ("mux6", "mux11")
        for beta in (0.1, 0.2, 0.3)
    ]
    results = load(ending_at(tmp_path, means))
    table = compare(results).table
    assert len(table) == 6 and (table["a"].str[:5] == table["b"].str[:5]).all()
    assert (table["p"] <= table["p_corrected"]).all()
    assert table["p_corrected"].min() == pytest.approx(among(table["p"].min(), 3))
    table = compare(results, baseline="algorithm.beta=0.3").table
    assert table["p_corrected"].min() == pytest.approx(4 * table["p"].min())
    assert table["a"].tolist() == ["mux6, beta=0.3"] * 2 + ["mux11, beta=0.3"] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--window 0:9000", "within 8,000 problems"),
        ("--window 100:110", "shorter than the curves' step"),
        ("--window 0:100 --measure test_accuracy", "has no curve"),
        ("--margin -1", "above 0"),
        ("--level 95", "such as 0.95"),
        ("--where algorithm.population_size=20", "takes two configurations"),
    ],
)
def test_bad_requests_are_refused(mux, xcslab, options, message):
    assert message in xcslab("compare", mux, *options.split(), status=2).err


def test_seeds_that_all_agree_are_not_equivalent_within_any_margin(tmp_path):
    for seeds in (5, 50):
        results = load(ending_at(tmp_path / str(seeds), [(LOW, 1), (HIGH, 1)], range(seeds), 0))
        found = compare(results, margin=1e-9)
        assert found.table["verdict"][0] == "too few seeds to tell"
        assert "can miss a rare failure" in found.notes[-1]
    # Were 6% of the seeds to fail outright, fifty would show one in over 95% of experiments.
    assert compare(results, margin=0.065).table["verdict"][0] == "equivalent"
    assert compare(results, margin=0.055).table["verdict"][0] != "equivalent"


def test_thirty_seeds_with_spread_can_show_a_narrow_equivalence(tmp_path):
    results = load(ending_at(tmp_path, [(LOW, 0.8), (HIGH, 0.8)], range(30)))
    assert compare(results, margin=0.02).table["verdict"][0] == "equivalent"


@pytest.mark.parametrize(
    ("measure", "verdict"), [("capped_problems", "B is better"), ("ga_runs", "different")]
)
def test_a_measure_has_a_direction_or_is_only_different(tmp_path, measure, verdict):
    trials = [trial(each, seed, [0.5] * 4) for each in (LOW, HIGH) for seed in range(6)]
    for one in trials:
        one.results[measure] = {"low": 208 + one.seed, "high": 66}[one.configuration]
    row = compare(load(write(tmp_path, [(LOW, range(6)), (HIGH, range(6))], trials)), measure)
    assert row.table["verdict"][0] == verdict
    assert ("improvement" in row.for_people) == (verdict != "different")


def test_across_problems_neither_side_is_better(tmp_path, xcslab):
    folder = ending_at(tmp_path, [(LOW, 0.9), (configuration("other", "mux11"), 0.6)])
    printed = xcslab("compare", folder).out
    assert "  different" in printed and "mprovement" not in printed


def test_problems_without_the_measure_are_named_and_left_out(tmp_path, xcslab):
    sweep = "env=mux6,woods1 algorithm.beta=0.1,0.2 problems=200 seeds=5"
    printed = xcslab("compare", run(tmp_path, sweep), "--measure", "test_accuracy").out
    assert "don't have the measure test_accuracy, and are left out: woods1." in printed
    assert "too few seeds" not in printed and "Run more" not in printed
