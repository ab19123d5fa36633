"""List a trial's rules, at its end or at any moment before. For a table, print a small model.

xcslab rules results/iris --max-rules 8
xcslab rules results/mux6 --seed 3 --filter 'experience>20' --sort numerosity --top 16
xcslab rules results/mux6 --input 110001
xcslab rules results/mux6 --compact
xcslab rules results/maze7 --where algorithm=xcsmh --at 5000 --trace
xcslab rules results/maze7 --policy policy.pdf --predictions predictions.pdf
xcslab rules results/maze7 --registers registers.pdf
xcslab rules results/pole --policy policy.pdf --episode episode.gif
"""

import argparse
import json
import os
import sys
from typing import TYPE_CHECKING, Any

from experiments.cli import chosen_trial
from experiments.errors import Refused
from experiments.text import counted

if TYPE_CHECKING:
    from xcs import Learner

_LISTING_OPTIONS = ("sort", "ascending", "filter", "top", "input", "csv")
_MOST_FOLDS = 10  # that are run again to score a small model
_OF_THE_POPULATION = ("population", "sort", "ascending", "filter", "top", "input", "compact")
_PICTURES = ("policy", "predictions", "registers", "fit", "episode")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    chosen_trial.add_arguments(parser)
    add = parser.add_argument_group("which rules").add_argument
    add(
        "--max-rules", type=int, metavar="N", help="the size of a table's small model (default: 12)"
    )
    add("--population", action="store_true", help="all, in place of a table's small model")
    add("--filter", action="append", default=[], metavar="TEST", help="such as 'experience>20'")
    add("--sort", metavar="COLUMNS", help="highest first (default: prediction)")
    add("--ascending", action="store_true", help="lowest first")
    add("--top", type=int, metavar="N", help="only the first N")
    add("--input", help="those that match this input, with their prediction array")
    add("--register", metavar="BITS", help="the register beside --input (default: zeros)")
    add("--compact", action="store_true", help="a compacted set, with its measured loss")
    add = parser.add_argument_group("in place of the list").add_argument
    add("--trace", action="store_true", help="the problem that comes next, step by step")
    add("--policy", metavar="FILE", help="draw a maze's or Gymnasium's policy as PDF, PNG or SVG")
    add("--predictions", metavar="FILE", help="draw Wilson's map of predictions likewise")
    add("--registers", metavar="FILE", help="draw the register's values in each cell likewise")
    add("--fit", metavar="FILE", help="draw a regression's predictions and intervals likewise")
    add("--episode", metavar="FILE", help="save an episode in Gymnasium as an animated GIF")
    add("--trade-off", metavar="FILE", help="draw a table's score against its number of rules")
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--csv", action="store_true", help="print CSV")
    formats.add_argument("--json", action="store_true", help="print JSON")


def main(arguments: argparse.Namespace) -> int:
    from experiments.analysis.rules import compaction

    _refuse_idle_options(arguments)
    chosen = chosen_trial.ChosenTrial(arguments)
    trial = chosen.trial
    about = {"trial": trial.id, "configuration": chosen.label, "seed": trial.seed}
    view = _View(
        arguments,
        about | {"problems": chosen.problems},
        bool(chosen.group.settings.get("algorithm.baseline_rate")),
    )
    if _wants_small_model(arguments, chosen):
        view.small_model(chosen)
        return view.end()
    # After a cross-validation, `predict` numbers these rules, and the small model is made of them.
    is_listed = arguments.population and not _given(arguments, ("compact", "trace", *_PICTURES))
    is_refitted = is_listed and len(chosen.folds) > 1
    view.say(chosen.final_title if is_refitted else str(chosen))
    replayed = ("at", "input", "compact", "trace", *_PICTURES)
    # A bundle may leave the rules out.
    if trial.rules and not (is_refitted or _given(arguments, replayed)):
        view.rules(trial.rules, chosen.group.environment)
        return view.end()

    learner = chosen.final(chosen.learner()) if is_refitted else chosen.learner()
    if arguments.compact:
        whole, learner = learner, compaction.compact(learner)
        view.loss(whole, learner)
    if _given(arguments, _PICTURES):
        view.pictures(learner)
    elif arguments.trace:
        view.trace(learner)
    elif arguments.input is not None:
        view.matching(learner)
    else:
        view.rules(learner.rules(), learner.environment)
    return view.end()


