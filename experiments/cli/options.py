"""Arguments that several commands take."""

import argparse
import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import tracking
from experiments.analysis.results import versions
from experiments.execution import causes
from experiments.text import tell
from tracking import merging

_MOST_EXPLAINED = 20


def add_folder(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a results folder or a bundle")


def add_folders(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folders", type=Path, nargs="+", metavar="DIR", help="results folders or bundles"
    )


def add_versions(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--all-versions",
        action="store_true",
        help="include the trials of earlier versions of your code or data",
    )


@contextlib.contextmanager
def opened(arguments: argparse.Namespace) -> Iterator[tracking.Folder]:
    """The folder that `add_folder` asked for, once its warnings have been printed."""
    with tracking.opened(arguments.folder) as folder, as_one([folder], arguments) as shown:
        yield shown


@contextlib.contextmanager
def each_opened(paths: Sequence[Path]) -> Iterator[list[tracking.Folder]]:
    with contextlib.ExitStack() as stack:
        distinct = {path.resolve(): path for path in paths}.values()
        yield [stack.enter_context(tracking.opened(path)) for path in distinct]


@contextlib.contextmanager
def as_one(
    folders: Sequence[tracking.Folder], arguments: argparse.Namespace
) -> Iterator[tracking.Folder]:
    """The folders' trials together, with warnings printed. Several lose their curves and rules."""
    with contextlib.ExitStack() as stack:
        folder = folders[0]
        if len(folders) > 1:
            for each in folders:
                tell(*(one for one in each.warnings if one != each.unmerged_warning))
            folder, conflicts = stack.enter_context(merging.joined(folders))
            name_conflicts(conflicts)
        if "all_versions" in arguments:
            folder = versions.chosen(folder, arguments.all_versions)
        name = "This set of folders" if len(folders) > 1 else str(folder.path)
        for warning in folder.warnings:
            tell(warning.replace(str(folder.path), name))
        yield folder


def name_conflicts(conflicts: Sequence[merging.Conflict]) -> None:
    for number, (kept_from, kept, dropped_from, dropped) in enumerate(conflicts):
        label = kept_from.label(kept.configuration)
        lines = [
            f"Trial {kept.id} ({label}, seed {kept.seed}) has the digest "
            f"{kept.results.get('digest')} in {kept_from.path}, which is used, but "
            f"{dropped.results.get('digest')} in {dropped_from.path}."
        ]
        if number < _MOST_EXPLAINED:
            first = causes.Circumstances.recorded(kept_from, kept)
            second = causes.Circumstances.recorded(dropped_from, dropped)
            spec = kept_from.configurations[kept.configuration].spec
            lines += causes.explained(first, second, spec)
        tell("\n  ".join(lines))


def add_where(parser: argparse.ArgumentParser) -> None:
    """The option whose values `Results.select` takes."""
    parser.add_argument(
        "--where",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="only the configurations with this setting, or with one of a list",
    )


def add_data(parser: argparse.ArgumentParser) -> None:
    """The option whose values `data_files.supply` takes."""
    parser.add_argument(
        "--data",
        action="append",
        default=[],
        metavar="FILE",
        help="a data set that a bundle has only the hash of; may be repeated",
    )


def add_label(parser: argparse.ArgumentParser) -> None:
    """The option whose values `Results.renamed` takes."""
    parser.add_argument(
        "--label",
        action="append",
        default=[],
        metavar="OLD=NEW",
        help="rename a configuration or a part of its label, as in 'xcs=Standard XCS'",
    )


def add_uri(parser: argparse.ArgumentParser) -> None:
    """The option that names a store."""
    parser.add_argument(
        "--uri",
        help="sqlite:///FILE or http://HOST; default: MLFLOW_TRACKING_URI, or else your own store",
    )
