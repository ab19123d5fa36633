"""Storing many trials where they ran, which spares the folder's one writer nearly all its work."""

from collections.abc import Sequence
from typing import NamedTuple

from tracking.records import Packed, Trial

# A segment of few trials is slow to read for what it holds, so those go through the journal.
FEWEST = 50
# That takes only so many trials a second. With more of them, smaller segments are the lesser evil.
_JOURNAL_PACE = 1000
_FEWEST_IF_BUSY = 8


class Packing(NamedTuple):
    """For which invocation of a folder trials are packed, and how many it takes for a segment."""

    invocation: int
    fewest: int = FEWEST

    @classmethod
    def at_pace(cls, invocation: int, batches_a_second: float) -> "Packing":
        """For a writer that gets this many batches."""
        fewest = round(_JOURNAL_PACE / batches_a_second)
        return cls(invocation, min(max(fewest, _FEWEST_IF_BUSY), FEWEST))


def pack(trials: list[Trial], packing: Packing | None) -> tuple[Sequence[Packed], list[Trial]]:
    """The segments that these trials fill for `Writer.add_packed`, and the trials left over."""
    if packing is None or len(trials) < packing.fewest:
        return (), trials
    from tracking.storage import segments

    packed = []
    for group in segments.alike(trial for trial in trials if trial.error is None):
        if len(group) >= packing.fewest:
            content = segments.encode(segments.table(group, packing.invocation))
            packed.append(Packed([trial.id for trial in group], content))
    taken = {trial for each in packed for trial in each.trials}
    return packed, [trial for trial in trials if trial.id not in taken]
