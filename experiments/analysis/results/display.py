"""How results look in a notebook: a row for each configuration."""

import itertools
from collections.abc import Mapping, Sequence

from experiments.analysis.results import targets
from experiments.analysis.results.groups import Group
from experiments.analysis.statistics.intervals import estimate
from experiments.text import counted
from xcs.inspection.notebook import html_of

_MOST_ROWS = 40


def as_html(groups: Mapping[str, Group], warnings: Sequence[str]) -> str:
    trials = sum(group.tried for group in groups.values())
    title = f"{counted(trials, 'trial')} of {counted(len(groups), 'configuration')}"
    rows = [_row(label, group) for label, group in itertools.islice(groups.items(), _MOST_ROWS)]
    notes = [
        f"These are the first {_MOST_ROWS} configurations." if len(groups) > _MOST_ROWS else "",
        "Each value is the mean over seeds, with its 95% interval.",
        "The attributes trials, curves and rules are DataFrames of everything.",
        *warnings,
    ]
    return html_of(title, [rows], " ".join(notes).strip())


def _row(label: str, group: Group) -> dict[str, str]:
    row = {"configuration": label, "done": f"{group.counts.done:,}"}
    row |= {name: f"{n:,}" for name in ("failed", "missing") if (n := getattr(group.counts, name))}
    shown = (*group.declared.main, *targets.of_the_user(group))
    for measure in filter(group.measures.__contains__, shown):
        found = estimate(list(group.final(measure).values())).within(*group.limits(measure))
        interval = f" [{found.low:.4g}, {found.high:.4g}]" if found.low < found.high else ""
        row[measure] = f"{found.value:.4g}{interval}"
    return row
