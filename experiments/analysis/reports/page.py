"""A page that needs no network, with each figure and table also as files for a paper."""

import base64
import contextlib
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from experiments.analysis.plots import style, svg
from experiments.analysis.reports import destination, page_tables
from experiments.analysis.tables import formats
from experiments.errors import Refused
from tracking.storage.files import write_whole
from xcs.measures import Measure

PAGE = "report.html"
FILES = "report"
# In MLflow's sandboxed frame, a link within the page leads nowhere by itself.
_SCRIPT = """
for (const link of document.querySelectorAll("nav a")) link.onclick = event => {
  if (location.protocol == "blob:") event.preventDefault();
  document.getElementById(link.getAttribute("href").slice(1)).scrollIntoView();
};
"""
_LINK = re.compile(rf'<a href="{FILES}/([a-z0-9-]+\.(?:pdf|png|csv|tex))"')


def check_place(directory: Path, option: str = "--output") -> None:
    """Raise now what `Page.write` would raise once everything is drawn."""
    destination.check_folder(directory, option)
    _refuse_link(directory / FILES)
    destination.check_folder(directory / FILES, option)
    if (directory / PAGE).is_dir():  # any file is replaced, even one that can't be written
        destination.check_file(directory / PAGE, option)


class Page:
    """Blocks in the order in which they are added. All text is shown as it is, never as markup.

    Draw the figures within `style.for_paper()`. Without `with_files` the page links to no files.
    """

    def __init__(self, title: str, with_files: bool = True) -> None:
        self._title, self.has_files = title, with_files
        self._blocks: list[dict[str, Any]] = []
        self._files: dict[str, bytes] = {}

    def opening(self, subtitle: str, sentence: str) -> None:
        """What the page is about, and then the one thing to read, in large type."""
        self._add("opening", subtitle=subtitle, text=sentence)

    def contents(self) -> None:
        """Links to all sections."""
        self._add("contents")

    @contextlib.contextmanager
    def fold(self, summary: str) -> Iterator[None]:
        """What is added meanwhile opens on a click. It is always printed."""
        self._add("fold", text=summary)
        yield
        self._add("end of fold")

    def heading(self, text: str, level: int = 2) -> None:
        """Start a section (2), which the contents list, or a part of one (3 and more)."""
        self._add("heading", text=text, level=level, anchor=f"part-{len(self._blocks)}")

    def text(self, text: str) -> None:
        """A paragraph."""
        if text:
            self._add("text", text=text)

    def note(self, text: str) -> None:
        """What a reader must not miss."""
        self._add("note", text=text)

    def code(self, text: str) -> None:
        """A command or a traceback."""
        self._add("code", text=text)

    def figure(self, name: str, figure: Figure, caption: str, title: str = "") -> None:
        """A figure, which is also written as PDF and PNG."""
        drawing, files = svg.inline(figure), []
        if self.has_files:
            figure.set_layout_engine(None)  # laid out once is enough
            files = self._keep(
                name, **{kind: style.rendered(figure, kind) for kind in ("pdf", "png")}
            )
        share = figure.get_figwidth() / style.WIDE
        self._exhibit(title=title, caption=caption, files=files, svg=drawing, share=share)

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        *,
        title: str = "",
        whole: bool = False,
        measure: Measure | None = None,
        exact: pd.DataFrame | None = None,
    ) -> None:
        """A table, which is also written as CSV and LaTeX.

        Unless it is `whole`, all but the first rows of a long one are folded. Its estimates have
        the digits of `measure`. `exact` is for the CSV file, where the table's numbers are text.
        """
        rows, files = page_tables.cells(table, measure), []
        if self.has_files:
            csv = formats.as_csv(table if exact is None else exact)
            files = self._keep(name, csv=_encoded(csv), tex=_encoded(formats.as_latex(table, rows)))
        if len(rows) > page_tables.MOST_ROWS:
            where = "The files have" if files else "`xcslab report` writes files with"
            most = page_tables.MOST_ROWS
            caption += f" The first {most:,} rows are shown. {where} all {len(rows):,}."
        layout = page_tables.laid_out(table, rows, whole)
        self._exhibit(title=title, caption=caption, files=files, table=layout)

    def file(self, name: str, kind: str, text: str) -> None:
        """A link to a file with this text."""
        if self.has_files:
            self._add("files", files=self._keep(name, **{kind: _encoded(text)}))

    def html(self) -> bytes:
        """The page itself."""
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        templates.filters["unbroken"] = page_tables.unbroken
        templates.filters["cell"] = page_tables.cell
        templates.filters["prose"] = page_tables.with_whole_intervals
        template = templates.get_template("page.html")
        allowed = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
        script = {"script": _SCRIPT, "script_hash": allowed}
        return _encoded(
            template.render(script, title=self._title, blocks=self._blocks, folder=FILES)
        )

    def write(self, directory: str | os.PathLike[str]) -> Path:
        """Write `report.html` and `report/`, in place of an earlier page and its files."""
        page, files = Path(directory, PAGE), Path(directory, FILES)
        _refuse_link(files)
        files.mkdir(parents=True, exist_ok=True)
        earlier = _LINK.findall(page.read_text("utf-8", "replace")) if page.is_file() else []
        for name, content in self._files.items():
            write_whole(files / name, content)
        write_whole(page, self.html())
        for name in set(earlier) - self._files.keys():
            (files / name).unlink(missing_ok=True)
        return page

    def _add(self, kind: str, **block: Any) -> None:
        self._blocks.append({"kind": kind, **block})

    def _exhibit(self, **exhibit: Any) -> None:
        """Figures and tables that follow each other stand side by side where they fit."""
        if not self._blocks or self._blocks[-1]["kind"] != "exhibits":
            self._add("exhibits", exhibits=[])
        self._blocks[-1]["exhibits"].append(exhibit)

    def _keep(self, name: str, **contents: bytes) -> list[str]:
        """File names of letters, digits and hyphens, which every system and LaTeX take."""
        stem = base = re.sub("[^a-z0-9]+", "-", name.lower())[-80:].strip("-") or "item"
        number = 1
        while any(f"{stem}.{kind}" in self._files for kind in contents):
            number += 1
            stem = f"{base}-{number}"
        named = {f"{stem}.{kind}": content for kind, content in contents.items()}
        self._files |= named
        return list(named)


def _refuse_link(files: Path) -> None:
    if files.is_symlink():
        raise Refused(f"{files} is a link, and a report is written only inside its folder.")


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
