"""The named algorithms, and the way from an algorithm's name to its parameters."""

from xcs.presets.catalogue import PRESETS, Preset
from xcs.presets.resolving import (
    MOST_ENTRIES,
    computes,
    mechanisms_changed,
    parameters_for,
    resolve,
)

__all__ = [
    "MOST_ENTRIES",
    "PRESETS",
    "Preset",
    "computes",
    "mechanisms_changed",
    "parameters_for",
    "resolve",
]
