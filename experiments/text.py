"""Text for a terminal."""

import codecs
import io
import re
import sys
import textwrap
import unicodedata
from collections.abc import Sequence

_SPELT = "xcslab.spelt"


def _spelt(error: UnicodeError) -> tuple[str, int]:
    """ASCII for what an encoding lacks. A lone Greek letter is a symbol, and gets its name."""
    from anyascii import anyascii

    assert isinstance(error, UnicodeEncodeError)
    lacking = error.object[error.start : error.end]
    if re.fullmatch("[α-ω]", lacking):
        return unicodedata.name(lacking).split()[-1].lower().replace("lamda", "lambda"), error.end
    return anyascii(lacking) or "?", error.end


codecs.register_error(_SPELT, _spelt)


def prepare_output(for_programs: bool) -> None:
    """Spell out what the terminal can't show. Redirected data are UTF-8, and so lose nothing."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_data = for_programs and stream is sys.stdout and not stream.isatty()
            stream.reconfigure(encoding="utf-8" if is_data else None, errors=_SPELT)


def tell(*lines: object) -> None:
    """Print each line to the error output, which keeps it out of redirected results."""
    for line in lines:
        print(line, file=sys.stderr)


def aligned(rows: Sequence[Sequence[str]], to_the_left: Sequence[bool]) -> str:
    """A table whose columns are each set to the left or to the right."""
    encoding = sys.stdout.encoding or "utf-8"
    rows = [[printable(c).encode(encoding, _SPELT).decode(encoding) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    forms = [f"{'<' if left else '>'}{n}" for left, n in zip(to_the_left, widths, strict=True)]
    return "\n".join("  ".join(map(format, row, forms)).rstrip() for row in rows)


def counted(number: int, noun: str) -> str:
    """As in "1 trial" and "2,000 trials"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def printable(text: str) -> str:
    """Text with a space for each control character, so that a name can't steer the terminal."""
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else " " for character in text)


def listed(names: Sequence[str], most: int = 5) -> str:
    """The first few of some names, and how many more there are."""
    more = f"; and {len(names) - most:,} more" if len(names) > most else ""
    return "; ".join(names[:most]) + more


def paragraph(text: str) -> str:
    """Text wrapped for a terminal."""
    return textwrap.fill(printable(text), 100)


def quoted(text: str) -> str:
    """Text as the value of an override, in quotes unless Hydra would read it as it is."""
    if re.fullmatch(r"[A-Za-z./][\w./-]*", text, re.ASCII):
        return text
    return '"{}"'.format(text.replace('"', r"\""))
