"""An extension from outside the kernel can reinforce, run the GA and keep state of its own."""

import copy

import pytest

from tests.support.staging import agent_of, assert_same_learners, learner_in
from xcs.kernel import step
from xcs.kernel.agent import Agent
from xcs.kernel.compiler.structs import Floats, zeros
from xcs.kernel.extensions.catalogue import EXTENSIONS
from xcs.kernel.extensions.extension import Extension


class Rehearsal(Extension):
    """Does all the learning, on every third step only, and notes that step's payoff."""

    count: int
    payoffs: Floats

    def __init__(self, agent):
        super().__init__(agent, payoffs=zeros(4, float))
        agent.learns_online = False

    @staticmethod
    def is_on(settings):
        return True

    def checks(self, agent, conditions):
        return {"rehearsals": self.count >= 0}

    def after_learning(self, agent: Agent, n_known: int) -> None:
        for number in range(n_known):
            self.count += 1
            if self.count % 3 == 0:
                self.payoffs[self.count % 4] += agent.history.steps[number].payoff
                step.learn_from(agent, agent.history, number)


@pytest.fixture
def rehearsing():
    EXTENSIONS.append(Rehearsal)
    yield lambda seed=0: learner_in("mux6", seed, population_size=400)
    EXTENSIONS.remove(Rehearsal)


def state(learner):
    (rehearsal,) = agent_of(learner).extensions
    return rehearsal.count, rehearsal.payoffs.tolist()


def test_it_reinforces_and_runs_the_ga_in_place_of_the_step(rehearsing):
    learner = rehearsing().train(2)
    assert not learner.rules()["experience"].any()
    assert learner.train(1).rules()["experience"].any()
    assert learner.train(30_000).evaluate()["test_accuracy"] == 1
    assert learner.summary()["ga_runs"] > 100


def test_its_state_is_saved_and_checked(rehearsing):
    learner = rehearsing().train(1000)
    loaded = copy.copy(learner)  # by saving and loading
    assert state(loaded) == state(learner)
    assert state(loaded)[0] == 1000 and all(state(loaded)[1])
    assert_same_learners(loaded.train(1000), learner.train(1000))
    agent_of(learner).extensions[0].count = -1
    with pytest.raises(ValueError, match="its rehearsals are damaged"):
        copy.copy(learner)


def test_its_state_is_reset_for_the_next_seed(rehearsing):
    learner = rehearsing()
    for seed in (1, 2):
        learner.restart(seed)
        fresh = rehearsing(seed).train(1000)
        assert_same_learners(learner.train(1000), fresh)
        assert state(learner) == state(fresh)


def wrong_arguments(self, agent: Agent) -> None: ...


@pytest.mark.parametrize(
    "methods", [{"after_learning": wrong_arguments}, {"after_lerning": wrong_arguments}]
)
def test_a_method_that_fits_no_seam_is_refused(methods):
    with pytest.raises(TypeError, match="No seam has the name and arguments"):
        type("Mistaken", (Extension,), methods)
