"""Compiling the kernel in a process of its own, while Ray and its workers start.

The workers wait for that process, and then load what it made. The driver never holds the kernel.
"""

import contextlib
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator

import xcs
from xcs.kernel.compiler.cache import cache_folder, file_name
from xcs.state.compilers import end_with_the_parent


@contextlib.contextmanager
def meanwhile(say: Callable[[str], None]) -> Iterator[None]:
    """Compile, if this machine has yet to, for at most as long as the `with` block lasts."""
    if (cache_folder() / file_name("xcs.kernel.trial.loop.run")).exists():
        yield
        return
    # -P keeps a user's own xcs.py, in the working folder, from replacing ours.
    command = [sys.executable, "-P", "-c", f"import {__name__} as c; c.main()"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stderr=pipe, text=True, start_new_session=True
    ) as process:

        def relay() -> None:
            for line in process.stderr or ():
                say(line.rstrip())
            process.wait()

        (listener := threading.Thread(target=relay, daemon=True)).start()
        try:
            yield
        finally:
            process.kill()
            listener.join()


def main() -> None:
    end_with_the_parent()
    xcs.compile(everything=False)
