"""Clears up after a local Ray, whose files and stuck workers would stay if xcslab were killed.

It runs as a script and waits for its standard input to close, which happens however xcslab ends.
"""

import contextlib
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import psutil

# Ray's sockets lie up to 81 characters below the temporary folder, and their paths can have 103.
_LONGEST_TEMPORARY = 22
# Ray's processes start in this part of the folder, which tells them from all others.
WORKING = "working"


@contextlib.contextmanager
def watched_folder() -> Iterator[Path]:
    """A temporary folder. It goes, with the processes that work in it, when this process does."""
    short = None if len(tempfile.gettempdir()) <= _LONGEST_TEMPORARY else "/tmp"
    folder = Path(tempfile.mkdtemp(prefix="xcslab-", dir=short)).resolve()
    (folder / WORKING).mkdir()
    command = [sys.executable, "-P", __file__, str(folder)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True):
        yield folder


def _clear(folder: Path) -> None:
    # One that is just being started shows up in the second round.
    for _ in range(2):
        for process in psutil.process_iter(["cwd"]):
            if process.info["cwd"] == str(folder / WORKING):
                with contextlib.suppress(psutil.Error):
                    process.kill()
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A scheduler sends it to every process.
    sys.stdin.read()
    _clear(Path(sys.argv[1]))
