"""Three hashes name source files by path. A file that has moved mustn't drop out unnoticed."""

import shutil

import pytest

from experiments.execution.executors import version as workers
from tests.support.paths import ROOT
from xcs.installation import version
from xcs.kernel.compiler.cache import cache_folder
from xcs.mazes.optimum import optimum
from xcs.mazes.published import PUBLISHED

HASHERS = {
    "kernel": cache_folder.__wrapped__,
    "optimum": lambda: optimum.__wrapped__(PUBLISHED["woods1"], 0),
    "worker": workers.version.__wrapped__,
}


@pytest.fixture
def sources(tmp_path, monkeypatch):
    """A copy of the sources, which is hashed in place of the installed ones."""
    for package in ("xcs", "experiments", "tracking"):
        unwanted = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / package, tmp_path / package, ignore=unwanted)
    monkeypatch.setattr(version, "_PACKAGE", tmp_path / "xcs")
    monkeypatch.setattr(workers, "__file__", workers.__file__.replace(str(ROOT), str(tmp_path)))
    monkeypatch.setenv("XCSLAB_CACHE_DIR", str(tmp_path / "cache"))
    version.source_hash.cache_clear()
    yield tmp_path
    version.source_hash.cache_clear()


@pytest.mark.parametrize(
    ("hasher", "moved"),
    [
        ("kernel", "xcs/kernel"),
        ("kernel", "xcs/parameters.py"),
        ("optimum", "xcs/mazes/facts.py"),
        ("worker", "experiments/execution/executors/worker.py"),
    ],
)
def test_a_pattern_that_matches_nothing_is_an_error(sources, hasher, moved):
    assert HASHERS[hasher]()
    (sources / moved).rename(sources / "elsewhere")
    version.source_hash.cache_clear()
    with pytest.raises(FileNotFoundError, match=f"matches .*{moved.partition('/')[2]}"):
        HASHERS[hasher]()
