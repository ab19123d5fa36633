import json
import runpy
import subprocess
import sys
from pathlib import Path

import hydra
import numpy as np
import pytest
from hydra.core.config_store import ConfigStore

import experiments
import tracking
from experiments.analysis import load, rank
from experiments.api.arguments import Arguments
from tests.support.own_files import write
from tests.tracking.mirroring.test_mlflow import runs

pytestmark = pytest.mark.usefixtures("own_folder")

QUICK = {"problems": 300, "tracking": "none", "executor": "inline"}


def test_it_gives_the_commands_trials_and_digests(shell):
    results = experiments.run(
        "env=mux11", {"algorithm.beta": [0.1, 0.2]}, QUICK, seeds=3, output="a"
    )
    shell("run env=mux11 algorithm.beta=0.1,0.2 problems=300 seeds=3 output=b")
    columns = ["trial", "label", "algorithm.beta", "digest"]
    assert len(results.trials) == 6 and results.trials[columns].equals(load("b").trials[columns])
    command = tracking.Folder("a").invocations[0]["command"]
    assert command[:4] == ["xcslab", "run", "env=mux11", "algorithm.beta=0.1,0.2"]


def test_it_resumes_and_gives_only_what_was_asked_for():
    experiments.run(QUICK, {"algorithm.beta": [0.1, 0.2]}, seeds=2)
    results = experiments.run(QUICK, {"algorithm.beta": 0.1}, seeds=range(1, 3))
    assert list(results.trials["seed"]) == [1, 2] and set(results.curves["seed"]) == {1, 2}
    assert list(results.trials["invocation"]) == [1, 2] and results.groups[0].counts == (2, 0, 0)


@pytest.mark.parametrize(
    ("given", "texts"),
    [
        ("env=mux6 seeds=5", ["env=mux6", "seeds=5"]),
        ("output=my results", ["output=my results"]),
        ("env.arguments={a: 1, b: 2}", ["env.arguments={a: 1, b: 2}"]),
        (["env=mux6", "seeds=5"], ["env=mux6", "seeds=5"]),
        ({"env": ("mux6", "mux11")}, ["env=mux6,mux11"]),
        ({"seeds": [3, 7]}, ["seeds=[3,7]"]),
        ({"seeds": np.arange(2, 4)}, ["seeds=[2,3]"]),
        ({"seeds": range(5, 9)}, ["seeds=range(5,9)"]),
        ({"algorithm": {"mu": np.float64(1e-5)}}, ["algorithm.mu=1e-05"]),
        ({"algorithm": {"own": {"tau": [0, 1]}}}, ["algorithm.own.tau=0,1"]),
        ({"algorithm.theta_del": [None, 5]}, ["algorithm.theta_del=null,5"]),
        ({"algorithm.ga": False}, ["algorithm.ga=false"]),
        ({"algorithm.beta": "interval(0.1,0.5)"}, ["algorithm.beta=interval(0.1,0.5)"]),
        ({"env.arguments": {"a": "4x4"}}, ["env.arguments={a:'4x4'}"]),
        ({"env.limit": [1, None]}, ["env.limit=[1,null]"]),
    ],
)
def test_python_values_become_overrides(given, texts):
    assert Arguments([given]).texts == texts


@pytest.mark.parametrize("name", ["a, b", "it's (é)", "null", "1e3", "back\\"])
def test_a_folders_name_stays_text(name):
    experiments.run(QUICK, output=Path(name))
    assert tracking.Folder(name).total().done == 1


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"algorithm.betta": 1}, "did you mean algorithm.beta"),
        ({"beta": 1}, "did you mean algorithm.beta"),
        ({"algorithm.beta": 7}, "algorithm.beta: must be"),
        ({"algorithm.beta": []}, "the list is empty"),
        ({"algorithm.beta": {0.1}}, "must be a number, a text"),
        ({"algorithm.own_measure": lambda rules: 1}, "made by `def`"),
        ({"problems": 5}, "given twice"),
    ],
)
def test_bad_settings_raise_before_anything_is_written(given, message):
    with pytest.raises(experiments.Refused, match=message):
        experiments.run(QUICK, given)
    assert not Path("results").exists()


def constant(value):
    def measured(rules):
        return 1 / value

    return measured


def test_functions_are_taken_and_failures_raise_with_the_results(shell):
    with pytest.raises(experiments.TrialsFailed, match=r"(?s)1 trial failed.*ZeroDiv") as failure:
        experiments.run(QUICK, {"algorithm.own_measure": [None, *map(constant, (2, 4, 0))]})
    trials = failure.value.results.trials
    assert list(trials["status"]) == ["done"] * 3 + ["failed"]
    assert list(trials["measured"].dropna()) == [0.5, 0.25]
    assert "called again from Python" in shell("status results/mux6")[1]


