"""What a reader must know before trusting a page, and how to make its results again."""

import collections
import shlex
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from experiments.analysis.reports.page import Page
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.means import FEWEST_TO_RESAMPLE
from experiments.analysis.tables import formats
from experiments.text import counted, listed
from experiments.trials import changed_mechanisms
from tracking.records import last_line
from tracking.sweep import as_typed

_MOST_ERRORS = 3
_MOST_COMMANDS = 20


def caveats(results: Results) -> Iterator[str]:
    """Whatever makes these results less than a finished sweep of many seeds."""
    counts = [group.counts for group in results.groups]
    total = sum(sum(part.counts) for group in results.groups for part in group.parts)
    for folder in results.folders:
        yield from folder.warnings
        if folder.running:
            yield f"A sweep is still writing to {folder.path}."
    hashes = {frozenset(found) for folder in results.folders if (found := folder.source_hashes())}
    if len(hashes) > 1:
        yield "The folders come from different versions of the sources."
    if any(group.counts.done and not group.curves("problems").seeds for group in results.groups):
        yield "Some trials have no curves. A bundle holds them only if it is made with --full."
    environments = filter(None, (one for g in results.groups for one in (g.task, g.environment)))
    yield from dict.fromkeys(f"{note}." for env in environments for note in env.caveats())
    if key := next((key for key in ("version", "inputs") if key in results.swept), None):
        yield f"An input file has several versions here, and `{key}` says which."
    if missing := sum(count.missing for count in counts):
        yield (
            f"The sweep is unfinished: {missing:,} of {counted(total, 'trial')} have not run. "
            "Running its command again completes it."
        )
    if failed := sum(count.failed for count in counts):
        yield (
            f"{failed:,} of {counted(total, 'trial')} failed. They have no curve and no final "
            "value, so the means leave them out; in success rates they count against."
        )
    by_seeds = {
        "no finished trial": range(1),
        "one seed, so no interval: another seed may give quite another result": range(1, 2),
        f"fewer than {FEWEST_TO_RESAMPLE} seeds, too few for a bootstrap or a test: the means have "
        "Student's interval, and the other statistics none": range(2, FEWEST_TO_RESAMPLE),
    }
    # Folds are evidence of their own, however few the seeds are.
    judged = [g.counts for g in results.groups if len(g.parts) == 1 or not g.counts.done]
    for what, seeds in by_seeds.items():
        if number := sum(count.done in seeds for count in judged):
            yield f"{counted(number, 'configuration')} {'has' if number == 1 else 'have'} {what}."
    if blind := sum(int(np.isnan(group.values("performance")).sum()) for group in results.groups):
        yield f"{counted(blind, 'trial')} met no exploit problem, and so show no performance."
    if pooled := sum(len(group.sources) > 1 for group in results.groups):
        yield (
            f"Several folders hold {counted(pooled, 'configuration')}. The seeds are pooled, and "
            "a seed that ran twice counts once."
        )


def add_caveats(page: Page, results: Results) -> None:
    """The caveats, and the mechanisms that an environment's defaults changed."""
    for caveat in caveats(results):
        page.note(caveat)
    notes = {}
    for group in results.groups:
        if taken := group.configuration.spec.get("from_environment"):
            name = str(group.settings.get("variant") or group.settings["algorithm"])
            notes[changed_mechanisms(name, results.problem_name(group), taken)] = name
    if notes:
        names = listed(list(dict.fromkeys(notes.values())))
        with page.fold(f"Some settings of {names} were changed to suit the task"):
            for note in notes:
                page.text(f"{note}.")


def add_failures(page: Page, results: Results) -> None:
    """The failed trials, and a traceback for each of the commonest errors."""
    failed = [(g, t, str(t.error)) for g in results.groups for t in g.failures]
    if not failed:
        return
    page.heading("Failed trials")
    rows = pd.DataFrame(
        {
            "trial": trial.id,
            "configuration": results.label(group),
            "seed": trial.seed,
            "error": last_line(error)[:200],
        }
        for group, trial, error in failed
    )
    page.table("failed", rows, f"{counted(len(rows), 'trial')} failed.")
    tracebacks = dict(zip(rows["error"], (error for *_, error in failed), strict=True))
    for error, _ in collections.Counter(rows["error"]).most_common(_MOST_ERRORS):
        with page.fold(f"The traceback of {error}"):
            page.code(tracebacks[error])


def add_provenance(page: Page, results: Results, command: str | None = None) -> None:
    """The commands that repeat the results and the page, where they ran, and every setting."""
    page.heading("Provenance")
    origins = {source.folder: source.origin for group in results.groups for source in group.sources}
    runs = [(origin, each) for folder, origin in origins.items() for each in folder.invocations]
    commands = list(dict.fromkeys(shlex.join(e["command"]) for _, e in runs if e.get("command")))
    page.text("These commands made the results and this page.")
    if len(commands) > _MOST_COMMANDS:
        commands[_MOST_COMMANDS:] = [f"# and {len(commands) - _MOST_COMMANDS:,} more, in the table"]
    page.code("\n".join([*commands, command] if command else commands))
    facts = pd.DataFrame(
        {"run": number, "fact": fact, "value": value}
        for number, (origin, each) in enumerate(runs, 1)
        for fact, value in ({"folder": str(origin)} | _facts(each)).items()
    )
    caption = "Each time that a command wrote results."
    with page.fold("Where it ran, and with which versions"):
        page.table("provenance", facts, caption)
    with page.fold("Every setting"):
        page.table("settings", _settings(results), "Each key, with its values.", whole=True)
    configurations = pd.DataFrame(
        {
            "configuration": results.label(group),
            "id": part.id,
            **part.counts._asdict(),
            **{
                key: as_typed(group.settings[key]) for key in results.swept if key in group.settings
            },
        }
        for group in results.groups
        for part in group.parts
    )
    formats.as_written(configurations, results.swept)
    with page.fold("Every configuration"):
        page.table(
            "configurations", configurations, "Each with its trials, fold by fold if it has folds."
        )


def _facts(invocation: dict[str, Any]) -> dict[str, str]:
    git, versions = invocation.get("git") or {}, invocation.get("versions", {})
    edits = " with edits" if git.get("dirty") else ""
    facts = {
        "command": shlex.join(invocation.get("command", [])),
        "started": invocation.get("started"),
        "host": invocation.get("host"),
        "platform": " ".join(map(str, invocation.get("platform", {}).values())),
        "git commit": git and f"{git.get('commit')}{edits}",
        "hash of the sources": invocation.get("source_hash"),
        "versions": ", ".join(f"{name} {number}" for name, number in versions.items() if number),
    }
    return {fact: str(value) for fact, value in facts.items() if value}


def _settings(results: Results) -> pd.DataFrame:
    values: dict[str, dict[str, Any]] = collections.defaultdict(dict)
    for group in results.groups:
        for part in group.parts:
            for key, value in part.settings.items():
                values[key][repr(value)] = value
    return pd.DataFrame(
        {"key": key, "values": ", ".join(dict.fromkeys(map(as_typed, found.values())))}
        for key, found in values.items()
    )
