"""The order of the rows. MLflow lists the run that started last first, and keeps no other order.

A run's start can't be changed, so one that is out of place must be made anew. The starts are
spread out, which leaves room for later rows.
"""

import bisect
import itertools
from collections.abc import Mapping, Sequence


def starts(had: Sequence[int | None], earliest: int, latest: int) -> list[int]:
    """Falling times after `earliest`, which keep as many as possible of those that the rows had."""
    count = len(had)
    # With its place added, a time that doesn't rise leaves room for every row in between.
    heights = {place: time + place for place, time in enumerate(had) if time is not None}
    places = _longest_descent({p: one for p, one in heights.items() if one >= earliest + count})
    kept = [(place, heights[place] - place) for place in places]
    top = max(latest, earliest + count + 1, *(time + place + 1 for place, time in kept[:1]))
    times = []
    for (above, high), (below, low) in itertools.pairwise([(-1, top), *kept, (count, earliest)]):
        step = (high - low) // (below - above)
        times += [*(high - step * n for n in range(1, below - above)), low]
    return times[:-1]


def _longest_descent(heights: Mapping[int, int]) -> list[int]:
    """The most places, in order, over which the height never rises."""
    ends: list[int] = []
    before: dict[int, int] = {}
    for place, height in heights.items():
        length = bisect.bisect_right(ends, -height, key=lambda end: -heights[end])
        ends[length : length + 1] = [place]
        if length:
            before[place] = ends[length - 1]
    found = ends[-1:]
    while found and found[-1] in before:
        found.append(before[found[-1]])
    return found[::-1]
