"""Whether a user's modules hold anything that they didn't have when they were loaded."""

import io
import pickle
import types
from typing import Any

from xcs.user_code.code import Code
from xcs.user_code.importing import Importer
from xcs.user_code.observing import PREFIX, Observer


def has_state(observer: Observer) -> bool:
    """Whether loading the observed code anew would lose something. In doubt, it would."""
    try:
        return any(_state(one) != _state(one.again()) for one in list(observer.importers))
    except Exception:  # such as a generator or an open file, which can't be compared
        return True


def _state(importer: Importer) -> bytes:
    _Describer(stream := io.BytesIO()).dump([_named(one) for one in importer.modules.values()])
    return stream.getvalue()


def _named(holder: Any) -> dict[str, Any]:
    """Without what Python itself keeps in a module or a class, and a class's own source."""
    return {
        name: value
        for name, value in vars(holder).items()
        if callable(value) or not (name.startswith(("__", "_abc_")) or isinstance(value, Code))
    }


class _Describer(pickle.Pickler):
    """Describes functions and classes by the data that they hold. Nothing is ever unpickled."""

    def reducer_override(self, value: Any) -> Any:
        if value is object:
            return NotImplemented
        if isinstance(value, types.ModuleType):
            return object, (), value.__name__
        if isinstance(value, type | types.FunctionType) and not value.__module__.startswith(PREFIX):
            return NotImplemented if isinstance(value, type) else (object, (), value.__name__)
        if isinstance(value, type):
            return object, (), _named(value)
        if isinstance(value, types.FunctionType):
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return object, (), (value.__defaults__, value.__kwdefaults__, vars(value), cells)
        if hasattr(type(value), "__get__"):  # a property, or a function that is cached or compiled
            return object, (), [getattr(value, "__wrapped__", None)]
        return NotImplemented
