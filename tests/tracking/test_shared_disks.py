"""What network file systems do, imitated by replacing system calls."""

import errno
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import filelock
import pyarrow.parquet as pq
import pytest

import tracking
from tracking import Configuration, Trial
from tracking.storage import claims, files
from xcs.state import compilation

ONE = Configuration("c", {"env": "mux6"}, {"data": "x" * 3000})
# A writer on another machine, which isn't among this one's processes.
ELSEWHERE = """
import socket, sys
socket.gethostname = lambda: sys.argv[2]
import tracking
from tracking.storage import claims
claims.LEASE_SECONDS, claims._TOUCH_SECONDS = 2.0, 0.1
with tracking.Writer(sys.argv[1], {}) as writer:
    writer.plan([(tracking.Configuration("c", {}, {}), range(3))])
    writer.add(tracking.Trial("t0", "c", 0, {"digest": "a"}))
    print(flush=True)
    is_insistent = input()
    while is_insistent:
        writer.save_checkpoint("t1", b"")
    writer.add(tracking.Trial("t1", "c", 1, {"digest": "b"}))
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_FIRST_PAUSE", 0)
    with tracking.Writer(tmp_path, {}) as writer:
        writer.plan([(ONE, range(2))])
        writer.add(Trial("t0", "c", 0, {"digest": "a"}))
        writer.save_checkpoint("t1", b"half way")
    return tmp_path


def fail(monkeypatch, owner, name, pattern, number, times):
    """Make a call fail for the paths that match. Gives the list of its failures."""
    real, failures = getattr(owner, name), []

    def call(path, *arguments, **options):
        if Path(path).match(pattern) and len(failures) < times and "xb" not in arguments:
            failures.append(path)
            raise OSError(number, os.strerror(number), str(path))
        return real(path, *arguments, **options)

    monkeypatch.setattr(owner, name, call)
    return failures


def resume(path):
    with tracking.Writer(path, {}) as writer:
        writer.plan([(ONE, range(2))])
        return writer.warnings, writer.is_done("t0"), writer.load_checkpoint("t1")


def contents(path):
    return {each: each.read_bytes() for each in path.rglob("*") if each.is_file()}


READS = [
    *((Path, "open", f) for f in ("*.parquet", "*.checkpoint", "0001.jsonl", "xcslab.json")),
    (Path, "open", "inputs/*.json"),
    (Path, "iterdir", "trials"),
    (pq, "ParquetFile", "*.parquet"),
]


@pytest.mark.parametrize("read", READS)
def test_a_stale_handle_is_tried_again(folder, monkeypatch, read):
    failures = fail(monkeypatch, *read, errno.ESTALE, 2)
    assert resume(folder) == ([], True, b"half way") and len(failures) == 2


@pytest.mark.parametrize("number", [errno.ESTALE, errno.EIO, errno.EACCES])
@pytest.mark.parametrize("read", READS)
def test_a_file_that_cannot_be_read_is_left_alone(folder, monkeypatch, read, number):
    before = contents(folder)
    with monkeypatch.context() as patch:
        fail(patch, *read, number, 100)
        with pytest.raises(tracking.FolderError, match=f"Can't read .*{os.strerror(number)}"):
            resume(folder)
    assert before.items() <= contents(folder).items() and not (folder / "damaged").exists()
    assert resume(folder) == ([], True, b"half way")


@pytest.fixture
def other_host(request, tmp_path, monkeypatch):
    name = getattr(request, "param", "elsewhere")
    monkeypatch.setattr(claims, "LEASE_SECONDS", 2.0)
    monkeypatch.setattr(claims, "_TOUCH_SECONDS", 0.1)
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [sys.executable, "-c", ELSEWHERE, tmp_path, name]
    with subprocess.Popen(command, text=True, **pipes) as other:
        assert other.stdout.readline()
        yield other
        other.kill()


def done(path):
    return {trial.id for trial in tracking.Folder(path).trials()}


def test_a_writer_on_another_host_keeps_its_folder(other_host, tmp_path):
    assert tracking.Folder(tmp_path).running
    with pytest.raises(tracking.FolderError, match=f"process {other_host.pid} on elsewhere"):
        tracking.Writer(tmp_path, {})
    other_host.communicate("\n")
    assert done(tmp_path) == {"t0", "t1"} and not tracking.Folder(tmp_path).running


def test_a_sweep_that_was_killed_on_another_host_is_resumed(other_host, tmp_path, capsys):
    other_host.kill()
    with tracking.Writer(tmp_path, {}) as writer:
        assert writer.is_done("t0")
    assert "seems to have been killed" in capsys.readouterr().err


@pytest.mark.parametrize("other_host", [socket.gethostname()], indirect=True, ids=["here"])
def test_here_a_suspended_writer_keeps_its_folder_and_a_killed_one_loses_it_at_once(
    other_host, tmp_path, capsys
):
    other_host.send_signal(signal.SIGSTOP)
    with pytest.raises(tracking.FolderError, match=f"process {other_host.pid} on"):
        tracking.Writer(tmp_path, {})
    other_host.kill()
    other_host.wait()
    assert not tracking.Folder(tmp_path).running
    tracking.Writer(tmp_path, {}).close()
    assert "Waiting" not in capsys.readouterr().err


def test_a_writer_that_stood_still_too_long_spoils_nothing_when_it_wakes(other_host, tmp_path):
    other_host.send_signal(signal.SIGSTOP)
    with tracking.Writer(tmp_path, {}) as writer:
        writer.add(Trial("t2", "c", 2, {"digest": "c"}))
        other_host.send_signal(signal.SIGCONT)
        assert "has lost its hold" in other_host.communicate("until it is refused\n")[1]
        assert tracking.Folder(tmp_path).running
    assert done(tmp_path) == {"t0", "t2"}


def test_waiting_for_another_compilation_ends_and_names_it(tmp_path, monkeypatch):
    monkeypatch.setattr(compilation, "cache_folder", lambda: tmp_path)
    monkeypatch.setattr(compilation, "_loaded", set())
    monkeypatch.setattr(compilation, "_PATIENCE", 0.1)
    lease = filelock.SoftFileLease(tmp_path / "lease", lease_duration=compilation._LEASE_SECONDS)
    with lease, pytest.raises(TimeoutError, match=f"Process {os.getpid()} on .*XCSLAB_CACHE_DIR"):
        compilation.compile()
