"""Links between the pages lead somewhere, and so do the pages' names in the source."""

import re
from collections import Counter
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.paths import DOCS, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
SOURCE_FOLDERS = ["xcs", "tracking", "experiments", "conf", "benchmarks"]
SOURCE_SUFFIXES = {".py", ".yaml", ".html"}
LINKS = [r"\]\(<?([^)>\s]+)", r"^\[[^\]]+\]: +(\S+)", r'<(?:a|img)\b[^>]*\b(?:href|src)="([^"]+)"']


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings. A repeated heading gets a number."""
    found, seen = set(), Counter()
    for heading in re.findall(r"^#{1,6} +(.*?) *$", prose(page), re.M):
        text = re.sub(r"\]\([^)]*\)", "", heading).lower()
        slug = re.sub(r"[^\w -]", "", text).replace(" ", "-")
        found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return found


def resolves(link, page):
    address = urlsplit(link)
    if address.scheme or address.netloc:
        return True
    target = page.parent / unquote(address.path) if address.path else page
    if address.fragment and target.suffix == ".md" and target.is_file():
        return unquote(address.fragment) in anchors(target)
    return target.exists()


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "code", prose(page))
    links = (link for pattern in LINKS for link in re.findall(pattern, text, re.M))
    return [link for link in links if not resolves(link, page)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_links_pictures_and_anchors_resolve(page):
    assert broken_links(page) == []


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# The set, %[O]\n## `a b`\n## `a b`\n```sh\n# shell\n```\n")
    (tmp_path / "page.md").write_text(
        "# Top\n[a](other.md#the-set-o) [b](other.md#a-b-1) [c](#top) [d](https://example.org/x)\n"
        "`[code](no.md)` [e](gone.md) ![f](gone.png) [g](other.md#shell) [h](#bottom)\n"
    )
    broken = ["gone.md", "gone.png", "other.md#shell", "#bottom"]
    assert broken_links(tmp_path / "page.md") == broken


@pytest.mark.parametrize("folder", SOURCE_FOLDERS)
def test_pages_that_the_source_names_exist(folder):
    files = [file for file in (ROOT / folder).rglob("*") if file.suffix in SOURCE_SUFFIXES]
    # The benchmarks install other libraries into hidden folders beside them.
    files = [file for file in files if "/." not in file.relative_to(ROOT).as_posix()]
    assert files
    missing = [
        f"{file.relative_to(ROOT)}: {name}"
        for file in files
        for name in re.findall(r"\bdocs/[\w/.-]+\.md(?:#[\w-]+)?", file.read_text("utf-8"))
        if not resolves(name, ROOT / "README.md")
    ]
    assert missing == []
