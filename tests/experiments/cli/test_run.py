import contextlib
import io
import os
import re
import shlex
import socket
import statistics
import subprocess
import sys
from unittest import mock

import pytest
import yaml

import tracking
import xcs
from experiments import cli
from experiments.execution.executors import progress
from tests.support.sweeps import XCSLAB, digests


@pytest.fixture
def typed(xcslab, own_folder):
    """Like `xcslab`, for a line exactly as it is typed, in an empty working folder."""
    return lambda line: xcslab(*line.split())


RUN = "run tracking=none output=out problems=400"


def test_the_summary_covers_the_folder(typed):
    assert typed(f"{RUN} seeds=3 algorithm.beta=0.1")[0] == 0
    status, out, err = typed(f"{RUN} -m algorithm.beta=0.1,0.3 --multirun seeds=4")
    assert status == 0
    assert re.match("5 trials done in .*, 3 done before", err)
    rows = {line.split()[0]: " ".join(line.split()) for line in out.splitlines()[:5]}
    assert rows["configuration"].startswith("configuration seeds test_accuracy training")
    learners = [xcs.Learner("mux6", seed=seed, beta=0.1).train(400) for seed in range(4)]
    values = [learner.evaluate()["test_accuracy"] for learner in learners]
    margin = 3.18245 * statistics.stdev(values) / 2
    mean = statistics.mean(values)
    expected = f"beta=0.1 4 {mean:.3f} [{mean - margin:.3f}, {min(mean + margin, 1):.3f}]"
    assert rows["beta=0.1"].startswith(expected) and "beta=0.3" in rows
    assert "with 95% intervals" in out


def test_a_maze_is_shown_beside_the_optimum_for_the_register(typed):
    header, *rows = typed(f"{RUN} env=woods101 algorithm=xcs,xcsm")[1].splitlines()[2:5]
    place = header.split().index("optimum")
    assert {row.split()[0]: row.split()[place] for row in rows} == {"xcs": "none", "xcsm": "2.900"}


def test_a_failed_trial_gives_status_1_and_the_others_finish(typed, monkeypatch):
    digest = xcs.Learner.digest
    monkeypatch.setattr(xcs.Learner, "digest", lambda self: digest(self) if self.seed else 1 / 0)
    status, out, err = typed(f"{RUN} seeds=3")
    assert status == 1
    assert "seed 0) failed" in err and "ZeroDivisionError" in err
    assert re.search(r"^configuration +seeds +failed .*\nxcs +2 +1 ", out, re.M)
    assert list(tracking.Folder("out").counts().values()) == [(2, 1, 0)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("rnu", "did you mean run?"),
        (f"{RUN} algorithm.betta=1", "did you mean algorithm.beta?"),
        ("run --cfg job -p evn", "did you mean env?"),
        ("run -sc install=cmd", "must be install=bash"),
    ],
)
def test_refused_input_gives_one_line_and_leaves_nothing(typed, tmp_path, line, message):
    status, out, err = typed(line)
    assert (status, out, err.count("\n"), list(tmp_path.iterdir())) == (2, "", 1, [])
    assert message in err


def test_an_address_where_nothing_listens_is_refused(typed):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        status, _, err = typed(f"{RUN} executor.address=127.0.0.1:{closed.getsockname()[1]}")
    assert status == 2 and "executor.address: nothing answers" in err
    assert "must be HOST:PORT" in typed(f"{RUN} executor.address=head")[2]


def test_a_second_driver_is_refused(typed):
    with tracking.Writer("out", {}):
        status, _, err = typed(RUN)
    assert status == 2 and "out" in err


def test_only_the_trials_of_a_damaged_file_run_again(typed, tmp_path):
    typed(f"{RUN} seeds=2")
    typed(f"{RUN} seeds=5")
    whole = digests("out")
    first = min((tmp_path / "out").rglob("*.parquet"))
    first.write_bytes(first.read_bytes()[:100])
    status, _, err = typed(f"{RUN} seeds=5")
    assert (status, digests("out")) == (0, whole)
    assert "damaged" in err and re.search("2 trials done in .*, 3 done before", err)


def test_a_dry_run_counts_and_estimates_but_writes_nothing(typed, tmp_path):
    out = typed(f"{RUN} problems=1e9 --dry-run".replace("problems=400 ", ""))[1]
    assert re.search(r"time: about [\d.,]+ (min|h) of CPU", out) and "disk: about" in out
    assert not list(tmp_path.iterdir())
    typed(f"{RUN} seeds=2")
    out = typed(f"{RUN} seeds=5 algorithm.beta=0.2,0.3 --dry-run")[1]
    assert out.startswith("2 configurations, 10 trials: 2 done, 8 to run")


