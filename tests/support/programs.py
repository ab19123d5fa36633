"""Programs that some tests drive, and that `make test` can't install."""

import shutil

import pytest


def program(*names):
    """The path of the first that is installed. Without any the test is skipped."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip(f"needs {names[0]}")
    return path


def chromium():
    return program("chromium", "chromium-browser", "google-chrome")