def _wants_small_model(arguments: argparse.Namespace, chosen: chosen_trial.ChosenTrial) -> bool:
    """It is what a table gets when no option asks for more, if its trial can be run again."""
    from experiments import trials
    from xcs import user_code
    from xcs.environments.data_set import DataSet

    spec = chosen.group.folder.spec(chosen.group.id)
    for name in _given(arguments, ("max_rules", "trade_off")):
        if not isinstance(trials.environment(spec), DataSet):
            raise Refused(f"{_flag(name)} needs a table (env=csv).")
        return True
    if _given(arguments, (*_OF_THE_POPULATION, *_PICTURES, "trace", "csv", "json")):
        return False
    may_run = arguments.run_code or all(code.is_trusted for code in user_code.within(spec))
    return may_run and isinstance(chosen.group.environment, DataSet)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def _given(arguments: argparse.Namespace, names: tuple[str, ...]) -> list[str]:
    values = {name: getattr(arguments, name) for name in names}
    return [n for n, value in values.items() if value is not False and value not in (None, [])]


def _refuse_idle_options(arguments: argparse.Namespace) -> None:
    excluded = {
        "trace": (*_LISTING_OPTIONS, "compact"),
        "max_rules": (*_OF_THE_POPULATION, *_PICTURES, "trace"),
        "trade_off": (*_OF_THE_POPULATION, *_PICTURES, "trace", "max_rules", "csv", "json"),
        **dict.fromkeys(_PICTURES, (*_LISTING_OPTIONS, "json", "trace")),
    }
    for name in _given(arguments, tuple(excluded)):
        for idle in _given(arguments, excluded[name]):
            raise Refused(f"{_flag(idle)} doesn't go with {_flag(name)}.")
    if arguments.register is not None and arguments.input is None:
        raise Refused("--register has an effect only with --input.")
    if arguments.top is not None and arguments.top < 0:
        raise Refused(f"--top must be 0 or more, not {arguments.top}.")


