"""A trial of a user's code depends on the files that it reads, and on no earlier trial."""

import shutil
import sys
import zipfile
from pathlib import Path

import pytest

import tracking
import xcs
from experiments.analysis import load
from experiments.analysis.results.loading import read
from experiments.execution.executors import worker
from tests.support.own_files import write
from tests.support.sweeps import sweep

pytestmark = pytest.mark.usefixtures("own_folder")

RUN = "run problems=200 output=r algorithm.own_measure=m.py:m"
COUNTING = {
    "global": "n = 0\ndef m(rules):\n    global n\n    n += 1\n    return n",
    "default": "def m(rules, seen=[]):\n    seen.append(1)\n    return len(seen)",
    "class": "class C:\n    n = 0\ndef m(rules):\n    C.n += 1\n    return C.n",
    "generator": "numbers = (n for n in range(1, 999))\ndef m(rules):\n    return next(numbers)",
    "neighbour": "import counter\ndef m(rules):\n    return counter.count()",
}
COUNTER = """
    def made(n):
        def count():
            nonlocal n
            n += 1
            return n
        return count
    count = made(0)
"""
STATELESS = """
    import dataclasses, functools, re, numba, numpy as np, counter
    from collections import Counter
    WEIGHTS, NAMES, WORD = np.arange(3), {"a", "b"}, re.compile("a")
    @dataclasses.dataclass
    class Size:
        rules: dict
        @property
        def value(self):
            return len(self.rules["fitness"])
    @numba.njit
    def unused(x):
        return x
    @functools.cache
    def twice(n):
        return 2 * n
    def m(rules):
        return twice(Size(rules).value)
"""
ENVIRONMENTS = """
    import dataclasses, counter, xcs
    from gymnasium import Env, spaces
    @dataclasses.dataclass(frozen=True)
    class Ours(xcs.Environment):
        n_actions = 2
        size: int = xcs.setting(3, "An option.")
        def start(self, problem, random):
            return 0
        def sense(self, state, random):
            return "0"
        def move(self, state, action, random):
            return 0, action * STEP % 7, True
    class Theirs(Env):
        observation_space = action_space = spaces.Discrete(2)
        def reset(self, seed=None):
            super().reset(seed=seed)
            return 0, {}
        def step(self, action):
            return 0, action * STEP % 7, True, False, {}
"""
READING = {
    "import": "W = float(open('w.txt').read())\ndef m(rules):\n    return W",
    "trial": "import numpy as np\ndef m(rules):\n    return float(np.loadtxt('w.txt'))",
    "native": "import pyarrow\ndef m(rules):\n    return float(pyarrow.OSFile('w.txt').read())",
    "beside": """
        from pathlib import Path
        def m(rules):
            return float((Path(__file__).resolve().parent / "w.txt").read_text())
    """,
}


def values(folder="r"):
    return sorted(read(folder).trials["m"])


@pytest.fixture(params=["inline", "auto", "ray"])
def executor(request):
    if request.param == "ray":
        request.getfixturevalue("local_ray")
    return f"executor={request.param}"


def test_no_trial_sees_the_state_of_another(shell, executor):
    write("m.py", COUNTING["neighbour"] + "\n" + COUNTING["global"].replace("m(", "other("))
    write("counter.py", COUNTER)
    assert shell(f"{RUN},m.py:other seeds=3 {executor}")[0] == 0
    for trial in tracking.Folder("r").trials(curves=True):
        curve = trial.curves.get("m", trial.curves.get("other")).tolist()
        assert curve == list(range(1, len(curve) + 1))


def test_two_learners_in_one_program_have_a_measure_each():
    write("m.py", COUNTING["global"])
    first, second = (xcs.Learner("mux6", own_measure="m.py:m").train(200) for _ in range(2))
    assert first.curves()["m"].tolist() == second.curves()["m"].tolist()


def work(overrides, seconds, checkpoint=None, seeds=(0,)):
    [(one, _)] = sweep(f"problems=1000 {overrides}").plan
    tasks = [worker.Task(str(seed), one.id, seed, checkpoint) for seed in seeds]
    return worker.Worker().work(worker.Order(tasks, {one.id: one.spec}, seconds, 0))


