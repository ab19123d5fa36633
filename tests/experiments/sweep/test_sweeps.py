import pytest

import xcs
from experiments import trials
from experiments.errors import Refused
from tests.support.sweeps import sweep


def column(line, *keys):
    rows = [tuple(one.settings.get(key) for key in keys) for one, _ in sweep(line).plan]
    return [row[0] for row in rows] if len(keys) == 1 else rows


def ids(line):
    return [one.id for one, _ in sweep(line).plan]


def test_lists_make_a_grid_in_the_order_given():
    found = column("env=mux6,mux11 algorithm.beta=0.2,0.1", "env", "algorithm.beta")
    assert found == [("mux6", 0.2), ("mux6", 0.1), ("mux11", 0.2), ("mux11", 0.1)]


@pytest.mark.parametrize(
    ("override", "values"),
    [
        ("algorithm.beta=range(0.1,0.4,0.1)", [0.1, 0.2, 0.3]),
        ("algorithm.beta=range(0.7,1,0.1)", [0.7, 0.8, 0.9]),
        ("algorithm.theta_sub=range(3,0,-1)", [3, 2, 1]),
        ("algorithm.selection=glob(*)", ["roulette", "tournament"]),
        ("algorithm.theta_del=null,5", [None, 5]),
        ("env=glob(mux1*,exclude=mux135)", ["mux11"]),
        ("env=parity5", ["parity5"]),
        ("problems=1e4", [10_000]),
    ],
)
def test_values(override, values):
    assert column(override, override.partition("=")[0]) == values


@pytest.mark.parametrize(
    ("text", "seeds"),
    [("3", [0, 1, 2]), ("[3,7,3]", [3, 7]), ("[0]", [0]), ("3,7", [3, 7]), ("range(8,10)", [8, 9])],
)
def test_seeds(text, seeds):
    assert list(sweep(f"seeds={text}").plan[0][1]) == seeds


@pytest.mark.parametrize("path", ["résultats/#1", "007", "1e3", "a/b.c"])
def test_a_path_stays_as_typed(path):
    assert str(sweep(f"output={path}").output) == path


def test_the_environment_beats_the_preset_and_the_command_line_beats_both():
    size = "algorithm.population_size"
    assert column("algorithm=xcs1995 env=mux11", size, "problems") == [(800, 30_000)]
    assert column(f"algorithm=xcs1995 env=mux11 {size}=77 problems=5", size, "problems") == [
        (77, 5)
    ]


def test_points_that_an_override_does_not_affect_run_once():
    line = "env=mux6,woods1 algorithm.gamma=0.5,0.6 env.max_steps=20"
    found = column(line, "env", "algorithm.gamma", "env.max_steps")
    assert found == [("mux6", None, None), ("woods1", 0.5, 20), ("woods1", 0.6, 20)]


def test_interpolations_see_defaults():
    line = "algorithm.explore_until=${problems} algorithm.mu_action=${algorithm.mu} problems=10,20"
    assert column(line, "algorithm.explore_until", "algorithm.mu_action") == [
        (10, 0.04),
        (20, 0.04),
    ]
    assert str(sweep("env=mux11 output=out/${env.name}").output) == "out/mux11"


def test_identity_follows_what_decides_the_result():
    same = ["", "algorithm.beta=0.2", "env=mux env.bits=6", "seeds=9 executor=inline output=x"]
    assert len({ids(line)[0] for line in same}) == 1
    other = ["", "algorithm.beta=0.21", "problems=99", "env.action_noise=0.1", "algorithm=xcs1995"]
    assert len({ids(line)[0] for line in other}) == len(other)


def test_identities_stay_as_old_folders_have_them(monkeypatch):
    monkeypatch.setattr(xcs, "RESULTS_VERSION", 1)
    line = "env=parity3 algorithm.population_size=100 algorithm.p_hash=0.5 problems=1000"
    assert ids(line) == ["21f034e4c43bf1a0"]
    assert trials.trial_id("21f034e4c43bf1a0", 0) == "7809123b8877cccf"
    monkeypatch.setattr(xcs, "RESULTS_VERSION", 2)
    assert ids(line) != ["21f034e4c43bf1a0"]


def test_paired_lists_advance_together():
    line = "env=mux6,mux11 algorithm.mu=0.1,0.2 problems=10,20 paired=[env,problems]"
    assert column(line, "env", "problems", "algorithm.mu") == [
        ("mux6", 10, 0.1),
        ("mux6", 10, 0.2),
        ("mux11", 20, 0.1),
        ("mux11", 20, 0.2),
    ]


