"""A sweep as it was submitted, which its jobs run whatever has become of the user's files."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path

from experiments.settings import ExecutorSettings
from experiments.sweep import reuse, shards
from experiments.sweep.composer import Composer
from experiments.sweep.planning import Sweep
from tracking import Configuration
from tracking.storage import inputs
from xcs import user_code

_OF_THE_JOB = ("output=", "shard=", "executor.address=")


def as_text(sweep: Sweep) -> str:
    """Its large values are left to the results folder."""
    plan = [
        (vars(one) | {"spec": inputs.store(sweep.output, one.spec)}, list(seeds))
        for one, seeds in sweep.plan
    ]
    return json.dumps(
        vars(sweep) | {"plan": plan, "output": None, "executor": vars(sweep.executor)}
    )


def read(path: Path, words: Sequence[str]) -> Sweep:
    """The job's share of it, with the folder and the cluster that the job's `words` name."""
    stored, folder = json.loads(path.read_bytes()), path.parents[1]
    axes = Composer(None).axes(word for word in words if word.startswith(_OF_THE_JOB))
    job = {key: str(axis[0]) for key, axis in axes.items() if isinstance(axis, tuple)}
    plan = []
    for one, seeds in stored["plan"]:
        spec = inputs.restore(folder, one["spec"], {})
        user_code.trust(spec)
        plan.append((Configuration(**one | {"spec": spec}), seeds))
    executor = ExecutorSettings(**stored["executor"] | {"address": job.get("executor.address")})
    sweep = Sweep(**stored | {"plan": plan, "output": Path(job["output"]), "executor": executor})
    if "shard" in job:
        shard = shards.Shard.parse(job["shard"])
        share = shards.shares(plan, shard.among)[shard.number]
        sweep = dataclasses.replace(
            sweep, plan=share, config=sweep.config | {"shard": job["shard"]}
        )
    return reuse.reusing(sweep)
