"""What a worker must share with its driver, to give the same results."""

import functools
import importlib.metadata
from pathlib import Path

from xcs.installation.version import source_hash

_ON_A_WORKER = ("execution/executors/worker.py", "trials.py", "folds.py")
_FOR_STORING = ("records.py", "storage/batches.py", "storage/segments.py")


@functools.cache
def version() -> str:
    """The release, and a hash of the sources that run on a worker: checkouts share a release."""
    patterns = [f"experiments/{name}" for name in _ON_A_WORKER]
    patterns += [f"tracking/{name}" for name in _FOR_STORING]
    ours = source_hash(*patterns, root=Path(__file__).parents[3])
    return f"xcslab {importlib.metadata.version('xcslab')}+{source_hash()[:8]}{ours[:8]}"
