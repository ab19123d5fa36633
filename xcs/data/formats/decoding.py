"""A file's bytes as lines of text."""

import io
from collections.abc import Iterator

from bs4 import UnicodeDammit

from xcs.data.cells import refusal
from xcs.settings.declare import SettingError


class Text:
    """Lines that can be gone through again and again, and that are never all in memory."""

    def __init__(self, data: bytes, encoding: str | None) -> None:
        self.data = data
        self.encoding = encoding or str(
            UnicodeDammit(data or b" ", user_encodings=["utf-8", "windows-1252"]).original_encoding
        )
        try:
            if "\0" in data.decode(self.encoding):
                raise refusal("holds a zero byte: if it is text, name its `encoding`")
        except LookupError:
            raise SettingError("encoding", f"there is no {encoding!r}") from None
        except UnicodeError:
            raise refusal(f"isn't in {self.encoding}: name its own with `encoding`") from None

    def __iter__(self) -> Iterator[str]:
        text = io.TextIOWrapper(io.BytesIO(self.data), self.encoding, newline="")
        return (line.lstrip("\ufeff").rstrip("\x1a") for line in text)
