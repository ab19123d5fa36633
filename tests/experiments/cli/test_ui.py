"""`xcslab run`, then a bare `xcslab ui`, and what a person sees of it in headless Chromium."""

import contextlib
import os
import socket
import subprocess
import sys
from urllib.parse import urljoin, urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from experiments.analysis import answer, load
from experiments.analysis.tables import wording
from tests.support.programs import chromium

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 120_000
XCSLAB = [sys.executable, "-c", "import sys, experiments.cli; sys.exit(experiments.cli.main())"]
# The table's name would be a link, a style and an emoji in Markdown.
TABLE = "_a_ *b* [c](d) :x:.csv"
SWEEPS = {
    "folds": [
        "env=csv",
        f"env.path='{TABLE}'",
        "env.target=kind",
        "algorithm=xcs,ucs",
        "env.fold=0,1",
        "problems=300",
    ],
    "grid": [
        *("env=mux20", "algorithm.p_hash=0,0.6", "algorithm.population_size=200,800"),
        *("problems=1500", "seeds=2"),
    ],
}
NAME = "attributes.`Run Name`"
# Whether so many letters of a text stand before the dots that cut it.
IS_SEEN = """(text, letters) => {
    const start = new Range();
    start.setStart(text.firstChild, 0);
    start.setEnd(text.firstChild, letters);
    return start.getBoundingClientRect().right < text.getBoundingClientRect().right - 12;
}"""
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The working folder, and the link that `xcslab ui` prints there."""
    place = tmp_path_factory.mktemp("ui")
    rows = (f"{n % 7},{n % 5},{'ab'[n % 7 > 2]}\n" for n in range(60))
    (place / TABLE).write_text("size,age,kind\n" + "".join(rows))
    env = {k: v for k, v in os.environ.items() if k != "MLFLOW_TRACKING_URI"}
    here = {"cwd": place, "env": env | {"XDG_DATA_HOME": str(place)}}
    for name, words in SWEEPS.items():
        subprocess.run(
            [*XCSLAB, "run", *words, "executor=inline", f"output={name}"], check=True, **here
        )
    with subprocess.Popen([*XCSLAB, "ui"], stdout=subprocess.PIPE, text=True, **here) as ui:
        try:
            link = ui.stdout.readline().strip()
            family = psutil.Process(ui.pid).children(recursive=True)
            sockets = [each for member in family for each in member.net_connections()]
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            yield place, link
        finally:
            ui.terminate()
    assert ui.returncode == 0
    assert psutil.wait_procs(family, timeout=300)[1] == []
    assert list(place.rglob("*traceback*")) == []


@pytest.fixture
def page(served):
    """A browser that has never seen MLflow, at that link."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=FLAGS)
        page = browser.new_page(viewport={"width": 1300, "height": 900})
        page.context.set_default_timeout(PATIENCE)
        hosts = set()
        page.context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        page.goto(served[1])
        yield page
        assert hosts <= {"127.0.0.1", None}


def cell(page, row, column):
    return page.locator(f'[row-index="{row}"] [col-id="{column}"]')


def assert_whole(text):
    """No box around it cuts it off."""
    expect(text).to_be_in_viewport(ratio=0.99)
    assert text.evaluate("text => text.scrollWidth <= Math.ceil(text.offsetWidth)")


def values_of(row):
    return ", ".join(part.rpartition("=")[2] for part in row.label.split(", "))


def assert_shows(page, found):
    (standing,) = found.standings
    for sentences in (found.headline, " ".join(wording.details(standing))):
        assert_whole(page.get_by_text(sentences, exact=True))
    for place, row in enumerate(standing.rows):
        name = cell(page, place, NAME).locator("a span")
        assert name.inner_text().partition(" (")[0] == values_of(row)
        assert_whole(name)
        value = wording.with_interval(row.value, standing.measure)
        assert_whole(cell(page, place, "tags.`mean and interval`").get_by_text(value))
        expect(cell(page, place, "tags.`standing`")).to_have_text(wording.of_row(standing, row))
    expect(cell(page, len(standing.rows), NAME)).to_contain_text("Report on")


