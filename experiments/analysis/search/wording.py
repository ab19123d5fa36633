"""A tuning in words. The terminal, the report and MLflow all use these."""

import math
import shlex
from collections.abc import Mapping
from typing import Any

from experiments.analysis.search.record import Arm, Candidate, Gap, Outcome, Problem, Record
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.statistics.means import LEVEL
from experiments.analysis.tables import formats
from experiments.analysis.tables.wording import with_interval
from experiments.text import counted, listed, quoted
from tracking.sweep import as_typed

MOST_OF_THE_GAIN = 0.8
# The least importance of a parameter that is said to matter.
_MATTERS = 0.05


def short(key: str) -> str:
    return key.removeprefix("algorithm.")


def values(point: Mapping[str, Any]) -> str:
    return " ".join(f"{short(key)}={as_typed(value)}" for key, value in point.items()) or "defaults"


def title(problem: Problem) -> str:
    return f"{problem.measure.title} ({'higher' if problem.sign > 0 else 'lower'} is better)"


def estimate(value: Estimate, problem: Problem) -> str:
    return with_interval(value, problem.measure) or "no score"


def arm_name(found: Record, arm: Arm) -> str:
    if not found.outcomes[1:]:
        return "winner" if arm.is_tuned else "defaults"
    return f"{arm.algorithm}, {'tuned' if arm.is_tuned else 'defaults'}"


def fate(found: Record, outcome: Outcome, candidate: Candidate) -> str:
    if candidate.refusal or math.isnan(candidate.score.value):
        return "refused" if candidate.refusal else "failed"
    if candidate is outcome.candidates[0]:
        return "winner" if found.is_over else "leads"
    return "finished" if candidate.seeds == found.seeds else "dropped"


def unsolved(count: int) -> str:
    return f" ({count:,} unsolved, counted as the budget)" if count else ""


def progress(found: Record, outcome: Outcome) -> str:
    best = outcome.candidates[0]
    done = f"{counted(len(outcome.candidates), 'candidate')} in {counted(outcome.trials, 'trial')}"
    if math.isnan(best.score.value):
        return f"{outcome.algorithm}: {done}; none has a score"
    # A share of trials beaten falls as the others improve, so it would mislead here.
    score = "" if found.problems[1:] else f", with {estimate(best.score, found.score)}"
    return f"{outcome.algorithm}: {done}; candidate {best.number:,} leads{score}"


def cost(found: Record, outcome: Outcome) -> str:
    """What the search tried, and what the race saved."""
    every = outcome.candidates
    refusals = [one.refusal for one in every if one.refusal]
    text = counted(len(every), "candidate")
    text += ", all that there are," if outcome.is_exhausted else ""
    text += f" took {counted(outcome.trials, 'trial')}"
    whole = (len(every) - len(refusals)) * found.seeds * len(found.problems)
    if whole > outcome.trials:
        text += f", where {found.seeds:,} seeds for each would take {whole:,}"
    if refusals:
        text += f". {len(refusals):,} of them couldn't run, such as: {refusals[0].rstrip('.')}"
    return f"{text}."


def without_winner(outcome: Outcome) -> str:
    """Why a search has none, if it hasn't."""
    best = outcome.candidates[0]
    if math.isnan(best.score.value):
        return f"No candidate has a score for {outcome.algorithm}."
    if best.unsolved == best.seeds * len(outcome.budgets):
        return (
            f"No candidate was solved by {outcome.algorithm}: raise `problems`, or ease the goal."
        )
    return ""


def winner(found: Record, outcome: Outcome) -> str:
    return f"{winner_name(found, outcome.algorithm)} is {values(outcome.candidates[0].values)}."


def winner_name(found: Record, algorithm: str, article: str = "The") -> str:
    return f"{article} winner for {algorithm}" if found.outcomes[1:] else f"{article} winner"


def as_override(file: str) -> str:
    return shlex.quote(f"algorithm={quoted(file)}")


def importance(outcome: Outcome) -> str:
    """Which parameter matters most, and which ranges may be too narrow."""
    every = outcome.parameters
    sure = [one for one in every if one.importance.low >= _MATTERS]
    if len(every) < 2:
        text = ""
    elif every[0].chance_of_first >= LEVEL:
        text = f"{short(every[0].key)} matters most."
    elif sure[1:]:
        names = ", ".join(short(one.key) for one in sure)
        text = f"These matter, and none is shown to matter most: {names}."
    else:
        text = "No parameter is shown to matter most."
    if ends := [one.key for one in every if one.is_cut_short]:
        names = " and ".join(map(short, ends))
        text += f" The score is best at an end of the range of {names}, so try a wider one."
    return text.strip()


