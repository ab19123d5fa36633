"""LaTeX that compiles as it is."""

from collections.abc import Iterable

from experiments.analysis.tables.formats import latex_text


def prose(paragraphs: Iterable[str]) -> str:
    """Paragraphs of plain text."""
    return "\n\n".join(map(latex_text, paragraphs)) + "\n"
