"""The answer in words. Every place that shows it uses these."""

import collections
import math
from collections.abc import Iterator, Sequence

from experiments.analysis.statistics import selection
from experiments.analysis.statistics.differences import FEWEST_TO_TEST
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.tables import formats
from experiments.analysis.tables.standings import Row, Standing, Verdict
from experiments.text import counted
from xcs.environments.regression import ERROR
from xcs.measures import RETURN, TIMES_TO_SOLVE, TO_RECOVER, Measure

_MOST_NAMED, _LONGEST_LIST = 3, 90
_ABOUT = {
    selection.MEAN: "in the mean",
    selection.TYPICAL: "for the typical seed",
    f"{selection.MEAN} and {selection.TYPICAL}": "in the mean and for the typical seed",
}
METHOD = (
    "The best has the best mean. Each other one is tested against it, by Mann and Whitney's rank "
    "test for the typical seed and by a t-test for the mean, with a correction for having picked "
    "the best of all (Tukey's range, stepping down). So in each problem there is at most a 5% "
    "chance that any is called worse when it isn't."
)
METHOD_OF_FOLDS = (
    "The best has the best mean. Each other one is tested against it fold by fold, by a t-test "
    "with Nadeau and Bengio's correction for the training rows that folds share, and with a "
    "correction for having picked the best of all (Tukey's range, stepping down)."
)


def method(standings: Sequence[Standing]) -> str:
    """How the verdicts were reached. It is empty where there is nothing to compare."""
    verdicts = (row.verdict for one in standings for row in one.rows if row.verdict)
    kinds = {bool(verdict.difference.held_out) for verdict in verdicts}
    return " ".join(METHOD_OF_FOLDS if by_fold else METHOD for by_fold in sorted(kinds))


def number(value: float, measure: Measure) -> str:
    """A value of a measure, with the digits that every table and figure gives it."""
    return _written(value, _form(measure, value))


def _form(measure: Measure, *values: float) -> str:
    """Rewards have any scale, so they get about four digits."""
    size = max(filter(math.isfinite, map(abs, values)), default=0)
    if measure.unit != RETURN.unit or size < 10:
        return measure.form
    return f".{max(3 - int(math.log10(size)), 0)}f"


def _written(value: float, form: str) -> str:
    return "" if math.isnan(value) else format(value, f"z,{form}").replace("-", "−")


def with_interval(value: Estimate, measure: Measure) -> str:
    mean, low, high = (_written(one, _form(measure, *value)) for one in value)
    return f"{mean} [{low}, {high}]" if low != high else mean


def names(rows: Sequence[Row], conjunction: str = "and") -> str:
    """Their labels, or the first few and how many more there are."""
    labels = [row.label for row in rows[:_MOST_NAMED]]
    if len(rows) > _MOST_NAMED:
        labels[-1] = f"{len(rows) - _MOST_NAMED + 1:,} more"
    *others, last = labels
    separator = "; " if any(", " in label for label in labels) else ", "
    if not others:
        return last
    return f"{separator.join(others)}{';' if separator == '; ' else ''} {conjunction} {last}"


def of_row(standing: Standing, row: Row) -> str:
    """A few words for a table."""
    if not row.sample.by_seed:
        return "no result"
    if standing.measure.lower_is_better is None or len(standing.rows) == 1:
        return ""
    if row.verdict is None:
        return "best" if len(standing.contenders) == 1 else "leads"
    if math.isnan(row.verdict.p):
        return "too few seeds"
    worse = "worse" if selection.MEAN in row.verdict.about else "typically worse"
    return {-1: worse, 0: "may be best", 1: "typically better"}[row.verdict.sign]


def headline(standings: Sequence[Standing]) -> str:
    """With one problem who is best there. With several, who is among the best most often."""
    if len(standings) == 1:
        return brief(standings[0])
    compared = [one for one in standings if any(row.verdict for row in one.rows)]
    compared = [one for one in compared if one.measure.lower_is_better is not None]
    if not compared:
        return f"Each of the {len(standings):,} problems stands alone, so nothing is compared."
    if len(compared) == 1:
        return brief(compared[0])
    rows = {row.label: row for one in compared for row in one.rows}
    first = collections.Counter(row.label for one in compared for row in one.equals)
    most = max(first.values())
    leaders = [rows[label] for label, count in first.items() if count == most]
    has = "has" if len(leaders) == 1 else "each have"
    is_shared = any(len(one.equals) > 1 for one in compared)
    best = "the best mean, alone or with others," if is_shared else "the best mean"
    text = f"{names(leaders)} {has} {best} in {_share(most, len(compared))}"
    alone = collections.Counter(one.leader.label for one in compared if len(one.contenders) == 1)
    if shown := sum(alone[row.label] for row in leaders):
        text += f", and a win over all others is shown in {shown:,}."
    else:
        text += ", but no win over all others is shown."
    longer = {r.label for one in compared for r in one.rows if r.group.budget > one.budgets[0]}
    if favoured := [row for row in leaders if row.label in longer]:
        text += f" {names(favoured)} had a larger budget than others."
    return text


def _share(count: int, total: int) -> str:
    if count == total:
        return "both problems" if total == 2 else f"all {total:,} problems"
    return f"{count:,} of {total:,} problems"


