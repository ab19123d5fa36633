"""From a folder to a store, and back."""

import dataclasses
import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tracking.addresses import public_record
from tracking.folder import Folder
from tracking.mirroring import connection
from tracking.mirroring.analysis import NO_ANALYSIS, Analysis
from tracking.mirroring.live import progress_bar
from tracking.mirroring.target import Store, TrackingError
from tracking.records import Columns, Configuration, Trial
from tracking.storage.layout import FORMAT
from tracking.writer import Writer


class Tracked(NamedTuple):
    """Where a folder's runs are, and how many of them had to be written."""

    experiment: str
    experiment_id: str
    written: int


def track(
    folder: Folder,
    uri: str | None = None,
    experiment: str | None = None,
    runs: str = "auto",
    analysis: Analysis = NO_ANALYSIS,
) -> Tracked:
    """Bring a store up to date with a folder. The arguments are those of `Mirror`."""
    from tracking.mirroring.sync import Sync, exclusive

    store = Store.of(uri)
    with (
        exclusive(folder, store),
        connection.errors_in_one_line(store),
        progress_bar() as advance,
        Sync(folder, store, experiment, runs, analysis) as sync,
    ):
        sync.update(True, advance)
    return Tracked(sync.experiment.name, sync.experiment.experiment_id, sync.runs.written)


def download(experiment: str, into: str | os.PathLike[str], uri: str | None = None) -> Folder:
    """Read an experiment back as a results folder. It lacks only the large input files."""
    from tracking.mirroring import content, runs

    store = Store.of(uri)
    with tempfile.TemporaryDirectory() as directory, connection.errors_in_one_line(store):
        if store.file and not store.file.exists():
            raise TrackingError(f"There is no MLflow store at {store}.")
        client = connection.connect(store)
        found = client.get_experiment_by_name(experiment)
        if found is None:
            names = ", ".join(each.name for each in client.search_experiments(max_results=20))
            raise TrackingError(f"{store} has no experiment {experiment!r}. It has: {names}.")
        places: list[Path] = []
        for run in connection.search(client, found.experiment_id, f"tags.`{runs.STATE}` != ''"):
            tags = run.data.tags
            is_one = runs.TRIAL not in tags and not tags[runs.CONFIGURATION].startswith(
                runs.SEVERAL
            )
            if is_one and run.info.status in runs.WHOLE:
                place = Path(directory, str(len(places)))
                place.mkdir()
                present = {each.path for each in client.list_artifacts(run.info.run_id)}
                for name in {content.RECORD, *present.intersection(content.TABLES.values())}:
                    client.download_artifacts(run.info.run_id, name, str(place))
                places.append(place)
        if not places:
            raise TrackingError(f"The experiment {experiment!r} has no finished run of xcslab's.")
        _assemble(places, Path(into))
    return Folder(into)


def _assemble(places: list[Path], into: Path) -> None:
    """Replay each invocation, so that every trial keeps its provenance."""
    from tracking.mirroring import content

    shares: dict[str, list[tuple[Path, dict[str, Any], int]]] = {}
    records = {place: json.loads((place / content.RECORD).read_bytes()) for place in places}
    # The runs are in the order of their results, and a folder is in the order of planning.
    for place, record in sorted(records.items(), key=lambda each: each[1].get("planned", [])):
        if record["format"] > FORMAT:
            raise TrackingError("A newer xcslab wrote this experiment: upgrade yours.")
        known = {each.pop("number"): each for each in record["invocations"]}
        for number in sorted({trial["invocation"] for trial in record["trials"]}):
            provenance = public_record(known.get(number, {}))
            provenance.pop("ended", None)
            shares.setdefault(json.dumps(provenance), []).append((place, record, number))
    for provenance, parts in shares.items():
        with Writer(into, json.loads(provenance)) as writer:
            for place, record, number in parts:
                configuration = Configuration(**record["configuration"])
                writer.plan([(configuration, record["seeds"])], record["swept"])
                tables = {k: dict(_split(place / name)) for k, name in content.TABLES.items()}
                for trial in (Trial(**each) for each in record["trials"]):
                    if trial.invocation == number:
                        own: Any = {k: table.get(trial.id, {}) for k, table in tables.items()}
                        writer.add(dataclasses.replace(trial, **own))


def _split(path: Path) -> Iterator[tuple[str, Columns]]:
    import pandas as pd

    if path.exists():
        for trial, rows in pd.read_parquet(path).groupby("trial"):
            kept = rows.drop(columns=["trial", "seed"])
            yield str(trial), {str(name): values.to_numpy() for name, values in kept.items()}
