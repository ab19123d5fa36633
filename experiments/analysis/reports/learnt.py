"""What was learnt: a typical seed of each leading configuration, in the form that suits it."""

import warnings
from typing import TYPE_CHECKING

import pandas as pd

from experiments import data_files, folds
from experiments.analysis.plots import fit_plot, input_plot, maze_plots, play_plot, register_plot
from experiments.analysis.reports.page import Page
from experiments.analysis.reports.small import add_small_model
from experiments.analysis.results.groups import Group
from experiments.analysis.results.replay import replay
from experiments.analysis.rules import main_rules, play, trade_off, walks
from experiments.analysis.tables import formats, wording
from experiments.analysis.tables.standings import Row, Standing
from tracking import Trial
from xcs import user_code
from xcs.environments.data_set import DataSet

if TYPE_CHECKING:
    from xcs import Learner

_MOST_LEADERS = 3
_MOST_RULES, _MOST_RULES_IN_WORDS = 6, 5
_MOST_CLASSES = 30


class Replays:
    """Runs trials again, until the CPU seconds that they recorded add up to an allowance."""

    def __init__(self, seconds: float) -> None:
        self._left = seconds

    def of(self, trials: dict[Group, Trial], option: str, further: float) -> "list[Learner] | str":
        """Their learners, or else a sentence on why not.

        `option` draws it with `xcslab rules`, and the drawing takes `further` seconds for each.
        """
        group, first = next(iter(trials.items()))
        command = f"xcslab rules DIR --trial {first.id} {option}"
        if not data_files.is_whole(group.folder, group.id):
            return f"needs the data. If you have them: {command} --data FILE"
        if not all(code.is_trusted for code in user_code.within(group.folder.spec(group.id))):
            return f"runs this folder's code. To allow that: {command} --run-code"
        seconds = sum(trial.results.get("cpu_seconds", self._left + 1) for trial in trials.values())
        seconds += further * len(trials)
        if seconds > self._left:
            return f"takes as long as a trial does. To wait for that: {command}"
        self._left -= seconds
        with warnings.catch_warnings(action="ignore"):
            learners = [replay(group, trial) for group, trial in trials.items()]
        if [one.digest() for one in learners] != [t.results["digest"] for t in trials.values()]:
            return "needs a trial that doesn't repeat here. `xcslab verify` shows what differs."
        return learners


def add_learnt(page: Page, standing: Standing, replays: Replays) -> None:
    """A policy where it can be drawn, a regression's errors, and otherwise the main rules."""
    leaders = standing.contenders[:_MOST_LEADERS]
    if len(standing.contenders) > len(leaders):
        who = f"The first {len(leaders)} of the {len(standing.contenders):,} that may be best are"
    else:
        who = "Each that may be best is" if len(leaders) > 1 else f"{leaders[0].label} is"
    page.text(f"{who} shown by a typical seed, the one with the median result.")
    portraits = [_Portrait(page, standing, row, replays) for row in leaders]
    portraits[0].add_small_model()
    by_rules = [one for one in portraits if not one.add_policy()]
    for portrait in by_rules:
        portrait.add_errors()
    stored = [one for one in by_rules if not one.rules.empty]
    if lacking := [one.row for one in by_rules if one not in stored]:
        page.text(
            f"The rules of {wording.names(lacking)} aren't stored here. A bundle holds them only "
            "if it is made with --full."
        )
    if used := {one.row.label: main_rules.inputs_used(one.rules, one.env) for one in stored}:
        _add_inputs(page, f"{standing.problem}-inputs", used)
    for portrait in stored:
        portrait.add_rules()
    for portrait in portraits:
        portrait.add_confusion()


def _add_inputs(page: Page, name: str, used: dict[str, dict[str, float]]) -> None:
    caption = "The inputs that the rules use. A rule counts by its fitness times experience."
    if (count := max(map(len, used.values()))) > input_plot.MOST_INPUTS:
        caption += f" These are the {input_plot.MOST_INPUTS} most used of {count:,}."
    page.figure(name, input_plot.inputs_figure(used), caption)


