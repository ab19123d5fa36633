"""How every picture looks. Each line differs in colour, dashes and marker, so grey print works."""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Bbox, TransformedBbox

from experiments.errors import Refused
from experiments.text import printable

Entries = list[tuple[Artist, str]]

# Okabe and Ito's colours, which people with any common colour blindness tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#000000", "#56B4E9", "#666666")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dv<>P"
MOST_LINES = len(COLOURS)
INK = "#333333"
FAINT = "#EBEBEB"
SIZE = (5.2, 3.5)
# The inches of a figure that spans a page.
WIDE = 7.4
_PAPER = {"font.size": 9, "axes.titlesize": 9, "pdf.fonttype": 42}
# The width of an entry's key in a legend, with its gaps, in sizes of the type.
_KEY_WIDTH = 5
_LONGEST_WORD = 48
# The ticks within a decade, for an axis that spans less than such a factor.
_LOG_STEPS = {15: (1, 1.5, 2, 3, 5, 7), 100: (1, 2, 3, 5), 1000: (1, 2, 5)}


def line(index: int, **changes: Any) -> dict[str, Any]:
    """The look of the index-th line of a plot. Lines of one colour differ in the rest."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": _DASHES[(index + index // len(COLOURS)) % len(_DASHES)],
        "marker": _MARKERS[(index + 3 * (index // len(COLOURS))) % len(_MARKERS)],
        "markersize": 4,
        "linewidth": 1.3,
        **changes,
    }


def literal(text: str, width: int = 60) -> str:
    """A user's text as Matplotlib must be given it: wrapped, and with no formula in it.

    A line ends only at a space, unless a word is far too long for any figure.
    """
    text = printable(text)
    longest = min(max(map(len, text.split()), default=0), _LONGEST_WORD)
    lines = textwrap.wrap(
        text, max(width, longest), max_lines=8, placeholder="…", break_on_hyphens=False
    )
    return "\n".join(lines).replace("$", r"\$")


def inches_for(texts: Iterable[str]) -> float:
    """About how wide the longest line of these is."""
    return 0.075 * max(len(part) for text in texts for part in text.split("\n"))


def axes(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """The given axes or, as a notebook expects, new ones of pyplot's."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def figure(size: tuple[float, float] = SIZE) -> Figure:
    """A figure that needs no display, and that pyplot doesn't keep."""
    return Figure(figsize=size, layout="constrained")


def drawn(plot: Callable[..., object], *arguments: Any, size: Any = SIZE) -> Figure:
    """A plot on a figure of its own."""
    picture = figure(size)
    plot(*arguments, ax=picture.add_subplot())
    return picture


@contextlib.contextmanager
def for_paper() -> Iterator[None]:
    """Type sizes for a printed page, whatever the user's own settings of Matplotlib are."""
    from matplotlib import style

    with style.context(["default", _PAPER]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def rendered(picture: Figure, kind: str, settings: Any = None) -> bytes:
    """A figure as a file's content, which is the same each time."""
    content = io.BytesIO()
    metadata = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}.get(kind)
    with for_paper(), mpl.rc_context(settings):
        picture.savefig(content, format=kind, dpi=200, metadata=metadata)
    return content.getvalue()


def save(picture: Figure, path: str) -> None:
    """Write a figure in the format that the file's name ends in."""
    kind = Path(path).suffix.lower()[1:]
    if kind not in ("pdf", "png", "svg"):
        raise Refused(f"A picture's name must end in .pdf, .png or .svg, and {path!r} doesn't.")
    Path(path).write_bytes(rendered(picture, kind))


def plain_numbers(axis: Axis, most: int = 6) -> None:
    """Ticks such as 20,000 and 0.05, also on a logarithmic axis."""
    low, high = sorted(axis.get_view_interval())
    is_log = axis.get_scale() == "log"
    if is_log:
        steps = next((steps for span, steps in _LOG_STEPS.items() if high < span * low), (1,))
        axis.set_major_locator(ticker.LogLocator(subs=steps))
        axis.set_minor_locator(ticker.NullLocator())
    else:
        axis.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 2.5, 5, 10]))
    if is_log or high >= 1000:
        axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: f"{value:,.10g}"))
    else:
        axis.set_major_formatter(ticker.ScalarFormatter(useOffset=False))


def legend(ax: Axes, entries: Entries, width: int = 70, title: str = "") -> None:
    """Put the legend above the axes, where it covers no data, in as many columns as fit."""
    if not entries:
        return
    inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
    names = max((len(tick.get_text()) for tick in ax.get_yticklabels()), default=0)
    # The ticks' names take from the width, and their type is larger than the legend's.
    look = _legend_look(entries, inches - 0.07 * min(names, 36), width)
    heading = {"title": literal(title, 30), "title_fontproperties": {"weight": "bold"}}
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), alignment="left", **heading, **look)


def legend_above(picture: Figure, entries: Entries) -> None:
    """One legend for all panels. The figure grows by its further rows."""
    if entries:
        look = _legend_look(entries, picture.get_figwidth() - 0.3, 100)
        picture.legend(loc="outside upper center", **look)
        rows = -(-len(entries) // look["ncols"])
        picture.set_figheight(picture.get_figheight() + 0.17 * (rows - 1))


def _legend_look(entries: Entries, inches: float, width: int) -> dict[str, Any]:
    labels = [literal(label, width) for _, label in entries]
    font, measure = FontProperties(size="small"), text_to_path.get_text_width_height_descent
    widths = [
        _KEY_WIDTH * font.get_size_in_points()
        + max(measure(part, font, False)[0] for part in label.split("\n"))
        for label in labels
    ]
    fitting = (
        count
        for count in range(1, len(labels) + 1)
        if sum(column.max() for column in np.array_split(widths, count)) <= 72 * inches
    )
    return {
        "handles": [handle for handle, _ in entries],
        "labels": labels,
        "ncols": max(fitting, default=1),
        "frameon": False,
        "fontsize": "small",
        "handlelength": 3,
        "columnspacing": 1.2,
        "borderaxespad": 0.6,
    }


def keep_ends_whole(ax: Axes) -> None:
    """Let lines pass the axes by a marker's width, and no further if someone narrows the limits."""
    room = TransformedBbox(Bbox([[-0.015, -0.03], [1.015, 1.03]]), ax.transAxes)
    for one in ax.lines:
        one.set(clip_box=room, in_layout=False)
