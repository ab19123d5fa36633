"""What `xcslab replicate` writes: the page, and the verdicts as CSV and Markdown."""

import collections
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from experiments.analysis.plots import style
from experiments.analysis.reports.page import Page
from experiments.analysis.reports.provenance import add_caveats, add_failures, add_provenance
from experiments.analysis.results import targets
from experiments.analysis.results.groups import Group
from experiments.analysis.results.loading import Results
from experiments.analysis.statistics.intervals import Estimate
from experiments.analysis.tables import formats
from experiments.replication.figures import add_figure
from experiments.replication.paper import Claim, Paper, within
from experiments.replication.verdicts import INCONCLUSIVE, NOT_REPLICATED, REPLICATED, Finding
from experiments.text import counted, printable
from tracking.storage.files import write_whole

_VERDICTS = (REPLICATED, NOT_REPLICATED, INCONCLUSIVE)
_RULE = (
    "A claim is replicated if its 95% interval over seeds lies inside the tolerance, not "
    "replicated if it lies outside, and inconclusive if it lies across. The settings are "
    "“published” where the paper's values decide, “fitted” where they had to be chosen, and "
    "“deviates” where they depart from the paper."
)
_OWN_RULE = (
    "These rows are not the paper's claims, and don't count among them. An expectation is "
    "confirmed if its interval lies inside the tolerance, and refuted if it lies outside."
)


class _Kind(NamedTuple):
    """The words of a table. The paper's claims and the replicator's experiments share none."""

    stem: str
    row: str
    source: str
    verdicts: Mapping[str, str]


_CLAIMS = _Kind("claims", "claim", "published", {word: word for word in _VERDICTS})
_OWN = _Kind(
    "own_experiments",
    "experiment",
    "expected",
    dict(zip(_VERDICTS, ("confirmed", "refuted", INCONCLUSIVE), strict=True)),
)


class Verdicts:
    """One table of findings, in each form that is written."""

    def __init__(
        self, findings: Sequence[Finding], groups: Mapping[str, Group], own: bool = False
    ) -> None:
        self.findings, self._groups, self._kind = findings, groups, _OWN if own else _CLAIMS

    def tally(self) -> str:
        """How many rows have each verdict."""
        counts = collections.Counter(finding.verdict for finding in self.findings)
        parts = (f"{counts[verdict]} {word}" for verdict, word in self._kind.verdicts.items())
        return f"{counted(len(self.findings), self._kind.row)}: {', '.join(parts)}."

    def table(self) -> pd.DataFrame:
        """The verdicts for people. Each row has a scale of its own, so the numbers are text."""
        table = self._frame(
            ["tolerance", "measured", "seeds_optimal"],
            lambda claim, found: (_tolerance(claim), _interval(found), self._seeds_optimal(claim)),
        )
        return table if table["seeds_optimal"].any() else table.drop(columns="seeds_optimal")

    def files(self) -> dict[str, str]:
        """The text of the CSV file, which has every digit, and of the Markdown table."""
        exact = self._frame(["measured", "low", "high"], lambda _, found: found)
        stem = self._kind.stem
        return {f"{stem}.csv": formats.as_csv(exact), f"{stem}.md": _markdown(self.table())}

    def _frame(
        self, middle: list[str], cells: Callable[[Claim, Estimate], Iterable[object]]
    ) -> pd.DataFrame:
        kind = self._kind
        rows = [
            (c.text, c.published, *cells(c, found), kind.verdicts[verdict], c.settings)
            for c, found, verdict, _ in self.findings
        ]
        return pd.DataFrame(rows, columns=[kind.row, kind.source, *middle, "verdict", "settings"])

    def _seeds_optimal(self, claim: Claim) -> str:
        """Beside steps over the optimum: how many seeds end with an optimal frozen policy."""
        group = self._groups[claim.quantity.configurations[0]]
        solved = targets.solved(group) if claim.over and claim.over.name == "optimum" else None
        return "" if solved is None else f"{solved} of {len(group.trials)}"


def remarks(paper: Paper, findings: Sequence[Finding]) -> list[str]:
    """Why claims are missing, or couldn't be decided."""
    found = []
    if paper.left_out:
        found.append(f"`variant=` leaves out {counted(paper.left_out, 'claim')}.")
    reasons = collections.Counter(finding.reason for finding in findings if finding.reason)
    return found + [f"Inconclusive ({counted(n, 'row')}): {why}." for why, n in reasons.items()]


def write(
    paper: Paper,
    claims: Verdicts,
    own: Verdicts,
    results: Results,
    notes: Sequence[str],
    into: Path,
) -> Path:
    """Write the tables as CSV and Markdown, and the page. Gives the page's path."""
    groups = {group.id: group for group in results.groups}
    page = Page(paper.title)
    page.opening("", claims.tally())
    if paper.text:
        page.text(paper.text)
    for note in notes:
        page.note(note)
    add_caveats(page, results)
    page.contents()
    page.heading("Verdicts")
    page.text(_RULE)
    if claims.findings:
        caption = "Each claim, with its 95% interval." + _caps(results)
        page.table("verdicts", claims.table(), caption, whole=True)
    if own.findings:
        page.heading("Experiments of our own")
        page.text(f"{own.tally()} {_OWN_RULE}")
        page.table("own experiments", own.table(), "Each, with its 95% interval.", whole=True)
    if paper.figures:
        page.heading("Figures")
        page.text("A curve is the mean over seeds, with its 95% interval at each point.")
    with style.for_paper():
        for figure in paper.figures:
            with within(f"figure {figure.caption!r}"):
                add_figure(page, figure, groups)
    add_failures(page, results)
    add_provenance(page, results)
    for name, text in (claims.files() | own.files()).items():
        write_whole(into / name, text.encode(errors="replace"))
    return page.write(into)


def _markdown(table: pd.DataFrame) -> str:
    def plain(cell: str) -> str:
        return re.sub(r"[\\`*_<&|~$]|\](?=[(\[])", r"\\\g<0>", printable(cell))

    head = formats.headings(table)
    rows = [head, ["---"] * len(head), *formats.formatted(table)]
    return "".join(f"| {' | '.join(map(plain, row))} |\n" for row in rows)


def _caps(results: Results) -> str:
    caps = sorted(
        {
            group.settings["env.max_steps"]
            for group in results.groups
            if group.environment and group.environment.cells
        }
    )
    steps = " or ".join(map(str, caps))
    return f" In a maze a problem is cut off after {steps} steps." if caps else ""


def _tolerance(claim: Claim) -> str:
    if math.isinf(claim.most):
        return f"≥ {claim.least:,g}"
    return (
        f"≤ {claim.most:,g}" if math.isinf(claim.least) else f"{claim.least:,g} to {claim.most:,g}"
    )


def _interval(found: Estimate) -> str:
    value, low, high = map(_number, found)
    return f"{value} [{low}, {high}]" if found.low < found.high else value


def _number(value: float) -> str:
    if not math.isfinite(value):
        return "–" if math.isnan(value) else "∞" if value > 0 else "−∞"
    return f"{value:z,.{3 if abs(value) < 10 else 1 if abs(value) < 100 else 0}f}"
