"""Reading what an environment gives: its observations, rewards and masks.

An input is one number of an observation: its name, its kind and its bounds.
"""

import functools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from xcs.encoding.shape import MOST_VALUES
from xcs.installation import extras
from xcs.settings.declare import SettingError

MOST_INPUTS = 2_000
MASK = "action_mask"  # its key in a step's `info`
# Gymnasium's own environments write the largest float32 for no bound.
_UNBOUNDED = 1e30
_NUMBERS = (int, float, np.number)

Input = tuple[Any, ...]
# For each input, the least and the most of nearly all its values in random play.
Seen = tuple[tuple[float, float], ...]


def shape_of(observations: Any, actions: Any, key: str) -> dict[str, Any]:
    """What a learner must know of two spaces, as plain data."""
    if not isinstance(actions, extras.require("gymnasium").spaces.Discrete):
        raise SettingError(key, f"acts in {actions}, and XCS needs Discrete actions")
    inputs = tuple(inputs_of(observations))
    return {"inputs": inputs, "actions": int(actions.n), "actions_from": int(actions.start)}


def inputs_of(space: Any, name: str = "x") -> Iterator[Input]:
    from gymnasium import spaces

    if isinstance(space, spaces.Dict):
        for key, part in space.items():
            yield from inputs_of(part, str(key) if name == "x" else f"{name}.{key}")
    elif isinstance(space, spaces.Tuple):
        for number, part in enumerate(space):
            yield from inputs_of(part, f"{name}[{number}]")
    elif isinstance(space, spaces.Discrete):
        yield name, "category", int(space.start), int(space.start + space.n - 1)
    elif isinstance(space, spaces.MultiBinary | spaces.MultiDiscrete | spaces.Box):
        if math.prod(space.shape) > MOST_INPUTS:
            raise SettingError("id", f"observes {space.shape} numbers; the most is {MOST_INPUTS:,}")
        for index in np.ndindex(space.shape):
            yield name + "".join(f"[{n}]" for n in index), *_bounds(space, index)
    else:
        raise SettingError("id", f"observes {space}, which is not discrete, binary or a Box")


def _bounds(space: Any, index: tuple[int, ...]) -> tuple[str, float | None, float | None]:
    if hasattr(space, "nvec"):
        return "category", int(space.start[index]), int(space.start[index] + space.nvec[index] - 1)
    if not hasattr(space, "low"):
        return "category", 0, 1
    low, high = (float(str(end[index] + 0)) for end in (space.low, space.high))
    kind = "real" if space.dtype.kind == "f" else "whole"
    # In whole numbers, an infinite bound becomes the type's extreme. Gymnasium notes that it was.
    far = 2**31 - 1 if kind == "whole" else _UNBOUNDED
    has_low, has_high = space.bounded_below[index], space.bounded_above[index]
    return kind, low if has_low and low > -far else None, high if has_high and high < far else None


def flattener(space: Any) -> Callable[[Any], list[float]]:
    """What gives an observation's numbers, in the order of its inputs."""
    if (parts := getattr(space, "spaces", None)) is None:
        return _raveled
    keys = parts if isinstance(parts, dict) else range(len(parts))
    flatteners = [(key, flattener(parts[key])) for key in keys]
    return lambda whole: [number for key, flatten in flatteners for number in flatten(whole[key])]


def _raveled(observation: Any) -> list[float]:
    if type(observation) is int:
        return [observation]
    is_flat = type(observation) is np.ndarray and observation.ndim == 1
    numbers: list[float] = (observation if is_flat else np.ravel(observation)).tolist()
    return numbers


def numbers_of(inputs: Sequence[Input], observation: Any) -> list[float]:
    """Its numbers without the space, whose keys' order is then told from the inputs' names."""
    is_array = isinstance(observation, np.ndarray) and observation.dtype.kind in "biuf"
    if is_array or isinstance(observation, int):
        return _raveled(observation)
    found = dict(_named(observation, "x"))
    names = [name for name, *_ in inputs]
    if found.keys() == set(names):
        return [found[name] for name in names]
    if isinstance(observation, Mapping):
        raise ValueError(f"An observation must have {', '.join(names)}, not {', '.join(found)}")
    return list(found.values())


