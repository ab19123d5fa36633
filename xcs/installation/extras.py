"""The optional dependencies."""

import importlib
from types import ModuleType


class MissingExtra(ImportError):
    """An optional dependency isn't installed. The message has the command that installs it."""


def require(module: str) -> ModuleType:
    """Import a module such as `gymnasium`, which has an extra of its name."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise MissingExtra(f"This needs {module}: pip install 'xcslab[{module}]'") from None