class _View:
    """Collects the output, so that a refusal prints none of it."""

    def __init__(
        self, arguments: argparse.Namespace, about: dict[str, Any], has_baseline: bool
    ) -> None:
        self.arguments, self.has_baseline = arguments, has_baseline
        self.data = about
        self.words: list[str] = []
        self.csv = ""

    def say(self, text: str) -> None:
        from experiments.text import printable

        self.words.append(printable(text))

    def end(self) -> int:
        if self.arguments.json:
            print(json.dumps(self.data, indent=1))
        else:
            print(*self.words, sep="\n\n", file=sys.stderr if self.arguments.csv else sys.stdout)
            print(self.csv, end="")
        return 0

    def rules(self, columns: Any, env: Any, which: str = "") -> None:
        from experiments.analysis.rules import listing
        from experiments.analysis.tables import formats

        arguments = self.arguments
        whole = listing.rule_frame(columns, env)
        # The highest advantages are those of rare emergencies, which say little of the policy.
        keys = (arguments.sort or ("experience" if self.has_baseline else "prediction")).split(",")
        rules = listing.filtered(whole, arguments.filter)
        rules = listing.ordered(rules, keys, arguments.ascending, env)[: arguments.top]
        size = (
            f"{len(whole):,} macroclassifiers{which}, of numerosity {whole['numerosity'].sum():,}"
        )
        if "optimal" in whole and not which:
            size += (
                f"; {whole['optimal'].sum():,} of the {2 * len(env.optimal_conditions()):,} in [O]"
            )
        self.say(size + (f"; {len(rules):,} shown" if len(rules) < len(whole) else ""))
        if self.has_baseline:
            self.say("A prediction is an advantage: how much better than expected the action is.")
        self.data["rules"] = formats.records(rules)
        if arguments.csv:
            self.csv = formats.as_csv(rules)
        else:
            self.words.append(listing.as_text(rules, env))

    def small_model(self, chosen: chosen_trial.ChosenTrial) -> None:
        import pandas as pd

        from experiments.analysis.rules import small_listing, trade_off
        from experiments.analysis.tables import formats
        from xcs.small.fitting import USUAL_RULES, small_models

        learners = [chosen.learner(fold) for fold in range(min(len(chosen.folds), _MOST_FOLDS))]
        is_tested, size = learners[0].environment.tests(), self.arguments.max_rules or USUAL_RULES
        if path := self.arguments.trade_off:
            from experiments.analysis.plots import style, trade_off_plot

            if not is_tested:
                raise Refused("--trade-off needs held-out rows, and env.fold=null leaves none.")
            found = trade_off.trade_off(learners, trade_off.SIZES, with_boosting=True)
            with style.for_paper():
                style.save(trade_off_plot.trade_off_figure(found), path)
            self.words += [small_listing.scores_text(found, len(learners))]
            self.say(f"Wrote {path}")
            return
        learner = chosen.final(learners[0])
        (model,) = small_models(learner, [size])
        self.say(chosen.final_title)
        self.say(
            f"A small model, from {learner.latest()['macroclassifiers']:,} rules that "
            "--population lists"
        )
        rules = pd.DataFrame(model.rules())
        self.data |= small_listing.as_data(model) | {"rules": formats.records(rules)}
        if self.arguments.csv:
            self.csv = formats.as_csv(rules)
        self.words += small_listing.model_text(model)
        if is_tested:
            found = trade_off.trade_off(learners, [size], with_boosting=False)
            self.data["held_out"] = formats.records(found.means())
            self.words.append(small_listing.scores_text(found, len(learners)))

    def matching(self, learner: "Learner") -> None:
        from experiments.analysis.rules import listing
        from experiments.analysis.tables import formats

        try:
            situation = learner.environment.parsed(self.arguments.input), self.arguments.register
            matching = learner.matching(*situation)
        except ValueError as error:
            raise Refused(f"--input {self.arguments.input!r}: {error}") from None
        self.rules(matching, learner.environment, " match")
        array = learner.prediction_array(*situation, as_frame=True)
        array = array.sort_values("merit", ascending=False, kind="stable")
        self.data["prediction_array"] = formats.records(array)
        self.words.append("Prediction array\n" + listing.as_text(array, learner.environment))

    def loss(self, whole: "Learner", compacted: "Learner") -> None:
        before, after = (
            {"macroclassifiers": each.summary()["macroclassifiers"], **each.evaluate()}
            for each in (whole, compacted)
        )
        self.data["compaction"] = {"before": before, "after": after}
        changes = (f"{name} from {before[name]:g} to {after[name]:g}" for name in before)
        self.say("Compaction takes " + ", ".join(changes))

    def trace(self, learner: "Learner") -> None:
        import pandas as pd

        from experiments.analysis.rules import listing
        from experiments.analysis.tables import formats

        steps = learner.trace()
        self.data["trace"] = [
            {
                k: formats.records(pd.DataFrame(v)) if isinstance(v, dict) else v
                for k, v in s.items()
            }
            for s in steps
        ]
        self.say(f"The next problem {'explores' if steps[0]['explore'] else 'exploits'}.")
        self.words += listing.trace_text(steps, learner.environment)

    def pictures(self, learner: "Learner") -> None:
        from experiments.analysis.plots import fit_plot, maze_plots, play_plot, register_plot, style
        from experiments.analysis.rules import play

        draw = {
            "policy": maze_plots.policy_figure,
            "predictions": maze_plots.predictions_figure,
            "registers": register_plot.registers_figure,
            "fit": fit_plot.fit_figure,
        }
        for name in _given(self.arguments, _PICTURES):
            path, about = getattr(self.arguments, name), ""
            with style.for_paper():
                if name == "episode":
                    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")  # pygame needs no display
                    total, steps = play.save_episode(learner, path)
                    about = f": a return of {total:g} in {counted(steps, 'step')}"
                elif name == "policy" and play.is_played(learner.environment):
                    picture = play_plot.PolicyMap(play.Play(learner))
                    style.save(picture.figure(), path)
                    about = f". {picture.caption()}"
                else:
                    style.save(draw[name](learner), path)
            self.say(f"Wrote {path}{about}")
