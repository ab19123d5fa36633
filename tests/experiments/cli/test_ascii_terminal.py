"""The commands in a locale that has only ASCII, with names and symbols that it lacks."""

import contextlib
import io
import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from experiments.cli import main
from experiments.cli.catalogue import COMMANDS

ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
XCSLAB = str(Path(sys.executable).with_name("xcslab"))
RUN = (
    "run env=csv env.path=Größen.csv env.target=Käufer env.fold=null problems=300 seeds=5 "
    "algorithm.beta=0.1,0.2 executor=inline tracking=none output=résultats"
)


def in_ascii_locale(line, folder, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(
        [XCSLAB, *shlex.split(line)], cwd=folder, env=os.environ | ASCII, **streams
    )


def printed(line, status=0):
    """The bytes of the output and of the error output, where both streams are ASCII."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True) for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            assert main(shlex.split(line)) == status
        except SystemExit as ending:
            assert ending.code == status
    return out.buffer.getvalue(), err.buffer.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("ascii")
    rows = "Maß,Käufer\n" + "½,Zoë\n1,Жанна\nß,Zoë\n" * 10
    (path / "Größen.csv").write_text(rows, "utf-8")
    done = in_ascii_locale(RUN, path)
    assert done.returncode == 0, done.stderr
    assert b"classes of Kaufer: Zoe (20), Zhanna (10)" in done.stderr
    return path


@pytest.fixture(autouse=True)
def within(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_the_trials_are_those_of_any_other_locale():
    assert b"10 done before" in printed(RUN)[1]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_is_readable(command):
    out, _ = printed(f"{command} --help")
    assert out.isascii() and out.startswith(b"usage")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("rules résultats", 0, b"Zhanna  Covers"),
        ("rules résultats --population", 0, b"1 Zhanna"),
        ("rules résultats --trace", 0, b"Mass = "),
        ("compare résultats --margin 0.1", 0, b"within +-0.1"),
        ("status résultats", 0, b"resultats"),
        ("report résultats", 0, b"resultats/report.html"),
        ("verify résultats", 0, b"repeated exactly"),
        ("rules résultats --sort é", 2, b"Rules have no 'e'"),
        ("β", 2, b"'beta' is no command"),
    ],
)
def test_names_and_symbols_are_spelt_out(line, status, words):
    text = b"".join(printed(line, status))
    assert text.isascii() and words in text


def test_columns_stay_aligned():
    header, *rows = (
        printed("rules résultats --population")[0].decode().split("\n\n")[-1].splitlines()
    )
    assert {row.index(".") for row in rows} == {header.index("Pred.") + 3}


@pytest.mark.parametrize(
    ("line", "column"),
    [("rules résultats --csv", "class"), ("predict résultats Größen.csv", "prediction")],
)
def test_redirected_csv_loses_nothing(line, column, folder):
    out = in_ascii_locale(line, folder).stdout
    assert set(pd.read_csv(io.BytesIO(out))[column]) == {"Zoë", "Жанна"}


def test_redirected_yaml_loses_nothing():
    assert "Käufer" in printed(f"{RUN} --cfg job")[0].decode()


def test_csv_on_the_terminal_itself_is_spelt_out(folder):
    screen, terminal = pty.openpty()
    in_ascii_locale("rules résultats --csv --top 1", folder, stdout=terminal)
    os.close(terminal)
    with os.fdopen(screen, "rb", buffering=0) as file:
        shown = file.read(10_000)
    assert shown.isascii() and (b"Zoe" in shown or b"Zhanna" in shown)
