"""Print one CSV row for each trial of results folders or bundles."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import tracking
from experiments.cli import options
from experiments.trials import solved_at
from tracking.records import last_line
from xcs.budgets import UNITS
from xcs.environments import MEASURES
from xcs.measures import TIMES_TO_SOLVE, TO_SOLVE, WHOLE_RUN, whole_run

# Other programs rely on these names and their order.
_MEASURES = (
    "problems",
    "steps",
    "cpu_seconds",
    "performance",
    "system_error",
    "macroclassifiers",
    "digest",
)
_WHERE_MEASURED = (
    *MEASURES.of_policy,
    *(one.name for one in MEASURES.particular),
    *TIMES_TO_SOLVE,
    *MEASURES.main,
)
_WHERE = ("node", "processor")


def add_arguments(parser: ArgumentParser) -> None:
    options.add_folders(parser)
    options.add_versions(parser)
    parser.add_argument(
        "--all",
        action="store_true",
        help="add every other result, the node, and any error",
    )


def main(arguments: Namespace) -> int:
    with options.each_opened(arguments.folders) as each, options.as_one(each, arguments) as folder:
        tracking.write_csv(sys.stdout, _rows(folder, arguments.all))
    return 0


def _rows(folder: tracking.Folder, everything: bool) -> Iterator[list[Any]]:
    found = folder.result_names()
    measures = list(dict.fromkeys([*_MEASURES, *(n for n in _WHERE_MEASURED if n in found)]))
    if everything:
        measures += [name for name in found if name not in measures] + [WHOLE_RUN, "error"]
        measures += [name for name in _WHERE if name not in measures]
    swept = [key for key in folder.swept if key not in measures]
    if "steps" in folder.swept:  # A trial's own steps pass its budget by a few.
        swept.append("budget")
    rows: dict[str, list[list[Any]]] = {key: [] for key in folder.configurations}
    for trial in folder.trials():
        settings = folder.configurations[trial.configuration].settings
        error = trial.error and last_line(trial.error)
        values: dict[str, Any] = {
            **{unit: settings.get(unit) for unit in UNITS},
            **(_where(trial) if everything else {}),
            **trial.results,
            "error": error,
        }
        if TO_SOLVE in values:
            values[TO_SOLVE] = solved_at(folder.configurations[trial.configuration].spec, values)
        values[WHOLE_RUN] = whole_run(trial.results)
        settings = {**settings, "budget": settings.get("steps", "")}
        chosen = ["null" if (v := settings.get(key, "")) is None else v for key in swept]
        row = [trial.id, trial.seed, *chosen, trial.status, *map(values.get, measures)]
        rows[trial.configuration].append(row)
    yield ["trial", "seed", *swept, "status", *measures]
    for group in rows.values():
        yield from sorted(group, key=lambda row: row[1])


def _where(trial: tracking.Trial) -> dict[str, str]:
    return {
        name: "; ".join(dict.fromkeys(each[name] for each in trial.machines if name in each))
        for name in _WHERE
    }
