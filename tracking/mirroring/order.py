"""The order of the rows. MLflow lists the run that started last first, and keeps no other order.

A run's start can't be changed, so one that is out of place must be made anew. The starts are
spread out, which leaves room for later rows.
"""

import bisect
import itertools
from collections.abc import Sequence


def starts(had: Sequence[int | None], earliest: int, latest: int) -> list[int]:
    """Falling times after `earliest`, which keep as many as possible of those that the rows had."""
    count = len(had)
    # With its place added, a time that doesn't rise leaves room for every row in between.
    ends: list[int] = []
    chains: list[tuple[int, ...]] = []
    for place, time in enumerate(had):
        if time is not None and time + place >= earliest + count:
            length = bisect.bisect_right(ends, -time - place)
            ends[length : length + 1] = [-time - place]
            chains[length : length + 1] = [(*(chains[length - 1] if length else ()), place)]
    kept = [(place, had[place] or 0) for place in (chains[-1] if chains else ())]
    top = max(latest, earliest + count + 1, *(time + place + 1 for place, time in kept[:1]))
    times = []
    for (above, high), (below, low) in itertools.pairwise([(-1, top), *kept, (count, earliest)]):
        step = (high - low) // (below - above)
        times += [*(high - step * n for n in range(1, below - above)), low]
    return times[:-1]