@pytest.mark.parametrize("kind", [*COUNTING, "stateless"])
def test_a_resumed_trial_is_the_unbroken_one(kind):
    write("m.py", COUNTING.get(kind, STATELESS))
    write("counter.py", COUNTER)
    own = "algorithm.own_measure=m.py:m"
    begun = work(own, 0)
    resumed, whole = work(own, 1000, begun.checkpoint), work(own, 1000)
    assert resumed.trials[0].curves["m"].tolist() == whole.trials[0].curves["m"].tolist()
    assert begun.reached and resumed.problems == 1000 - begun.reached * (kind == "stateless")


@pytest.mark.parametrize("step", ["1", "counter.count()"])
@pytest.mark.parametrize("own", ["env=m.py:Ours", "env=gymnasium env.id=m.py:Theirs"])
def test_an_environments_state_changes_no_later_or_resumed_trial(own, step):
    write("m.py", ENVIRONMENTS.replace("STEP", step))
    write("counter.py", COUNTER)
    begun = work(own, 0)
    resumed, second = work(own, 1000, begun.checkpoint), work(own, 1000, seeds=(1, 0))
    assert resumed.trials[0].results["digest"] == second.trials[1].results["digest"]
    assert begun.reached and resumed.problems == 1000 - begun.reached * (step == "1")


@pytest.mark.parametrize("kind", READING)
def test_an_edit_of_a_file_that_is_read_gives_new_trials(shell, kind):
    write("m.py", READING[kind])
    for weight, done in [(1, 2), (1, 0), (2, 2), (2, 0), (3, 2), (1, 0)]:
        write("w.txt", str(weight))
        assert f"{done} trials done" in shell(f"{RUN} seeds=2")[2]
        assert values() == [weight] * 2
    assert "2 trials done" in shell(f"{RUN} seeds=2 algorithm.beta=0.1")[2]
    assert values() == [1] * 4
    assert sorted(load("r", all_versions=True).trials["version"]) == [1, 1, 2, 2, 3, 3, 3, 3]
    assert "Deleted 4 trials" in shell("prune r --yes")[1]


def test_every_executor_finds_the_file_and_reports_it(shell, executor):
    write("m.py", READING["trial"])
    for weight in (1, 2):
        write("w.txt", str(weight))
        assert shell(f"{RUN} {executor}")[0] == 0 and values() == [weight]


@pytest.mark.parametrize(
    ("own", "source"),
    [
        (
            "algorithm.own_update=m.py:m",
            "W = int(open('w.txt').read())\ndef m(rule, a, b, c):\n    rule.prediction = W",
        ),
        (
            "env=boolean env.bits=3 env.function=m.py:m",
            "W = int(open('w.txt').read())\ndef m(bits):\n    return bits[W]",
        ),
        (
            "env=function env.function=m.py:m env.points=20 algorithm=xcsf",
            "W = int(open('w.txt').read())\ndef m(x):\n    return abs(x[0] - W + 1)",
        ),
        (
            "env=m.py:Quiz",
            """
            import xcs
            class Quiz(xcs.Environment):
                n_actions = 3
                def start(self, problem, random):
                    return 0
                def sense(self, state, random):
                    return "0"
                def move(self, state, action, random):
                    return 0, 1000 * (action == int(open("w.txt").read())), True
            """,
        ),
        (
            "env=gymnasium env.id=m.py:Quiz",
            """
            from gymnasium import Env, spaces
            class Quiz(Env):
                observation_space = action_space = spaces.Discrete(3)
                def __init__(self):
                    self.answer = int(open("w.txt").read())
                def reset(self, seed=None):
                    return 0, {}
                def step(self, action):
                    return 0, float(action == self.answer), True, False, {}
            """,
        ),
    ],
    ids=["operator", "boolean", "function", "subclass", "gymnasium"],
)
def test_every_sort_of_code_runs_with_the_edited_file(shell, own, source):
    write("m.py", source)
    for weight, done in [(1, "1 trial"), (1, "0 trials"), (2, "1 trial")]:
        write("w.txt", str(weight))
        status, _, err = shell(f"run problems=200 output=r {own}")
        assert status == 0 and f"{done} done" in err
    assert "earlier version of w.txt" in err
    assert len({trial.results["digest"] for trial in tracking.Folder("r").trials()}) == 2


