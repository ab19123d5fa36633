"""Kills, full disks and damaged files."""

import os
import random
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tracking
from tests.support.made_up_trials import configuration, failure, plain, provenance, trial, write
from tests.support.paths import ROOT
from tracking import writer as writer_module

ENDLESS_SWEEP = """
import sys, tracking, tracking.writer
from tests.support.made_up_trials import configuration, provenance, trial
tracking.writer.JOURNAL_BYTES = 4000
with tracking.Writer(sys.argv[1], provenance()) as writer:
    writer.plan([(configuration(), range(99_999))])
    for seed in range(99_999):
        if not writer.is_done(f"a{seed:05}"):
            writer.save_checkpoint(f"a{seed:05}", b"state")
            writer.add(trial(seed=seed))
            print(seed, flush=True)
"""


def endless_sweep(path):
    command = [sys.executable, "-c", ENDLESS_SWEEP, path]
    return subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True)


def flip_a_byte(path, place):
    content = bytearray(path.read_bytes())
    content[place] ^= 1
    path.write_bytes(content)


def test_kills_lose_no_trial_and_readers_never_see_one_vanish(tmp_path):
    moments, confirmed = random.Random(0), []
    for _ in range(4):
        with endless_sweep(tmp_path) as sweep:
            try:
                confirmed.append(int(sweep.stdout.readline()))
                folder = tracking.Folder(tmp_path)
                for _ in range(5):
                    before = folder.total().done
                    folder.refresh()
                    assert folder.total().done >= before
                assert folder.running
                time.sleep(moments.random() / 20)
            finally:
                sweep.kill()
            confirmed += map(int, sweep.stdout)
    folder = tracking.Folder(tmp_path)
    found = sorted(folder.trials(curves=True, rules=True), key=lambda each: each.seed)
    assert len(confirmed) == len(set(confirmed))
    assert len(found) > max(confirmed)
    assert [plain(each) for each in found] == [plain(trial(seed=s)) for s in range(len(found))]
    assert (folder.warnings, folder.running) == ([], False)


@pytest.mark.parametrize("survivor", ["torn journal", "journal beside its segment"])
def test_the_rarest_moments_of_a_kill(tmp_path, survivor):
    with tracking.Writer(tmp_path, provenance()) as writer:
        writer.plan([(configuration(), range(3))])
        writer.add(trial(seed=0))
        writer.add(trial(seed=1))
        (journal,) = (tmp_path / "trials").iterdir()
        content = journal.read_bytes()
    if survivor == "torn journal":
        next((tmp_path / "trials").iterdir()).rename(tmp_path / "trials/000001-0-0.parquet.partial")
        content += content[:100]
    journal.write_bytes(content)
    folder = tracking.Folder(tmp_path)
    assert (folder.total(), folder.warnings) == ((2, 0, 1), [])
    with tracking.Writer(tmp_path, provenance()) as writer:
        assert writer.warnings == []
    assert [path.suffix for path in (tmp_path / "trials").iterdir()] == [".parquet"]
    assert tracking.Folder(tmp_path).total() == (2, 0, 1)


def test_a_second_writer_is_refused_until_the_first_closes(tmp_path):
    with (
        tracking.Writer(tmp_path, provenance()),
        pytest.raises(tracking.FolderError, match="Another xcslab"),
    ):
        tracking.Writer(tmp_path, provenance())
    assert len(write(tmp_path, [configuration()]).invocations) == 2


def test_a_success_replaces_a_failure_and_never_the_reverse(tmp_path):
    for outcome, expected in [(failure(), "failed"), (trial(), "done"), (failure(), "done")]:
        with tracking.Writer(tmp_path, provenance()) as writer:
            writer.plan([(configuration(), [0])])
            writer.add(outcome)
            assert writer.is_done(outcome.id) == (expected == "done")
        assert [each.status for each in tracking.Folder(tmp_path).trials()] == [expected]


def test_a_full_disk_costs_only_the_trial_that_did_not_fit(tmp_path):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    recorded = 0
    try:
        with (
            pytest.raises(tracking.WriteError, match="What was recorded is safe"),
            tracking.Writer(tmp_path, provenance()) as writer,
        ):
            writer.plan([(configuration(), range(50))])
            writer.add(trial(seed=0))
            resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
            for recorded in range(1, 50):
                writer.add(trial(seed=recorded))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    folder = tracking.Folder(tmp_path)
    assert recorded > 1
    assert (folder.total().done, folder.warnings) == (recorded, [])
    assert write(tmp_path, [configuration()], range(50)).total() == (50, 0, 0)


@pytest.mark.parametrize("damage", [lambda p: flip_a_byte(p, 200), lambda p: os.truncate(p, 0)])
def test_a_damaged_segment_costs_only_its_trials(tmp_path, monkeypatch, damage):
    monkeypatch.setattr(writer_module, "JOURNAL_BYTES", 1000)
    write(tmp_path, [configuration()], range(6))
    second = sorted((tmp_path / "trials").iterdir())[1]
    damage(second)
    folder = tracking.Folder(tmp_path)
    assert folder.total() == (4, 0, 2)
    assert second.name in folder.warnings[0]
    with tracking.Writer(tmp_path, provenance()) as writer:
        assert second.name in writer.warnings[0]
        assert [s for s in range(6) if not writer.is_done(f"a{s:05}")] == [2, 3]
    assert (tmp_path / "damaged" / second.name).exists()
    folder = write(tmp_path, [configuration()], range(6))
    assert (folder.total(), folder.warnings) == ((6, 0, 0), [])


