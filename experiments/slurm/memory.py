"""How much memory a job asks for on each of its nodes.

The figures are rounded up from peaks of resident memory. Pages that processes share count for each
of them, as they do on clusters that go by polling. A worker took up to 400 MB, or 460 MB while it
compiled. In a full random population, a rule took 1.5 kB with 20 bits, 5 kB with 264 bits, and
15 kB with 50 real inputs. A table took 90 bytes a cell.
"""

import math
from collections.abc import Sequence

import xcs
from experiments import trials
from experiments.errors import Refused
from experiments.sweep.planning import Sweep

_MB = 2**20
# The job's own processes, with MLflow's.
_JOB = 1000 * _MB
# Ray's helper processes, and the one that compiles. The first of several nodes has two such sets.
_RAY = 1000 * _MB
_WORKER = 500 * _MB
_TRIAL = 2_000
# A rule takes most while it is written out as text.
_RULE, _BIT, _OTHER_INPUT, _WEIGHT = 2_000, 20, 400, 200
# Least squares keeps a number for each pair of weights, and a checkpoint copies them twice.
_COPIES = 3
_PAIR_OF_WEIGHTS = _COPIES * 8
# For each step that replay remembers, besides its inputs and its mask.
_STEP = 40
# For each character of a stored environment, which may hold a table.
_STORED = 12


def to_ask_for(
    typed: str | None, further: Sequence[str], sweep: Sweep, nodes: int, cores: int
) -> str | None:
    """The value of sbatch's `--mem`. Slurm refuses one beside another option for memory."""
    names = {option.removeprefix("--").partition("=")[0] for option in further}
    if others := names & {"mem", "mem-per-cpu", "mem-per-gpu"}:
        if typed:
            raise Refused(f"--mem: can't go with --sbatch {min(others)}")
        return None
    return None if typed == "none" else typed or f"{_estimate(sweep, nodes, cores)}M"


def _estimate(sweep: Sweep, nodes: int, cores: int) -> int:
    # Configurations with the same environment share one stored copy of it.
    specs = {id(one.spec["environment"]): one.spec for one, _ in sweep.plan}
    envs = {key: trials.environment(spec) for key, spec in specs.items()}
    tables = [_STORED * len(repr(spec["environment"])) for spec in specs.values()]
    learner = max(
        _learner(trials.parameters(one.spec), envs[id(one.spec["environment"])])
        for one, _ in sweep.plan
    )
    total = _JOB + sum(tables) + _TRIAL * sum(len(seeds) for _, seeds in sweep.plan)
    total += cores * (_WORKER + max(tables) + learner)
    if nodes * cores > 1 or sweep.executor.kind == "ray":
        total += _RAY * min(nodes, 2)
    return 100 * math.ceil(total / _MB / 100)


def _learner(parameters: xcs.Parameters, env: xcs.Environment) -> int:
    env = env.recalling(parameters.recall)
    others = len(env.attributes) + env.n_intervals
    weights = parameters.n_terms(env)
    rule = _RULE + _BIT * env.n_bits + _OTHER_INPUT * others
    rule += _WEIGHT * weights
    if parameters.fitting == "rls":
        rule += _PAIR_OF_WEIGHTS * weights**2
    step = _COPIES * (_STEP + env.n_actions + env.n_bits // 4 + 8 * others)
    remembered = parameters.replay_memory if parameters.replays else 0
    return parameters.population_size * rule + remembered * step
