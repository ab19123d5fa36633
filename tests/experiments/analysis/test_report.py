import csv
import errno
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from experiments.analysis.reports import progress
from experiments.analysis.reports.page import Page
from experiments.errors import Refused
from tests.support import pages
from tests.support.made_up_results import configuration, ending_at, failure, trial, write
from tests.support.sweeps import needs

MARKUP = "<script>document.title='run'</script><b>&amp; {{ 7*7 }}"
NAMES = [
    MARKUP,
    "=HYPERLINK(1)",
    r"$\nosuch{x$ 50% #1 a_b ~^ \input{absent} | --",
    '[1]*_é β 迷路 "q"\nnext',
]


def notes(page):
    return " ".join(page.locator(".note").all_inner_texts())


def test_a_report_on_real_trials(mux, tmp_path, xcslab, visit):
    done = xcslab("report", mux, "--output", tmp_path)
    assert done.out == f"{tmp_path / 'report.html'}\n"
    assert done.err == "Comparing the configurations...\nDrawing mux6 (1 of 1)...\n"
    page = visit(tmp_path)
    assert not notes(page)
    assert page.locator("h2").all_inner_texts() == [
        *("By how much, and how sure is that?", "What was learnt?", "Which parameter matters?"),
        *("How did learning go?", "Methods", "Provenance"),
    ]
    assert "xcslab run env=mux6 algorithm.population_size=20,400" in page.inner_text("pre")
    links = page.evaluate("[...document.querySelectorAll('.files a')].map(a => a.href)")
    assert sorted(links) == sorted(path.as_uri() for path in (tmp_path / "report").iterdir())
    assert (tmp_path / "report/mux6-curve-optimal-share.pdf").read_bytes().startswith(b"%PDF")

    final = pd.read_csv(tmp_path / "report/mux6-final-performance.csv")
    rows = pd.DataFrame(csv.DictReader(xcslab("table", mux).out.splitlines()))
    by_size = rows["performance"].astype(float).groupby(rows["algorithm.population_size"])
    assert final["mean"].tolist() == pytest.approx(by_size.mean().tolist()[::-1])
    assert final["median"].tolist() == pytest.approx(by_size.median().tolist()[::-1])
    pages.unfold(page)
    shown = pages.rows(page, "mux6-final-performance")[1]["Mean"]
    assert shown.startswith(f"{final['mean'][1]:.3f} [{final['mean_low'][1]:.3f}, ")
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def test_a_troubled_sweep_says_so(tmp_path, xcslab, visit):
    lone, mixed = configuration("lone", problems=200), configuration("mixed", problems=300)
    absent, elsewhere = configuration("absent"), configuration("elsewhere", env="maze4")
    trials = [trial(lone, 0, [0.5, 0.6]), trial(mixed, 0, [0.5, 0.6, 0.7]), failure(mixed, 2)]
    trials += [trial(mixed, 1, [0.5, 0.9]), failure(elsewhere, 0)]
    plan = [(lone, [0]), (mixed, range(4)), (absent, range(2)), (elsewhere, [0])]
    xcslab("report", write(tmp_path, plan, trials))
    page = visit(tmp_path)
    for words in (
        "unfinished: 3 of 8 trials have not run",
        "2 of 8 trials failed",
        "2 configurations have no finished trial",
        "1 configuration has one seed, so no interval",
        "No trial has a result here",
    ):
        assert words in notes(page)
    pages.unfold(page)
    for words in ("The budgets differ", "curves of one configuration differ in length"):
        assert words in page.inner_text("body")
    assert [list(row.values())[:5] for row in pages.rows(page, "mux6-final-performance")] == [
        ["problems=300", "2", "1", "1", "0.800 [0.000, 1.000]"],
        ["problems=200", "1", "0", "0", "0.600"],
        ["problems=400", "0", "0", "2", "–"],
    ]
    assert "ValueError: no luck" in page.inner_text("pre")


def test_trials_that_never_exploit_have_no_performance(tmp_path, xcslab):
    blind = [configuration(f"c{n}", beta=n / 10) for n in (1, 2)]
    trials = [trial(each, 0, [float("nan")] * 4) for each in blind]
    xcslab("report", write(tmp_path, [(each, [0]) for each in blind], trials))
    assert "2 trials met no exploit problem" in (tmp_path / "report.html").read_text()


def test_a_users_own_measure_gets_a_curve(tmp_path, xcslab):
    own = configuration("own", own_measure="mine.py:oldest")
    only = trial(own, 0, [0.5] * 4)
    only.curves["oldest"], only.results["oldest"] = only.curves["problems"], 400
    xcslab("report", write(tmp_path, [(own, [0])], [only]))
    assert (tmp_path / "report/mux6-curve-oldest.pdf").exists()
    assert pd.read_csv(tmp_path / "report/mux6-final-oldest.csv")["mean"].tolist() == [400]


