"""Starting Ray, or joining it. Ray's defaults reach beyond this machine; these don't."""

import contextlib
import importlib
import logging
import os
import secrets
import signal
import site
import socket
import sys
import tempfile
import textwrap
import threading
import urllib.parse
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from unittest import mock

from experiments.errors import Refused
from experiments.execution.executors import cleanup, compiling
from experiments.execution.executors.progress import Progress

QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    # Under `uv run`, Ray would upload the working folder and build an environment from it.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
_LOCAL = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # which keeps it on loopback
    # An agent's input is then a pipe, which closes when its node ends.
    "RAY_enable_pipe_based_agent_to_parent_health_check": "1",
}
_AGENTS_SERVICES = "METRICS_AGENT", "METRICS_EXPORT", "DASHBOARD_AGENT_LISTEN", "RUNTIME_ENV_AGENT"
_AGENTS_PROGRAM = "services._build_python_executable_command_memory_profileable"
# A cluster sets these for a job. They name a runtime environment, which only an agent can set up.
_OF_A_JOB = "RAY_JOB_CONFIG_JSON_ENV_VAR", "RAY_RUNTIME_ENV_HOOK"
_CONNECT_SECONDS = 10


@contextlib.contextmanager
def local(cores: int) -> Iterator[None]:
    """A Ray of our own, on loopback, that leaves no file behind. One that runs already is used."""
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    with (
        compiling.meanwhile(Progress.say),
        cleanup.watched_folder() as home,
        contextlib.ExitStack() as stack,
    ):
        token = {"RAY_AUTH_TOKEN": secrets.token_hex(32)}
        with _environment(QUIET | _LOCAL | private_home(home) | absolute_cache() | token):
            for name in _OF_A_JOB:
                os.environ.pop(name, None)
            stack.enter_context(_with_its_own_token())
            # Its variable is read on import, which may have been earlier.
            stack.enter_context(_replaced("ray_constants.ENABLE_RAY_CLUSTER", False))
            stack.enter_context(_without_helpers())
            options = {"num_cpus": cores, "include_dashboard": False, "_temp_dir": str(home)}
            try:
                stack.enter_context(_connected("local", home / cleanup.WORKING, **options))
            except Exception as error:  # Ray gives it no class of its own.
                if "timed out" not in str(error).lower():
                    raise
                message = "Ray doesn't start on this machine. executor=inline does without it."
                raise ChildProcessError(message) from None
        yield


@contextlib.contextmanager
def _with_its_own_token() -> Iterator[None]:
    """Ray remembers the first token that it reads, but a user's own Ray has another than ours."""
    loader = importlib.import_module("ray._raylet").AuthenticationTokenLoader.instance()
    loader.reset_cache()
    try:
        yield
    finally:
        loader.reset_cache()


@contextlib.contextmanager
def _without_helpers() -> Iterator[None]:
    """Leave out five Python processes that take most of Ray's start-up, and 50 MB each.

    They serve its dashboard, autoscaler, logs, metrics and runtime environments, and we use none.
    A node ends with its two agents, so each has a stand-in, which only waits for the node's end.
    """
    raylet = importlib.import_module("ray._raylet")
    start_raylet = importlib.import_module("ray._private.node").Node.start_raylet

    def without_agents(node: Any, *arguments: Any, **options: Any) -> None:
        for service in _AGENTS_SERVICES:  # The node waits for their ports. -1 stands for none.
            name = getattr(raylet, f"{service}_PORT_NAME")
            raylet.persist_port(node.get_session_dir_path(), node.node_id, name, -1)
        with _replaced(_AGENTS_PROGRAM, lambda *_: ["/bin/sh", "-c", "read line"]):
            start_raylet(node, *arguments, **options)

    with contextlib.ExitStack() as stack:
        stack.enter_context(_replaced("node.Node.start_raylet", without_agents))
        for helper in ("api_server", "monitor", "log_monitor"):
            stack.enter_context(_replaced(f"node.Node.start_{helper}", lambda *_, **__: None))
        yield


def private_home(home: Path) -> dict[str, str]:
    """The variables that give Ray's head an empty folder as its HOME."""
    # Without this file Ray asks the clouds' metadata services where it is. No switch stops it.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase()}


def absolute_cache() -> dict[str, str]:
    """The variable that names the kernel's cache, for workers, which start in another folder."""
    cache = os.environ.get("XCSLAB_CACHE_DIR")
    return {"XCSLAB_CACHE_DIR": str(Path(cache).absolute())} if cache else {}


@contextlib.contextmanager
def joined(address: str) -> Iterator[None]:
    """The user's cluster, with the token that Ray finds by its own rules."""
    _probe(address)
    with tempfile.TemporaryDirectory() as empty, contextlib.ExitStack() as stack:
        try:
            with _environment(QUIET):
                stack.enter_context(_connected(address, Path(empty)))
        except (ConnectionError, RuntimeError, ValueError) as error:
            reason = " ".join(str(error).split())
            raise Refused(f"executor.address: can't join {address}: {reason}") from None
        yield


def _probe(address: str) -> None:
    """Ray itself would keep trying a dead address for many minutes."""
    if address == "auto":
        return
    try:
        parts = urllib.parse.urlsplit(f"//{address}")
        if not parts.hostname or not parts.port or parts.path:
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except ValueError:
        raise Refused(f"executor.address: must be HOST:PORT or auto, not {address!r}") from None
    except OSError as error:
        raise Refused(f"executor.address: nothing answers at {address} ({error})") from None


@contextlib.contextmanager
def _connected(address: str, empty: Path, **options: Any) -> Iterator[None]:
    import ray

    on_sigterm = signal.getsignal(signal.SIGTERM)
    # Ray would print its news of lost workers and nodes among the results.
    with _replaced("worker.print_to_stdstream", _relay), contextlib.ExitStack() as stack:
        stack.callback(ray.shutdown)
        # Ray puts the working folder first on its workers' path, where a user's own
        # `tracking.py` or `conf/` would replace ours.
        with contextlib.chdir(empty):
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR, **options)
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)  # Ray has set its own
        yield


def _replaced(name: str, value: object) -> contextlib.AbstractContextManager[object]:
    """For what Ray has no setting for. Raises if a later Ray no longer has the name."""
    return mock.patch(f"ray._private.{name}", value)


def _relay(news: Mapping[str, Any], **options: object) -> None:
    for line in news["lines"]:
        Progress.say(f"Ray: {textwrap.shorten(line, 200)}")


@contextlib.contextmanager
def _environment(values: Mapping[str, str]) -> Iterator[None]:
    """Set some variables for a while, and undo what importing and starting Ray sets meanwhile."""
    with contextlib.ExitStack() as undo:
        undo.enter_context(mock.patch.dict(os.environ, values))
        undo.callback(setattr, sys, "excepthook", sys.excepthook)
        undo.callback(logging.setLogRecordFactory, logging.getLogRecordFactory())
        yield
