"""What is recorded: the results folder, its provenance, and its mirror in MLflow."""

from tracking.bundles import bundle, opened
from tracking.folder import Folder
from tracking.mirroring.analysis import Analysis
from tracking.mirroring.live import Mirror
from tracking.mirroring.server import ui
from tracking.mirroring.target import RUNS, TrackingError
from tracking.mirroring.transfer import download, track
from tracking.origin import provenance
from tracking.records import Configuration, Counts, FolderError, Trial, WriteError
from tracking.spreadsheet import write_csv
from tracking.writer import Writer

__all__ = [
    "RUNS",
    "Analysis",
    "Configuration",
    "Counts",
    "Folder",
    "FolderError",
    "Mirror",
    "TrackingError",
    "Trial",
    "WriteError",
    "Writer",
    "bundle",
    "download",
    "opened",
    "provenance",
    "track",
    "ui",
    "write_csv",
]