def test_it_works_within_a_hydra_program():
    store = ConfigStore.instance()
    before = store.list("")
    with hydra.initialize_config_dir(str(Path.cwd()), version_base="1.3"):
        write("theirs.yaml", "a: 1")
        # With a folder of its own, a sweep always calls Hydra.
        assert len(experiments.run(QUICK, config_dir=".").trials) == 1
        assert hydra.compose("theirs") == {"a": 1}
    assert store.list("") == before


def test_results_display_with_users_text_as_text():
    Path("conf/experiment").mkdir(parents=True)
    write("conf/experiment/e.yaml", "variants: {'<b>$x$': env=mux6, two: env=woods1}")
    page = experiments.run(QUICK, experiment="e", seeds=3, config_dir="conf")._repr_html_()
    assert "6 trials of 2 configurations" in page and "policy_steps" in page
    assert "&lt;b&gt;$x$" in page and "mathjax_ignore" in page


CALLER = """
    import json, logging, os, signal, sys, threading, time
    import experiments, tracking

    def state():
        root = logging.getLogger()
        signals = [signal.getsignal(one) for one in (signal.SIGINT, signal.SIGTERM)]
        things = [root.level, root.handlers, signals, sys.excepthook, os.getcwd()]
        things += [logging.getLogRecordFactory(), logging.getLoggerClass(), root.manager.disable]
        return [dict(os.environ), *map(repr, things)]

    def interrupt():
        while not (os.path.exists("long/trials") and tracking.Folder("long").total().done):
            time.sleep(0.05)
        os.kill(os.getpid(), signal.SIGINT)

    logging.basicConfig(level=logging.WARNING)
    states = [state()]
    experiments.run({"tracking.uri": sys.argv[1]}, "problems=300 seeds=2 executor=ray output=r")
    states.append(state())
    threading.Thread(target=interrupt).start()
    try:
        experiments.run("env=mux11 seeds=5000 tracking=none executor=inline output=long")
    except KeyboardInterrupt as interrupted:
        print(interrupted, file=sys.stderr)
    print(json.dumps([*states, state()]))
    assert not tracking.Folder("long").running
"""


def test_it_uses_ray_tracks_stops_cleanly_and_leaves_its_caller_alone(uri):
    command = [sys.executable, write("caller.py", CALLER), uri]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0 and "the same call goes on" in done.stderr, done.stderr
    before, *later = json.loads(done.stdout)
    for after in later:
        assert after[0].items() ^ before[0].items() == set() and after[1:] == before[1:]
    assert "Starting Ray" in done.stderr and len(runs(uri, "r")) == 3


def test_the_label_that_a_ranking_shows_can_be_renamed():
    for beta, mu in [(0.1, 0.01), (0.2, 0.02)]:
        given = {"algorithm": {"beta": beta, "mu": mu}}
        experiments.run(QUICK, given, env=["mux6", "mux11"], output="r")
    results = load("r").renamed("beta=0.1, mu=0.01=Slow")
    assert list(rank(results).mean_ranks) == ["Slow", "beta=0.2, mu=0.02"]
    assert results.label(results.groups[0]) in ("Slow, mux6", "mux6, Slow")


def test_functions_from_one_factory_are_no_versions_of_each_other():
    for values in ((1, 2), (2,)):
        experiments.run(QUICK, {"algorithm.own_measure": list(map(constant, values))})
    labels = load("results/mux6").trials["label"]
    assert list(labels) == ["own_measure=measured(value=1)", "own_measure=measured(value=2)"]


LIMIT, BIG, mean = np.int64(3), np.inf, np.zeros(2)


def unusual(rules, limit=LIMIT):
    return min(BIG, limit + 0 * rules["fitness"].mean())


def test_a_function_takes_along_its_defaults_and_no_global_that_it_doesnt_read():
    assert experiments.run(QUICK, {"algorithm.own_measure": unusual}).trials["unusual"][0] == 3


def test_a_files_neighbour_wins_over_the_callers_and_its_function_is_read_afresh(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    Path("v1").mkdir()
    write("own_helpers.py", "K = 2")
    write("v1/own_helpers.py", "K = 1")
    file = Path(write("v1/m.py", "from own_helpers import K\ndef k(rules):\n    return K\n"))
    given = {"algorithm.own_measure": f"null,{file.absolute()}:k"}
    assert experiments.run(QUICK, given).trials["k"][1] == 1
    write(file, "\ndef k(rules):\n    return 22\n")
    given = {"algorithm.own_measure": runpy.run_path(str(file.absolute()))["k"]}
    assert experiments.run(QUICK, given).trials["k"][0] == 22
