"""The numbers that a learner's methods take, checked as settings are."""

import dataclasses

from xcs.parameters import MOST_PROBLEMS
from xcs.settings.declare import declarations, setting


@dataclasses.dataclass
class _Arguments:
    seed: int = setting(0, "", low=0, high=2**63 - 1)
    problems: int = setting(0, "", low=0, high=MOST_PROBLEMS)
    steps: int = setting(0, "", low=0, high=MOST_PROBLEMS)
    every: int = setting(1, "", low=1, high=MOST_PROBLEMS)
    count: int = setting(0, "", low=0, high=10**7)


def checked(name: str, value: int) -> int:
    return int(declarations(_Arguments)[name].checked(value))