@pytest.mark.parametrize("sampler", ["sobol", "random"])
def test_more_samples_begin_with_the_same_points(sampler):
    beta, size = "algorithm.beta=interval(0.1,0.5)", "algorithm.theta_sub=interval(10,20)"
    few = ids(f"{beta} {size} samples=5 sampler={sampler}")
    assert ids(f"{size} {beta} samples=12 sampler={sampler}")[:5] == few
    assert ids(f"{beta} {size} samples=5 sampler={sampler} sampler_seed=1") != few


def test_sobol_points_fill_a_range_evenly():
    betas = column("algorithm.beta=tag(log,interval(0.0001,1)) samples=16", "algorithm.beta")
    assert [sum(10 ** -(k + 1) <= b < 10**-k for b in betas) for k in range(4)] == [4] * 4
    assert set(column("problems=interval(1,4) samples=4", "problems")) == {1, 2, 3, 4}


FINE = "range(0.01,1,0.01)"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("algorithm.betta=1", "algorithm.betta: .* did you mean algorithm.beta"),
        ("+algorithm.betta=1", "algorithm.betta: .* did you mean algorithm.beta"),
        ("beta=0.1", "did you mean algorithm.beta"),
        ("algorithm.preset=xcsm", "algorithm.preset: no such setting"),
        ("hydra.run.dir=x", "hydra.run.dir: .*output="),
        ("mux6", "KEY=VALUE"),
        ("seeds=1 seeds=2", "seeds: is given twice"),
        ("algorithm.beta=7", "algorithm.beta: must be"),
        ("algorithm.beta=nan", "algorithm.beta: must be"),
        ("algorithm.beta=0.1,", "algorithm.beta: can't read"),
        ("algorithm.ga=7", "algorithm.ga: must be true or false"),
        ("algorithm.selection=tournment", "did you mean tournament"),
        ("algorithm.beta=range(3,0)", "algorithm.beta: .* holds no value"),
        ("algorithm.beta=range(0,1,0)", "algorithm.beta: a range needs"),
        ("algorithm.beta=${nothing}", "algorithm.beta: .*nothing"),
        ("env=glob(zz*)", "env: .* holds no value"),
        ("env=maze77", "env: .* did you mean maze7"),
        ("env=mux7", "env: .* did you mean 6"),
        ("env=../config", "env: there is no"),
        ("algorithm=XCSM", "algorithm: .* did you mean xcsm"),
        ("experiment=dmo", "did you mean demo"),
        ("variant=a", "variant: there is no 'a'"),
        ("env.reward_noise=-1", "env.reward_noise: must be"),
        ("problems=1.5", "problems: must be"),
        ("seeds=0", "seeds: a count"),
        ("seeds=true", "seeds: a count"),
        ("seeds=[]", "seeds: the list is empty"),
        ("seeds=[1,-1]", "seeds: each"),
        ("seeds=range(-1,2)", "seeds: each"),
        ("output=", "output: is empty"),
        ("output=a,b", "output: takes one value"),
        ("executor=ray,inline", "executor: takes one value"),
        ("executor.workers=0", "executor.workers: must be"),
        ("algorithm.beta=interval(0.1,0.2)", "needs samples="),
        ("algorithm.beta=interval(0.1,2) samples=2", "algorithm.beta: must be"),
        ("algorithm.mu=tag(log,interval(0,1)) samples=2", "must lie above 0"),
        ("env=interval(0,1) samples=2", "env: takes no interval"),
        ("problems=1,2 algorithm.mu=0,0.1,0.2 paired=[problems,algorithm.mu]", "equally long"),
        ("problems=1,2 paired=[problems,algorithm.mu]", "algorithm.mu has no list"),
        # Overrides that no point uses
        ("algorithm.gamma=0.5", "algorithm.gamma: .* multi-step"),
        ("algorithm.tournament_size=0.3", "selection=tournament"),
        ("env.max_steps=4", "env.max_steps: is no option of mux6"),
        ("executor=inline executor.workers=2", "executor.workers: has an effect only"),
        ("tracking=none tracking.runs=auto", "tracking.runs: has an effect only"),
        ("samples=3", "samples: has an effect only"),
        # The limits
        ("problems=1e13", "problems: .* 1,000,000,000,000"),
        ("algorithm.population_size=1e9", "population_size: .* 2,000,000"),
        ("seeds=range(0,1000000000000)", "seeds: .* limit is 1,000,000"),
        ("problems=range(1,1e12)", "problems: .* limit is 100,000"),
        (f"seeds=1000000 algorithm.beta={FINE}", "over 10,000,000 trials"),
        (f"algorithm.beta={FINE} algorithm.mu={FINE} algorithm.chi={FINE}", "970,299 points"),
    ],
)
def test_refusals_name_the_key(line, message):
    with pytest.raises(Refused, match=message):
        sweep(line)
