"""Seeing a Gymnasium policy: names, the map, the report and the animation."""

import json
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence

import xcs
from experiments.analysis import load, save_episode
from experiments.analysis.plots.play_plot import PolicyMap
from experiments.analysis.rules.play import Play
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.tables import wording
from experiments.errors import Refused
from experiments.execution import repeating
from tests.support.made_up_results import run
from tests.support.sweeps import sweep
from tracking import Folder
from xcs.measures import POLICY_RETURN

TASKS = '''
import gymnasium
import numpy as np
from gymnasium import spaces


class Quadrants(gymnasium.Env):
    """Of four inputs, only the signs of the second and the fourth matter."""

    observation_space = spaces.Box(-50, 50, (4,))
    action_space = spaces.Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(-50, 50, self.observation_space.shape)
        return self.x, {}

    def step(self, action):
        return self.x, float(action == 5 + (self.x[1] * self.x[3] > 0)), True, False, {}


class Sign(Quadrants):
    observation_space = spaces.Box(-50, 50, (1,))

    def step(self, action):
        return self.x, float(action == 5 + (self.x[0] > 0)), True, False, {}


class Cue(gymnasium.Env):
    observation_space, action_space = spaces.Discrete(3), spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.light, self.is_dark = int(self.np_random.integers(2)), False
        return self.light, {}

    def step(self, action):
        ended, self.is_dark = self.is_dark, True
        return 2, float(ended and action == self.light), ended, False, {}


class Walk(gymnasium.Env):
    """It must walk, and its picture shows how far it has come."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 4}
    observation_space, action_space = spaces.Discrete(5), spaces.Discrete(2)

    def __init__(self, render_mode=None, length=3):
        self.render_mode, self.length = render_mode, length

    def reset(self, *, seed=None, options=None):
        self.at = 0
        return 0, {"action_mask": [0, 1]}

    def step(self, action):
        self.at += action
        return self.at % 5, 2.0, self.at == self.length, False, {"action_mask": [0, 1]}

    def render(self):
        return np.repeat(255 * (np.arange(self.length) < self.at), 3).reshape(1, -1, 3)


class Stubborn(Walk):
    def __init__(self):
        super().__init__()
'''
NAMES = "env.input_names=[a,height,c,width] env.action_names=[unlike,alike]"


@pytest.fixture(scope="module")
def tasks(tmp_path_factory):
    (path := tmp_path_factory.mktemp("play") / "tasks.py").write_text(TASKS)
    return path


@pytest.fixture(scope="module")
def quadrants(tasks):
    line = f"env=gymnasium env.id={tasks}:Quadrants env.bins=2 algorithm=qlearning problems=1000"
    return run(tasks.parent / "results", f"{line} {NAMES}")


def trained(tasks, name, algorithm="qlearning", problems=300, **options):
    env = xcs.environment("gymnasium", id=f"{tasks}:{name}", **options)
    return xcs.Learner(env, algorithm).train(problems)


def test_rules_have_the_users_names_and_names_change_no_learning(shell, tasks, quadrants):
    out = shell(f"rules {quadrants} --input 1,20,1,-20 --run-code")[0]
    assert "5 unlike" in out and "a >= 0 & height >= 0 & c >= 0 & width < 0" in out
    (rule, *_) = json.loads(shell(f"rules {quadrants} --json")[0])["rules"]
    assert "class" not in rule
    plain = trained(tasks, "Quadrants", problems=1000, bins=2)
    assert load(quadrants).trials["digest"].tolist() == [plain.digest()]


def test_the_command_that_repeats_a_trial_keeps_its_lists(tmp_path):
    line = """env=gymnasium env.id=CartPole-v1 steps=50 env.limit=[null,3,0.2,3]"""
    folder = Folder(run(tmp_path, f"""{line} env.input_names=[x,v,"θ",w]"""))
    ((again, _),) = sweep(" ".join(repeating.command(folder, list(folder.trials()))[2:])).plan
    assert [again.id] == list(folder.configurations)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"input_names": ["a"]}, "input_names: needs a name for each of 4 numbers"),
        ({"action_names": "go"}, "action_names: needs a name for each of 2 actions, not 1"),
        ({"action_names": ["go", "go"]}, "must all differ"),
        ({"action_names": ["go", " "]}, "none may be empty"),
        ({"action_names": ["go", None]}, "none may be empty"),
        ({"action_names": [1, 2]}, "must be a text"),
    ],
)
def test_names_that_do_not_fit_are_refused(options, message):
    with pytest.raises(xcs.SettingError, match=message):
        xcs.environment("gymnasium", id="CartPole-v1", **options)


