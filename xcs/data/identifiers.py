"""Columns that name rows or subjects. A learner would only learn such names by heart.

Values alone seldom tell a name from a measurement, so a column's own name is evidence too.
"""

import re

import numpy as np

from xcs.data.likeness import Likeness
from xcs.data.names import BEING, ID, KIND, MEASURE, NUMBER, PERSON, ROW, SUBJECT, is_id, words
from xcs.data.table import Column

_FEWEST_ROWS, _MANY = 10, 100
_MOST_VISITS = 15


def names_rows(column: Column, is_only_input: bool = False, target: Likeness | None = None) -> bool:
    """Whether it gives nearly each row a name or a number of its own."""
    known, name = _whole_values(column), words(column.name)
    distinct = len(np.unique(known))
    if len(known) < _FEWEST_ROWS or distinct < 0.9 * len(known):
        return False
    if column.labels or is_id(name):
        return True
    if distinct < len(column.values) or re.search(MEASURE, name):
        return False
    is_dense, is_sorted = np.ptp(known) == distinct - 1, len(set(np.sign(np.diff(known)))) == 1
    if re.fullmatch(rf"{SUBJECT}|{ROW}|{NUMBER}|.* (no|nr|nbr|number|key)|unnamed 0", name):
        return bool(is_dense or (is_sorted and known[0] < known[-1]))
    if is_only_input:  # It is a curve's x.
        return False
    # Under any other name it must count the rows, which a rank doesn't.
    if is_dense and (is_sorted if known.min() in (0, 1) else distinct >= _MANY):
        return True
    # Rows may have been dropped or shuffled since. So many measurements would have ten ties.
    lacks_ties = distinct >= _MANY and distinct**2 > 20 * np.ptp(known)
    if not (lacks_ties and np.diff(np.sort(known)).min() == 1):
        return False
    return is_sorted or bool(target and target.is_sorted_by(known.argsort()))


def names_subjects(column: Column) -> int:
    """How plainly it names subjects that have several rows: from 0, not at all, to 3."""
    known, name = _whole_values(column), words(column.name)
    counts = np.unique(known, return_counts=True)[1]
    if len(known) < _FEWEST_ROWS or len(counts) == len(known):
        return 0
    if re.search(rf"\b({SUBJECT}) ?({ID})$|^({ID}) (\w+ )?({PERSON})$", name):
        return 3 if len(counts) > 2 else 0
    # A count, such as the number of a family's children, has a few values that most rows share.
    if len(counts) < 5 or counts.max() > len(known) / 4:
        return 0
    noun = f"{PERSON}|{BEING}" if _are_codes(column) else PERSON
    if re.fullmatch(rf"({noun})( ?(name|email))?|({SUBJECT}) ?({NUMBER})", name):
        return 3
    if re.fullmatch(ID, name):
        return 2
    return int(is_id(name) and len(counts) >= 20 and not re.search(rf"\b({KIND})\b", name))


def gives_away(column: Column, target: Likeness) -> bool:
    """Whether, under any name, rows with the same value have the same target, and only those."""
    if not (len(_whole_values(column)) and target.is_given_away_by(column.values)):
        return False
    if column.labels and not _are_codes(column):  # Words with many rows each are categories.
        return len(column.values) <= _MOST_VISITS * len(column.labels)
    return is_name(column) or target.of_equals(column.values)[1] < 0.5


def is_name(column: Column) -> bool:
    """Whether it has texts, or counts the runs of rows, so that its values measure nothing."""
    steps = set(np.diff(column.values))
    is_counter = steps == {0, 1} and column.values[0] in (0, 1)
    return bool(column.labels or (is_counter and not re.search(MEASURE, words(column.name))))


def _are_codes(column: Column) -> bool:
    return all(len(text) < 3 or re.search(r"\d", text) for text in column.labels or ())


def _whole_values(column: Column) -> np.ndarray:
    """Those that are present, or none unless all are categories or whole numbers."""
    known = column.values[~np.isnan(column.values)]
    has_fractions = np.any(known - np.floor(known))  # much quicker than `%`
    return known[:0] if column.is_date or column.unit or has_fractions else known
