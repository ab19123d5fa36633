"""Showing and recording the address of a store or a cluster without its secrets.

A password may hold any character, so no pattern can find it. An address is therefore parsed by the
library that will use it, and only the parts that are known to be harmless are put together again.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

HIDDEN = "hidden"
KEYS = ("tracking.uri", "executor.address")
DATABASE = re.compile(r"(sqlite|postgres(ql)?|mysql|mssql)(\+\w+)?://")

_HARMLESS_OPTION = re.compile(r"((connect_)?timeout|sslmode|charset|uri)=[\w.-]*")
# A path, HOST:PORT, or an interpolation.
_WITHOUT_SCHEME = re.compile(r"(\[[0-9a-f:]+\]|[\w./~-]*)(:[0-9]{1,5})?|\$\{[\w.:]+\}")
_IN_TEXT = re.compile(
    r"\b[a-z][\w+]+:/(?:\S*(?::.*)?@\S*|\S*[?&;#][\w-]*(?:pass|pwd|token|secret|key|sig).*)", re.I
)


def public(address: str) -> str:
    """The address without its login and its options, or `hidden` if its parts are in doubt."""
    if "://" not in address:
        return address if _WITHOUT_SCHEME.fullmatch(address) else HIDDEN
    place, _, query = address.partition("?")
    options = "&".join(filter(_HARMLESS_OPTION.fullmatch, query.split("&")))
    if not re.match(r"sqlite(\+pysqlite)?://(/|$)", place):
        try:
            place = _place(address)
        except ValueError:
            return HIDDEN
        # An @ behind a ? may end a password, or lie within one.
        if "@" in query or not re.fullmatch(r"[\w+]+://[\w.:\[\]-]*(/[\w./~%-]*)?", place):
            return HIDDEN
    return f"{place}?{options}" if options else place


def _place(address: str) -> str:
    """The scheme, host, port and path."""
    if DATABASE.match(address):
        import sqlalchemy

        try:
            url = sqlalchemy.make_url(address)
        except sqlalchemy.exc.ArgumentError:
            raise ValueError from None
        kept = url.create(url.drivername, host=url.host, port=url.port, database=url.database)
        return unquote(str(kept))
    from urllib3.util import parse_url

    parts = parse_url(address)
    if "@" in (parts.fragment or ""):
        raise ValueError
    return parts._replace(auth=None, query=None, fragment=None).url


def without_secrets(text: str, *known: str) -> str:
    """Any text, such as a library's error, which may also quote pieces of `known` addresses."""
    text = _IN_TEXT.sub(lambda found: public(found[0]), text)
    for address in known:
        if (shown := public(address)) == address:
            continue
        values = re.sub(r"(?<=[?&])(password|token|user)=", "", address)
        pieces = {
            piece
            for spelling in (values, unquote(values))
            for pattern in (r"[^\W_]+", r"[^:/@?&=#\s]{3,}")
            for piece in re.findall(pattern, spelling)
        }
        text = unquote(text)
        for piece in sorted(pieces, key=len, reverse=True):
            if piece not in shown:
                word = re.escape(piece) if len(piece) > 2 else rf"(?<![^\W_]){piece}(?![^\W_])"
                text = re.sub(word, HIDDEN, text, flags=re.I)
    return text


def public_command(words: Iterable[str]) -> list[str]:
    """A command that may be shown and stored."""
    return [_public_word(word) for word in words]


def _public_word(word: str) -> str:
    key, _, value = word.partition("=")
    if key.lstrip("+~") not in KEYS:
        return without_secrets(word)
    quote = value[:1] if value[:1] in "'\"" and value[:1] == value[-1:] else ""
    return f"{key}={quote}{public(value.removeprefix(quote).removesuffix(quote))}{quote}"


def public_record(value: Any, key: str = "") -> Any:
    """A configuration or a provenance that may be shown and stored."""
    if isinstance(value, Mapping):
        return {name: public_record(part, name) for name, part in value.items()}
    if key == "command":
        return public_command(value)
    if not isinstance(value, str):
        return value
    return public(value) if key in ("uri", "address") else without_secrets(value)
