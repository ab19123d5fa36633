"""A command imports no slow library that it doesn't use."""

import subprocess
import sys

import pytest

import xcs

SCRIPT = """
import sys
from experiments.cli import main
status = main()
print(status, *sys.modules)
"""
NEVER = {"matplotlib", "mlflow", "ray", "sklearn", "scipy.optimize", "scipy.stats"}
# What Numba needs in order to compile, and not to load what it has compiled.
FOR_COMPILING = {"numba.np.arrayobj", "numba.np.linalg", "scipy.linalg"}


@pytest.mark.parametrize(
    ("line", "unused"),
    [
        ("--help", {"numpy", "hydra", "pyarrow", "ssl"}),
        ("run env=mux6 tracking=none", {"pandas", "pyarrow.compute", "scipy.special"}),
        ("run env=mux6 tracking=none seeds=3", {"pandas"}),
    ],
)
def test_slow_libraries_stay_unloaded(tmp_path, line, unused):
    xcs.compile()
    command = [sys.executable, "-c", SCRIPT, *line.split()]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    status, *modules = printed.splitlines()[-1].split()
    assert status == "0" and "experiments.cli" in modules
    assert set(modules) & (NEVER | FOR_COMPILING | unused) == set()
