"""Columns that name rows or subjects. A learner would only learn such names by heart.

Values alone seldom tell a name from a measurement, so a column's own name is evidence too.
"""

import re
from collections.abc import Sequence

import numpy as np

from xcs.data.likeness import Likeness
from xcs.data.names import BEING, ID, KIND, MEASURE, NUMBER, PERSON, ROW, SUBJECT, is_id, words
from xcs.data.table import Column

_FEWEST_ROWS, _MANY = 10, 100
_SAMPLE, _MOST_TRAITS = 1000, 30
_MOST_VISITS = 15
_FEWEST_SUBJECTS, _MANY_SUBJECTS = 10, 20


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


def may_count_rows(column: Column, target: Likeness) -> bool:
    """Whether it goes in even steps, and the target with it.

    It is then the row number of a sorted file, or a dose that decides the target. Only a unit or
    a name can tell which.
    """
    known = _whole_values(column)
    if column.labels or len(known) < max(_FEWEST_ROWS, 0.9 * len(column.values)):
        return False
    steps = np.diff(np.sort(known))
    # Rows may have been dropped since.
    is_even = steps.min() > 0 and np.mean(steps == steps.min()) > 0.5
    if not is_even or re.search(MEASURE, words(column.name)):
        return False
    return target.follows(column.values.argsort()[: len(known)])


def names_subjects(column: Column) -> int:
    """How plainly it names subjects that have several rows: from 0, not at all, to 3."""
    name = words(column.name)
    if not (is_id(name) or re.search(SUBJECT, name)):
        return 0
    known = _whole_values(column)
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


def holds_subjects(column: Column, columns: Sequence[Column], target: Likeness) -> bool:
    """Whether, under any name, it is laid out as subjects are, and each has like targets."""
    known = _whole_values(column)
    sizes = np.unique(known, return_counts=True)[1]
    count, pairs = len(sizes), len(known) - len(sizes)
    if count < _FEWEST_SUBJECTS or sizes.max() > len(known) / 5 or pairs < len(column.values) / 5:
        return False
    are_numbered = all(re.search(r"\d", text) for text in column.labels or ())
    are_many, are_small = np.sum(sizes > 1) >= _MANY_SUBJECTS, sizes.mean() <= _MOST_VISITS
    # A few words, or words with many rows each, are categories.
    if not (are_numbered or (are_many and (are_small or _are_codes(column)))):
        return False
    if re.search(rf"{MEASURE}|\b({KIND})\b", words(column.name)):
        return False
    in_runs = np.count_nonzero(np.diff(known)) - count < min(count, pairs) / 5
    is_balanced = np.mean(sizes == max(2, np.median(sizes))) > 0.8
    is_plain = in_runs or is_balanced or (column.labels and are_numbered and are_many and are_small)
    if not (is_plain or _has_trait(column, columns)):
        return False
    equal, nearby = target.of_groups(column.values)
    # Close values of a measurement have like targets too.
    may_measure = not (column.labels or (are_many and are_small and is_name(column)))
    return bool(equal > max(0.1, 3 / np.sqrt(pairs), 2 * nearby if may_measure else 0))


def _has_trait(subjects: Column, columns: Sequence[Column]) -> bool:
    """Whether each keeps a measurement of its own, such as a height, whatever its number."""
    # A few rows and columns mostly settle it, and a wide table has millions of pairs of columns.
    order = subjects.values[:_SAMPLE].argsort()
    is_same = np.diff(subjects.values[order]) == 0
    rows, others = order[1:][is_same], order[:-1][is_same]
    sample = np.array([column.values[:_SAMPLE] for column in columns[:_MOST_TRAITS]])
    gaps = abs(sample[:, rows[:_MANY]] - sample[:, others[:_MANY]])
    for column, varies in zip(columns, np.any(gaps > 0, axis=1), strict=False):
        if not (varies or column is subjects) and column.is_measured:
            equal, nearby = Likeness(column.values, True).of_groups(subjects.values)
            if equal > 0.99 and nearby < 0.5:
                return True
    return False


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
