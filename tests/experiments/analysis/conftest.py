import pytest

from tests.support.made_up_results import run


@pytest.fixture(scope="session")
def mux(tmp_path_factory):
    """A population that learns the 6-multiplexer, and one that is too small to."""
    overrides = "env=mux6 algorithm.population_size=20,400 problems=8000 seeds=6"
    return run(tmp_path_factory.mktemp("mux"), overrides)


@pytest.fixture(scope="session")
def woods(tmp_path_factory):
    overrides = "env=woods101 algorithm=xcs,xcsm,xcsmh problems=1000 seeds=3"
    return run(tmp_path_factory.mktemp("woods"), overrides)


@pytest.fixture(scope="module")
def visit():
    from tests.support import pages

    with pages.visits() as open_report:
        yield open_report


@pytest.fixture
def xcslab(capsys):
    """Run a command, check its exit status, and give what it printed."""
    from experiments.cli import main

    def call(*words, status=0):
        capsys.readouterr()
        assert main([str(word) for word in words]) == status
        return capsys.readouterr()

    return call
