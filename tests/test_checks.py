"""The checks themselves."""

import os
import subprocess
import sys

import pytest

from tests.support.paths import ROOT

LACKING = """
from tests.support.sweeps import needs

def test_passes():
    pass

@needs("no-such-program")
def test_lacks_a_program():
    pass
"""


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("1", 1)])
def test_a_missing_program_fails_the_run_only_under_ci(tmp_path, ci, status):
    (tmp_path / "test_it.py").write_text(LACKING)
    command = [sys.executable, "-m", "pytest", "-ra", "-p", "tests.conftest", tmp_path]
    env = os.environ | {"CI": ci}
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == status and "needs no-such-program" in done.stdout
