"""The saved learner: a NumPy `.npz` archive without pickles, whose `header` is JSON.

It holds what was learnt and where the random stream stands. The index, the table of duplicates and
the deletion tickets follow from those, so they are free to change without a new format.
"""

import json
import operator
import os
import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xcs import environments, user_code
from xcs.encoding import packing
from xcs.environments import Environment
from xcs.installation.version import RESULTS_VERSION
from xcs.kernel.agent import COUNTERS
from xcs.kernel.rules import intervals
from xcs.kernel.rules.extra_state import EXTRAS, extras_in_use
from xcs.kernel.rules.model import model_columns
from xcs.kernel.rules.rule import FREE, ORIGINS, RULE
from xcs.kernel.trial import populating
from xcs.kernel.trial.curves import MOST_ROWS
from xcs.kernel.trial.loop import TrialState
from xcs.own_operators.own_measure import Measured
from xcs.parameters import Parameters
from xcs.presets import suitability
from xcs.state import arguments, building, compilation
from xcs.user_code import Code

# 2 adds parameters, environments and the rules' models and evidence, so 1 needs no migration.
# 3 adds a data set's groups, times and balance, and its outline, which can stand in for its rows.
FORMAT_VERSION = 3

File = str | os.PathLike[str] | IO[bytes]

_NUMBERS = {
    "agent": ("steps", *COUNTERS),
    "agent.rng": ("state",),
    "agent.population": (
        *("n_slots", "n_free", "generation", "time", "problem", "numerosity"),
        *("total_fitness", "total_prediction", "total_error", "total_generality"),
    ),
    "agent.population.lottery": ("ceiling",),
    "curves": ("n_rows", "interval", "exploit_problems", "performance_total", "capped_problems"),
}


class Saved(NamedTuple):
    trial: TrialState
    parameters: Parameters
    environment: Environment
    seed: int
    measured: Measured