@contextlib.contextmanager
def following(page, words):
    """MLflow opens a description's links in a new tab."""
    with page.expect_popup() as popup:
        page.get_by_role("link", name=words).click()
    yield popup.value
    popup.value.close()


def test_the_answer_survives_a_reload_going_back_and_the_list(served, page):
    grid, folds = (answer(load(served[0] / name)) for name in ("grid", "folds"))
    assert_shows(page, grid)
    page.reload()
    assert_shows(page, grid)
    cell(page, 0, NAME).get_by_role("link").click()
    page.get_by_text("Place 1 of 4").wait_for()
    page.go_back()
    assert_shows(page, grid)
    page.get_by_role("link", name="Experiments").first.click()
    page.get_by_role("link", name="folds", exact=True).click()
    assert len(folds.standings[0].rows) == 2 and TABLE in folds.headline
    assert_shows(page, folds)

    # A team's server has MLflow's page as it is, which keeps no columns.
    plain = page.request.get(urljoin(page.url, "static-files/index.html"))
    page.route(urljoin(page.url, "/"), lambda route: route.fulfill(response=plain))
    page.goto(served[1])
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.get_by_text(grid.headline)).to_be_in_viewport()
    expect(cell(page, 0, "attributes.`Source`")).to_be_attached()
    for place, row in enumerate(grid.standings[0].rows):
        name = cell(page, place, NAME).locator("a span")
        assert name.inner_text().partition(" (")[0] == values_of(row)
        assert name.evaluate(IS_SEEN, len(values_of(row)))


def test_what_was_learnt_the_curves_and_the_report_are_a_click_away(served, page):
    (standing,) = answer(load(served[0] / "grid")).standings
    with following(page, "What it learnt") as tab:
        learnt = tab.frame_locator("iframe#html")
        expect(learnt.get_by_text(f"What {standing.leader.label} learnt")).to_be_in_viewport()
        expect(learnt.locator("table").first).to_be_visible()
    with following(page, "All curves") as tab:
        expect(tab.locator('img[src^="blob:"]').first).to_be_in_viewport()
    with following(page, "The report") as tab:
        report = tab.frame_locator("iframe#html")
        methods = report.get_by_role("heading", name="Methods")
        expect(report.locator("nav")).to_be_visible()
        expect(methods).not_to_be_in_viewport()
        report.locator("nav").get_by_role("link", name="Methods").click()
        expect(methods).to_be_in_viewport()

    page.locator('label:has(input[value="CHART"])').click()
    chart = page.get_by_test_id("experiment-view-compare-runs-card").first
    chart.locator(".scatterlayer .js-line").nth(3).wait_for(state="attached")
    lines = chart.locator(".js-plotly-plot").evaluate(
        "plot => plot.data.filter(line => line.mode != 'lines')"
        ".map(line => [line.marker.color, [...line.x]])"
    )
    assert len({colour for colour, _ in lines}) == len(standing.rows)
    assert lines[0][1] == standing.leader.group.curves("performance").moments.tolist()

    # Without a #, a condition looks like a number.
    row = next(row for row in standing.rows if "p_hash=0," in row.label.replace("0.0", "0"))
    page.locator(f'[row-index="{row.place - 1}"]').get_by_role("link").click()
    rules = load(served[0] / "grid").rules
    rules = rules[(rules.configuration == row.group.id) & (rules.seed == row.typical_seed)]
    condition = next(one for one in rules.condition if one.startswith("00") and "#" not in one)
    with following(page, "The rules of its typical seed") as tab:
        expect(tab.locator("pre")).to_contain_text(row.group.environment.spaced(condition))


def test_a_port_that_is_taken_is_named(xcslab, uri):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = xcslab("ui", "--uri", uri, "--port", port)
    assert status == 1
    assert f"Port {port} is taken" in err