def test_a_file_that_is_looked_for_counts_and_one_that_is_written_does_not(shell):
    source = """
        import pyarrow, tempfile
        def m(rules):
            with open("log.txt", "a+") as log, tempfile.NamedTemporaryFile() as scratch:
                log.write(open("log.txt").read()[:1] + open(scratch.name).read() + ".")
            with pyarrow.OSFile("out.bin", "w") as out:
                out.write(rules["fitness"].tobytes())
            try:
                return int(open("w.txt").read())
            except FileNotFoundError:
                return 0
    """
    write("m.py", source)
    write("out.bin", "")
    assert "1 trial done" in shell(RUN)[2] and "1 done before" in shell(RUN)[2]
    write("w.txt", "5")
    assert "1 trial done" in shell(RUN)[2] and values() == [5]


def test_a_copy_of_the_code_reads_the_file_beside_it(shell):
    for folder, weight in (("a", 1), ("b", 2)):
        Path(folder).mkdir()
        write(f"{folder}/m.py", READING["beside"])
        write(f"{folder}/w.txt", str(weight))
    shell(RUN.replace("m.py:m", "a/m.py:m,b/m.py:m"))
    assert values() == [1, 2] and shell("verify r --run-code executor=inline")[0] == 0


def test_an_edit_of_a_package_under_development_gives_new_trials(shell, monkeypatch):
    Path("src/being_edited").mkdir(parents=True)
    monkeypatch.syspath_prepend(Path("src").absolute())
    write("src/being_edited/__init__.py", "from .inner import W")
    write("m.py", "import being_edited\ndef m(rules):\n    return being_edited.W")
    for weight in (1, 22):
        write("src/being_edited/inner.py", f"W = {weight}")
        assert "1 trial done" in shell(RUN)[2] and "1 done before" in shell(RUN)[2]
        assert values() == [weight]
        del sys.modules["being_edited"], sys.modules["being_edited.inner"]


def test_an_edit_in_the_middle_of_a_sweep_is_pointed_out_and_mended(shell):
    write("w.txt", "1")
    edit = "import os\ndef m(rules):\n    w = int(open('w.txt').read())\n"
    write("m.py", edit + "    if os.path.exists('new'): os.replace('new', 'w.txt')\n    return w")
    write("new", "2")
    shell(RUN)
    assert "w.txt changed while the trials" in shell("table r")[2]
    assert "1 trial done" in shell(RUN)[2] and "changed while" not in shell("table r")[2]


@pytest.mark.parametrize("kind", READING)
def test_trials_of_two_contents_are_never_taken_for_one_another(shell, kind):
    write("m.py", READING[kind])
    for weight in (1, 2):
        write("w.txt", str(weight))
        shell(f"{RUN} output=r{weight}".replace("output=r ", ""))
    assert sorted(load("r1", "r2").trials["m"]) == [1, 2]
    status, _, err = shell("merge r1 r2 --output all")
    if kind == "import":
        assert values("all") == [1, 2]
    else:
        assert status == 2 and "read one w.txt in r1 and another in r2" in err


def test_a_bundle_has_only_the_files_name_and_verify_asks_for_it(shell, tmp_path_factory):
    outside = tmp_path_factory.mktemp("private")
    write(outside / "w.txt", "7 # confidential")
    write(outside / "m.py", READING["beside"].replace("read_text()", "read_text()[0]"))
    shell(RUN.replace("m.py", f"{outside}/m.py"))
    shell("bundle r --full")
    with zipfile.ZipFile("r.zip") as bundle:
        content = b"".join(map(bundle.read, bundle.namelist()))
    assert b"confidential" not in content and outside.name.encode() not in content
    status, out, _ = shell("verify r.zip --run-code executor=inline")
    assert status == 1 and "your code read w.txt, which is missing here" in out
    shutil.copy(outside / "w.txt", ".")
    assert shell("verify r.zip --run-code executor=inline")[0] == 0
