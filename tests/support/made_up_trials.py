"""Made-up trials, for the tests that need no engine."""

import numpy as np

import tracking


def provenance(source_hash="aaaa"):
    return {"command": ["xcslab", "run"], "config": {}, "source_hash": source_hash}


def configuration(name="a", spec=None, **settings):
    settings = {key.replace("__", "."): value for key, value in settings.items()}
    return tracking.Configuration(
        name,
        {"algorithm": "xcs", "env": "mux6", "problems": 200} | settings,
        spec or {"environment": {"kind": "mux"}},
    )


def trial(name="a", seed=0, **results):
    random = np.random.default_rng(seed)
    performance = np.linspace(0.5, 0.9, 4) + random.random(4) / 10
    return tracking.Trial(
        f"{name}{seed:05}",
        name,
        seed,
        {
            "problems": 200,
            "steps": 200,
            "cpu_seconds": 0.01,
            "performance": float(performance[-1]),
            "system_error": 0.1,
            "macroclassifiers": 2,
            "digest": f"digest{seed}",
        }
        | results,
        {"problems": np.arange(50, 250, 50), "performance": performance},
        {
            "condition": np.array(["01#1##", "11###0"]),
            "action": np.array([1, 0], np.int32),
            "prediction": random.random(2) * 1000,
        },
    )


def failure(name="a", seed=0, error="Traceback\nValueError: no luck"):
    return tracking.Trial(f"{name}{seed:05}", name, seed, error=error)


def write(path, configurations, seeds=range(3), named=(), source_hash="aaaa"):
    with tracking.Writer(path, provenance(source_hash)) as writer:
        writer.plan([(each, seeds) for each in configurations], named)
        for each in configurations:
            for seed in seeds:
                writer.add(trial(each.id, seed))
    return tracking.Folder(path)


def plain(trial):
    """A trial in a form that `==` compares."""
    tables = [
        {name: values.tolist() for name, values in table.items()}
        for table in (trial.curves, trial.rules)
    ]
    return trial.id, trial.configuration, trial.seed, trial.results, trial.error, tables
