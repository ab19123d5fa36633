"""Run a sweep under Slurm, as one job or as a job array.

  xcslab submit env=mux70 seeds=1000 output=results/big --nodes 4 --cores 32 --time 12:00:00
  xcslab submit env=mux70 seeds=1000 output=results/big --array 100%10 --time 2:00:00

The overrides are those of `xcslab run`. A job that meets its time limit goes on by itself, and the
same command submits whatever is neither done nor queued.
"""

import argparse
import shlex
from pathlib import Path

from experiments.errors import Refused
from experiments.text import tell

_PATIENCE = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="as for `xcslab run`")
    add("-cd", "--config-dir", type=Path, metavar="DIR", help="as for `xcslab run`")
    add("--partition", metavar="NAME", help="default: the cluster's")
    add("--nodes", type=int, default=1, metavar="N", help="how many machines; default: 1")
    add("--cores", type=int, default=1, metavar="N", help="on each of them; default: 1")
    add("--time", help="the limit, as MINUTES, HOURS:MM:SS or DAYS-HOURS; default: the partition's")
    add("--mem", metavar="SIZE", help="on each machine, as in 8G, or none; default: an estimate")
    add("--array", metavar="N", help="cut the sweep into N jobs; N%%M lets only M run at once")
    add(
        "--sbatch",
        action="append",
        default=[],
        metavar="OPTION",
        help="a further option of sbatch, as in --sbatch account=lab --sbatch qos=low",
    )
    add(
        "--patience",
        type=int,
        default=_PATIENCE,
        metavar="SECONDS",
        help=f"how long the nodes may take to join Ray; default: {_PATIENCE}",
    )
    add("--print", action="store_true", help="only show the job script")


def main(arguments: argparse.Namespace) -> int:
    from experiments.api.running import planned
    from experiments.slurm import memory, places
    from experiments.slurm.scripts import Array, Request
    from experiments.slurm.submission import Submission
    from experiments.sweep import shards

    for flag in ("nodes", "cores", "patience"):
        if (value := getattr(arguments, flag)) < 1:
            raise Refused(f"--{flag}: must be at least 1, not {value}")
    array = None if arguments.array is None else Array.parse(arguments.array)
    sweep = planned(arguments.overrides, arguments.config_dir)
    if "shard" in sweep.config:
        raise Refused("shard: `xcslab submit --array N` cuts the sweep into shards by itself")
    if sweep.executor.address:
        raise Refused("executor.address: the job starts a Ray cluster of its own")
    if sweep.executor.kind == "inline" and arguments.nodes * arguments.cores > 1:
        raise Refused("executor: inline would use only one of the job's cores")
    most = min(shards.MOST, sum(len(seeds) for _, seeds in sweep.plan))
    if array and array.size > most:
        raise Refused(f"--array: this sweep can have at most {most:,} shards")

    nodes, cores = arguments.nodes, arguments.cores
    request = Request(
        partition=arguments.partition,
        nodes=nodes,
        cores=cores,
        time=arguments.time,
        mem=memory.to_ask_for(arguments.mem, arguments.sbatch, sweep, nodes, cores),
        further=arguments.sbatch,
        patience=arguments.patience,
    )
    words = list(arguments.overrides)
    if arguments.config_dir:
        words.append(f"--config-dir={arguments.config_dir}")
    submission = Submission(sweep, words, request, array)
    if arguments.print:
        print(submission.scripts()["job.sh"], end="")
        if array:
            merge = places.merge_command(submission.output)
            tell(f"When its tasks have ended, run: xcslab {merge}")
        return 0
    try:
        news = submission.send(arguments.command_line)
    except ChildProcessError as error:
        if not request.mem or "memory" not in str(error).lower():
            raise
        advice = f"The job asked for {request.mem} on each node, which --mem changes."
        raise ChildProcessError(f"{error}. {advice}") from None
    folder = shlex.quote(str(sweep.output))
    if not news:
        print(f"{sweep.output} has every trial already, so nothing was submitted.")
        return 0
    print(*news)
    print(f"The queue:   squeue --all --name={places.job_name(sweep.output)}")
    print(f"The trials:  xcslab status {folder}")
    print(f"The logs:    tail -f {shlex.quote(str(sweep.output / places.JOBS))}/*.log")
    if sweep.tracking and not submission.mirror:
        name = sweep.tracking["experiment"]
        track = f"xcslab track {folder}" + (f" --experiment {shlex.quote(name)}" if name else "")
        tell(f"Afterwards, `{track}` copies the results to MLflow.")
    return 0
