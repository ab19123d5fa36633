"""Further numbers that a mechanism keeps for each rule.

One line in `EXTRAS` is enough. The number starts at its initial value in a rule without parents,
passes from parent to child, is saved, and is a column of `Learner.rules()`. Compiled code finds it
at `population.extras[slot, COLUMN]` and `child.extras[COLUMN]`. The numbers in a user's `STATE`
follow in further columns, and then those of the rule's model, if it has one.
"""

from typing import NamedTuple

from xcs.kernel.compiled_settings import Settings
from xcs.kernel.compiler.jit import inline
from xcs.kernel.compiler.structs import Floats
from xcs.kernel.rules.model import initial_model


class Extra(NamedTuple):
    name: str
    kind: type[int | float]
    initial: float
    parameter: str | None  # it is kept only where this parameter is turned on; None for a user's

    @property
    def saved_as(self) -> str:
        return self.name if self.parameter else f"own.{self.name}"


EXTRAS = (Extra("last_updates", int, 0, "experience_horizon"),)
(LAST_UPDATES,) = range(len(EXTRAS))


def extras_in_use(settings: Settings) -> dict[int, Extra]:
    """The extras that this learner keeps, each under its column in `population.extras`."""
    own = (Extra(name, float, initial, None) for name, initial in settings.own_state.items())
    columns = enumerate([*EXTRAS, *own])
    return {at: one for at, one in columns if not one.parameter or getattr(settings, one.parameter)}


def initial_extras(settings: Settings) -> list[float]:
    """A new rule's row, which ends at the last column in use."""
    kept = extras_in_use(settings)
    width = settings.first_weight if settings.n_terms else max(kept, default=-1) + 1
    return [kept[at].initial if at in kept else 0 for at in range(width)] + initial_model(settings)


@inline
def copy_extras(source: Floats, target: Floats) -> None:
    for column in range(len(target)):
        target[column] = source[column]
