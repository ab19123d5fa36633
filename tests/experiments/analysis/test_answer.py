"""The answer to a sweep, on made-up results whose right answer is known."""

import numpy as np
import pytest

from experiments.analysis import answer, compare, load
from experiments.cli.summary import summary
from tests.support.made_up_results import configuration, ending_at, run, trial, write


def made_up(path, values, env="mux6", seeds=None):
    """`values` has, for each learning rate, each measure's value by seed."""
    plan, trials = [], []
    for beta, measures in values.items():
        each = configuration(f"c{beta}", env, beta=beta)
        plan.append((each, range(seeds or len(next(iter(measures.values()))))))
        for seed in plan[-1][1]:
            trials.append(one := trial(each, seed, [0.5] * 4))
            one.results.update({name: by_seed[seed] for name, by_seed in measures.items()})
    return load(write(path, plan, trials))


def around(mean, seeds=8):
    return (mean + np.linspace(-0.01, 0.01, seeds)).tolist()


def test_what_was_learnt_is_judged_and_not_the_last_training_answers(tmp_path):
    results = made_up(
        tmp_path,
        {
            0.1: {"performance": around(0.9), "test_accuracy": around(0.7)},
            0.2: {"performance": around(0.8), "test_accuracy": around(0.78)},
        },
    )
    assert answer(results).headline.startswith("On mux6, beta=0.2 is best, with 0.780")
    assert compare(results).table["verdict"].tolist() == ["B is better"]
    training = answer(results, "performance").headline
    assert "beta=0.1 is best, with 0.900" in training and "training" in training


@pytest.mark.parametrize("count", [2, 12, 18, 100])
def test_the_best_and_its_rivals_are_named_at_any_size(tmp_path, count):
    means = [0.5] * (count - 2) + [0.9, 0.9]
    every = [(configuration(f"c{n}", beta=(n + 1) / 100), mean) for n, mean in enumerate(means)]
    results = load(ending_at(tmp_path, every))
    (standing,) = answer(results).standings
    best = {f"beta={n / 100}" for n in (count - 1, count)}
    assert {row.label for row in standing.contenders} == best
    table = compare(results).table
    assert len(table) == count - 1 and (table["verdict"] == "B is worse").sum() == count - 2
    assert max(map(len, summary(answer(results)).splitlines())) <= 100


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ([41.5] * 5, "for the typical seed"),
        ([4.4, 4.6, 5, 5, 100], "worse for the typical seed"),
        ([19, 20, 21, 19, 20], "worse in the mean and for the typical seed"),
    ],
)
def test_five_seeds_that_do_not_overlap_are_decided(tmp_path, steps, words):
    values = {0.1: {"policy_steps": steps}, 0.2: {"policy_steps": [4.33] * 5}}
    found = answer(made_up(tmp_path, values, "maze7"))
    assert "beta=0.2 is best, with 4.330" in found.headline and words in str(found)


def test_a_better_typical_seed_is_not_hidden_by_one_that_was_lost(tmp_path):
    values = {0.1: {"policy_steps": around(6, 12)}, 0.2: {"policy_steps": [4.33] * 11 + [100]}}
    found = answer(made_up(tmp_path, values, "maze7"))
    assert found.table["verdict"].tolist() == ["leads", "typically better"]
    assert "The typical seed of beta=0.2 is better, though its mean isn't." in str(found)


def test_too_few_seeds_name_no_winner(tmp_path):
    values = {0.1: {"test_accuracy": around(0.5, 4)}, 0.2: {"test_accuracy": around(0.9, 4)}}
    found = answer(made_up(tmp_path, values))
    assert len(found.standings[0].contenders) == 2 and "it takes 5 seeds" in found.headline


def test_where_all_end_equal_it_says_who_got_there_first(tmp_path):
    sweep = "env=mux6 algorithm.population_size=400,800 algorithm.theta_ga=25 problems=20000"
    results = load(run(tmp_path, f"{sweep} seeds=6"))
    found = answer(results)
    times = results.trials.groupby("algorithm.population_size")["problems_to_solve"].mean()
    assert "end equal at 1.000" in found.headline
    assert f"population_size={times.idxmin()} got there first, after {times.min():,.0f}" in str(
        found
    )


def test_without_a_goal_those_that_end_equal_are_told_apart_by_their_training(tmp_path):
    slow, quick = configuration("slow", beta=0.1), configuration("quick", beta=0.2)
    trials = [trial(slow, seed, [0.5, 0.5, 0.5, 1]) for seed in range(5)]
    trials += [trial(quick, seed, [0.6, 1, 1, 1]) for seed in range(5)]
    found = answer(load(write(tmp_path, [(slow, range(5)), (quick, range(5))], trials)))
    assert "end equal at 1.000" in found.headline
    assert "On the way there, beta=0.2 is best, with 0.900 (fraction correct over all" in str(found)


def test_an_unsolved_trial_counts_as_the_budget_and_the_answer_says_so(tmp_path):
    sweep = "env=mux6 algorithm.population_size=20,400 problems=9000 seeds=5 solved.stop=true"
    found = answer(load(run(tmp_path, sweep)))
    assert found.table[["value", "once_solved", "verdict"]].iloc[1].tolist() == [9000, 0, "worse"]
    assert "A trial that wasn't solved counts as 9,000 problems." in str(found)


def test_at_the_smallest_budget_it_gives_what_a_sweep_of_that_budget_gives(tmp_path):
    run(tmp_path / "unequal", "env=mux11 algorithm.beta=0.1 problems=6000 seeds=5")
    run(tmp_path / "unequal", "env=mux11 algorithm.beta=0.3 problems=1500 seeds=5")
    run(tmp_path / "equal", "env=mux11 algorithm.beta=0.1,0.3 problems=1500 seeds=5")
    unequal, equal = (answer(load(tmp_path / name)) for name in ("unequal", "equal"))
    then, now = unequal.standings[0].at_smallest_budget, equal.standings[0]
    assert [row.value for row in then.rows] == [row.value for row in now.rows]
    assert "had 6,000 problems, and the rest 1,500. After 1,500 problems each," in str(unequal)


def test_long_labels_keep_the_summary_within_100_columns(tmp_path):
    long = {f"a_parameter_with_a_long_name_{n}": 0.25 for n in range(5)}
    means = [(configuration("a", **long), 0.5), (configuration("b", beta=0.1), 0.9)]
    lines = summary(answer(load(ending_at(tmp_path, means)))).splitlines()
    assert max(map(len, lines)) <= 100 and any("0.9" in one and "best" in one for one in lines)
