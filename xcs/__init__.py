"""XCS learning classifier systems and their environments.

    learner = xcs.Learner("mux11", seed=1).train(20_000)
    learner.evaluate(), learner.curves(), learner.rules()

NumPy and Numba are imported only once a learner is asked for.
"""

import importlib
from typing import TYPE_CHECKING, Any

from xcs.environments import Environment, environment
from xcs.environments.gymnasium.spaces import spaces
from xcs.installation.version import RESULTS_VERSION
from xcs.mazes.grid import Grid
from xcs.measures import Measure
from xcs.parameters import Parameters
from xcs.settings.declare import SettingError, setting

if TYPE_CHECKING:
    from xcs.estimators.classifier import XCSClassifier as XCSClassifier
    from xcs.estimators.regressor import XCSRegressor as XCSRegressor
    from xcs.learner import Learner
    from xcs.state.compilation import compile

__all__ = [
    "RESULTS_VERSION",
    "Environment",
    "Grid",
    "Learner",
    "Measure",
    "Parameters",
    "SettingError",
    "compile",
    "environment",
    "setting",
    "spaces",
]

# The two estimators import scikit-learn, which is slow, so `import *` leaves them out.
_HEAVY = {
    "Learner": "xcs.learner",
    "XCSClassifier": "xcs.estimators.classifier",
    "XCSRegressor": "xcs.estimators.regressor",
    "compile": "xcs.state.compilation",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return importlib.import_module("importlib.metadata").version("xcslab")
    if name not in _HEAVY:
        raise AttributeError(f"module 'xcs' has no attribute {name!r}")
    return getattr(importlib.import_module(_HEAVY[name]), name)
