"""The description of an experiment or a run. It is Markdown, which we share with the user."""

import hashlib
import re
from collections.abc import Callable, Sequence

from tracking.mirroring.analysis import Paragraph
from tracking.mirroring.target import shortened

TAG = "mlflow.note.content"
_LONGEST = 5000
# What Markdown would read as a style, a link, a list or an emoji.
_MARKUP = re.compile(
    r"[<>&*`\\|~$@¨]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|(?<=\])[(\[]"
    r"|(?<=\] )[(\[](?!\w+ [\w ]+\))|^[^\w]|(?<=^\d)\.(?= )"
)
_OF_AN_OLDER_XCSLAB = re.compile(r"\[The table of results\]\(\S+\) · \[The report\]\(\S+\)\s*")


def markdown(paragraphs: Sequence[Paragraph], address: Callable[[str], str]) -> str:
    """`address` gives that of a file."""
    parts = []
    for one in filter(None, paragraphs):
        if isinstance(one, str):
            parts.append(_plain(one))
        else:
            parts.append(" · ".join(f"[{_plain(words)}]({address(file)})" for words, file in one))
    return shortened("\n\n".join(parts), 1_000_000)


def has_ours(description: str | None, owner: str) -> bool:
    """Whether it has a part that was written for a folder, and that the user hasn't edited."""
    return bool(_find(description or "", owner))


def merged(description: str | None, text: str, owner: str) -> str:
    """The description with a new text of ours. Whatever the user wrote or edited stays."""
    had = _OF_AN_OLDER_XCSLAB.sub("", description or "")
    around = _find(had, owner)
    before, after = around or ("", had and f"\n\n{had}")
    room = _LONGEST - len(before + after + _mark(text, owner))
    if len(text) > room:
        text = text[: max(room, 0)].rpartition("\n")[0].rstrip()
    if not text:
        return (before + after).strip() if around else had
    return before + text + _mark(text, owner) + after


def _find(description: str, owner: str) -> tuple[str, str] | None:
    """What stands before our part, and after it."""
    for mark in re.finditer(r"\n\n<!-- xcslab (\d+) \w+ -->", description):
        start = max(mark.start() - int(mark[1]), 0)
        if mark[0] == _mark(description[start : mark.start()], owner):
            return description[:start], description[mark.end() :]
    return None


def _mark(text: str, owner: str) -> str:
    """An unseen ending, by which our text is known again."""
    digest = hashlib.sha256(f"{owner} {text}".encode()).hexdigest()[:12]
    return f"\n\n<!-- xcslab {len(text)} {digest} -->"


def _plain(text: str) -> str:
    return _MARKUP.sub(lambda found: f"&#{ord(found[0])};", " ".join(text.split()))
