"""A report in a real browser, and what a person would find wrong with its layout."""

import contextlib

from playwright.sync_api import sync_playwright

from tests.support.programs import chromium

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# The pixels of an A4 page between the report's margins.
PRINTED_WIDTH = 680

_FAULTS = """() => {
  const faults = [], edge = document.documentElement.clientWidth;
  const shown = kind => [...document.querySelectorAll(kind)].filter(e => e.checkVisibility());
  const box = element => element.getBoundingClientRect();
  for (const one of shown("body, figure, table, pre, p, div")) {
    if (box(one).right > edge + 1 || one.scrollWidth > one.clientWidth + 1)
      faults.push("too wide: " + one.innerText.slice(0, 80));
    if (getComputedStyle(one).overflowY != "visible" && one.scrollHeight > one.clientHeight + 1)
      faults.push("hides rows: " + one.innerText.slice(0, 80));
  }
  for (const text of shown("svg text")) {
    const inner = box(text), outer = box(text.closest("svg"));
    if (inner.left < outer.left - 2 || inner.right > outer.right + 2 ||
        inner.top < outer.top - 3 || inner.bottom > outer.bottom + 3)
      faults.push("cut off: " + text.textContent);
  }
  for (const part of shown("td, th, .answer, .title")) {
    const texts = document.createTreeWalker(part, NodeFilter.SHOW_TEXT), range = new Range();
    while (texts.nextNode()) {
      for (const word of texts.currentNode.data.matchAll(/\\[[^\\]]{1,30}\\]|\\S+/g)) {
        range.setStart(texts.currentNode, word.index);
        range.setEnd(texts.currentNode, word.index + word[0].length);
        const lines = new Set([...range.getClientRects()].map(line => Math.round(line.top)));
        if (lines.size > 1 && word[0].length <= 40) faults.push("broken: " + word[0]);
      }
    }
  }
  return faults;
}"""


@contextlib.contextmanager
def visits():
    """Gives a function that opens a folder's report, which must ask for nothing and log nothing."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=OFFLINE)

        def visit(folder):
            page, events = browser.new_page(offline=True), []
            page.on("request", lambda request: events.append(request.url))
            page.on("console", lambda message: events.append(message.text))
            page.goto(address := (folder / "report.html").as_uri())
            assert [event for event in events if not event.startswith("data:")] == [address]
            return page

        yield visit
        browser.close()


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")


def layout_faults(page):
    """In print as it stands, and then unfolded at two widths."""
    page.emulate_media(media="print")
    page.set_viewport_size({"width": PRINTED_WIDTH, "height": 900})
    faults = [f"print, {fault}" for fault in page.evaluate(_FAULTS)]
    hidden = "[...document.querySelectorAll('td, svg')].filter(e => !e.checkVisibility()).length"
    if page.evaluate(hidden):
        faults.append("print, something stays folded")
    page.emulate_media(media="screen")
    unfold(page)
    for width in (800, 1300):
        page.set_viewport_size({"width": width, "height": 900})
        faults += [f"{width}, {fault}" for fault in page.evaluate(_FAULTS)]
    return faults


def exhibit(page, stem):
    """The figure or table whose files have this name."""
    return page.locator("figure", has=page.locator(f'a[href^="report/{stem}."]'))


def rows(page, stem):
    """The rows of a table that can be seen, each by its headings."""
    table = exhibit(page, stem)
    headings = [" ".join(text.split()) for text in table.locator("thead th").all_inner_texts()]
    lines = table.locator("tr:has(td):visible").all_inner_texts()
    return [dict(zip(headings, line.split("\t"), strict=True)) for line in lines]


def drawn_texts(page, stem):
    return exhibit(page, stem).locator("svg text:visible").all_text_contents()
