import faulthandler
import gc
import os
import shlex
import shutil
import signal

import pytest

import xcs
from experiments.cli import main
from tracking.mirroring.connection import connect, settle
from tracking.mirroring.target import Store

# The slowest files start first, so that no worker is left alone with one at the end.
SLOWEST = ("test_jobs", "test_cluster", "test_ui", "test_processes", "test_short_forms")


def pytest_configure():
    gc.set_threshold(50_000)  # At the usual 700, a fifteenth of the time goes on collecting.
    # Ray lowers its workers' priority, so they would starve beside the other tests.
    os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
    # A job in the background of a script ignores Ctrl-C, and so would all that the tests start.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionfinish(session):
    """Under CI, a test that is skipped for any reason fails the run."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nFAILED: no test may be skipped under CI.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in SLOWEST)


@pytest.fixture(scope="session")
def local_ray():
    """One Ray for all tests: an executor uses the one that runs in its process."""
    from experiments.execution.executors import ray_start

    with ray_start.local(cores=2):
        yield


@pytest.fixture
def no_hang():
    """Compiled code can't be interrupted, so a hang ends the process and shows where it was."""
    xcs.compile()
    faulthandler.dump_traceback_later(120, exit=True)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """MLflow takes seconds to make a database, so the tests copy this one."""
    made = tmp_path_factory.mktemp("store") / "made.db"
    store = Store.of(f"sqlite:///{made}")
    connect(store)
    settle(store)
    return made


@pytest.fixture
def uri(empty_store, tmp_path):
    (tmp_path / "store").mkdir()
    return f"sqlite:///{shutil.copy(empty_store, tmp_path / 'store' / 'mlflow.db')}"


@pytest.fixture
def xcslab(capsys):
    """Runs a command, and gives its exit status, output and error output."""

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def real_sweep(tmp_path_factory):
    """A small sweep by the real engine. Copy it before you change it."""
    path = tmp_path_factory.mktemp("real") / "sweep"
    overrides = "env=mux6,woods101 algorithm=xcs,xcsm problems=600 seeds=2"
    assert (
        main(["run", *overrides.split(), "executor=inline", "tracking=none", f"output={path}"]) == 0
    )
    return path


@pytest.fixture
def shell(xcslab):
    """Like `xcslab`, for a whole command line. A sweep runs without MLflow, and inline."""

    def run(line):
        words = shlex.split(line)
        if words[0] == "run":
            words += (
                ["tracking=none"] if "executor=" in line else ["tracking=none", "executor=inline"]
            )
        return xcslab(*words)

    return run


@pytest.fixture
def own_folder(tmp_path, monkeypatch):
    """An empty working folder, for the files of a user."""
    monkeypatch.chdir(tmp_path)
