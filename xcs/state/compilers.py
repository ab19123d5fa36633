"""Sharing a compilation among the cores. Numba compiles one function at a time in each process.

The functions' numbers lie in a pipe, from which this process and its helpers each take the next.
"""

import contextlib
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from xcs.installation.cores import usable_cores

# The step's own function takes as long as a quarter of all the rest, so more would gain nothing.
# On Windows a helper can't be handed the pipe.
_MOST_HELPERS = 0 if sys.platform == "win32" else 4
# A helper takes as long to start as a few small functions take to compile.
_FUNCTIONS_FOR_A_HELPER = 3


def share(
    names: Sequence[str], make: Callable[[str], None], is_made: Callable[[str], bool], cache: Path
) -> None:
    """Have each function compiled into the cache, by `make` or by a helper, in this order."""
    queue, filling = os.pipe()
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, queue)
        with os.fdopen(filling, "wb") as file:
            file.write(bytes(range(len(names))))
        wanted = min(usable_cores() - 1, _MOST_HELPERS, len(names) // _FUNCTIONS_FOR_A_HELPER)
        helpers = []
        with contextlib.suppress(OSError):  # as when a user may start no more processes
            for _ in range(wanted):
                helpers.append(stack.enter_context(_helper(queue, names, cache)))
        _work_off(queue, names, make)
        while not all(map(is_made, names)) and any(one.poll() is None for one in helpers):
            time.sleep(0.02)
    # What a helper failed at is done here, where any error is seen.
    for name in names:
        if not is_made(name):
            make(name)


def _work_off(queue: int, names: Sequence[str], make: Callable[[str], None]) -> None:
    while number := os.read(queue, 1):
        make(names[number[0]])


@contextlib.contextmanager
def _helper(queue: int, names: Sequence[str], cache: Path) -> Iterator[subprocess.Popen[bytes]]:
    """A new interpreter: a fork isn't safe among threads, and `multiprocessing` reruns scripts."""
    script = f"import gc; gc.disable(); import {__name__} as c, xcs.state.compilation as m"
    path = filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")])
    with subprocess.Popen(
        # -P keeps a user's own xcs.py, in the working folder, from replacing ours.
        [sys.executable, "-P", "-c", f"{script}; c.serve(m.make)", str(queue), *names],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path), "XCSLAB_CACHE_DIR": str(cache)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[queue],
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def serve(make: Callable[[str], None]) -> None:
    """What a helper does."""
    end_with_the_parent()
    _work_off(int(sys.argv[1]), sys.argv[2:], make)
    os._exit(0)


def end_with_the_parent() -> None:
    """Exit once the standard input is closed, which also happens if the parent is killed."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
