"""Columns that name rows or subjects. A learner would only learn such names by heart.

Values alone seldom tell a name from a measurement, so a column's own name is evidence too.
"""

import re

import numpy as np

from xcs.data.table import Column

_FEWEST_ROWS = 10
_SUBJECT = (
    "patient|pat|pt|subject|subj|usubj|participant|person|individual|respondent|volunteer|donor"
    "|customer|cust|client|user|member|account|household|family|student|pupil|employee|worker"
    "|player|speaker|writer|child|mother|animal|mouse|rat|dog|cow|bird|chick|firm|company"
)
_ROW = "row|record|obs|observation|case|sample|serial|line|order|encounter|visit"
_ID = "id|uid|uuid|guid|identifier"
_NUMBER = "no|nr|nbr|num|number|key|code|index|idx|name"
# What such a word identifies is a category, as in `admission_type_id`.
_KIND = "type|kind|category|class|status|source|disposition|group|level|label|code|method|mode"
_MEASURE = "age|year|yr|quarter|month|week|day|date|hour|minute|second|time|t|period|rank|dose"


def words(name: str) -> str:
    """A column's name in small letters, with a space between its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|['’]s\b", " ", name).replace("#", " no")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def names_rows(column: Column) -> bool:
    """Whether it gives nearly each row a name or a number of its own."""
    known, name = _whole_values(column), words(column.name)
    distinct = len(np.unique(known))
    if len(known) < _FEWEST_ROWS or distinct < 0.9 * len(known):
        return False
    if column.labels or _is_id(name) or re.fullmatch(rf"({_SUBJECT}|{_ROW}) ?({_NUMBER})", name):
        return True
    if distinct < len(column.values) or re.search(rf"\b({_MEASURE})s?\b", name):
        return False
    is_dense, is_rising = np.ptp(known) == distinct - 1, np.all(np.diff(known) > 0)
    if re.fullmatch(rf"{_SUBJECT}|{_ROW}|{_NUMBER}|.* (no|nr|nbr|number|key)|unnamed 0", name):
        return bool(is_dense or is_rising)
    # Under any other name, it must count the rows.
    return bool(is_dense and (known.min() in (0, 1) or distinct >= 100))


def names_subjects(column: Column) -> int:
    """How plainly it names subjects that have several rows: from 0, not at all, to 3."""
    known, name = _whole_values(column), words(column.name)
    counts = np.unique(known, return_counts=True)[1]
    if len(known) < _FEWEST_ROWS or len(counts) == len(known):
        return 0
    if re.search(rf"\b({_SUBJECT}) ?({_ID})$", name):
        return 3 if len(counts) > 2 else 0
    # A count, such as the number of a family's children, has a few values that most rows share.
    if len(counts) < 5 or counts.max() > len(known) / 4:
        return 0
    if re.fullmatch(rf"({_SUBJECT}) ?({_NUMBER})?", name):
        return 3
    if re.fullmatch(_ID, name):
        return 2
    return int(_is_id(name) and len(counts) >= 20 and not re.search(rf"\b({_KIND})\b", name))


def _is_id(name: str) -> bool:
    return bool(re.search(rf"(\b|\b({_SUBJECT}|{_ROW}))({_ID})$|^({_ID}) ", name))


def _whole_values(column: Column) -> np.ndarray:
    """Those that are present, or none unless all are categories or whole numbers."""
    known = column.values[~np.isnan(column.values)]
    return known[:0] if column.is_date or np.any(known % 1) else known
