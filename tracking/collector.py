"""Spares a command the searches for garbage among its libraries, a third of a short run's time."""

import atexit
import gc
import sys


class _AtEachImport:
    """It finds no module. A callback of the collector would be simpler, but swallows Ctrl-C."""

    n_modules = 0

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if self.n_modules != len(sys.modules):
            self.n_modules = len(sys.modules)
            gc.freeze()


def spare_imports() -> None:
    """Modules last as long as the process. So what is made while they load is never searched."""
    sys.meta_path.insert(0, _AtEachImport())
    atexit.register(gc.freeze)  # Python would search all that is left several times as it exits.
