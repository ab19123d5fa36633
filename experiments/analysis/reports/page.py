"""A page that needs no network, with each figure and table also as files for a paper."""

import base64
import os
import re
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from experiments.analysis.plots import style
from experiments.analysis.reports import destination
from experiments.analysis.tables import formats
from experiments.errors import Refused
from tracking.storage.files import write_whole

PAGE = "report.html"
FILES = "report"
# A browser takes most of a minute to lay out tables of ten times as many.
_MOST_ROWS = 1000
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
        self._title, self._with_files = title, with_files
        self._blocks: list[dict[str, Any]] = []
        self._files: dict[str, bytes] = {}

    def heading(self, text: str, level: int = 2) -> None:
        """Start a section (2), which the contents list, or a part of one (3)."""
        self._add("heading", text=text, level=level, anchor=f"part-{len(self._blocks)}")

    def text(self, text: str) -> None:
        """A paragraph."""
        self._add("text", text=text)

    def note(self, text: str) -> None:
        """What a reader must not miss."""
        self._add("note", text=text)

    def code(self, text: str) -> None:
        """A command or a traceback."""
        self._add("code", text=text)

    def figure(self, name: str, figure: Figure, caption: str) -> None:
        """A figure, which is also written as PDF and PNG. Neighbours stand side by side."""
        png = style.rendered(figure, "png")
        figure.set_layout_engine(None)  # laid out once is enough
        files = []
        if self._with_files:
            files = self._keep(name, pdf=style.rendered(figure, "pdf"), png=png)
        if not self._blocks or self._blocks[-1]["kind"] != "figures":
            self._add("figures", figures=[])
        wide = figure.get_figwidth() > 1.3 * style.SIZE[0]
        self._blocks[-1]["figures"].append(
            {
                "png": base64.b64encode(png).decode(),
                "caption": caption,
                "files": files,
                "wide": wide,
            }
        )

    def table(
        self,
        name: str,
        table: pd.DataFrame,
        caption: str,
        folded: bool = False,
        whole: bool = False,
        exact: pd.DataFrame | None = None,
    ) -> None:
        """A table, which is also written as CSV and LaTeX.

        A folded one opens on a click, and a whole one doesn't scroll however long it is.
        `exact` is for the CSV file, where the table's own numbers are text.
        """
        rows, left = formats.formatted(table), [formats.is_text(one) for _, one in table.items()]
        files = []
        if self._with_files:
            csv = formats.as_csv(table if exact is None else exact)
            files = self._keep(name, csv=_encoded(csv), tex=_encoded(formats.as_latex(table, rows)))
        if len(rows) > _MOST_ROWS:
            where = "The files have" if files else "`xcslab report` writes files with"
            caption += f" The first {_MOST_ROWS:,} rows are shown. {where} all {len(rows):,}."
        self._add(
            "table",
            caption=caption,
            folded=folded,
            whole=whole,
            headings=formats.headings(table),
            left=left,
            rows=rows[:_MOST_ROWS],
            files=files,
        )

    def html(self) -> bytes:
        """The page itself."""
        loader = jinja2.FileSystemLoader(Path(__file__).parent)
        templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        template = templates.get_template("page.html")
        return _encoded(template.render(title=self._title, blocks=self._blocks, folder=FILES))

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