def brief(standing: Standing) -> str:
    """Who is best in one problem, and who can't be told from it, in one sentence."""
    if not standing.leader.sample.by_seed:
        return f"On {standing.problem}, no trial has a result yet."
    return f"On {standing.problem}, {_lead(standing, is_named=True)}."


def details(standing: Standing) -> list[str]:
    """By how much and how surely, who got there first, and what unequal budgets change."""
    sentences = list(_gaps(standing)) if standing.measure.lower_is_better is not None else []
    if any(row.sample.censored for row in standing.rows):
        horizon = f"{standing.leader.sample.horizon:,} {standing.unit}"
        failed = "didn't recover" if standing.measure.name == TO_RECOVER else "wasn't solved"
        if len(standing.budgets) > 1:  # A longer trial may well have got there later.
            failed += " within the smallest budget"
        sentences.append(f"A trial that {failed} counts as {horizon}.")
    if standing.measure.name == TO_RECOVER and (
        late := [row for row in standing.rows if row.solved_before != row.group.counts.done]
    ):
        sentences.append(f"Some trials of {names(late)} never solved the first task.")
    if standing.soonest:
        sentences.append(_soonest(standing.soonest))
    return [*sentences, *_budgets(standing)]


def verdict(standing: Standing) -> str:
    """The whole answer in one problem."""
    return " ".join([brief(standing), *details(standing)])


def _lead(standing: Standing, is_named: bool) -> str:
    leader, measure, equals = standing.leader, standing.measure, standing.equals
    value, title = with_interval(leader.value, measure), measure.title
    if measure.unit == ERROR.unit and (target := leader.group.settings.get("env.target")):
        title += f", for {target}"
    if standing.window:
        title += " over {} {:,} to {:,}".format(standing.unit, *standing.window)
    if is_named:
        value += f" ({title[0].lower() if title[1:2].islower() else title[0]}{title[1:]})"
    if not any(row.verdict for row in standing.rows):
        return f"{leader.label} reaches {value}"
    if measure.lower_is_better is None:
        return f"{leader.label} has the most, {value}, but neither more nor less is known as better"
    if len(standing.contenders) == 1:
        return f"{leader.label} is best, with {value}"
    text = f"{names(equals)} end equal at" if len(equals) > 1 else f"{leader.label} leads with"
    if not (rivals := [row for row in standing.contenders if row not in equals]):
        return f"{text} {value}"
    if len(named := names(rivals, "or")) > _LONGEST_LIST:
        named = counted(len(rivals), "other")
    if all(row.verdict and math.isnan(row.verdict.p) for row in rivals):
        return f"{text} {value}, but it takes {FEWEST_TO_TEST} seeds to tell that from {named}"
    return f"{text} {value}, which can't be told from {named}"


def _gaps(standing: Standing) -> Iterator[str]:
    measure, equals = standing.measure, standing.equals
    others = [(row, row.verdict) for row in standing.rows if row.verdict and row not in equals]
    worse = [(row, one) for row, one in others if one.sign < 0]
    if others and others[0] not in worse[:1]:
        yield f"{others[0][0].label} is behind by {behind(others[0][1], measure)}."
    if better := [row for row, one in others if one.sign > 0]:
        yield f"The typical seed of {names(better)} is better, though its mean isn't."
    if worse:
        (row, one), p = worse[0], formats.p_value(worse[0][1].p)
        who = (
            row.label if len(worse) == 1 else f"{len(worse):,} are worse. The nearest, {row.label},"
        )
        p = f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"
        yield f"{who} is behind by {behind(one, measure)}, and worse {_ABOUT[one.about]} ({p})."


def behind(one: Verdict, measure: Measure) -> str:
    """How far a configuration is behind the leader, with the interval of that."""
    sign = 1 if measure.lower_is_better else -1
    return with_interval(one.difference.times(sign).interval(), measure)


def _soonest(standing: Standing) -> str:
    first, second, *_ = standing.rows
    if standing.measure.name not in TIMES_TO_SOLVE:
        return f"On the way there, {_lead(standing, is_named=True)}."
    times = [number(row.value.value, standing.measure) for row in (first, second)]
    soonest = f"{times[0]} {standing.unit}"
    if len(standing.equals) > 1:
        return f"{names(standing.equals)} also got there equally soon, after {soonest}."
    is_shown = (
        "which is more than chance" if len(standing.contenders) == 1 else "which may be chance"
    )
    return (
        f"{first.label} got there first, after {soonest} on average against {times[1]} "
        f"for {second.label}, {is_shown}."
    )


def _budgets(standing: Standing) -> Iterator[str]:
    if len(every := standing.budgets) < 2:
        return
    most = [row for row in standing.rows if row.group.budget == every[-1]]
    rest = "the rest" if len(every) == 2 else "the others as few as"
    longest = counted(every[-1], standing.unit.removesuffix("s"))
    yield f"The budgets differ: {names(most)} had {longest}, and {rest} {every[0]:,}."
    if then := standing.at_smallest_budget:
        lead = _lead(then, then.measure != standing.measure)
        yield f"After {every[0]:,} {standing.unit} each, {lead}."
