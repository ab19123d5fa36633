"""Starts the process that copies results to MLflow. Being separate, it can't slow a sweep down."""

import contextlib
import io
import json
import os
import pickle
import queue
import shlex
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

from tracking.folder import Folder
from tracking.mirroring.analysis import NO_ANALYSIS, Analysis
from tracking.mirroring.target import Store
from tracking.records import last_line
from tracking.writer import Writer

_WAIT_SECONDS = 180.0  # how long a sweep that is over waits for MLflow
GRACE_SECONDS = 5.0  # how much longer the process then gets, to end the runs that are open
# Left to itself, the C library soon stops giving large arrays' memory back.
_MALLOC = {"MALLOC_MMAP_THRESHOLD_": str(2**17)}
_MOST_HELPED = 20  # rows; no progress is shown while the driver helps


class Follower:
    """The process, for as long as a `with` block lasts.

    It takes longer to load MLflow than a short sweep takes to run, so it may start before there
    is a folder to follow.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        with contextlib.suppress(OSError):
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115
            # -P keeps a user's own tracking.py, in the working folder, from replacing ours.
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "tracking.mirroring.follower"],
                env=_MALLOC | os.environ,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                bufsize=0,
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def end(self) -> None:
        process, self._process = self._process, None
        if process is None:
            return
        with self._errors, process:
            try:
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(GRACE_SECONDS)
            finally:
                process.kill()

    def tell(self, news: Any) -> None:
        if self._process and self._process.stdin:
            with contextlib.suppress(OSError):
                self._process.stdin.write(pickle.dumps(news))

    def outcome(self, store: Store) -> dict[str, Any]:
        """Wait for its last word, and show its progress meanwhile."""
        if (process := self._process) is None:
            return {"error": "The process that writes to MLflow couldn't start."}
        lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

        def read() -> None:
            with contextlib.suppress(ValueError, OSError):  # closed, when we give up
                for line in process.stdout or ():
                    lines.put(line)
            lines.put(b"")

        threading.Thread(target=read, daemon=True).start()
        deadline, problem = time.monotonic() + _WAIT_SECONDS, "doesn't answer"
        with progress_bar() as advance, contextlib.suppress(queue.Empty):
            while line := lines.get(timeout=max(0, deadline - time.monotonic())):
                news: dict[str, Any] = json.loads(line)
                if "due" not in news:
                    return news
                advance(news["done"], news["due"])
                problem = f"still lacks {news['due'] - news['done']:,} configurations"
            self._errors.seek(0)
            last = last_line(store.without_secrets(self._errors.read().decode(errors="replace")))
            return {"error": f"The process that writes to MLflow ended early. {last}".strip()}
        return {"error": f"MLflow at {store} {problem}."}


class Mirror:
    """Keeps MLflow up to date with a folder for as long as its `with` block lasts.

    It never raises on MLflow's account: afterwards `message` says how it went.
    """

    def __init__(
        self,
        writer: Writer,
        uri: str | None = None,
        experiment: str | None = None,
        runs: str = "auto",
        analysis: Analysis = NO_ANALYSIS,
        follower: Follower | None = None,
    ) -> None:
        self._folder = str(writer.path)
        here = Path.cwd()
        inside = writer.path.is_relative_to(here)
        self._shown = str(writer.path.relative_to(here) if inside else writer.path)
        self._store = Store.of(uri)
        self._settings = {"experiment": experiment, "runs": runs, "analysis": analysis}
        self._uri_option = ["--uri", str(self._store)] if uri else []
        self._analysis = analysis
        self._shelf = Path(tempfile.gettempdir(), f"xcslab-{uuid.uuid4().hex}")
        self._started, self.is_concluded = follower, False
        self.message = self._behind("MLflow may be behind, as the sweep was stopped.")

    def __enter__(self) -> Self:
        self._follower = self._started or Follower()
        places = {"folder": self._folder, "uri": self._store.uri, "shelf": self._shelf}
        self._follower.tell(places | self._settings)
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        with contextlib.ExitStack() as stack:
            stack.callback(shutil.rmtree, self._shelf, ignore_errors=True)
            stack.enter_context(self._follower)
            if kind is None or (self.is_concluded and issubclass(kind, Exception)):
                self.conclude()
                self.message = self._describe(self._follower.outcome(self._store))

    def conclude(self) -> None:
        """Say that the sweep is over. From now on only an interrupt keeps MLflow from finishing."""
        if not self.is_concluded:
            self.is_concluded = True
            self._follower.tell("over")

    def help_to_draw(self) -> None:
        """Once it is concluded, make the report and the last rows' files in this process."""
        from tracking.mirroring.shelf import Shelf

        if not self._analysis.overview:
            return
        # The other process does whatever fails here, and what it prints isn't shown either.
        with (
            contextlib.suppress(Exception),
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
        ):
            shelf, overview = Shelf(self._shelf), self._analysis.overview(Folder(self._folder))
            sets = [(row.configurations, row.files) for row in overview.rows[::-1][:_MOST_HELPED]]
            for row, files in [((), lambda: overview.files), *sets]:
                if self._follower.is_running:
                    shelf.stock(row, files)

    def _describe(self, outcome: dict[str, Any]) -> str:
        if "error" in outcome:
            return self._behind(outcome["error"])
        where = outcome["link"]
        if not self._store.is_server:
            where = shlex.join(["xcslab", "ui", self._shown, *self._uri_option])
        return f"The runs are in MLflow's experiment {outcome['experiment']!r}: {where}"

    def _behind(self, reason: str) -> str:
        command = ["xcslab", "track", self._shown, *self._uri_option]
        for name in ("experiment", "runs"):
            if self._settings[name] not in (None, "auto"):
                command.append(f"--{name}={self._settings[name]}")
        return f"{reason} The folder has every result. To catch up: {shlex.join(command)}"


@contextlib.contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and the function that tells it the configurations done and due."""
    from tqdm import tqdm

    with tqdm(desc="MLflow", unit=" configurations", disable=None, leave=False) as bar:

        def advance(done: int, due: int) -> None:
            bar.total = due
            bar.update(done - bar.n)

        yield advance
