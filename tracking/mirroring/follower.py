"""The process that keeps MLflow up to date while a sweep runs. `live.py` starts it.

It loads MLflow, reads its settings as a pickle, and then waits for more input, which says that the
sweep is over. From then on it prints its progress, and last of all the outcome. If its input ends
early, or it gets SIGTERM, it ends the runs that are open and exits.
"""

import contextlib
import json
import os
import pickle
import shutil
import signal
import sys
import threading
import time
from typing import Any, TextIO

from tracking import collector
from tracking.folder import Folder
from tracking.mirroring import connection
from tracking.mirroring.live import GRACE_SECONDS
from tracking.mirroring.shelf import Shelf
from tracking.mirroring.sync import Sync, exclusive
from tracking.mirroring.target import Store, TrackingError, link
from tracking.records import FolderError

_PAUSE = 2.0
_PAUSE_AFTER_FAILURE = 10.0
_NICENESS = 5


def main() -> None:
    """Follow the folder until the sweep is over."""
    reports, sys.stdout = sys.stdout, sys.stderr
    collector.spare_imports()
    connection.load()
    settings = pickle.load(sys.stdin.buffer)
    over, shelf = threading.Event(), settings.pop("shelf")
    with contextlib.suppress(AttributeError, OSError):
        os.nice(_NICENESS)
    try:
        signal.signal(signal.SIGTERM, _stop)
        threading.Thread(target=_listen, args=[over], daemon=True).start()
        _follow(settings, Shelf(shelf), over, reports)
    finally:
        shutil.rmtree(shelf, ignore_errors=True)  # A driver that was killed can't.


def _follow(settings: dict[str, Any], shelf: Shelf, over: threading.Event, reports: TextIO) -> None:
    def report(**news: Any) -> None:
        if over.is_set():
            print(json.dumps(news), file=reports, flush=True)

    def advance(done: int, due: int) -> None:
        report(done=done, due=due)

    folder, store = Folder(settings.pop("folder")), Store(settings.pop("uri"))
    while True:
        try:
            with (
                exclusive(folder, store),
                connection.errors_in_one_line(store),
                Sync(folder, store, **settings) as sync,
            ):
                final = False
                while not final:
                    final, start = over.is_set(), time.monotonic()
                    folder.refresh()
                    reading = time.monotonic() - start
                    sync.update(final, advance, shelf if final else None)
                    # A large folder is read less often.
                    over.wait(max(_PAUSE, 20 * reading, 10 * sync.analysis_seconds))
            return report(experiment=sync.experiment.name, link=link(str(store), sync.experiment))
        except (TrackingError, FolderError) as error:
            if over.is_set():
                return report(error=str(error))
            over.wait(_PAUSE_AFTER_FAILURE)


def _listen(over: threading.Event) -> None:
    if sys.stdin.buffer.read(1):
        over.set()
        sys.stdin.buffer.read()
    os.kill(os.getpid(), signal.SIGTERM)  # the sweep was stopped, or the driver is gone
    time.sleep(GRACE_SECONDS)
    os._exit(1)


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one would cut the ending short
    raise KeyboardInterrupt


if __name__ == "__main__":
    with contextlib.suppress(KeyboardInterrupt):
        main()
        os._exit(0)  # the interpreter can't shut down while a thread reads its input
    os._exit(1)
