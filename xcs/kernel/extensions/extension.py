"""What every extension is: a struct with its state, and a method for each seam that it uses."""

from typing import Any, ClassVar

from numpy.typing import NDArray

from xcs.kernel.agent import Agent
from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.hooks import signature_of
from xcs.kernel.compiler.on_demand import Mechanism
from xcs.kernel.compiler.structs import IntegerTable, Struct
from xcs.kernel.seams import SEAMS


class Extension(Struct):
    """A method that is named after a seam is compiled. The methods below run in Python."""

    methods: ClassVar[dict[str, Mechanism]]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.methods = {}
        for name, method in vars(cls).items():
            if callable(method) and not (name.startswith("_") or hasattr(Extension, name)):
                # The kernel calls it by its address, so other arguments would crash.
                if signature_of(method) != SEAMS.get(name):
                    raise TypeError(f"No seam has the name and arguments of {method.__qualname__}")
                method.__annotations__ = {"self": cls} | method.__annotations__
                cls.methods[name] = Mechanism(method, cls.is_on)

    def __init__(self, agent: Agent, **fields: Any) -> None:
        """An extension that has arrays or nested structs makes them, and passes them on to here."""
        super().__init__(**fields)

    @staticmethod
    def is_on(settings: Settings) -> Any:
        """Whether a learner with these settings has the extension."""
        raise NotImplementedError

    def saved(self, agent: Agent) -> dict[str, NDArray[Any]]:
        """Views of what is saved, and loaded into. Nested structs count as scratch space."""
        return {f"{type(self).__name__}.{name}": view for name, view in self.views().items()}

    def checks(self, agent: Agent, conditions: IntegerTable) -> dict[str, Any]:
        """For each part of a loaded state that could crash the kernel, whether it is sound."""
        return {}