def save(file: File, saved: Saved) -> None:
    trial, parameters, env, seed, measured = saved
    header = {
        "format_version": FORMAT_VERSION,
        "results_version": RESULTS_VERSION,
        "parameters": {k: v for k, v in vars(parameters).items() if v or not k.startswith("own")},
        "environment": env.to_dict(),
        "seed": seed,
        "state": {
            path: {name: getattr(operator.attrgetter(path)(trial), name) for name in names}
            for path, names in _NUMBERS.items()
        },
        "void_lottery": trial.agent.population.lottery.is_void,
        "measured": measured,
    }
    population = trial.agent.population
    arrays: dict[str, Any] = _arrays(trial) | {
        "header": np.frombuffer(json.dumps(header, default=Code.to_dict).encode(), np.uint8),
        "conditions": population.conditions[: population.n_slots],
    }
    for one in extras_in_use(trial.agent.settings).values():
        arrays[one.saved_as] = arrays[one.saved_as].astype(one.kind)
    if not isinstance(file, str | os.PathLike):
        np.savez(file, **arrays)
        return
    # A file that is there already stays whole until the new one is.
    partial = Path(f"{os.fspath(file)}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as stream:
            np.savez_compressed(stream, **arrays)
        partial.replace(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(file)) from None
    finally:
        partial.unlink(missing_ok=True)


def load(file: File, run_code: bool) -> Saved:
    compilation.load_populating()  # here, so that its failure isn't blamed on the file
    with Path(file).open("rb") if isinstance(file, str | os.PathLike) else nullcontext(file) as f:
        name = getattr(f, "name", "This file")
        try:
            with np.lib.npyio.NpzFile(f) as archive, np.errstate(all="ignore"):
                header = json.loads(archive["header"].tobytes())
                saved, version = _read(archive, header, run_code), header["results_version"]
        except TimeoutError:  # of the wait for another process's compiling
            raise
        except Exception as error:  # a damaged archive raises a dozen kinds, OSError among them
            raise ValueError(f"{name} can't be loaded as a learner: {error}") from error
    if version != RESULTS_VERSION:
        warnings.warn(
            f"{name} was saved by version {version} of the engine's results, and this is version "
            f"{RESULTS_VERSION}: it may not go on as the original would have.",
            stacklevel=3,
        )
    return saved


def _read(archive: Any, header: Any, run_code: bool) -> Saved:
    if header["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise ValueError(f"its format, {header['format_version']}, is from a later xcslab")
    if run_code:
        user_code.trust(header)
    parameters = Parameters.from_stored(header["parameters"])
    env = environments.from_dict(header["environment"]).recalling(parameters.recall)
    suitability.check_fit(parameters, env)
    seed = arguments.checked("seed", header["seed"])
    trial = building.empty_trial(parameters, env, seed)
    for path, names in _NUMBERS.items():
        for name in names:
            setattr(operator.attrgetter(path)(trial), name, header["state"][path][name])
    for name, target in _arrays(trial).items():
        stored = archive[name]
        if name == "curves":  # Those that were added since it was saved have no past.
            target[:] = np.nan
            target = target[:, : stored.shape[1]]
        if stored.shape != target.shape:
            raise ValueError(f"its {name} has the wrong size")
        np.copyto(target, stored, casting="safe")
    conditions = np.ascontiguousarray(archive["conditions"], np.int64)
    _check(trial, conditions)
    trial.agent.population.lottery.is_void = bool(header.get("void_lottery"))
    populating.restore(trial.agent, conditions)
    measured = {
        int(problems): {name: float(value) for name, value in dict(values).items()}
        for problems, values in dict(header.get("measured", {})).items()
    }
    return Saved(trial, parameters, env, seed, measured)


def _arrays(trial: TrialState) -> dict[str, NDArray[Any]]:
    """Views of the arrays that are saved, as far as they are in use."""
    population, curves = trial.agent.population, trial.curves
    rules, births = population.rules[: population.n_slots], population.births[: population.n_slots]
    extras = population.extras[: population.n_slots]
    return {
        **{k: v for one in trial.agent.extensions for k, v in one.saved(trial.agent).items()},
        **{one.saved_as: extras[:, at] for at, one in extras_in_use(trial.agent.settings).items()},
        **{name: extras[:, at] for name, at in model_columns(trial.agent.settings).items()},
        **{name: rules[name] for name in RULE.names or ()},
        "born": births["problem"],
        "origin": births["origin"],
        "free_slots": population.free_slots[: population.n_free],
        "curves": curves.rows[: curves.n_rows],
        "recent_scores": curves.recent_scores,
        "recent_errors": curves.recent_errors,
    }


def _check(trial: TrialState, conditions: packing.Words) -> None:
    """Refuse a state that the kernel, which checks no index, could crash or hang on."""
    population, settings, curves = trial.agent.population, trial.agent.settings, trial.curves
    rules = population.rules[: population.n_slots]
    is_free = rules["generation"] == FREE
    live = rules[~is_free]
    free_slots = np.sort(population.free_slots[: population.n_free])
    estimates = np.stack([live["prediction"], live["prediction_error"], live["time_stamp"]])
    origins, born = population.births["origin"], population.births["problem"]
    counts = [getattr(trial.agent, name) for name in _NUMBERS["agent"]]
    counts += [population.generation, population.time, curves.exploit_problems]
    counts += [curves.capped_problems]
    most_fitness = 2 if settings.credit == "accuracy" else 1e100
    checks = {
        "slots": conditions.shape == (population.n_slots, settings.n_words)
        and 0 <= population.n_slots <= len(population.conditions)
        and len(free_slots) == population.n_free
        and np.array_equal(free_slots, np.flatnonzero(is_free))
        and np.all(live["generation"] <= population.generation),
        "conditions": conditions.ndim == 2
        and np.all(packing.unpack(conditions, settings.n_symbols) < 3)
        and not np.any(conditions[:, settings.first_interval :] & ~intervals.MARGINS),
        "actions": np.all(live["action"] < settings.n_external * settings.n_internal),
        "numerosities": np.all(live["numerosity"] > 0)
        and live["numerosity"].sum() == population.numerosity <= settings.population_size,
        "estimates": np.all(np.abs(estimates) < 1e100)
        and np.all((live["fitness"] > 0) & (live["fitness"] < most_fitness))
        and np.all((live["set_size"] > 0.5) & (live["set_size"] < settings.population_size + 1))
        and np.all((live["experience"] >= 0) & (live["matches"] >= 0))
        and np.isclose(live["fitness"].sum(), population.total_fitness, atol=1e-3)
        and abs(population.total_prediction) + abs(population.total_error) < 1e100
        and 0 <= population.lottery.ceiling < 2 * most_fitness,
        "births": np.all((origins >= 0) & (origins < len(ORIGINS)) & (born >= 0) & (born < 2**53)),
        "extra numbers": np.all(np.abs(population.extras[:, : len(EXTRAS)]) < 2**53)
        and np.all(np.abs(population.extras) < 1e100),
        "curves": curves.interval > 0
        and 0 <= curves.n_rows == population.problem // curves.interval < MOST_ROWS
        and np.all(np.diff(curves.rows[: curves.n_rows, 0], prepend=0) == curves.interval),
        "counts": all(0 <= count < FREE // 2 for count in counts),
    }
    _require(checks)
    for extension in trial.agent.extensions:
        _require(extension.checks(trial.agent, conditions))


def _require(checks: dict[str, Any]) -> None:
    for what, is_sound in checks.items():
        if not is_sound:
            raise ValueError(f"its {what} are damaged")
