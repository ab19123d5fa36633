"""Each page's examples, run in order, print what the page shows.

A block that is headed with a file's name is that file. Any other `text` block is a part of the
output of the block before it, with `...` for any text. So is a comment after a call of `print`.
"""

import contextlib
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import tracking
from tests.support.paths import DOCS

pytestmark = pytest.mark.usefixtures("own_folder")

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.M | re.S)
# These come only on a machine's first run, or when it is slow.
WAITING = re.compile(r"^(Compil(ing|ed) | *\d+%  ).*\n", re.M)
TIME = re.compile(r"done in [\d.,]+ \w+")


def shows(shown, printed):
    shown, printed = (
        " ".join(TIME.sub("done in TIME", WAITING.sub("", text)).split())
        for text in (shown, printed)
    )
    parts = (re.escape(part.strip()) for part in shown.split("..."))
    return re.search(rf"(?<!\S){'.*'.join(parts)}(?!\S)", printed) is not None


@pytest.fixture
def follow(xcslab, capsys):
    """Runs a page, less the commands that begin as `without`, and gives all that it printed."""

    def command(line, tracked):
        program, *words = shlex.split(line)
        if program != "xcslab":
            return subprocess.check_output([program, *words], text=True)
        # MLflow and Ray take seconds to start, and change no result.
        if words[0] in ("run", "tune", "replicate"):
            if "executor" not in line:
                words.append("executor=inline")
            if not tracked and "tracking" not in line:
                words.append("tracking=none")
        with contextlib.redirect_stderr(sys.stdout):  # in the order that a terminal shows
            status, printed, _ = xcslab(*words)
        assert status == 0, printed
        return printed

    def cell(text, names):
        # From a file, as a cell's source can be read too.
        (file := Path(f"cell{len(names)}.py").absolute()).write_text(text)
        capsys.readouterr()
        exec(compile(text, file, "exec"), names)
        printed = capsys.readouterr().out
        for shown in re.findall(r"^print\(.*\)  # (.*)", text, re.M):
            assert shown in printed.splitlines()
        return printed

    def run(page, without=(), tracked=False):
        names, outputs = {"__name__": "__main__"}, []
        for language, file, text in BLOCK.findall((DOCS / page).read_text("utf-8")):
            if file:
                Path(file).parent.mkdir(parents=True, exist_ok=True)
                Path(file).write_text(text)
            elif language == "python":
                outputs.append(cell(text, names))
            elif text.startswith(without):
                outputs.append(None)
            elif language == "sh":
                lines = text.replace("\\\n", " ").splitlines()
                outputs.append("".join(command(line, tracked) for line in lines))
            elif language == "text" and outputs[-1] is not None:
                assert shows(text, outputs[-1]), f"{page} shows\n{text}\nand gives\n{outputs[-1]}"
        return "".join(filter(None, outputs))

    return run


def test_output_that_differs_from_the_page_is_found():
    printed = "2 trials done in 9 s.\nname  mean  rules\nxcs   0.95  37\n"
    assert shows("2 trials done in 1.5 s.\n...\nxcs 0.95 ...", printed)
    assert not shows("...\nxcs 0.96 ...", printed)
    assert not shows("xcs 0.95 3", printed)


def results(name, measure):
    return [trial.results[measure] for trial in tracking.Folder(f"results/{name}").trials()]


def test_own_maze(follow):
    assert "macroclassifiers" in follow("how-to/own-maze.md")
    assert results("corridor", "problems") == [2000] * 4


def test_own_data(follow):
    printed = follow("how-to/own-data.md")
    assert "iris.csv has 150 rows" in printed and "and test.csv has 50" in printed
    assert re.search(r"^5.1,3.5,1.4,0.2,setosa,\d+,.*\(cm\) < ", printed, re.M)
    assert re.search(r"xcs +2 +5 +0\.9\d\d \[0\.\d+, [01]\.\d+\]", printed)
    assert re.search(r"0 setosa .*petal (length|width) \(cm\) < ", printed)
    matrix = Path("results/iris/report/iris-csv-confusion-1.csv").read_text("utf-8-sig").split("\n")
    assert matrix[0].strip() == "true class,as setosa,as versicolor,as virginica"
    assert [sum(map(int, row.split(",")[1:])) for row in matrix[1:4]] == [100] * 3


def test_small_models(follow):
    assert "probability of malignant" in follow("how-to/small-models.md")
    assert Path("sizes.png").exists()


def test_own_environment(follow):
    follow("how-to/own-environment.md")
    assert (results("lake", "policy_return"), results("lake", "policy_length")) == ([1], [6])
    without_register, with_register = sorted(results("cue", "policy_return"))
    assert without_register < 0.7 and with_register == 1
    assert results("two", "test_accuracy") == [1]


def test_own_operator(follow):
    assert "6 of 6 trials repeated exactly" in follow("how-to/own-operator.md")
    assert len(set(results("mine", "digest"))) == 6
    assert all(0 < share <= 1 for share in results("mine", "experienced"))


def test_own_variant(follow):
    printed = follow("how-to/own-variant.md")
    assert "5 done before" in printed and "Deleted 10 trials" in printed
    rates = sorted(results("rates", "mean_rate"))
    assert rates[:10] == pytest.approx([0.04] * 10) and 0.05 < rates[10] < rates[-1] < 0.3


def test_sweeps_from_python(follow):
    follow("how-to/sweeps-from-python.md")
    assert len(results("beta", "digest")) == 10 and len(results("aged", "oldest")) == 1


def test_regression(follow):
    assert "Predicts" in follow("how-to/regression.md") and Path("fit.png").exists()
    assert results("sine", "test_mae")[0] < 0.6 and results("bump", "test_r2")[0] > 0.99
    assert results("diabetes", "test_r2")[0] > 0.2


def test_the_readme_shows_a_rule_that_is_really_learnt(follow):
    printed = follow("../README.md", without=("make ", "xcslab run "))
    assert printed.split()[3:6] == ["01#1##", "1", "1000.0"]


def test_python(follow):
    follow("how-to/python.md")
    assert Path("mux11.npz").exists()


def test_sweeps_and_reproducing(follow, shell):
    follow("how-to/sweeps.md")
    shell("run env=mux6,mux11 algorithm.beta=0.1,0.2 problems=4000 seeds=10 output=results/beta")
    assert "40 done" in follow("how-to/reproducing.md")


def test_reports(follow):
    assert follow("how-to/reports.md").count("too few seeds to tell") == 2
    assert Path("results/rates/report.html").exists() and Path("error.pdf").exists()


def test_rules(follow):
    follow("how-to/rules.md")
    assert Path("registers.png").exists() and Path("registers.pdf").exists()


def test_solved(follow):
    follow("how-to/solved.md")
    assert max(results("solved", "problems")) == 30_000 > min(results("solved", "problems"))


def test_tuning(follow):
    follow("how-to/tuning.md")
    assert Path("results/tuning/candidates.csv").exists()


def test_many_problems(follow):
    follow("how-to/many-problems.md")
    assert Path("ranks.png").exists() and Path("profiles.png").exists()


def test_own_paper(follow):
    follow("how-to/own-paper.md")
    assert ",replicated," in Path("results/tournament/claims.csv").read_text()


def test_tracking(follow, uri, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    follow("how-to/tracking.md", without=("xcslab ui",), tracked=True)
    assert len(results("first", "digest")) == 6
