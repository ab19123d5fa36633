"""What `xcslab tune` says at the end."""

import io
import math
import statistics
from collections.abc import Sequence
from pathlib import Path

import tracking
from experiments.analysis.statistics import intervals
from experiments.analysis.statistics.differences import Difference
from experiments.analysis.statistics.means import LEVEL
from experiments.tuning.scoring import Scores
from experiments.tuning.search import Candidate
from experiments.tuning.space import typed
from tracking.storage.files import write_whole

_SHOWN = 10


def ranking(scores: Scores, found: Sequence[Candidate]) -> str:
    """The best candidates, each point once."""
    distinct = {" ".join(typed(candidate.point)): candidate for candidate in reversed(found)}
    best = sorted(distinct.items(), key=lambda item: (item[1].loss, item[1].number))[:_SHOWN]
    better = "higher" if scores.maximize else "lower"
    lines = [f"{scores.metric} ({better} is better) on the search's own seeds, which flatter it:"]
    lines += [f"{estimate(scores, one.scores):>30}  {point}{_unsolved(one)}" for point, one in best]
    if refusals := [candidate.refusal for candidate in found if candidate.refusal]:
        lines.append(f"{len(refusals):,} candidates couldn't run, such as: {refusals[0]}")
    return "\n".join(lines)


def confirmation(scores: Scores, winner: Candidate, default: Candidate) -> str:
    """The winner beside the defaults. They share their seeds, so the difference is paired."""
    gain = Difference.of(dict(enumerate(default.scores)), dict(enumerate(winner.scores)))
    if any(map(math.isnan, [*winner.scores, *default.scores])):
        words = "Not confirmed: some trials have no score."
    elif gain.p_different() > 1 - LEVEL:
        words = "Not confirmed: these seeds don't tell the winner from the defaults."
    elif (gain.value > 0) == scores.maximize:
        words = "Confirmed: the winner beats the defaults."
    else:
        words = "Not confirmed: the defaults beat the winner."
    lines = [f"On {len(winner.scores):,} fresh seeds, with 95% intervals:"]
    for name, one in (("winner", winner), ("defaults", default)):
        lines.append(f"{estimate(scores, one.scores):>30}  {name}{_unsolved(one)}")
    return "\n".join([*lines, f"{_text(gain.interval()):>30}  difference", words])


def estimate(scores: Scores, values: Sequence[float]) -> str:
    """A mean over seeds with its interval, or why there is none."""
    if not values:
        return "refused"
    if failed := sum(map(math.isnan, values)):
        return f"no score for {failed:,} of {len(values):,}"
    return _text(intervals.estimate(values).within(*scores.limits))


def write_candidates(
    path: Path, keys: Sequence[str], scores: Scores, found: Sequence[Candidate]
) -> None:
    """Every candidate, the best first."""
    tracking.write_csv(text := io.StringIO(), [["candidate", *keys, scores.metric, "refusal"]])
    for each in found:
        values = ["null" if (v := each.point.get(key, "")) is None else v for key in keys]
        mean = statistics.fmean(each.scores) if each.scores else None
        tracking.write_csv(text, [[each.number, *values, mean, each.refusal]])
    write_whole(path, text.getvalue().encode())


def _unsolved(candidate: Candidate) -> str:
    count = candidate.unsolved
    return f" ({count:,} unsolved, counted as the budget)" if count else ""


def _text(found: intervals.Estimate) -> str:
    ends = "" if math.isnan(found.low) else f" [{found.low:.4f}, {found.high:.4f}]"
    return f"{found.value:.4f}{ends}"
