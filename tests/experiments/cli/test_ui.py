"""`xcslab ui` in headless Chromium. The screenshots stay in the test's temporary folder."""

import re
import socket
import subprocess
import sys
from urllib.parse import urljoin, urlsplit

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.programs import chromium
from tracking import Folder

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PATIENCE = 60_000


def browse(link, folder, screenshots):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=FLAGS)
        page = browser.new_page(viewport={"width": 1900, "height": 950})
        page.set_default_timeout(PATIENCE)
        hosts = set()
        page.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))

        page.goto(link)
        page.locator('[data-component-id="mlflow.assistant.chat_panel.close"]').click()
        for look in (at_table, at_charts, at_population, at_seed, at_report):
            look(page, folder)
            page.screenshot(path=screenshots / f"{look.__name__}.png")
        assert hosts <= {"127.0.0.1", None}


def cell(page, row, column):
    return page.locator(f'[row-index="{row}"] [col-id="{column}"]')


def at_table(page, folder):
    """More is better in mux6, and less in woods101."""
    means = folder.frame().groupby(["env", "algorithm"]).performance.mean()
    best_first = [
        (env, algorithm, mean)
        for env in ("mux6", "woods101")
        for algorithm, mean in means[env].sort_values(ascending=env != "mux6").items()
    ]
    for row, (env, algorithm, mean) in enumerate(best_first):
        assert cell(page, row, "params.`env`").inner_text() == env
        assert cell(page, row, "params.`algorithm`").inner_text() == algorithm
        assert float(cell(page, row, "metrics.`performance`").inner_text()) == pytest.approx(mean)
    assert cell(page, 4, "attributes.`Run Name`").inner_text().endswith("Report on sweep")
    assert not cell(page, 5, "attributes.`Run Name`").count()


def drawn_problems(chart, lines=1):
    """Where the first line's points lie on the horizontal axis."""
    chart.locator(".scatterlayer .js-line").nth(lines - 1).wait_for(state="attached")
    return chart.locator(".js-plotly-plot").evaluate("plot => [...plot.data[0].x]")


def first_trial(folder):
    return folder.trial(folder.frame().query("env == 'mux6' and algorithm == 'xcs'").trial.iloc[0])


def at_charts(page, folder):
    page.locator('label:has(input[value="CHART"])').click()
    chart = page.get_by_test_id("experiment-view-compare-runs-card").first
    assert drawn_problems(chart, lines=4) == first_trial(folder).curves["problems"].tolist()
    for text in ("curves/performance", "mux6 xcsm", "woods101 xcsm"):
        assert text in chart.inner_text()


def at_population(page, folder):
    page.get_by_role("link", name="mux6 xcs", exact=True).first.click()
    page.get_by_role("tab", name="Artifacts").click()
    page.get_by_text("seed-0-population.csv").click()
    rules = first_trial(folder).rules
    page.get_by_text(rules["condition"][rules["numerosity"].argmax()]).first.wait_for()


def at_seed(page, folder):
    page.get_by_role("tab", name="Overview").click()
    page.get_by_role("link", name="seed=0 mux6 xcs").click()
    page.get_by_role("heading", name="seed=0 mux6 xcs").wait_for()
    server, run = re.fullmatch(r"(.*)#.*/runs/(\w+).*", page.url).groups()
    page.get_by_role("link", name="curves/performance").click()
    problems = first_trial(folder).curves["problems"]
    chart = page.get_by_test_id("experiment-view-compare-runs-card").first
    assert drawn_problems(chart) == problems.tolist()

    # A metric's own page starts with relative time on its axis.
    key = '"curves/performance"'
    page.goto(
        f'{server}#/metric?runs=["{run}"]&metric={key}&experiments=["1"]&plot_metric_keys=[{key}]'
    )
    page.get_by_text("Relative Time").wait_for()
    assert drawn_problems(page) == (problems - problems[0]).tolist()


def at_report(page, folder):
    page.get_by_role("link", name="seed=0 mux6 xcs").click()
    page.get_by_role("link", name="mux6 xcs", exact=True).click()
    page.goto(urljoin(page.url, page.get_by_role("link", name="The report").get_attribute("href")))
    report = page.frame_locator("iframe#html")
    curves = report.get_by_alt_text("the mean of 2 seeds, with its 95% interval").first
    curves.scroll_into_view_if_needed()
    expect(curves).to_have_js_property("naturalWidth", 1040, timeout=PATIENCE)
    assert not report.locator(".files a").count()


def test_the_link_opens_on_the_runs_with_their_charts_and_populations(real_sweep, uri, tmp_path):
    code = "import sys, experiments.cli; sys.exit(experiments.cli.main())"
    command = [sys.executable, "-c", code, "ui", real_sweep, "--uri", uri, "--port", "0"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as ui:
        try:
            link = ui.stdout.readline().strip()
            family = psutil.Process(ui.pid).children(recursive=True)
            sockets = [each for member in family for each in member.net_connections()]
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
            browse(link, Folder(real_sweep), tmp_path)
        finally:
            ui.terminate()
    assert ui.returncode == 0
    assert psutil.wait_procs(family, timeout=300)[1] == []
    assert list((tmp_path / "store").rglob("*traceback*")) == []


def test_a_port_that_is_taken_is_named(xcslab, uri):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, err = xcslab("ui", "--uri", uri, "--port", port)
    assert status == 1
    assert f"Port {port} is taken" in err