class _Portrait:
    """One configuration's typical seed, which has a trial in each fold."""

    def __init__(self, page: Page, standing: Standing, row: Row, replays: Replays) -> None:
        self.page, self.row, self.replays = page, row, replays
        self.env, self.problem, seed = row.group.environment, standing.problem, row.typical_seed
        self.env = self.env and self.env.recalling(row.group.recall)
        self.trials = {part: part.trial(seed) for part in row.group.parts}
        self.title = f"{row.label}, seed {seed}"
        value = wording.number(row.sample.by_seed[seed], standing.measure)
        self.result = f"{standing.measure.title}: {value}."
        self.rules = pd.DataFrame(dict(self.trials[row.group.parts[0]].rules))
        self._learners: list[Learner] = []

    def add_small_model(self) -> None:
        if isinstance(self.env, DataSet):
            seconds = trade_off.seconds_for(self.env)
            if learners := self._replayed("Making a small model", "--max-rules 12", seconds):
                add_small_model(self.page, self._name("small"), self.title, learners)

    def add_policy(self) -> bool:
        """The whole policy, where the environment is small enough to show that. Says if it did."""
        env, learners = self.env, []
        if env and env.cells:
            if learners := self._replayed("Drawing the policy", "--policy policy.pdf"):
                self._map(learners[0])
        elif walks.is_corridor(env) and (learners := self._replayed("Tracing the walk", "--trace")):
            table = pd.DataFrame(walks.corridor_walks(learners[0], env))
            caption = f"{self.result} Its steps under each cue, which names the right turn."
            self.page.table(self._name("walks"), table, caption, title=self.title)
        elif play.is_played(env) and (
            learners := self._replayed("Drawing the policy", "--policy policy.pdf")
        ):
            self._played(play.Play(learners[0]))
        return bool(learners)

    def _played(self, played: play.Play) -> None:
        picture = play_plot.PolicyMap(played)
        caption = f"{self.result} {picture.caption()}"
        self.page.figure(self._name("policy"), picture.figure(), caption, self.title)
        rules, shares_of_rules = played.learner.rules(as_frame=True), played.shares_of_rules
        if played.env.recall:
            _add_inputs(
                self.page, self._name("inputs"), {"": main_rules.inputs_used(rules, played.env)}
            )
        elif len(played.inputs) > 2:
            shares = dict(zip((one[0] for one in played.inputs), played.importance, strict=True))
            figure = input_plot.inputs_figure({"": shares}, "Share of decisions that change")
            caption = "How much each input matters: it is taken from another visited state."
            self.page.figure(self._name("inputs"), figure, caption)
        table = main_rules.main_rules(rules, self.env, _MOST_RULES_IN_WORDS, shares_of_rules)
        if played.has_advantages:
            table = table.rename(columns={"prediction": "advantage"})
        caption = (
            f"Of its {len(rules):,} rules, {len(shares_of_rules):,} were at some step the fittest "
            "for the action that it took. These were so most often."
        )
        self.page.table(self._name("rules"), table, caption)

    def _name(self, what: str) -> str:
        return f"{self.problem}-{what}-{self.row.place}"

    def _replayed(self, doing: str, option: str, further: float = 0) -> "list[Learner]":
        if isinstance(
            found := self._learners or self.replays.of(self.trials, option, further), str
        ):
            self.page.text(f"{doing} of {self.row.label} {found}")
            return []
        self._learners = found
        return found

    def _map(self, learner: "Learner") -> None:
        if learner.parameters.memory_bits:
            figure = register_plot.registers_figure(learner)
            caption = register_plot.caption(learner)
        else:
            figure, caption = maze_plots.policy_figure(learner), "Its move in each cell."
        self.page.figure(self._name("policy"), figure, f"{self.result} {caption}", self.title)

    def add_errors(self) -> None:
        is_regression = self.row.group.about("performance").unit == "target"
        if is_regression and (learners := self._replayed("Drawing the fit", "--fit fit.pdf")):
            figure, caption = fit_plot.errors_figure(learners)
            self.page.figure(self._name("errors"), figure, f"{self.result} {caption}", self.title)
            if learners[0].environment.n_intervals in (1, 2):
                figure, caption = fit_plot.fit_figure(learners[0]), fit_plot.caption(learners[0])
                self.page.figure(self._name("fit"), figure, caption, self.title)

    def add_rules(self) -> None:
        rules = self.rules
        in_words = rules["condition"].str.contains(" ").any()
        count = _MOST_RULES_IN_WORDS if in_words else _MOST_RULES
        table = main_rules.main_rules(rules, self.env, count)
        whose = "its first fold's" if len(self.trials) > 1 else "its"
        caption = (
            f"{self.result} Of {whose} {len(rules):,} rules, the {len(table)} with the most "
            "fitness times experience"
        )
        if main_rules.is_about_answers(rules, self.env):
            caption += " among those that predict a high payoff"
        caption += "." if in_words else ". A # stands for either bit."
        self.page.table(self._name("rules"), table, caption, title=self.title)

    def add_confusion(self) -> None:
        if "balanced_accuracy" not in self.row.group.measures:
            return
        seeds = set(self.row.group.seeds)
        matrix = folds.confusion(trial for trial in self.row.group.trials if trial.seed in seeds)
        if len(matrix) > _MOST_CLASSES:
            cells = [(true, *cell) for true, row in matrix.items() for cell in row.items()]
            table = pd.DataFrame(cells, columns=["true class", "given class", "rows"])
        else:
            table = pd.DataFrame(
                {"true class": true} | {f"as {given}": row[given] for given in matrix}
                for true, row in matrix.items()
            )
            formats.as_written(table, table.columns[1:])
        caption = "Its answers on held-out rows, summed over folds and seeds."
        self.page.table(self._name("confusion"), table, caption, title=self.row.label)
