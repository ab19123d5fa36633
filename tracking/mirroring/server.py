"""MLflow's UI for a local store, on loopback."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import NamedTuple

import psutil

from tracking.folder import Folder
from tracking.mirroring import artifacts, catalogue, connection, descriptions
from tracking.mirroring.analysis import NO_ANALYSIS, Analysis
from tracking.mirroring.target import ARTIFACT_ROOT, OFFLINE, Store, TrackingError, link
from tracking.mirroring.transfer import track
from tracking.records import last_line

_HOST = "127.0.0.1"
_USUAL_PORT = 5000
_START_SECONDS = 180.0


class Page(NamedTuple):
    """The link that opens on the runs, and the server behind it, if it is ours."""

    link: str
    server: "subprocess.Popen[bytes] | None"


@contextlib.contextmanager
def ui(
    folder: Folder | None = None,
    uri: str | None = None,
    port: int | None = None,
    analysis: Analysis = NO_ANALYSIS,
) -> Iterator[Page]:
    """Serve the runs of a folder, which is tracked if it is new there, or of the latest sweep."""
    store = Store.of(uri)
    port = None if store.is_server else _free_port(port)
    with connection.errors_in_one_line(store):
        client = connection.connect(store)
        found = catalogue.find(client, folder)
        text = found.tags.get(descriptions.TAG) if found else None
        is_old = folder and analysis.overview and not descriptions.has_ours(text, str(folder.id))
        if folder and (not found or (is_old and not folder.running)):
            runs = "configurations" if found else "auto"  # trials that have a run keep it
            tracked = track(folder, store.uri, None, runs, analysis)
            found = client.get_experiment(tracked.experiment_id)
        root = artifacts.root(client, store) if store.is_database else None
    if port is None:
        yield Page(link(str(store), found), None)
    else:
        with serve(store, port, root) as server:
            yield Page(link(f"http://{_HOST}:{port}", found, is_ours=True), server)


@contextlib.contextmanager
def serve(store: Store, port: int, root: str | None) -> Iterator["subprocess.Popen[bytes]"]:
    """A server that answers, and that ends with the block."""
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--workers=1"]
    command += [f"--host={_HOST}", f"--port={port}", "--app-name=xcslab"]
    # An experiment that is made in the UI must take artifacts when no server runs, too.
    command += ["--no-serve-artifacts"]
    # Addresses go through the environment, where others can't read their passwords.
    environment = os.environ | OFFLINE | {"MLFLOW_BACKEND_STORE_URI": store.uri}
    if root:
        environment[ARTIFACT_ROOT] = root
    # In an empty folder, no file of the user's is imported in place of one of MLflow's.
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, cwd=empty, env=environment, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not _answers(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    last = last_line(store.without_secrets(log.read().decode(errors="replace")))
                    raise TrackingError(f"MLflow's server didn't start. {last}")
                time.sleep(0.2)
            family = psutil.Process(server.pid).children(recursive=True)
            try:
                yield server
            finally:
                _end(family)
        finally:
            if server.poll() is None:
                _end(psutil.Process(server.pid).children(recursive=True))
            server.kill()
            server.wait()


def _end(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.terminate()
    for process in psutil.wait_procs(processes, timeout=3)[1]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def _free_port(wanted: int | None) -> int:
    for port in [_USUAL_PORT, 0] if wanted is None else [wanted]:
        with contextlib.suppress(OSError, OverflowError), socket.create_server((_HOST, port)) as s:
            return int(s.getsockname()[1])
    raise TrackingError(f"Port {wanted} is taken or not allowed: choose another with --port.")


def _answers(port: int) -> bool:
    import http.client  # Every command imports this file.

    try:
        with contextlib.closing(http.client.HTTPConnection(_HOST, port, timeout=5)) as request:
            request.request("GET", "/health")
            return request.getresponse().status == 200
    except (OSError, http.client.HTTPException):
        return False
