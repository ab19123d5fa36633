"""What a person sees after `xcslab run` and `xcslab report`, in a real browser."""

import csv
import functools
import re

import numpy as np
import pandas as pd
import pytest

from experiments.analysis import answer, load
from experiments.analysis.reports import reporting
from experiments.analysis.tables import wording
from experiments.cli import main
from tests.support import pages
from tests.support.pages import drawn_texts, exhibit, rows

DOORS = """
import xcs

class Doors(xcs.Environment):
    n_actions, max_steps = 2, 10

    def start(self, problem, random):
        if problem == 100 and random.random() < 0.3:
            raise ValueError("the door is stuck")
        return random.randrange(2), random.randrange(2)

    def sense(self, state, random):
        return list(state)

    def move(self, state, action, random):
        return state, 1000.0 * (action == state[0]), True
"""
SWEEPS = {
    "grid": "env=mux6 algorithm.beta=0.05,0.1,0.2,0.5 algorithm.population_size=20,60,400 "
    "problems=3000 seeds=6",
    "mazes": "env=woods101 algorithm=xcs,xcsmt problems=3000,6000 seeds=5",
    "classes": "env=csv env.path={}/loans.csv env.target=status algorithm=xcs,ucs "
    "env.fold=range(5) problems=2000 seeds=2",
    "numbers": "env=csv env.path={}/cars.csv env.target=mpg algorithm=xcsf env.fold=range(5) "
    "problems=2000 seeds=2",
    "sampled": "env=mux6 algorithm.population_size=int(interval(10,300)) "
    "algorithm.chi=interval(0.7,0.9) samples=30 problems=1000 seeds=5",
    "doors": "env={}/doors.py:Doors problems=300 seeds=6",
    "corridor": "env=tmaze env.length=2 algorithm=xcsmt problems=4000 seeds=3",
    "study": "env=mux6,parity4,majority5,carry6,woods1 algorithm=xcs,qlearning problems=99 seeds=2",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Gives the folder of a sweep, with its report. Each is made when it is first asked for."""
    root, random = tmp_path_factory.mktemp("pages"), np.random.default_rng(0)
    size, noise = random.integers(100, size=(2, 150))
    loans = {"shoe size": noise, "debt": size, "status": np.where(size > 50, "bad", "good")}
    pd.DataFrame(loans).to_csv(root / "loans.csv", index=False)
    cars = {"weight": size + 0.5, "year": noise, "mpg": 40 - size / 4 + random.normal(size=150)}
    pd.DataFrame(cars).to_csv(root / "cars.csv", index=False)
    (root / "doors.py").write_text(DOORS)

    @functools.cache
    def made(name):
        words = [word.format(root) for word in SWEEPS[name].split()]
        status = main(["run", *words, "executor=inline", "tracking=none", f"output={root / name}"])
        assert bool(status) == (name == "doors")
        assert main(["report", str(root / name)]) == 0
        return root / name

    return made


@pytest.mark.parametrize("name", SWEEPS)
def test_it_opens_with_the_answer_and_nothing_is_cut_off(folder, visit, name):
    page = visit(folder(name))
    page.set_viewport_size({"width": 800, "height": 900})
    assert page.inner_text(".answer") == answer(load(folder(name))).headline
    picture = page.locator("svg").first.bounding_box()
    assert page.locator(".answer").bounding_box()["y"] < picture["y"]
    assert picture["y"] + picture["height"] < 900
    assert pages.layout_faults(page) == []


def test_a_grid_has_the_same_digits_everywhere_and_says_which_parameter_matters(folder, visit):
    page, (standing,) = visit(folder("grid")), answer(load(folder("grid"))).standings
    assert standing.measure.name == "test_accuracy"
    values = [wording.with_interval(row.value, standing.measure) for row in standing.rows]
    verdicts = [wording.of_row(standing, row) for row in standing.rows]
    assert [
        (r["Configuration"], r["Mean"], r["Verdict"]) for r in rows(page, "mux6-comparison")
    ] == [*zip((row.label for row in standing.rows), values, verdicts, strict=True)]
    assert "worse" in verdicts
    opening, heat_map = drawn_texts(page, "answer"), drawn_texts(page, "mux6-sweep-test-accuracy")
    for value, verdict in zip(values, verdicts, strict=True):
        assert f"{value.split()[0]}  {verdict}" in opening
        assert value in " ".join(heat_map)
    assert page.get_by_text("population_size matters most").is_visible()
    pages.unfold(page)
    assert [row["Mean"] for row in rows(page, "mux6-final-test-accuracy")] == values


def test_the_rules_shown_are_those_of_the_typical_seed(folder, visit):
    page, results = visit(folder("grid")), load(folder("grid"))
    leader = answer(results).standings[0].leader
    stored = results.rules.query("label == @leader.label and seed == @leader.typical_seed")
    assert (
        f"{leader.label}, seed {leader.typical_seed}" in exhibit(page, "mux6-rules-1").inner_text()
    )
    shown = rows(page, "mux6-rules-1")
    assert len(shown) == 6
    for rule in shown:
        pair = (stored["condition"] == rule["If"].replace(" ", "")) & (
            stored["action"] == int(rule["Action"])
        )
        assert stored[pair]["prediction"].item() > 500


@pytest.mark.parametrize(("name", "count"), [("grid", 12), ("sampled", 30)])
def test_pointing_at_a_curve_names_it(folder, visit, name, count):
    page, results = visit(folder(name)), load(folder(name))
    figure = exhibit(page, "mux6-curve-performance")
    labels = set(map(results.label, results.groups))
    assert len(labels & set(figure.locator(".curve title").all_text_contents())) == count
    assert not labels & set(drawn_texts(page, "mux6-curve-performance"))
    figure.scroll_into_view_if_needed()
    curve = figure.locator(".curve").last
    middle = """line => {
        const point = line.getPointAtLength(line.getTotalLength() / 2);
        const { x, y } = point.matrixTransform(line.getScreenCTM());
        return [x, y];
    }"""
    page.mouse.move(*curve.locator("path").first.evaluate(middle))
    named = figure.locator(".name:visible").all_text_contents()
    assert named == [curve.locator("title").text_content()]


def test_a_grids_curves_are_in_panels_by_parameter(folder, visit):
    texts = drawn_texts(visit(folder("grid")), "mux6-curve-performance")
    assert [text for text in texts if "=" in text] == [
        *("population_size=20", "population_size=60", "population_size=400"),
        *("beta=0.05", "beta=0.1", "beta=0.2", "beta=0.5"),
    ]
    assert "Fraction correct in training" in texts


def test_a_long_table_says_how_many_rows_are_folded(folder, visit):
    page = visit(folder("sampled"))
    assert len(rows(page, "mux6-comparison")) == 10
    exhibit(page, "mux6-comparison").get_by_text("20 more rows").click()
    assert len(rows(page, "mux6-comparison")) == 30
    assert "the means of the other 20" in drawn_texts(page, "answer")
    effects = page.get_by_text("matters most").inner_text()
    assert re.fullmatch(r"population_size matters most.* chi .*, which may be chance\.", effects)


def test_a_maze_shows_the_memory_on_its_map_and_the_smaller_budget(folder, visit):
    page, (standing,) = visit(folder("mazes")), answer(load(folder("mazes"))).standings
    assert [(r["Ends solved"], r["Once solved"]) for r in rows(page, "woods101-comparison")] == [
        (f"{row.ends_solved}/5", f"{row.once_solved}/5") for row in standing.rows
    ]
    assert "After 3,000 problems each" in exhibit(page, "woods101-equal-budgets").inner_text()
    assert "optimum 2.900" in drawn_texts(page, "answer")
    assert any(re.fullmatch("[01]{2}↘", text) for text in drawn_texts(page, "woods101-policy-1"))
    caption = exhibit(page, "woods101-policy-1").locator("figcaption").inner_text()
    left, right = re.search(r"comes into them with ([01/]+) and ([01/]+)\.", caption).groups()
    assert left != right


def test_folds_are_one_configuration_and_the_column_that_decides_leads(folder, visit):
    page = visit(folder("classes"))
    assert page.inner_text(".subtitle") == "20 finished trials of 2 configurations, in 5 folds"
    assert not page.locator(".note", has_text="seeds").count()
    inputs = page.locator("figure", has_text="The inputs that the rules use")
    names = [text for text in inputs.locator("text").all_text_contents() if text[0] in "ds"]
    assert names == ["debt", "shoe size"]
    assert "debt" in page.locator("figure", has_text="Of its first fold").first.inner_text()


def test_a_regression_shows_the_errors_of_all_folds_in_the_targets_name(folder, visit):
    figure = visit(folder("numbers")).locator("figure", has_text="The errors in mpg")
    assert "on the 150 test examples of all 5 folds" in figure.inner_text()
    assert {"True mpg", "Predicted mpg"} <= set(figure.locator("text").all_text_contents())


def test_a_t_maze_shows_the_walk_under_each_cue(folder, visit):
    page, (standing,) = visit(folder("corridor")), answer(load(folder("corridor"))).standings
    ends = {row["Cue"]: row for row in rows(page, "tmaze-walks-1")}
    right = [cue for cue, row in ends.items() if row["Result"] == "the right turn"]
    assert len(right) / 2 == standing.leader.sample.by_seed[standing.leader.typical_seed] > 0
    assert all(ends[cue]["Move"] == cue for cue in right)


def test_a_users_environment_shows_its_rules_and_its_failures(folder, visit):
    page = visit(folder("doors"))
    assert re.match(r"\d of 6 trials failed", page.inner_text(".note"))
    assert {row["Error"] for row in rows(page, "failed")} == {"ValueError: the door is stuck"}
    assert "0#" in page.locator("figure", has_text="A # stands for").inner_text()


def test_a_bundle_without_rules_or_data_says_so(folder, visit, xcslab, tmp_path):
    xcslab("bundle", folder("numbers"), "--output", tmp_path / "cars.zip")
    xcslab("report", tmp_path / "cars.zip")
    text = visit(tmp_path / "cars-report").inner_text("body")
    assert "Drawing the fit of xcsf needs the data" in text
    assert "The rules of xcsf aren't stored here" in text


def test_a_trial_that_takes_too_long_is_shown_by_its_rules(
    folder, visit, xcslab, tmp_path, monkeypatch
):
    source = folder("mazes")
    monkeypatch.setattr(reporting, "_REPLAY_SECONDS", 0)
    xcslab("report", source, "--output", tmp_path)
    page = visit(tmp_path)
    assert "takes as long as a trial does" in page.inner_text("body")
    assert {"If", "Register", "Action", "Write"} <= set(rows(page, "woods101-rules-1")[0])


def test_a_training_measure_is_labelled_and_labels_are_renamed(folder, visit, xcslab, tmp_path):
    options = ["--measure", "performance", "--target", "0.9", "--label", "beta=0.2=usual"]
    xcslab("report", folder("grid"), *options, "--output", tmp_path)
    page = visit(tmp_path)
    assert "fraction correct in training" in page.inner_text(".answer")
    assert "usual" in drawn_texts(page, "mux6-curve-performance")
    assert page.get_by_text("at the first check with performance ≥ 0.9 ").first.is_visible()
    with (tmp_path / "report/mux6-comparison.csv").open(encoding="utf-8-sig") as file:
        assert sum("usual" in row["configuration"] for row in csv.DictReader(file)) == 3


def test_the_links_work_in_a_sandboxed_frame(folder, visit):
    page = visit(folder("grid"))
    page.goto("about:blank")
    embed = """html => {
        const frame = document.body.appendChild(document.createElement("iframe"));
        Object.assign(frame, { width: 750, height: 600, sandbox: "allow-scripts" });
        frame.src = URL.createObjectURL(new Blob([html], { type: "text/html" }));
    }"""
    page.evaluate(embed, reporting.as_html(answer(load(folder("grid")))).decode())
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="What was learnt?").click()
    heading = frame.get_by_role("heading", name="What was learnt?")
    assert abs(heading.evaluate("heading => heading.getBoundingClientRect().top")) < 2
