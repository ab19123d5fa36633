"""The way from an algorithm's name to its parameters."""

from xcs.presets.files import PRESETS, Filling, read
from xcs.presets.resolving import MOST_ENTRIES, Algorithm, budget, resolve

__all__ = ["MOST_ENTRIES", "PRESETS", "Algorithm", "Filling", "budget", "read", "resolve"]
