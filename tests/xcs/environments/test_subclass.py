"""A user's subclass of `xcs.Environment`, from Python and from the command line."""

import dataclasses
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import tracking
import xcs
from experiments import analysis, run
from tests.support.paths import DOCS
from xcs.environments.maze import Maze

pytestmark = pytest.mark.usefixtures("own_folder")

COIN = """
import dataclasses
import xcs

PAYS = 10


@dataclasses.dataclass(frozen=True)
class Coin(xcs.Environment):
    sides: int = xcs.setting(2, "How many there are.", low=2, high=4)
    payoff_range = PAYS

    @property
    def n_actions(self):
        return self.sides

    def start(self, problem, random):
        return random.randrange(self.sides)

    def sense(self, side, random):
        return f"{side:02b}"

    def move(self, side, action, random):
        return side, PAYS * (action == side), True
"""


def of_the_docs():
    page = (DOCS / "how-to/own-environment.md").read_text("utf-8")
    files = dict(re.findall(r"^```python (changing.py|noisy.py)\n(.*?)^```", page, re.M | re.S))
    for name, text in files.items():
        Path(name).write_text(text)
    return files


def python(script):
    Path("script.py").write_text(script)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_docs_mazes_are_short_and_the_changing_one_is_learnt_twice():
    assert [len(text.splitlines()) < 40 for text in of_the_docs().values()] == [True, True]
    learner = xcs.Learner("changing.py:ChangingMaze", seed=1)
    shortest = (1 + 2 + 2 + 3 + 3 + 3) / 6, (3 + 2 + 2 + 1 + 2 + 1 + 3) / 7
    before = learner.train(2000).evaluate()["policy_performance"]
    just_after = learner.train(1).evaluate()["policy_performance"]
    after = learner.train(2000).evaluate()["policy_performance"]
    assert before < shortest[0] + 0.15 and just_after > 10 and after < shortest[1] + 0.15


def test_without_noise_it_measures_what_the_compiled_maze_does():
    of_the_docs()
    env = xcs.environment("noisy.py:NoisyWoods", noise=0)
    found = [xcs.Learner(env, seed=seed).train(1500).evaluate() for seed in range(4)]
    steps = [one["policy_performance"] for one in found]
    assert len(set(steps)) > 1, "each seed has test problems of its own"
    assert sum(steps) / 4 == pytest.approx(27 / 16, abs=0.05)


@pytest.mark.parametrize("algorithm", ["xcs", "xcsmh", "zcs", "xcs_evidence", "qlearning"])
def test_it_resumes_exactly_and_looking_changes_nothing(algorithm):
    of_the_docs()
    env = xcs.environment("noisy.py:NoisyWoods", irrelevant_bits=2, action_noise=0.1, noise=0.02)
    whole = xcs.Learner(env, algorithm, seed=2).train(60)
    part = xcs.Learner(env, algorithm, seed=2).train(25)
    assert len(part.sample_inputs(3)[0]) == len(part.trace()[0]["input"]) == 18
    assert pickle.loads(pickle.dumps(part)).train(35).digest() == whole.digest()


def test_a_class_of_a_script_is_saved_with_its_source_and_runs_only_if_allowed():
    saving = "\nprint(xcs.Learner(Coin(sides=3)).train(900).save('coin.npz'))"
    python(COIN + saving)
    looked_at = xcs.Learner.load("coin.npz")
    assert looked_at.predict(["00", "01", "10"]).tolist() == [0, 1, 2]
    for action in (looked_at.evaluate, looked_at.train, lambda: looked_at.sample_inputs(1)):
        with pytest.raises(xcs.SettingError, match="run_code=True"):
            action()
    looked_at.save("again.npz")
    running = xcs.Learner.load("again.npz", run_code=True)
    assert running.environment.sides == 3
    assert running.train(100).evaluate() == {"policy_performance": 10, "policy_length": 1}


def test_a_class_of_a_cell_and_its_base_are_copied():
    names = {"__name__": "__main__"}
    source = (
        COIN + "\n\nclass Heads(Coin):\n    def start(self, problem, random):\n        return 1"
    )
    (cell := Path("cell.py").absolute()).write_text(source)
    exec(compile(source, cell, "exec"), names)
    learner = xcs.Learner(names["Heads"]()).train(200)
    assert learner.trace()[0]["input"] == "01"


