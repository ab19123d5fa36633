"""A figure as part of a web page, where pointing at a curve names it. That takes no script."""

import re
from xml.etree import ElementTree

from matplotlib.artist import Artist
from matplotlib.figure import Figure

from experiments.analysis.plots import style
from experiments.text import printable

_NAMED = "named:"
_NAMESPACES = re.compile(r' xmlns(:\w+)?="[^"]*"')
# The width of a character of a name, and the room that a name keeps from its curve, in points.
_CHARACTER, _GAP = 5.6, 8


def name(artist: Artist, text: str) -> None:
    """Say what a reader who points at this artist is told."""
    artist.set_gid(_NAMED + printable(text))


def inline(figure: Figure) -> str:
    """An `<svg>` element whose text is text. The page's style sheet does the pointing."""
    content = style.rendered(figure, "svg", {"svg.fonttype": "none", "svg.hashsalt": "xcslab"})
    start, _, rest = content.decode(errors="replace").partition("<metadata>")
    start = _NAMESPACES.sub("", start[start.index("<svg") :])
    rest = re.sub(r"(<(?:use|image) [^>]*?)xlink:href", r"\1href", rest.partition("</defs>")[2])
    root = ElementTree.fromstring(start + rest)
    root.attrib = {"viewBox": root.attrib["viewBox"]}
    for group in list(root.iter("g")):
        if (id := group.attrib.pop("id", "")).startswith(_NAMED):
            _make_pointable(group, id.removeprefix(_NAMED), 72 * figure.get_figwidth())
    return ElementTree.tostring(root, "unicode")


def _make_pointable(group: ElementTree.Element, text: str, width: float) -> None:
    """A line gets a wide, unseen twin that is easy to hit, and its name above its end."""
    ElementTree.SubElement(group, "title").text = text
    line = group.find("path")
    if line is None or not (points := re.findall(r"(-?[\d.]+) (-?[\d.]+)", line.get("d", ""))):
        return
    group.set("class", "curve")
    ElementTree.SubElement(group, "path", {"class": "reach", "d": line.attrib["d"]})
    right, down = map(float, points[-1])
    left = max(_GAP, min(right, width) - _CHARACTER * len(text))
    place = {"x": f"{left:.0f}", "y": f"{max(2 * _GAP, down - _GAP):.0f}"}
    ElementTree.SubElement(group, "text", {"class": "name", **place}).text = text
