"""No secret of an address reaches a terminal or a file. Nothing listens at port 1."""

import os
import subprocess
import traceback
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tracking
from experiments.sweep.overrides import written
from tests.support.made_up_trials import configuration, write
from tracking import addresses

HOST = "127.0.0.1:1"
FORMS = [
    f"postgresql://ann:{{}}@{HOST}/db",
    f"postgresql://{HOST}/db?sslmode=require&password={{}}",
    f"http://ann:{{}}@{HOST}",
    f"http://{{}}@{HOST}",
    f"https://{HOST}/mlflow?token={{}}",
    f"ann:{{}}@{HOST}",
]
PASSWORDS = [f"QZX{mark}QZX" for mark in ["", *"/@?#&:, '\"\\é%=", "${", "@a/"]] + ["12/QZX"]


def stored(root):
    return b"".join(path.read_bytes() for path in root.rglob("*") if path.is_file())


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.sampled_from(FORMS), st.lists(st.sampled_from(["QZX", "12", *"/@?#&:;=% \n'\\[]é"])))
def test_no_piece_of_a_password_is_shown(form, pieces):
    address = form.format("".join(["QZX", *pieces, "QZX"]))
    shown = addresses.public(address)
    assert "QZX" not in shown.upper() and addresses.public(shown) == shown
    assert "QZX" not in addresses.without_secrets(f"No {address!r}", address).upper()


@pytest.mark.parametrize(
    "address",
    [
        "sqlite:////a b/é@x.db?timeout=30",
        "postgresql+psycopg://db.example.org:5432/runs?sslmode=require",
        "https://[::1]:5000/team/mlflow/",
        "databricks",
        "${oc.env:STORE}",
        "node-1:6379",
    ],
)
def test_an_address_without_secrets_is_shown_whole(address):
    assert addresses.public(address) == address


@pytest.mark.parametrize("form", FORMS[:3] + FORMS[-1:])
def test_a_store_that_fails_is_not_quoted(form, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "0")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_JITTER", "0")
    folder = write(tmp_path, [configuration()])
    for password in PASSWORDS:
        with pytest.raises(tracking.TrackingError) as raised:
            tracking.track(folder, form.format(password))
        assert "QZX" not in "".join(traceback.format_exception(raised.value)).upper()


@pytest.mark.parametrize("quote", [str, written])
def test_no_command_echoes_a_password(xcslab, own_folder, quote):
    for password in PASSWORDS:
        value = quote(FORMS[0].format(password))
        for words in (
            ["run", f"tracking.uri={value}", "--cfg", "job"],
            ["run", f"executor.address={value}", "--cfg", "job"],
            ["run", f"tracking.url={value}"],
            ["run", "tracking.uri", value],
            ["submit", f"tracking.uri={value}", "--print"],
            ["table", value],
        ):
            assert "QZX" not in repr(xcslab(*words)), words


def test_a_sweep_neither_prints_nor_stores_one(xcslab, tmp_path):
    uri = written(FORMS[0].format("pa/QZX"))
    words = ["problems=100", "executor=inline", f"tracking.uri={uri}", f"output={tmp_path}"]
    status, out, err = xcslab("run", *words)
    assert status == 0 and f"--uri postgresql://{HOST}/db" in err
    assert "QZX" not in out + err and b"QZX" not in stored(tmp_path)


def test_a_cluster_takes_no_password(xcslab, tmp_path):
    words = [f"executor.address=ann:QZX@{HOST}", "tracking=none", f"output={tmp_path}"]
    status, _, err = xcslab("run", *words)
    assert status == 2 and "RAY_AUTH_TOKEN" in err
    assert "QZX" not in err and b"QZX" not in stored(tmp_path)


@pytest.mark.parametrize("more", [[], ["--array", "2"]])
def test_a_job_inherits_the_address(xcslab, tmp_path, monkeypatch, more):
    for name, body in {
        "sbatch": 'echo "$MLFLOW_TRACKING_URI" >> sent; echo 7',
        "squeue": "",
    }.items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)
    uri = FORMS[0].format("QZX")
    assert xcslab("submit", "seeds=2", f"tracking.uri={uri}", "output=out", *more)[0] == 0
    assert set((tmp_path / "sent").read_text().split()) == {uri}
    assert b"QZX" not in stored(tmp_path / "out")
    without = subprocess.run(["bash", "out/slurm/job.sh"], capture_output=True, text=True)
    assert without.returncode and "MLFLOW_TRACKING_URI: must be set" in without.stderr


def test_a_password_in_an_older_folder_goes_no_further(xcslab, real_sweep, tmp_path, uri):
    address, source = FORMS[0].format("pa/QZX"), tracking.Folder(real_sweep)
    leaked = {
        "command": ["xcslab", "run", f"tracking.uri='{address}'"],
        "config": {"tracking": {"uri": address}},
    }
    old, new = tmp_path / "old", tmp_path / "new"
    first = next(source.trials(curves=True, rules=True))
    with tracking.Writer(old, source.invocations[0] | leaked) as writer:
        writer.plan([(source.configurations[first.configuration], range(3))])
        writer.add(first)
    assert b"QZX" in stored(old)
    for words in (
        ["status", old],
        ["merge", old, "-o", new],
        ["report", old, "--output", new / "report"],
        ["bundle", old, "-o", tmp_path / "old.zip"],
        ["track", old, "--uri", uri],
    ):
        answer = xcslab(*words)
        assert answer[0] == 0 and "QZX" not in repr(answer)
    zipfile.ZipFile(tmp_path / "old.zip").extractall(new / "bundle")
    assert b"pa/QZX" not in stored(new) + stored(tmp_path / "store")