def test_a_damaged_line_of_the_journal_costs_one_trial(tmp_path):
    with tracking.Writer(tmp_path, provenance()) as writer:
        writer.plan([(configuration(), range(3))])
        for seed in range(3):
            writer.add(trial(seed=seed))
        flip_a_byte(next((tmp_path / "trials").iterdir()), 100)
        folder = tracking.Folder(tmp_path)
    assert [each.seed for each in folder.trials()] == [1, 2]
    assert "damaged" in folder.warnings[0]


@pytest.mark.parametrize("part", ["invocations/*", "inputs/*", "xcslab.json"])
def test_the_same_command_mends_any_other_file_and_runs_nothing_again(tmp_path, part):
    large = configuration(spec={"rows": "01" * 2000})
    write(tmp_path, [large])
    next(tmp_path.glob(part)).write_bytes(b"\xff rubbish\n")
    if part != "xcslab.json":
        with pytest.raises((tracking.FolderError, KeyError)):
            tracking.Folder(tmp_path).spec("a")
    folder = write(tmp_path, [large])
    assert folder.id
    assert folder.damaged == []
    assert folder.spec("a") == large.spec
    assert [each.invocation for each in folder.trials()] == [1, 1, 1]


def test_a_damaged_log_keeps_its_whole_lines_and_is_named_once(tmp_path):
    write(tmp_path, [configuration()])
    flip_a_byte(log := tmp_path / "invocations/0001.jsonl", -10)
    damaged = log.read_bytes()
    for expected in (1, 0):
        with tracking.Writer(tmp_path, provenance()) as writer:
            assert sum(log.name in warning for warning in writer.warnings) == expected
    folder = tracking.Folder(tmp_path)
    assert (folder.total(), folder.source_hashes(), folder.warnings) == ((3, 0, 0), ["aaaa"], [])
    assert [path.read_bytes() for path in tmp_path.glob("damaged/*")] == [damaged]


def test_checkpoints_last_until_their_trial_is_done(tmp_path):
    with tracking.Writer(tmp_path, provenance()) as writer:
        for content in (b"early", b"late", b"late"):
            writer.save_checkpoint("a00000", content)
        writer.save_checkpoint("a00001", b"other")
    flip_a_byte(next(tmp_path.glob("checkpoints/a00001*")), 0)
    assert tracking.Folder(tmp_path).checkpointed == 2
    with tracking.Writer(tmp_path, provenance()) as writer:
        assert writer.load_checkpoint("a00001") is None
        (warning,) = writer.warnings
        assert "a00001" in warning and "damaged" in warning
        writer.add(failure())
        assert writer.load_checkpoint("a00000") == b"late"
        writer.add(trial())
        assert writer.load_checkpoint("a00000") is None
    assert len(list(tmp_path.glob("checkpoints/*"))) == 1


def test_a_checkpoint_goes_only_when_the_outcome_is_on_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(writer_module, "_SYNC_SECONDS", float("inf"))
    at_sync = []
    with tracking.Writer(tmp_path, provenance()) as writer, monkeypatch.context() as patch:
        writer.save_checkpoint("a00000", b"days of work")
        patch.setattr(os, "fsync", lambda _: at_sync.append(writer.load_checkpoint("a00000")))
        writer.add(trial())
    assert at_sync == [b"days of work"]


def test_a_writer_keeps_out_of_files_that_are_not_its_own(tmp_path):
    (tmp_path / "project/inputs").mkdir(parents=True)
    with pytest.raises(tracking.FolderError, match="`inputs` of its own"):
        tracking.Writer(tmp_path / "project", provenance())
    write(tmp_path / "given", [configuration()])
    (tmp_path / "given/checkpoints").symlink_to(tmp_path / "project")
    with pytest.raises(tracking.FolderError, match="is a link"):
        tracking.Writer(tmp_path / "given", provenance())


def test_provenance_has_the_git_state_and_no_password(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").write_text("1")
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    for words in ("init -q", "add notes", "commit -qm first"):
        subprocess.run([*git, *words.split()], check=True)
    (tmp_path / "notes").write_text("22")
    address = "postgresql://ann:p/ss@127.0.0.1/runs"
    found = tracking.provenance([f"tracking.uri={address}"], {"uri": address}, "abc", 1)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert found["git"] == {"commit": commit, "dirty": True}
    assert found["config"] == {"uri": "postgresql://127.0.0.1/runs"}
    assert "ann" not in found["command"][0]
    query = "postgresql://127.0.0.1/runs?password=hush&sslmode=require"
    assert tracking.provenance([query], {}, "abc", 1)["command"] == [
        query.replace("password=hush&", "")
    ]


def test_provenance_runs_no_program_that_the_working_folder_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("notes").write_text("1")
    Path(".gitattributes").write_text("notes filter=theirs")
    subprocess.run("git init -q && git add notes", shell=True, check=True)
    for key in ("filter.theirs.clean", "core.fsmonitor"):
        subprocess.run(["git", "config", key, "touch ran; cat"], check=True)
    os.utime("notes", (1, 1))  # so git has to read it
    assert tracking.provenance([], {}, "abc", 1)["git"]["dirty"]
    assert not Path("ran").exists()