def test_cfg_prints_the_resolved_values(typed):
    out = typed("run env=mux11 algorithm.beta=0.1,0.3 --cfg job")[1]
    first, second = yaml.safe_load_all(out)
    assert (first["algorithm"]["beta"], second["algorithm"]["beta"]) == (0.1, 0.3)
    assert (first["problems"], first["env"]["bits"]) == (30_000, 11)


def test_cfg_prints_named_seeds_as_a_list(typed):
    assert yaml.safe_load(typed("run seeds=1,2 --cfg job")[1])["seeds"] == [1, 2]


@pytest.mark.parametrize(
    ("override", "name", "texts"),
    [
        (
            "env=maze env.path=m.txt",
            "m.txt",
            ["TTTT\nT.FT\nTTTT", "TTTTTT\nT...FT\nT.T..T\nTTTTTT"],
        ),
        ("algorithm.own_measure=m.py:m", "m.py", [f"def m(rules): return {n}" for n in (1, 2)]),
    ],
)
def test_an_edited_file_makes_new_trials_and_is_what_tells_them_apart(
    typed, tmp_path, override, name, texts
):
    for text in texts:
        (tmp_path / name).write_text(text)
        assert "1 trial done" in typed(f"{RUN} {override}")[2]
    folder = tracking.Folder("out")
    assert folder.swept == ["inputs"]
    assert folder.frame()["inputs"].nunique() == 2


def test_progress_is_plain_lines_in_a_log(typed, monkeypatch):
    monkeypatch.setattr(progress, "_FIRST_LINE_SECONDS", 0)
    monkeypatch.setattr(progress, "_MOST_LINE_SECONDS", 0)
    err = typed("run tracking=none problems=1e12 executor.time_limit=1.5")[2]
    assert re.search(r"0 of 1 trial done, 1 worker, .* days left\n", err)
    assert "\r" not in err and "at most" not in err
    words = "env=mux37 algorithm.population_size=20 problems=1e12 solved.stop=true"
    err = typed(f"run tracking=none {words} executor.time_limit=1.5")[2]
    assert re.search(r"0 of 1 trial done, 1 worker, at most .* days left\n", err)


def test_help_lists_the_groups_and_imports_nothing_heavy():
    for arguments, text in [(["--help"], "run "), (["run", "--help"], "woods101")]:
        command = [sys.executable, "-X", "importtime", XCSLAB, *arguments]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        assert text in result.stdout and "experiments.errors" in result.stderr
        assert not re.search(r" (numpy|numba|hydra|ray|mlflow|pyarrow|bs4)$", result.stderr, re.M)


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([XCSLAB, "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("xcslab run algorithm.be", "algorithm.beta="),
        ("xcslab run env=mux6,woods2", "mux6,woods2"),
        ("xcslab run algorithm.selection=", "roulette tournament"),
        ("xcslab run --config-dir . experiment=mi", "mine"),
        ("xcslab ta", "table"),
    ],
)
def test_completion_in_bash(tmp_path, line, words):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").touch()
    script = 'eval "$(xcslab run -sc install=bash)"; COMP_LINE=$1; COMP_POINT=${#1}; _xcslab;'
    command = ["bash", "-c", script + ' echo "${COMPREPLY[@]}"', "bash", line]
    env = os.environ | {"PATH": XCSLAB.removesuffix("xcslab") + os.pathsep + os.environ["PATH"]}
    assert subprocess.check_output(command, cwd=tmp_path, env=env, text=True).strip() == words


@pytest.mark.parametrize("moved", ["moved", "my results, (2)", "2024"])
def test_the_command_to_go_on_names_the_folder_itself(typed, tmp_path, monkeypatch, moved):
    with monkeypatch.context() as patch:
        patch.setattr(
            "experiments.execution.executors.Executor.run", mock.Mock(side_effect=KeyboardInterrupt)
        )
        status, _, err = typed("run tracking=none problems=50 output=at${now:%f}")
    (folder,) = tmp_path.iterdir()
    assert status == 130 and err.endswith(f"problems=50 output={folder.name}\n")
    folder.rename(moved)
    with contextlib.redirect_stdout(io.StringIO()) as out:
        cli.main(["status", moved])
    assert cli.main(shlex.split(out.getvalue().splitlines()[-1])[1:]) == 0
    assert tracking.Folder(moved).total() == (1, 0, 0)


def test_replicate_has_a_dry_run(xcslab, own_folder, tmp_path):
    status, out, _ = xcslab("replicate", "lanzi1998", "--dry-run", "output=w", "variant=greedy")
    assert status == 0 and "100 trials: 0 done" in out and not (tmp_path / "w").exists()


@pytest.mark.parametrize("command", ["run", "tune", "replicate wilson1995", "verify r"])
def test_an_unknown_option_is_blamed_alone(xcslab, capsys, command):
    with pytest.raises(SystemExit):
        xcslab(*command.split(), "seeds=2", "--dry-rum", "output=w")
    last = capsys.readouterr().err.splitlines()[-1]
    assert "unrecognized arguments: --dry-rum" in last and "output" not in last
