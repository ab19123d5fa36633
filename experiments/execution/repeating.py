"""The command that runs some trials of a folder again."""

import argparse
import functools
import os
from collections.abc import Iterator, Sequence
from typing import Any

from experiments import settings
from experiments.sweep import config_groups
from experiments.text import quoted
from tracking import Folder, Trial
from tracking.sweep import as_typed
from xcs.budgets import UNITS

_GROUPS = ("algorithm", "env")
_MOST_NAMED = 100


def command(folder: Folder, trials: Sequence[Trial], is_superseded: bool = False) -> list[str]:
    """It has only the settings that someone chose, and writes to a results folder of its own.

    No override can name a function that had no file, or an earlier version of a file. Then it runs
    what the folder has stored.
    """
    keys = list(dict.fromkeys(trial.configuration for trial in trials))
    typed = folder.planner(keys[0]).get("command") or ["xcslab"]
    if is_superseded or typed[0] != "xcslab":
        named = [f"--trial={trial.id}" for trial in trials[:_MOST_NAMED]]
        return ["xcslab", "verify", os.path.relpath(folder.path), "--run-code", *named]
    every = [folder.configurations[key].settings for key in keys]
    words = ["xcslab", "run"]
    if any(every[0].get(group) not in _packaged(group) for group in _GROUPS):
        words += _config_dir(typed)
    others = ["env_defaults"] if every[0].get("env_defaults", "all") != "all" else []
    for key in dict.fromkeys([*_GROUPS, *folder.named, *others, *UNITS]):
        if key in every[0] and key not in ("variant", "inputs", "version"):
            # Settings hold a list as it is typed, so that needs no quotes.
            takes_list = key in settings.declared() and settings.declared()[key].takes_list
            values = map(as_typed if takes_list else _typed, (one[key] for one in every))
            words.append(f"{key}={','.join(dict.fromkeys(values))}")
    seeds = sorted({trial.seed for trial in trials})
    is_range = len(seeds) > 2 and seeds[-1] - seeds[0] == len(seeds) - 1
    words.append(
        f"seeds=range({seeds[0]},{seeds[-1] + 1})" if is_range else f"seeds={_typed(seeds)}"
    )
    name = trials[0].id[:8] + (f"-{len(trials)}" if len(trials) > 1 else "")
    return [*words, "tracking=none", f"output=results/again-{name}"]


@functools.cache
def _packaged(group: str) -> list[str]:
    return config_groups.options(group)


def _config_dir(typed: Sequence[str]) -> Iterator[str]:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("-cd", "--config-dir")
    if folder := parser.parse_known_args(typed)[0].config_dir:
        yield f"--config-dir={folder}"


def _typed(value: Any) -> str:
    is_word = isinstance(value, str) and value.lower() in ("true", "false", "null", "inf", "nan")
    if is_word:
        return f'"{value}"'
    return quoted(value) if isinstance(value, str) else as_typed(value)
