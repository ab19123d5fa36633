"""Dates and times, which are ordered values: each is its number of days since 1970."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# pandas makes a date of nearly anything, such as "May" or "1.5". So a date must have all its parts.
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*\.?"
_WEEKDAY = r"(?i:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR_LAST = r"(\d\d?)[-/. ](\d\d?)[-/. ](\d{4})"
_IN_WORDS = rf"({_DAY}\.?[- /]?{_MONTH}|{_MONTH} {_DAY}),?[- /]?\d{{4}}"
_TIME = r"((T|,? )\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?( ?(Z|UTC|[+-]\d\d(:?\d\d)?))?)?"
_UNAMBIGUOUS = rf"(\d{{4}}[-/.](0?[1-9]|1[0-2])[-/.]\d\d?|{_IN_WORDS}){_TIME}"
WRITTEN = rf"{_WEEKDAY}?(\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_YEAR_LAST}|{_IN_WORDS}){_TIME}"
# With two digits for the year.
SHORT = rf"(\d\d?[-/.](0?[1-9]|[12]\d|3[01])[-/.]|\d\d?[- /]?{_MONTH}[- /]?)\d\d{_TIME}"

# Months and quarters, and how their first day is written.
_YEAR = r"((?:1[5-9]|2[01])\d\d)"
_PERIODS = {
    r"(\d{4})-(0[1-9]|1[0-2])": r"\1-\2-01",
    rf"(0?[1-9]|1[0-2])/{_YEAR}": r"\2-\1-01",
    rf"({_MONTH})[- ]{_YEAR}": r"1 \1 \2",
    rf"{_YEAR}[- ]({_MONTH})": r"1 \2 \1",
    rf"({_MONTH})-(\d\d)": r"1 \1 \2",
    **{rf"{_YEAR}[- ]?Q{n + 1}": rf"\1-{3 * n + 1}-01" for n in range(4)},
    **{rf"Q{n + 1}[- /]{_YEAR}": rf"\1-{3 * n + 1}-01" for n in range(4)},
}
PERIOD = "|".join(_PERIODS)

_SHORT_YEAR = rf"^(\d\d?[-/.]\d\d?[-/.]|\d\d?[- /]?{_MONTH}[- /]?)(\d\d)(?![\d:])"
# As in spreadsheets, the years 00 to 49 are those from 2000.
_PIVOT = 50
_ORDERS = {"day_first": r"\3-\2-\1", "month_first": r"\3-\1-\2", "year_first": r"\3-\2-\1"}

# Java's letters for the parts of a date, as `strptime` writes them.
_PARTS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "EEEE": "%A", "EEE": "%a", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p",
    "mm": "%M", "m": "%M", "ss": "%S", "s": "%S", "SSS": "%f", "Z": "%z", "z": "%z", "X": "%z",
    "XX": "%z", "XXX": "%z",
}  # fmt: skip


class Unreadable(ValueError):
    def __init__(self, text: str, problem: str) -> None:
        super().__init__(f"{text!r} {problem}")
        self.text, self.problem = text, problem


class Ambiguous(Unreadable):
    def __init__(self, text: str, orders: Sequence[str]) -> None:
        parts = " or the ".join(order.removesuffix("_first") for order in orders)
        super().__init__(text, f"may have the {parts} first")
        self.orders = orders


def days(texts: Sequence[str], order: str | None = None) -> NDArray[np.float64]:
    """A time without a zone counts as UTC. Without an `order`, the texts must show theirs."""
    is_short = any(re.match(r"\d\d[-/.]\d\d?[-/.]\d\d\b", text) for text in texts)
    orders = [order] if order else list(_ORDERS)[: 3 if is_short else 2]
    readings = {name: _days(texts, name) for name in orders}
    best = min(readings.values(), key=lambda found: np.isnan(found).sum())
    if np.isnan(best).any():
        raise Unreadable(texts[int(np.isnan(best).argmax())], "is no date such as 2024-12-31")
    whole = {name: found for name, found in readings.items() if not np.isnan(found).any()}
    # Most short dates could have the year first. Few do, and those then lie closer together.
    if len(whole) > 1 and "year_first" in whole and np.ptp(whole["year_first"]) >= np.ptp(best):
        del whole["year_first"]
    if (differs := np.any([found != best for found in whole.values()], axis=0)).any():
        raise Ambiguous(texts[differs.argmax()], list(whole))
    last = texts[int(best.argmax())] if len(texts) else ""
    if re.fullmatch(SHORT, last) and np.ptp(best) > 90 * 365:
        raise Unreadable(last, "needs four digits for its year, to show the century")
    return best


def of_digits(numbers: NDArray[np.float64]) -> NDArray[np.float64] | None:
    """The days, if all the numbers are dates such as 20241231."""
    if np.any((numbers < 1900_00_00) | (numbers > 2100_00_00)) or np.any(numbers % 1 > 0):
        return None
    distinct, codes = np.unique(numbers, return_inverse=True)
    written = [re.sub(r"(\d{4})(..)", r"\1-\2-", f"{one:.0f}") for one in distinct]
    found = _days(written, "day_first")
    return found[codes] if np.array_equal(np.isnan(found), np.isnan(distinct)) else None


def _with_century(found: re.Match[str]) -> str:
    return f"{found[1]}{19 if int(found[2]) >= _PIVOT else 20}{found[2]}"


def _days(texts: Sequence[str], order: str) -> NDArray[np.float64]:
    """With the year moved to the front in this order, and NaN for what is then no date."""
    import pandas as pd

    written = pd.Series(texts, dtype="str").str.replace(f"^{_WEEKDAY}", "", regex=True)
    for period, first_day in _PERIODS.items():
        written = written.str.replace(f"^{period}$", first_day, regex=True)
    if order == "year_first":
        written = written.str.replace(r"^(\d\d)[-/.](\d\d?)[-/.](\d\d?)\b", r"\3-\2-\1", regex=True)
    written = written.str.replace(_SHORT_YEAR, _with_century, regex=True)
    written = written.str.replace(f"^{_YEAR_LAST}", _ORDERS[order], regex=True)
    # Nanoseconds would leave room only for the years 1678 to 2261.
    written = written.str.replace(r"(:\d\d)[.,](\d{1,6})\d*", r"\1.\2", regex=True)
    whole = written.where(written.str.fullmatch(_UNAMBIGUOUS))
    moments = pd.to_datetime(whole, format="mixed", utc=True, errors="coerce").dt.as_unit("us")
    # Python divides whole numbers exactly, where NumPy would first round the microseconds.
    ticks = moments.dt.tz_localize(None).to_numpy().astype(np.int64).tolist()
    return np.where(moments.isna(), np.nan, [tick / 86_400_000_000 for tick in ticks])


def text(days: float) -> str:
    """In ISO's form, to the millisecond, and without a time of day if it is midnight."""
    moment = np.datetime64(round(days * 864e5), "ms")
    return re.sub(r"(T00:00)?:00\.000$|\.000$", "", str(moment))


def roundest(low: float, high: float) -> float:
    """A whole day, hour, minute or second above `low` and up to `high`, near their middle."""
    for parts in (1, 24, 24 * 60, 24 * 3600):
        cut = round((low + high) / 2 * parts + 1e-4) / parts
        if low < cut <= high:
            return cut
    return high


def from_java(pattern: str) -> str:
    """The format for `to_iso` that says what a pattern such as `dd/MM/yyyy` does."""

    def translated(found: re.Match[str]) -> str:
        if found[0].startswith("'"):
            return found[0].strip("'")
        if found[0] not in _PARTS:
            raise ValueError(f"the date format {pattern!r} has {found[0]!r}, which can't be read")
        return _PARTS[found[0]]

    form = re.sub(r"'[^']*'|([A-Za-z])\1*", translated, pattern.replace("%", "%%"))
    if len(set(parts := re.findall("%[^%]", form))) < len(parts):
        raise ValueError(f"the date format {pattern!r} has one of its parts twice")
    return form


def to_iso(written: str, form: str) -> str:
    written = re.sub("(UTC|GMT)$", "Z", written) if "%z" in form else written
    return datetime.datetime.strptime(written, form).isoformat()
