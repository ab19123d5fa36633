"""Trials that are stored where they ran, and reach the folder without its journal."""

import shutil

import numpy as np
import pyarrow as pa
import pytest

import tracking
from tests.support.made_up_trials import configuration, failure, plain, provenance, trial, write
from tracking.storage import arrays, batches

MANY = [trial(seed=seed) for seed in range(batches.FEWEST)]


def stored(path):
    found = tracking.Folder(path).trials(curves=True, rules=True)
    return sorted((*plain(each), each.invocation, each.machines) for each in found)


def test_packed_trials_make_the_file_that_the_journal_would(tmp_path):
    write(tmp_path / "one by one", [configuration()], range(len(MANY)))
    with tracking.Writer(tmp_path / "packed", provenance()) as writer:
        writer.plan([(configuration(), range(len(MANY)))])
        (packed,), left = batches.pack(MANY, batches.Packing(writer.invocation))
        writer.add_packed(packed)
        assert not left and all(writer.is_done(each.id) for each in MANY)
        assert stored(writer.path) == stored(tmp_path / "one by one"), "a kill now would lose some"
    first, second = ([path.name for path in root.glob("trials/*")] for root in tmp_path.iterdir())
    assert first == second  # A name ends with the checksum of the content.


def test_failures_and_small_groups_are_left_for_the_journal():
    others = [failure(seed=900), trial(seed=901, further_measure=1.0)]
    (packed,), left = batches.pack([others[0], *MANY, others[1]], batches.Packing(1))
    assert packed.trials == [each.id for each in MANY]
    assert [each.id for each in left] == [each.id for each in others]
    assert not batches.pack(MANY[1:], batches.Packing(1))[0]
    assert not batches.pack(MANY, None)[0]


def test_smaller_groups_are_packed_only_if_the_journal_would_fall_behind():
    packed = [batches.pack(MANY[:10], batches.Packing.at_pace(1, pace))[0] for pace in (4, 128)]
    assert list(map(len, packed)) == [0, 1]
    assert not batches.pack(MANY[:2], batches.Packing.at_pace(1, 10_000))[0]


def test_a_journal_and_packed_trials_go_side_by_side(tmp_path):
    with tracking.Writer(tmp_path, provenance()) as writer:
        writer.plan([(configuration(), range(len(MANY) + 2))])
        writer.add(failure(seed=0))
        writer.add(trial(seed=len(MANY)))
        writer.save_checkpoint(MANY[1].id, b"state")
        writer.add_packed(*batches.pack(MANY, batches.Packing(writer.invocation))[0])
        writer.add(trial(seed=len(MANY) + 1))
        folder = tracking.Folder(tmp_path)
        assert (folder.total(), folder.checkpointed) == ((len(MANY) + 2, 0, 0), 0)
        open_journal = stored(tmp_path)
    folder.refresh()
    assert folder.total() == (len(MANY) + 2, 0, 0)
    assert stored(tmp_path) == open_journal


def test_a_journal_that_a_kill_left_behind_packed_trials_is_recovered(tmp_path):
    with tracking.Writer(tmp_path / "killed", provenance()) as writer:
        writer.plan([(configuration(), range(len(MANY) + 1))])
        writer.add(trial(seed=len(MANY)))
        writer.add_packed(*batches.pack(MANY, batches.Packing(writer.invocation))[0])
        shutil.copytree(writer.path, tmp_path / "left", ignore=shutil.ignore_patterns(".l*"))
    with tracking.Writer(tmp_path / "left", provenance()) as writer:
        assert not writer.warnings
    assert stored(tmp_path / "left") == stored(tmp_path / "killed")


@pytest.mark.parametrize(
    "values",
    [
        [True, False] * 9,
        [0, -1, 2**63 - 1],
        [0.5, float("inf"), -0.0],
        [np.float64(1), np.float64(2)],
        [np.float32(1)],
        ["", "größer", "a\0b"],
        [None, None],
        [[1, 2], []],
    ],
)
def test_a_column_is_what_arrow_would_make_of_its_values(values):
    made = arrays.alike(values)
    made.validate(full=True)
    assert made.equals(pa.array(values))


@pytest.mark.parametrize("kind", ["?", "i1", "u1", "i4", "i8", "u8", "f2", "f4", "f8"])
def test_a_curve_is_what_arrow_would_make_of_it(kind):
    for values in (np.zeros(0, kind), (np.arange(21) % 3).astype(kind)):
        assert arrays.numbers(values).equals(pa.array(values))


def test_a_missing_text_is_no_empty_one():
    assert arrays.texts(["a", None, ""]).equals(pa.array(["a", None, ""]))