def test_the_map_has_the_two_inputs_that_matter(quadrants):
    picture = PolicyMap(play := Play(load(quadrants).learner(run_code=True)))
    assert play.importance == pytest.approx([0, 0.5, 0, 0.5], abs=0.04)
    assert (picture.x.name, picture.y.name) == ("height", "width")
    assert picture.actions.tolist() == [1, 0, 0, 1]
    assert picture.values == pytest.approx(1)
    assert "agree with 100% of its decisions" in picture.caption()
    assert play.shares_of_rules.sum() == pytest.approx(1) and len(play.shares_of_rules) == 16


def test_one_input_is_drawn_against_the_steps(tasks):
    picture = PolicyMap(Play(trained(tasks, "Sign", bins=4, input_names="tilt")))
    assert picture.actions.tolist() == [0, 0, 1, 1]
    ax = picture.figure().axes[0]
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("tilt", "Step of the episode")


def test_advantages_are_not_shown_as_returns(tasks):
    env = xcs.environment("gymnasium", id=f"{tasks}:Sign", bins=2)
    picture = PolicyMap(Play(xcs.Learner(env, "qlearning", baseline_rate=0.01).train(3000)))
    assert picture.values == pytest.approx(1, abs=0.1)  # The best advantage is only a quarter.
    assert picture.figure().axes[-1].get_ylabel() == "Lead over the next best action"


def test_a_register_is_an_input(tasks):
    picture = PolicyMap(play := Play(trained(tasks, "Cue", "xcsmt", 2000)))
    assert picture.y.name == "register" and play.importance[1] > 0.1
    assert np.array_equal(play.actions(play.states), play.seen.actions)
    assert len(picture.figure().axes) == 1


def test_a_learner_that_recalls_is_shown_by_what_it_did_and_by_its_rules(shell, tasks, tmp_path):
    picture = PolicyMap(Play(trained(tasks, "Cue", "xcsm_evidence", 2000)))
    assert "what it recalls" in picture.caption() and np.isnan(picture.values).all()
    assert (picture.actions[picture.visits == 0] == picture.play.env.n_actions).all()
    words = f"env=gymnasium env.id={tasks}:Cue algorithm=xcsm_evidence problems=2000"
    shell(f"report {run(tmp_path, words)}")
    assert "x 1 step ago</text>" in (tmp_path / "report.html").read_text()


def test_masked_states_show_only_what_was_done_there(tasks):
    picture = PolicyMap(Play(trained(tasks, "Walk")))
    assert picture.actions.tolist() == [1, 1, 1, 2, 2]  # 2 is blank
    assert picture.visits.tolist() == [1667, 1667, 1666, 0, 0]
    picture.figure()


def test_the_report_and_the_command_draw_it(shell, quadrants, tmp_path):
    shell(f"rules {quadrants} --run-code --policy {tmp_path}/policy.svg")
    assert "height" in (tmp_path / "policy.svg").read_text()
    shell(f"report {quadrants}")
    page = (quadrants / "report.html").read_text()
    assert ">action 6 alike</text>" in page and "Share of decisions that change" in page


def test_an_episode_is_saved_frame_by_frame(tasks, tmp_path):
    path = tmp_path / "walk.gif"
    assert save_episode(trained(tasks, "Walk"), path) == (6, 3)
    with Image.open(path) as gif:
        frames = [
            (np.count_nonzero(one.convert("L")), one.info["duration"])
            for one in ImageSequence.Iterator(gif)
        ]
    assert frames == [(0, 250), (1, 250), (2, 250), (3, 1000)]


def test_a_long_episode_is_thinned_and_keeps_its_end(tasks, tmp_path):
    learner = trained(tasks, "Walk", problems=0, arguments={"length": 1001}, max_steps=2000)
    save_episode(learner, path := tmp_path / "walk.gif")
    with Image.open(path) as gif:
        seen = [np.count_nonzero(one.convert("L")) for one in ImageSequence.Iterator(gif)]
    assert seen == [*range(0, 1001, 2), 1001]


def test_what_cannot_be_animated_is_refused_with_the_cause(tasks, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    for learner, name, message in [
        (trained(tasks, "Cue", problems=0), "a.gif", "Cue draws no pictures"),
        (trained(tasks, "Stubborn", problems=0), "a.gif", "must take the keyword render_mode"),
        (trained(tasks, "Walk", problems=0), "a.mp4", "must end in .gif"),
        (xcs.Learner("woods1"), "a.gif", "woods1 is none"),
        (xcs.Learner(xcs.environment("gymnasium", id="CartPole-v1")), "a.gif", "pygame is not"),
    ]:
        with pytest.raises(Refused, match=message):
            save_episode(learner, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_returns_have_about_four_digits():
    texts = [wording.number(value, POLICY_RETURN) for value in (1000.0, -109.37, 52.4, 7.93, 0.0)]
    assert texts == ["1,000", "−109.4", "52.40", "7.930", "0.000"]
    assert wording.with_interval(Estimate(98.0, 95.0, 101.0), POLICY_RETURN) == "98.0 [95.0, 101.0]"
