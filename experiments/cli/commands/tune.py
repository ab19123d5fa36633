"""Search for good parameters with Optuna, and confirm the winner on fresh seeds.

  xcslab tune env=mux11 "algorithm.beta=interval(0.05,0.5)" algorithm.selection=roulette,tournament

Lists and intervals of the algorithm are searched: samples=N candidates (50), each scored over
seeds=N (5) and over any other grid, such as env=maze4,maze5. The same command goes on after a stop.
"""

import dataclasses
import math
import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path

from experiments import settings
from experiments.analysis.statistics.differences import FEWEST_TO_TEST
from experiments.cli.resume_command import going_on
from experiments.errors import Refused
from experiments.execution.executors import Executor
from experiments.sweep.composer import Sweep
from experiments.text import tell
from experiments.tuning import verdict
from experiments.tuning.scoring import Scores
from experiments.tuning.search import Candidate, Tuner
from experiments.tuning.space import Space, typed
from xcs.measures import WHOLE_RUN


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="as for `xcslab run`")
    add(
        "--metric",
        default=WHOLE_RUN,
        help="a column of `xcslab table --all`; default: performance over all exploit problems",
    )
    add("--direction", choices=["maximize", "minimize"], help="default: what suits the metric")
    add("--batch", type=int, default=5, metavar="N", help="candidates at a time; default: 5")
    add("--confirm", type=int, default=30, metavar="N", help="how many fresh seeds; default: 30")
    add("-cd", "--config-dir", type=Path, metavar="DIR", help="as for `xcslab run`")


def main(arguments: Namespace) -> int:
    for flag, low in (("batch", 1), ("confirm", FEWEST_TO_TEST)):
        if not low <= getattr(arguments, flag) <= settings.MOST_SEEDS:
            raise Refused(f"--{flag}: must be from {low} to {settings.MOST_SEEDS:,}")
    space = Space(arguments.overrides, arguments.config_dir)
    base = space.sweep(space.baseline)
    if "shard" in base.config:
        raise Refused("shard: a search learns from all its trials, so it can't be cut into shards")
    if space.candidates * sum(len(seeds) for _, seeds in base.plan) > settings.MOST_TRIALS:
        raise Refused(f"samples: the search has over {settings.MOST_TRIALS:,} trials, the limit")
    if "output" not in space.shared:
        base = dataclasses.replace(base, output=Path(f"{base.output}-tuning"))
    scores = Scores.of(arguments.metric, arguments.direction, base.plan)
    with Executor(base.executor) as executor:
        try:
            return _tune(Tuner(space, scores, executor, arguments.command_line), base, arguments)
        except KeyboardInterrupt:
            again = going_on(arguments.command_line, base.output)
            raise KeyboardInterrupt(f"interrupted. To go on:\n  {again}") from None


def _tune(tuner: Tuner, base: Sweep, arguments: Namespace) -> int:
    space, scores = tuner.space, tuner.scores

    def announce(found: list[Candidate]) -> None:
        best = verdict.estimate(scores, found[0].scores)
        tell(f"{len(found):,} of {space.candidates:,} candidates; best {best}")

    search = {"searched": list(space.axes), "metric": scores.metric, "maximize": scores.maximize}
    base = dataclasses.replace(base, config=base.config | {"tune": search})
    found = tuner.search(_for_search(base), arguments.batch, announce)
    verdict.write_candidates(base.output / "candidates.csv", list(space.axes), scores, found)
    print(verdict.ranking(scores, found))
    winner = found[0]
    if winner.loss == math.inf:
        tell(f"No candidate has a score: see `xcslab status {base.output}`.")
        return 1

    if winner.unsolved == sum(len(seeds) for _, seeds in base.plan):
        tell("No candidate was solved: raise `problems`, or ease solved.level.")
        return 1

    check = _for_confirmation(base)
    won, default = tuner.confirm(check, [winner.point, space.baseline], arguments.confirm)
    print(f"\n{verdict.confirmation(scores, won, default)}\n")
    # `xcslab run` would refuse a setting that has an effect only in other candidates.
    used = {key for one, _ in space.sweep(winner.point).plan for key in one.settings}
    idle = {"seeds", *(key for key in space.shared if "." in key and key not in used)}
    words = [
        text for k, text in space.shared.items() if k not in idle and not settings.is_shared(k)
    ]
    words += typed(winner.point)
    if arguments.config_dir:
        words += ["--config-dir", str(arguments.config_dir)]
    print(f"The winner: {shlex.join(['xcslab', 'run', *words])}")
    tell(f"The search is in {base.output}, and the fresh seeds in {check.output}.")
    if tuner.failed:
        tell(f"{tuner.failed:,} trials failed: `xcslab status` says why.")
    return 1 if tuner.failed else 0


def _for_search(base: Sweep) -> Sweep:
    """A search starts small and ends large, so MLflow gets the view of a large sweep at once."""
    if base.tracking is None or base.tracking["runs"] != "auto":
        return base
    return dataclasses.replace(base, tracking=base.tracking | {"runs": "configurations"})


def _for_confirmation(base: Sweep) -> Sweep:
    """A folder of its own, so that no report mixes the fresh seeds with those that chose."""
    view = base.tracking
    if view is not None:
        view = view | {"experiment": f"{view['experiment'] or base.output.name}, confirmation"}
    return dataclasses.replace(base, output=base.output / "confirmation", tracking=view)
