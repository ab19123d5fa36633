"""Storing many trials where they ran, which spares the folder's one writer nearly all its work."""

from collections.abc import Sequence

from tracking.records import Packed, Trial

# Fewer would make a file that is slow to read for what it holds. They go through the journal.
FEWEST = 50


def pack(trials: list[Trial], invocation: int | None) -> tuple[Sequence[Packed], list[Trial]]:
    """The segments that these trials fill for `Writer.add_packed`, and the trials left over."""
    if invocation is None or len(trials) < FEWEST:
        return (), trials
    from tracking.storage import segments

    packed = [
        Packed([trial.id for trial in group], segments.encode(segments.table(group, invocation)))
        for group in segments.alike(trial for trial in trials if trial.error is None)
        if len(group) >= FEWEST
    ]
    taken = {trial for each in packed for trial in each.trials}
    return packed, [trial for trial in trials if trial.id not in taken]
