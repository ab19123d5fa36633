"""A user's own gets all that a built-in gets, and a stranger's code runs only if allowed."""

import csv
import io
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import tracking
import xcs
from experiments import trials
from experiments.analysis.reports.pictures import for_configuration
from experiments.execution.executors import Executor, ExecutorSettings
from experiments.sweep.composer import Composer
from tests.support.own_files import plants, text_of, write
from tests.xcs.environments.test_gymnasium import ENVIRONMENTS
from xcs import user_code
from xcs.environments import from_dict
from xcs.mazes.published import PUBLISHED

pytestmark = pytest.mark.usefixtures("own_folder")

FUNCTIONS = """
    def first(rules, niche, settings, rng):
        return niche.slots[0]

    def raises(rules, niche, settings, rng):
        raise ValueError("on purpose")

    def typo(rules, niche, settings, rng):
        return nich.slots[0]

    def oldest(rules):
        return rules["born"].min()

    def both(bits):
        return bits[0] & bits[1]
"""
OWN = {
    "maze": "env=maze env.path=maze.txt",
    "data": "env=csv env.path=data.csv env.target=species",
    "environment": "env=gymnasium env.id=world.py:Quiz",
    "function": "env=boolean env.function=mine.py:both env.bits=3",
    "operator": "algorithm.own_selection=mine.py:first",
    "measure": "algorithm.own_measure=mine.py:oldest",
}


@pytest.fixture(autouse=True)
def files(own_folder):
    write("maze.txt", "#####\n#..F#\n#####\n")
    write("data.csv", text_of(plants()))
    write("world.py", ENVIRONMENTS)
    write("mine.py", FUNCTIONS)


@pytest.fixture
def become_a_stranger(monkeypatch):
    """From then on the process has none of the files, and has never been shown their code."""

    def forget():
        monkeypatch.setattr(user_code.code, "_trusted", {})
        for file in (*Path().glob("*.py"), *Path().glob("*.txt"), *Path().glob("*.csv")):
            file.unlink()

    return forget


def test_a_published_maze_in_a_file_is_that_maze():
    write("seven.txt", "Maze 7\n" + "\n".join(PUBLISHED["maze7"]).replace("T", "#").lower())
    mine, published = xcs.environment("maze", path="seven.txt"), xcs.environment("maze7")
    assert (mine.identity(), mine.defaults()) == (published.identity(), published.defaults())


def test_workers_need_none_of_the_files(local_ray):
    composer = Composer()
    plan = [
        one for own in OWN.values() for one in composer.sweep([*own.split(), "problems=300"]).plan
    ]
    for file in Path().glob("*.*"):
        file.unlink()
    found = {}
    with Executor(ExecutorSettings(kind="ray", workers=1)) as executor:
        executor.run(plan, on_trial=lambda trial: found.update({trial.configuration: trial}))
    for one, _ in plan:
        assert found[one.id].error is None
        assert found[one.id].results["digest"] == trials.learner(one.spec, 0).train(300).digest()


@pytest.mark.parametrize(
    ("kind", "file", "old", "new"),
    [
        ("maze", "maze.txt", "..F", ".F."),
        ("data", "data.csv", "red", "pink"),
        ("environment", "world.py", "> 0.5)", "> 0.7)"),
        ("function", "mine.py", "&", "|"),
        ("operator", "mine.py", "slots[0]", "slots[niche.size - 1]"),
        ("measure", "mine.py", "min", "max"),
    ],
)
def test_a_run_resumes_until_its_file_is_edited(shell, kind, file, old, new):
    line = f"run {OWN[kind]} problems=100 output=out"
    assert "1 trial done" in shell(line)[2]
    assert "1 done before" in shell(line)[2]
    write(file, Path(file).read_text().replace(old, new))
    assert "done before" not in shell(line)[2]
    assert tracking.Folder("out").total().done == 2


@pytest.mark.parametrize("kind", OWN)
def test_a_bundle_verifies_elsewhere_and_its_code_only_if_allowed(shell, become_a_stranger, kind):
    here = f"={Path.cwd()}/"
    own = OWN[kind].replace("path=", "path" + here).replace("=mine", here + "mine")
    assert shell(f"run {own} problems=100 output=out")[0] == 0
    assert shell("bundle out --with-data --output own.zip")[0] == 0
    with zipfile.ZipFile("own.zip") as bundle:
        assert not any(here[1:].encode() in bundle.read(name) for name in bundle.namelist())
    become_a_stranger()
    assert shell("rules out")[0] == 0
    has_code = kind not in ("maze", "data")
    assert ("def " in shell("verify own.zip --show-code")[1]) == has_code
    for line in ("verify own.zip", "rules out --at 50"):
        status, _, err = shell(line)
        assert (status, "--run-code" in err) == ((2, True) if has_code else (0, False))
    assert not user_code.code._trusted
    assert shell("verify own.zip --run-code")[0] == 0
    become_a_stranger()
    assert shell("rules out --at 50 --run-code")[0] == 0