def test_on_ray_with_a_report_and_verify_in_a_process_that_lacks_the_file(shell, local_ray):
    Path("coin.py").write_text(COIN)
    line = "run env=coin.py:Coin,mux6 env.sides=2,4 problems=600 seeds=2 solved.level=0.9"
    assert shell(f"{line} executor=ray output=ray")[0] == shell(f"{line} output=inline")[0] == 0
    ray, inline = (
        sorted((t.id, t.results["digest"]) for t in tracking.Folder(name).trials())
        for name in ("ray", "inline")
    )
    assert ray == inline and len(ray) == 6
    assert shell("bundle ray")[0] == 0
    Path("coin.py").unlink()
    command = [Path(sys.executable).with_name("xcslab")]
    subprocess.run([*command, "report", "ray.zip"], check=True)
    assert "Return, frozen policy" in Path("ray-report/report.html").read_text("utf-8")
    verify = [*command, "verify", "ray.zip", "--all"]
    assert "--run-code" in subprocess.run(verify, capture_output=True, text=True).stderr
    assert "6 of 6" in subprocess.check_output([*verify, "--run-code"], text=True)


def test_an_edit_supersedes_and_a_comment_doesnt(shell):
    line = "run env=coin.py:Coin problems=600"
    for text, expected in [
        ("", "1 trial done"),
        ("# note", "1 done before"),
        ("PAYS=5", "1 trial"),
    ]:
        Path("coin.py").write_text(f"{COIN}\n{text}")
        assert expected in shell(line)[2]
    with pytest.warns(UserWarning, match="earlier version of coin.py:Coin"):
        assert analysis.load("results/Coin").trials["policy_performance"].tolist() == [5]


def test_each_trial_starts_with_its_module_fresh():
    counting = COIN.replace("return random.randrange(self.sides)", "return next(COUNT) // 300 % 2")
    Path("coin.py").write_text(f"import itertools\nCOUNT = itertools.count()\n{counting}")
    shared = ["env=coin.py:Coin problems=300 tracking=none executor=inline"]
    together = run(*shared, "seeds=2 output=a").trials.set_index("seed")["digest"]
    assert together[1] == run(*shared, "seeds=[1] output=b").trials["digest"][0]


@pytest.mark.parametrize(
    ("old", "new", "words", "message"),
    [
        ("", "", "env.sides=9", "env.sides: must be a whole number from 2 to 4"),
        ("", "", "env.side=3", "env.side: is no option of coin.py:Coin; did you mean sides?"),
        ("", "", "algorithm=ucs", "needs a right answer to each input"),
        ("xcs.Environment", "object", "", "is no subclass of xcs.Environment"),
        ("def n_actions", "def actions", "", "needs n_actions"),
        ("def sense", "def see", "", "needs a method sense(self, state, random)"),
        ("PAYS = 10", "PAYS = 0", "", "payoff_range: must be a number above 0"),
        ("return self.sides", "return 0", "", "n_actions: must be a whole number from 1"),
        ("{side:02b}", "{1 / 0}", "", "coin.py, line 21: ZeroDivisionError"),
        ("    payoff_range", "    n_bits = 7\n    payoff_range", "", "n_bits: follows from"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(shell, old, new, words, message):
    Path("coin.py").write_text(COIN.replace(old, new))
    status, _, err = shell(f"run env=coin.py:Coin {words}")
    assert (status, message in err) == (2, True), err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{side:02b}", "{side * 3:b}", "What Coin.sense gives must be"),
        (", True", "", "Coin.move must give three values"),
        ("PAYS * (", "float('nan') * (", "Coin gave the reward nan"),
        ("PAYS * (", "'1' * (", "Coin gave the reward '1?', not a number"),
    ],
)
def test_a_mistake_in_play_names_its_cause(old, new, message):
    Path("coin.py").write_text(COIN.replace(old, new))
    with pytest.raises((TypeError, ValueError), match=message):
        xcs.Learner("coin.py:Coin").train(50)


def test_state_that_saving_would_lose_is_refused():
    class Counting(xcs.Environment):
        n_actions = 2

        def __init__(self):
            self.count = 0

    with pytest.raises(AttributeError, match="holds no state"):
        Counting()
    with pytest.raises(TypeError, match=r"must derive from xcs\.Environment"):
        dataclasses.make_dataclass("Mine", [], bases=(Maze,), frozen=True)
