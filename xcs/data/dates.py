"""Dates and times, which are ordered values: each is its number of days since 1970."""

import datetime
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# pandas makes a date of nearly anything, such as "May" or "1.5". So a date must have all its parts.
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*\.?"
_YEAR_LAST = r"(\d\d?)[-/. ](\d\d?)[-/. ](\d{4})"
_IN_WORDS = rf"(\d\d?\.?[- /]?{_MONTH}|{_MONTH} \d\d?),?[- /]?\d{{4}}"
_TIME = r"((T|,? )\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?( ?(Z|UTC|[+-]\d\d(:?\d\d)?))?)?"
_UNAMBIGUOUS = rf"(\d{{4}}[-/.](0?[1-9]|1[0-2])[-/.]\d\d?|{_IN_WORDS}){_TIME}"
WRITTEN = rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_YEAR_LAST}|{_IN_WORDS}){_TIME}"
MONTH = r"\d{4}-(0[1-9]|1[0-2])"
_ORDERS = {"day_first": r"\3-\2-\1", "month_first": r"\3-\1-\2"}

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
    pass


def days(texts: Sequence[str], order: str | None = None) -> NDArray[np.float64]:
    """A time without a zone counts as UTC. Without an `order`, the texts must show theirs."""
    readings = [_days(texts, moved) for name, moved in _ORDERS.items() if order in (name, None)]
    best = min(readings, key=lambda found: np.isnan(found).sum())
    if np.isnan(best).any():
        raise Unreadable(texts[int(np.isnan(best).argmax())], "is no date such as 2024-12-31")
    if not np.isnan(readings).any() and (differs := readings[0] != readings[-1]).any():
        raise Ambiguous(texts[differs.argmax()], "may have the day or the month first")
    return best


def _days(texts: Sequence[str], order: str) -> NDArray[np.float64]:
    """With the year moved to the front in this order, and NaN for what is then no date."""
    import pandas as pd

    written = pd.Series(texts, dtype="str").str.replace(f"^{_YEAR_LAST}", order, regex=True)
    written = written.str.replace(f"^({MONTH})$", r"\1-01", regex=True)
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