def _named(part: Any, name: str) -> Iterator[tuple[str, float]]:
    if hasattr(part, "__array__") and not hasattr(part, "keys"):  # a tensor too, but no Series
        part = np.asarray(part).tolist()
    if isinstance(part, Mapping):
        for key, own in part.items():
            yield from _named(own, str(key) if name == "x" else f"{name}.{key}")
    elif isinstance(part, list | tuple | range):
        for number, own in enumerate(part):
            yield from _named(own, f"{name}[{number}]")
    elif isinstance(part, int | float):
        yield name, part
    else:
        raise ValueError(f"An observation holds numbers, not {part!r}")


def listed(inputs: Sequence[Input], given: Any, is_vector: bool) -> tuple[Any, bool]:
    """Observations in a list, and whether one was given alone.

    A dict may have them as columns, and so may a tuple that comes from a vector of environments.
    """
    if not (isinstance(given, Mapping) or (is_vector and isinstance(given, tuple))):
        has_parts = bool(np.iterable(given))
        is_list = has_parts and (not len(given) or _size(given[0]) == len(inputs))
        return (given, False) if is_list else ([given], True)
    count, rest = divmod(_size(given), len(inputs))
    if rest or dict(_named(given, "x")).keys() == {one[0] for one in inputs}:
        return [given], True
    return [_row(given, number) for number in range(count)], False


def _size(observation: Any) -> int:
    return sum(1 for _ in _named(observation, "x"))


def _row(columns: Any, number: int) -> Any:
    if isinstance(columns, Mapping):
        return {key: _row(part, number) for key, part in columns.items()}
    if isinstance(columns, tuple):
        return tuple(_row(part, number) for part in columns)
    return columns[number]


def reward_of(reward: Any) -> float:
    """It may come in an array."""
    if isinstance(reward, _NUMBERS):
        return float(reward)
    if np.size(reward) != 1:
        raise ValueError(f"A reward must be one number, not {reward!r}")
    return float(np.ravel(reward)[0])


def mask_of(info: Any, n_actions: int) -> Any:
    """Whether each action is legal, or None if the environment doesn't say."""
    if not info or (given := info.get(MASK)) is None:
        return None
    mask = np.asarray(given) != 0
    if mask.shape != (n_actions,) or not np.count_nonzero(mask):
        raise ValueError(f"An action_mask must allow some of {n_actions} actions, and is {given!r}")
    return mask


def check(inputs: Sequence[Input], numbers: Sequence[float]) -> None:
    """Refuse an observation that doesn't fit its space. A real number may be beyond its bounds."""
    if len(numbers) != len(inputs):
        raise ValueError(f"An observation has {len(numbers)} numbers, and its space {len(inputs)}")
    for (name, kind, low, high), number in zip(inputs, numbers, strict=True):
        if not hasattr(number, "__float__"):
            raise ValueError(f"An observation holds numbers, not {number!r}")
        if number != number or (kind == "category" and not low <= number <= high):
            raise ValueError(f"The observation's {name} is {number}, which is outside its space")


def in_digits(inputs: Sequence[Input], numbers: Sequence[float]) -> list[float]:
    """The numbers, with each category that has too many values replaced by its `digits`."""
    check(inputs, numbers)
    values: list[float] = []
    for (_, kind, low, high), number in zip(inputs, numbers, strict=True):
        if kind == "category" and high - low >= MOST_VALUES:
            base, powers = digits(high - low + 1)
            values += [(number - low) // power % base for power in powers]
        else:
            values.append(number)
    return values


@functools.cache
def digits(count: int) -> tuple[int, list[int]]:
    """More values than one attribute holds are written as digits: their base, and their powers."""
    n_digits = math.ceil(math.log(count, MOST_VALUES - 1))
    base = math.ceil(count ** (1 / n_digits))
    return base, [base**digit for digit in reversed(range(n_digits))]
