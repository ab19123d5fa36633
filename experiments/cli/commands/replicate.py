"""Run a paper's experiments, draw its figures again, and judge each of its claims.

  xcslab replicate wilson1995 output=results/wilson1995
  xcslab replicate lanzi1998 seeds=5 variant=maze7

It writes report.html, the paper's claims as claims.csv and claims.md, and what the paper didn't try
as own_experiments.csv and own_experiments.md. The overrides are those of `xcslab run`, and trials
that the folder already holds aren't run again. A claim that fails is a result, and no error.
"""

import argparse
from pathlib import Path

from experiments.errors import Refused
from experiments.text import tell


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paper", metavar="NAME", help="wilson1995, lanzi1998, or your own")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="as for `xcslab run`")
    parser.add_argument("--dry-run", action="store_true", help="as for `xcslab run`")
    parser.add_argument(
        "-cd", "--config-dir", type=Path, metavar="DIR", help="a folder with experiment/NAME.yaml"
    )


def main(arguments: argparse.Namespace) -> int:
    from experiments.api.running import planned
    from experiments.sweep.composition import Library

    if "=" in arguments.paper:
        raise Refused("the paper's name comes first, as in `xcslab replicate wilson1995 seeds=5`")
    experiment = Library(arguments.config_dir).compose({"experiment": arguments.paper})
    typed = [f"experiment='{arguments.paper}'", *arguments.overrides]
    sweep = planned(typed, arguments.config_dir)
    if "shard" in sweep.config:
        raise Refused(
            "shard: a verdict needs every trial. Give the shards to `xcslab run "
            f"experiment={arguments.paper}`, merge them, and replicate with that output"
        )

    from experiments.analysis.results.loading import Results, read
    from experiments.analysis.tables import formats
    from experiments.execution.running import run_sweep
    from experiments.replication import paper as papers
    from experiments.replication import reporting
    from experiments.replication.verdicts import Judge

    paper = papers.read(sweep, list(map(str, experiment.overlay["variants"] or {})))
    notes = []
    if changed := [text for text in arguments.overrides if _changes_trials(text)]:
        notes.append(f"With {' '.join(changed)} the settings are no longer the experiment's own.")
        paper = paper.deviating()

    if arguments.dry_run:
        from experiments.execution.dry_run import estimate

        print(estimate(sweep))
        return 0
    outcome = run_sweep(sweep, arguments.command_line)
    tell("Measuring the claims and drawing the figures.")
    ids = {configuration.id for configuration, _ in sweep.plan}
    groups = {group.id: group for group in read(sweep.output).groups if group.id in ids}
    judge = Judge(groups)
    claims = reporting.Verdicts(list(map(judge.finding, paper.claims)), groups)
    own = reporting.Verdicts(list(map(judge.finding, paper.own_experiments)), groups, own=True)
    notes += reporting.remarks(paper, [*claims.findings, *own.findings])
    results = Results(list(groups.values()))
    page = reporting.write(paper, claims, own, results, notes, sweep.output)

    shown = (verdicts for verdicts in (claims, own) if verdicts.findings)
    print(*(f"{formats.as_text(one.table())}\n\n{one.tally()}" for one in shown), sep="\n\n")
    tell(*notes, f"The report is {page}.")
    return 1 if outcome.failed else 0


def _changes_trials(override: str) -> bool:
    key = override.lstrip("+~").partition("=")[0]
    return key.partition(".")[0] in ("algorithm", "env", "env_defaults", "problems", "solved")