def shares(found: Record, outcome: Outcome) -> list[float]:
    """Each step's share of the winner's gain over the defaults. It is NaN unless that is shown."""
    last = outcome.steps[-1]
    is_shown = last.p <= 1 - LEVEL and last.gain.value * found.score.sign > 0
    is_shown &= found.is_confirmed(outcome)  # On a data set, the walk has the search's own rows.
    return [one.gain.value / last.gain.value if is_shown else math.nan for one in outcome.steps]


def smallest_change(found: Record, outcome: Outcome) -> dict[str, Any]:
    """The start of the walk that gives most of the gain. It is empty if no gain is shown."""
    change: dict[str, Any] = {}
    for step, share in zip(outcome.steps, shares(found, outcome), strict=True):
        change |= step.change
        if share >= MOST_OF_THE_GAIN:
            return change
    return {}


def ablation(found: Record, outcome: Outcome) -> str:
    if len(outcome.steps) == 1:
        return "The winner has the defaults' values."
    if not (change := smallest_change(found, outcome)):
        return "No gain is shown both here and in the confirmation, so no change is singled out."
    share = next(one for one in shares(found, outcome) if one >= MOST_OF_THE_GAIN)
    if len(change) == sum(len(step.change) for step in outcome.steps):
        return f"Most of the gain takes every change: {values(change)}."
    size = "all" if share >= 1 else f"{share:.0%}"
    return (
        f"The smallest change with most of the gain is {values(change)}, which gives {size} of it."
    )


def verdict(found: Record, gain: Gap) -> str:
    """Whether a winner beats its defaults."""
    assert found.confirmation
    winner = winner_name(found, found.confirmation.arms[gain.second].algorithm, "the")
    if math.isnan(gain.values[0].value):
        return f"Not confirmed: some trials of {winner} or the defaults have no score."
    units = "seeds and test rows" if found.confirmation.has_test_rows else "seeds"
    text = {
        1: f"Confirmed: {winner} beats the defaults.",
        0: f"Not confirmed: these {units} don't tell {winner} from the defaults.",
        -1: f"Not confirmed: the defaults beat {winner}.",
    }[found.shown(gain)]
    worse = [one.name for at, one in enumerate(found.columns) if at and found.shown(gain, at) < 0]
    return f"{text} It is worse than they are on {listed(worse)}." if worse else text


def comparison(found: Record) -> str:
    """Which algorithm's winner is best. It is empty for one algorithm."""
    if not (found.confirmation and (pairs := found.confirmation.pairs)):
        return ""
    arms, best = found.confirmation.arms, pairs[0].second
    parts = []
    for gap in (one for one in pairs if one.second == best):
        name, ahead = arms[gap.first].algorithm, gap.values[0]
        if found.score.sign < 0:
            ahead = Estimate(-ahead.value, -ahead.high, -ahead.low)
        p = formats.p_value(gap.p[0])
        p = f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"
        lead = f"by {estimate(ahead, found.score)}"
        if math.isnan(ahead.value):
            parts.append(f"can't be compared with {name}, as trials failed")
        elif found.shown(gap):
            parts.append(f"beats {name} {lead} ({p})")
        else:
            parts.append(f"can't be told from {name}, which it leads {lead}")
    is_tuned = any(one.candidates[0].values for one in found.outcomes)
    start = "With each tuned" if is_tuned else "On fresh seeds"
    text = f"{start}, {arms[best].algorithm} {'; and '.join(parts)}."
    if len({tuple(one.budgets) for one in found.outcomes}) > 1:
        lengths = (f"{sum(one.budgets):,} for {one.algorithm}" for one in found.outcomes)
        text += f" Their trials aren't equally long: a seed's budget is {', '.join(lengths)}."
        text += " `problems=` or `steps=` makes them equal."
    return text


def answer(found: Record) -> list[str]:
    """The sentences to read first."""
    if found.confirmation:
        verdicts = [verdict(found, gain) for gain in found.confirmation.gains]
        lacking = map(without_winner, found.outcomes)
        return list(filter(None, [comparison(found), *verdicts, *lacking]))
    if found.is_over:
        return list(filter(None, map(without_winner, found.outcomes)))
    begun = [f"{progress(found, one)}." for one in found.outcomes if one.candidates]
    return ["The search hasn't ended.", *begun]