def test_predicting_from_a_strangers_bundle_asks_before_running_code(shell, become_a_stranger):
    assert shell(f"run {OWN['data']} {OWN['measure']} problems=100 seeds=1 output=out")[0] == 0
    assert shell("bundle out --with-data --output own.zip")[0] == 0
    become_a_stranger()
    line = f"predict own.zip {write('new.csv', text_of(plants(3)))}"
    status, out, err = shell(line)
    assert (status, out) == (2, "") and "--run-code" in err
    assert len(shell(f"{line} --run-code")[1].splitlines()) == 4


def test_a_saved_learner_can_be_looked_at_without_running_its_code(become_a_stranger):
    write("mine.py", FUNCTIONS + "\n    open('ran', 'w').close()")
    env = xcs.environment("boolean", function="mine.py:both", bits=3)
    learner = xcs.Learner(env, own_selection="mine.py:first", own_measure="mine.py:oldest")
    learner.train(200).save("saved.npz")
    pickled, curve = pickle.dumps(learner), learner.curves()["oldest"].tolist()
    Path("ran").unlink()
    become_a_stranger()

    loaded = xcs.Learner.load("saved.npz")
    assert (loaded.digest(), loaded.curves()["oldest"].tolist()) == (learner.digest(), curve)
    for action in (loaded.train, loaded.evaluate, loaded.trace, loaded.subset([0]).train):
        with pytest.raises(user_code.UntrustedCode):
            action()
    assert not Path("ran").exists() and not user_code.code._trusted
    further = xcs.Learner.load("saved.npz", run_code=True).train(100).digest()
    become_a_stranger()
    assert further == pickle.loads(pickled).train(100).digest() == learner.train(100).digest()


def test_stored_data_can_neither_name_a_file_nor_an_import():
    with pytest.raises(xcs.SettingError, match="must be a function here"):
        xcs.Parameters(own_selection="mine.py:first")
    with pytest.raises(xcs.SettingError, match="must be a function here"):
        from_dict({"kind": "boolean", "function": "mine.py:both"})
    lake = xcs.environment("gymnasium", id="FrozenLake-v1").to_dict()
    with pytest.raises(xcs.SettingError, match="no registered id"):
        from_dict(lake | {"maker": "world:Quiz"})
    with pytest.raises(user_code.UntrustedCode):
        xcs.Learner(from_dict(lake | {"maker": {"name": "world:Quiz", "source": ""}}))


def test_an_exception_fails_its_trials_and_a_typo_is_refused_before_any(shell):
    line = "run problems=500 output=out algorithm.own_selection=null,mine.py:"
    status, _, err = shell(line + "typo")
    assert status == 2 and "algorithm.own_selection: mine.py, line 9: " in err
    assert not Path("out").exists()
    status, _, err = shell(line + "raises")
    assert status == 1 and "ValueError: on purpose" in err
    rows = csv.DictReader(io.StringIO(shell("table out")[1]))
    statuses = [(row["algorithm.own_selection"], row["status"]) for row in rows]
    assert statuses == [("null", "done"), ("mine.py:raises", "failed")]


def test_a_data_sets_results_rules_and_measures_reach_the_commands(shell):
    assert shell(f"run {OWN['data']} {OWN['measure']} problems=1000 output=out")[0] == 0
    (row,) = csv.DictReader(io.StringIO(shell("table out --all")[1]))
    counts = json.loads(row["confusion"])
    right = sum(given.get(true, 0) for true, given in counts.items())
    assert float(row["test_accuracy"]) == pytest.approx(right / 24)
    by_name, in_order = (
        shell(f"rules out --input {typed}") for typed in ("colour=red,height=50", "50,red,,?")
    )
    assert by_name == in_order and "2 tree" in by_name[1]
    assert "did you mean height" in shell("rules out --input hight=3")[2]
    assert "test_accuracy from" in shell("rules out --compact")[1]
    folder = tracking.Folder("out")
    assert "oldest" in for_configuration(folder, next(iter(folder.configurations)))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{OWN['data']} env.fold=null env.folds=3", "env.folds: has an effect only with a fold"),
        (f"{OWN['data']} 'env.ignore=[height,weight]' env.bins=4", "only with real-valued inputs"),
        (f"{OWN['data']} env.fold=5", "env.fold: is 5, but 5 folds count from 0"),
        (f"{OWN['environment']} env.limit=3", "only with an unbounded observation"),
        (f"{OWN['operator']} algorithm.ga=false", "own_selection: has an effect only with ga"),
        ("env=mux6 env.path=maze.txt", "env.path: is no option of mux6"),
        ("env=maze", "env.path: is needed"),
        ("env=boolean env.function=mine.py:both", "env.bits: is needed"),
    ],
)
def test_no_option_is_silently_ignored(shell, line, message):
    status, _, err = shell(f"run {line}")
    assert status == 2 and message in err


def test_a_function_that_adds_noise_repeats(shell, own_folder):
    Path("f.py").write_text(
        "import random, numpy as np\ndef f(x):\n    return random.random() + np.random.rand()"
    )
    shell("run env=function env.function=f.py:f env.points=500 problems=300 output=r")
    command = [Path(sys.executable).with_name("xcslab"), "verify", "r", "--run-code"]
    assert "1 of 1" in subprocess.check_output(command, text=True)
