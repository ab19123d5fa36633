"""Columns that name rows or subjects. A learner would only learn such names by heart.

Values alone seldom tell a name from a measurement, so a column's own name is evidence too.
"""

import re

import numpy as np

from xcs.data.table import Column

_FEWEST_ROWS = 10
_PERSON = (
    "patient|participant|person|individual|respondent|volunteer|donor|customer|client|user|student"
    "|pupil|employee|player|speaker|writer"
)
# These also have kinds, such as maths or a cat, which are categories.
_BEING = "subject|subj|family|firm|company|animal|mouse|rat|dog|cow|bird|chick|account|member"
# Alone, the others may be anything, such as the size of a household.
_SUBJECT = f"{_PERSON}|{_BEING}|pat|pt|usubj|cust|fam|hh|household"
_ROW = "row|record|obs|observation|case|sample|serial|line|order|encounter|visit"
_ID = "id|uid|uuid|guid|identifier"
_ORDINARY_ID = "(a|ac|val|sol|liqu|flu|lip|hum|rap|res|o|gr|m|k|b|w|cov|hybr)id"
_NUMBER = "no|nr|nbr|num|number|key|code|index|idx"
# What such a word identifies is a category, as in `admission_type_id`.
_KIND = "type|kind|category|class|status|source|disposition|group|level|label|code|method|mode"
_MEASURE = "age|year|yr|quarter|month|week|day|date|hour|minute|second|time|t|period|rank|dose"


def words(name: str) -> str:
    """A column's name in small letters, with a space between its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|['’]s\b", " ", name).replace("#", " no")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def names_rows(column: Column, is_only_input: bool = False) -> bool:
    """Whether it gives nearly each row a name or a number of its own."""
    known, name = _whole_values(column), words(column.name)
    distinct = len(np.unique(known))
    if len(known) < _FEWEST_ROWS or distinct < 0.9 * len(known):
        return False
    if column.labels or _is_id(name) or _is_numbered(name):
        return True
    if distinct < len(column.values) or re.search(rf"\b({_MEASURE})s?\b", name):
        return False
    is_dense, is_sorted = np.ptp(known) == distinct - 1, len(set(np.sign(np.diff(known)))) == 1
    if re.fullmatch(rf"{_SUBJECT}|{_ROW}|{_NUMBER}|.* (no|nr|nbr|number|key)|unnamed 0", name):
        return bool(is_dense or (is_sorted and known[0] < known[-1]))
    # Under any other name it must count the rows, which a rank doesn't. Alone, it is a curve's x.
    counts_rows = is_sorted if known.min() in (0, 1) else distinct >= 100
    return bool(is_dense and counts_rows and not is_only_input)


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
    are_codes = all(len(text) < 3 or re.search(r"\d", text) for text in column.labels or ())
    noun = f"{_PERSON}|{_BEING}" if are_codes else _PERSON
    if re.fullmatch(rf"({noun})( ?name)?|({_SUBJECT}) ?({_NUMBER})", name):
        return 3
    if re.fullmatch(_ID, name):
        return 2
    return int(_is_id(name) and len(counts) >= 20 and not re.search(rf"\b({_KIND})\b", name))


def suits_codes(name: str) -> bool:
    """Whether a column's name suits codes, such as 136 and 136A."""
    name = words(name)
    return _is_id(name) or _is_numbered(name) or bool(re.fullmatch(f"{_PERSON}|{_BEING}", name))


def _is_id(name: str) -> bool:
    if re.search(rf"(\b|\b({_SUBJECT}|{_ROW}))({_ID})$|^({_ID}) ", name):
        return True
    return name.endswith("id") and not re.search(f"{_ORDINARY_ID}$", name)


def _is_numbered(name: str) -> bool:
    return bool(re.fullmatch(rf"({_SUBJECT}|{_ROW}) ?({_NUMBER})", name))


def _whole_values(column: Column) -> np.ndarray:
    """Those that are present, or none unless all are categories or whole numbers."""
    known = column.values[~np.isnan(column.values)]
    return known[:0] if column.is_date or column.unit or np.any(known % 1) else known
