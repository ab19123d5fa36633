"""Spares a command the searches for garbage among its libraries, a third of a short run's time."""

import atexit
import gc
import sys
from typing import Any


def spare_imports() -> None:
    """Modules last as long as the process. So what is made while they load is never searched."""
    n_modules = 0

    def before_a_search(phase: str, details: Any) -> None:
        nonlocal n_modules
        if phase == "start" and n_modules != len(sys.modules):
            n_modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(before_a_search)
    atexit.register(gc.freeze)  # Python would search all that is left several times as it exits.
