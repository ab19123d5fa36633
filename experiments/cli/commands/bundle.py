"""Pack a results folder into one small zip file, from which anyone can verify it.

The bundle has every configuration with its maps and code, each trial's results and digest, and
the provenance without user names, host names or absolute paths. Of a data set it has only a hash.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import tracking
from experiments.analysis.results import versions
from experiments.cli.options import add_versions
from experiments.errors import Refused
from experiments.text import tell
from tracking.storage.inputs import table_hash
from tracking.views import View


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a results folder")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: DIR.zip")
    parser.add_argument("--full", action="store_true", help="with the curves and populations")
    parser.add_argument("--with-data", action="store_true", help="with every row of your data sets")
    parser.add_argument("--force", action="store_true", help="replace FILE if it exists")
    add_versions(parser)


def main(arguments: Namespace) -> int:
    folder = tracking.Folder(arguments.folder)
    if not arguments.all_versions:
        # As one view, since a bundle drops the paths that tell two files of one name apart.
        latest = versions.chosen(folder)
        folder = latest if latest is not folder else View(folder, folder.configurations.values())
    target = arguments.output or Path(f"{folder.path.resolve()}.zip")
    if target.is_dir() or not target.parent.is_dir():
        raise Refused(f"--output: {target} must name a file in a folder that exists")
    if target.exists() and not arguments.force:
        raise Refused(f"{target} exists; --force replaces it")
    tell(*folder.warnings)
    tracking.bundle(folder, target, arguments.full, arguments.with_data)
    specs = (one.spec.get("environment", {}) for one in folder.configurations.values())
    if not arguments.with_data and any(map(table_hash, specs)):
        tell(
            "Your data, and the rules learnt from them, are left out. Whoever has the file gives "
            "it with --data; --with-data would put it in."
        )
    done, failed, missing = folder.total()
    size = target.stat().st_size / 1000
    tell(
        f"{done:,} done, {failed:,} failed, {missing:,} missing; {size:,.0f} kB. "
        "`xcslab verify FILE` checks it."
    )
    print(target)
    return 0
