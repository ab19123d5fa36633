"""The site that `make docs` builds, read from its files in a browser with no network."""

import importlib
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.paths import ROOT
from tests.support.programs import chromium

pytestmark = pytest.mark.long
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PATIENCE = 60_000


@pytest.fixture(scope="module")
def site():
    subprocess.run(["make", "--assume-old=.venv/.ready", "docs"], cwd=ROOT, check=True)
    return ROOT / "build" / "site"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=OFFLINE)
        page, asked = browser.new_page(offline=True), []
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: asked.append(request.url))
        yield page
        browser.close()
    assert [url for url in asked if not url.startswith(("file:", "data:"))] == []


@pytest.mark.parametrize(
    ("words", "found", "title"),
    [
        ("which algorithm", "Which algorithm should I use?", "Which algorithm should I use?"),
        ("prediction_array", "xcs.Learner.prediction_array", "The Python API"),
        ("upgrade steps", "Changelog", "Changelog"),
        ("self-adaptive", "Developing your own variant", "Developing your own variant"),
    ],
)
def test_a_search_leads_to_its_page(site, page, words, found, title):
    page.goto((site / "index.html").as_uri())
    page.get_by_placeholder("Search").fill(words)
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link", name=found).first.click()
    expect(page.locator("h1")).to_contain_text(title, timeout=PATIENCE)


def test_every_page_shows_its_pictures(site, page):
    pictures = {}
    for file in site.rglob("*.html"):
        if file.name != "index.html":  # which only leads on
            page.goto(file.as_uri())
            pictures |= dict(
                page.evaluate("[...document.images].map(i => [i.src, i.naturalWidth])")
            )
    assert len(pictures) > 20 and all(pictures.values())


@pytest.mark.parametrize(
    "package", ["xcs", "xcs.operators", "experiments", "experiments.analysis", "tracking"]
)
def test_the_reference_has_every_public_function_and_class(site, package):
    text = (site / "docs/reference/api.html").read_text("utf-8")
    module = importlib.import_module(package)
    names = [name for name in module.__all__ if callable(getattr(module, name))]
    assert names and [name for name in names if f'id="{package}.{name}"' not in text] == []