def test_names_stay_text(tmp_path, xcslab, visit):
    named = [configuration(f"c{number}") for number in range(len(NAMES))]
    for each, name in zip(named, NAMES, strict=True):
        each.settings.update(variant=name, env="../" + MARKUP)
    trials = [trial(each, seed, [0.5, 0.6, 0.7, 0.8]) for each in named for seed in range(2)]
    trials += [failure(named[0], seed, MARKUP) for seed in range(2, 40)]
    xcslab("report", write(tmp_path, [(each, [0, 1]) for each in named], trials, NAMES))
    page = visit(tmp_path)
    assert page.locator("script").count() == 1 and page.locator("b").count() == 0
    assert page.inner_text(".answer").startswith(f"On ../{MARKUP}, ")
    assert page.locator("td").first.inner_text() == MARKUP
    assert MARKUP in page.locator(".curve title").all_text_contents()
    assert NAMES[2] in " ".join(pages.drawn_texts(page, "answer"))
    assert pages.layout_faults(page) == []

    files = tmp_path / "report"
    cells = [c for f in files.glob("*.csv") for row in csv.reader(f.open()) for c in row]
    assert "'=HYPERLINK(1)" in cells and not any(cell.startswith("=") for cell in cells)


def test_a_new_page_removes_only_the_old_pages_files(tmp_path):
    for name in ("old", "new"):
        page = Page("title")
        page.table(name, pd.DataFrame({"x": [1]}), "caption")
        page.write(tmp_path)
        (tmp_path / "report/mine.csv").touch()
    assert {path.name for path in (tmp_path / "report").iterdir()} == {
        "mine.csv",
        "new.csv",
        "new.tex",
    }


def test_a_page_is_not_written_through_a_link(tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (tmp_path / "report").symlink_to(outside)
    with pytest.raises(Refused, match="is a link"):
        Page("title").write(tmp_path)


def test_bad_requests_are_refused(mux, tmp_path, xcslab):
    assert (
        "did you mean performance" in xcslab("report", mux, "--measure", "perfomance", status=2).err
    )
    assert "--target" in xcslab("report", mux, "--target", "nan", status=2).err
    assert str(tmp_path) in xcslab("report", tmp_path, status=2).err


def test_long_names_are_neither_cut_off_nor_broken(tmp_path, xcslab, visit):
    named = [
        (configuration(f"{env}{n}", env, population_size=n), 0.5 + n / 10**5)
        for env in ("mux6", "mux11")
        for n in (10_000, 20_000, 30_000)
    ]
    for each, _ in named:
        size = each.settings["algorithm.population_size"]
        each.settings["variant"] = f"a_rather_long_name_for_a_variant_with_{size}_rules"
    xcslab("report", ending_at(tmp_path, named))
    page = visit(tmp_path)
    assert pages.layout_faults(page) == []
    assert page.locator("h2").all_inner_texts()[:2] == ["mux6", "mux11"]


def test_progress_names_each_problem_in_a_log_and_each_figure_on_a_terminal(capsys, monkeypatch):
    for is_terminal in (False, True):
        monkeypatch.setattr(sys.stderr, "isatty", lambda answer=is_terminal: answer)
        with progress.shown(True) as tell:
            tell("Drawing \x1b[2Jmaze")
            tell("Drawing \x1b[2Jmaze", "curve")
        err = capsys.readouterr().err
        assert "Drawing  [2Jmaze: curve" in err if is_terminal else err == "Drawing  [2Jmaze...\n"


@pytest.mark.parametrize("obstacle", ["file", "file/below", "taken/report", "taken/report.html"])
def test_a_place_that_takes_no_report_is_named_before_any_work(mux, tmp_path, xcslab, obstacle):
    (tmp_path / "file").touch()
    (tmp_path / "taken").mkdir()
    if obstacle.startswith("taken"):
        (Path.mkdir if obstacle.endswith(".html") else Path.touch)(tmp_path / obstacle)
    before = set(tmp_path.rglob("*"))
    place = tmp_path / ("taken" if obstacle.startswith("taken") else obstacle)
    done = xcslab("report", mux, "--output", place, status=1)
    assert done.err.startswith(f"xcslab: Can't write {tmp_path / obstacle}: ")
    assert done.err.endswith("directory. Name another place with --output.\n")
    assert set(tmp_path.rglob("*")) == before


@needs("mount")
def test_a_read_only_folder_is_named_before_any_work(mux):
    script = 'mount --bind -o ro "$1" "$1" && exec "$0" report "$1"'
    command = ["unshare", "-rm", "sh", "-c", script, Path(sys.executable).with_name("xcslab"), mux]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (
        1,
        f"xcslab: Can't write {mux}: Read-only file system. Name another place with --output.\n",
    )


def test_a_disk_that_fills_up_is_named(tmp_path, xcslab, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    write(tmp_path, [(only := configuration("a"), [0])], [failure(only, 0)])
    monkeypatch.setattr(os, "fsync", full)
    assert xcslab("report", tmp_path, status=1).err.endswith(
        f"Can't write {tmp_path}: No space left on device. Name another place with --output.\n"
    )


@pytest.mark.parametrize("option", ["--diagram", "--profiles"])
def test_rank_names_a_picture_that_it_cannot_write_before_any_work(mux, tmp_path, xcslab, option):
    path = tmp_path / "absent/ranks.pdf"
    assert xcslab("rank", mux, option, path, status=1).err == (
        f"xcslab: Can't write {path}: No such file or directory. "
        f"Name another place with {option}.\n"
    )
