"""What an earlier release wrote must stay readable.

`python -m tests.tracking.test_samples` writes the samples of the present format again. Those of
earlier formats stay as they are.
"""

import json
import shutil
import tempfile

import pytest

import tracking
from experiments import trials
from experiments.cli import main
from tests.support.paths import SAMPLES
from tracking.storage import claims, layout

SWEEP = "env=mux6,woods101 algorithm=xcsm algorithm.population_size=20 problems=100 seeds=2"
INPUT = {"rows": "01" * 1000}


def write_samples():
    """A folder with a file of every kind, caught in mid-sweep, and its bundle."""
    target = SAMPLES / f"format-{layout.FORMAT}"
    shutil.rmtree(target, ignore_errors=True)
    SAMPLES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as directory:
        main(["run", *SWEEP.split(), "executor=inline", "tracking=none", f"output={directory}/s"])
        ran = tracking.Folder(f"{directory}/s")
        tracking.bundle(ran, f"{target}.zip")
        tracking.bundle(ran, f"{directory}/full.zip", full=True)
        with (
            tracking.opened(f"{directory}/full.zip") as anonymous,
            tracking.Writer(anonymous.path, {}) as writer,
        ):
            made_up = tracking.Configuration("made-up", {"env": "large"}, INPUT)
            writer.plan([(made_up, range(3))])
            writer.add(tracking.Trial("failed", "made-up", 0, error="ValueError: sample"))
            first = next(ran.trials(curves=True, rules=True))
            writer.add(
                tracking.Trial("new", "made-up", 1, first.results, first.curves, first.rules)
            )
            writer.save_checkpoint("unfinished", b"state")
            shutil.copytree(anonymous.path, target, ignore=shutil.ignore_patterns(claims.LEASE))


@pytest.mark.parametrize("version", range(1, layout.FORMAT + 1))
def test_a_stored_folder_opens_whole_and_takes_more(version, tmp_path):
    folder = tracking.Folder(shutil.copytree(SAMPLES / f"format-{version}", tmp_path / "copy"))
    assert (folder.total(), folder.warnings, folder.swept) == ((5, 1, 1), [], ["env"])
    assert folder.spec("made-up") == INPUT
    assert folder.trial("failed").error == "ValueError: sample"
    for each in folder.trials(curves=True, rules=True):
        if each.status == "done":
            assert each.curves["performance"][-1] == each.results["performance"]
            assert len(each.rules["condition"]) == each.results["macroclassifiers"]
    with tracking.Writer(folder.path, {}) as writer:
        assert writer.is_done("new")
        assert writer.load_checkpoint("unfinished") == b"state"
    marker = json.loads((folder.path / layout.MARKER).read_text())
    assert marker == {"format": layout.FORMAT, "id": folder.id}


@pytest.mark.parametrize("version", range(1, layout.FORMAT + 1))
def test_a_stored_bundle_opens_whole(version):
    with tracking.opened(SAMPLES / f"format-{version}.zip") as folder:
        assert (folder.total(), folder.warnings) == ((4, 0, 0), [])
        assert all(each.results["digest"] for each in folder.trials())
        names = [trials.environment(folder.spec(key)).name for key in folder.configurations]
        assert names == ["mux6", "woods101"]
        assert trials.parameters(folder.spec(next(iter(folder.planned)))).population_size == 20


if __name__ == "__main__":
    write_samples()
