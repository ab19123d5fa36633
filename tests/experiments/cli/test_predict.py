"""A given test file, and predictions for new rows."""

import csv
import io

import pandas as pd
import pytest

from experiments import analysis
from tests.support.own_files import plants, text_of, write

pytestmark = pytest.mark.usefixtures("own_folder")

RUN = "run env=csv env.path=data.csv problems=1500 seeds=1 output=out"
NEW = plants(30, seed=1)


@pytest.fixture
def train(shell):
    def run(options="env.target=species", rows=None):
        write("data.csv", text_of(rows or plants()))
        status, _, err = shell(f"{RUN} {options}")
        assert status == 0, err

    return run


@pytest.fixture
def predict(shell):
    def run(rows, options="", separator=","):
        write("new.csv", text_of(rows, separator))
        status, out, err = shell(f"predict out new.csv {options}")
        assert status == 0, err
        return list(csv.DictReader(io.StringIO(out)))

    return run


@pytest.mark.parametrize("options", ["", "algorithm=xcsm env.irrelevant_bits=2"])
def test_each_row_gets_the_learners_class_and_its_weightiest_rule(train, predict, options):
    train(f"env.target=species {options}")
    given = predict([row[3::-1] for row in NEW])
    learner, frame = analysis.load("out").learner(), pd.read_csv("new.csv")
    classes = [learner.environment.action_names[action] for action in learner.predict(frame)]
    assert [row["prediction"] for row in given] == classes
    for found, (_, row) in zip(given, frame.iterrows(), strict=True):
        rules = learner.matching(row, as_frame=True)
        rules = rules[rules["class"] == found["prediction"]]
        best = rules.loc[(rules.fitness * rules.prediction).idxmax()]
        assert (found["rule"], found["condition"]) == (str(best.rule), best.condition)


def test_the_test_file_scores_as_its_predictions_do(train, predict, shell):
    write("new.csv", text_of(NEW))
    train("env.target=species env.test_path=new.csv")
    right = [row["prediction"] == row["species"] for row in predict(NEW)]
    assert analysis.load("out").trials.test_accuracy.tolist() == [sum(right) / 30]
    for idle in ("fold=1", "fold=null", "folds=3", "split_seed=1"):
        status, _, err = shell(f"{RUN} env.target=species env.test_path=new.csv env.{idle}")
        assert status == 2 and "has an effect only with no test file" in err


def test_the_files_own_cells_are_kept_as_text(train, predict):
    train(rows=[[cell.replace("rose", "=rose()") for cell in row] for row in plants()])
    rows = [["rule", *NEW[0]], ["@SUM(1)", "5", "red", "no", "", ""], ["007", *NEW[1]]]
    first, second = predict(rows)
    assert (first["rule"], first["prediction"], second["rule"]) == ("'@SUM(1)", "'=rose()", "007")
    assert first["rule_"].isdecimal()
    assert predict(rows, "--at 0")[0]["rule_"] == ""


def test_without_a_header_the_target_may_be_absent_too(train, predict, shell):
    def target_first(rows):
        return [[row[4], *row[:3]] for row in rows[1:]]

    train("env.header=false env.target=1", target_first(plants()))
    whole = predict(target_first(NEW))
    without = predict([row[1:] for row in target_first(NEW)], separator=" ")
    assert without == [{name: row[name] for name in row if name != "1"} for row in whole]
    for text, message in (("5,red\n", "has 2 columns"), ("5,red,no,\n", "column 4 is empty")):
        status, _, err = shell(f"predict out {write('new.csv', text)}")
        assert status == 2 and f"new.csv: {message}" in err


def test_a_single_input_needs_no_separator(train, predict):
    train("env.target=species env.ignore=[colour,thorny,weight]")
    assert [row["prediction"] == "tree" for row in predict([["height"], ["55,5"], ["3"]])] == [1, 0]


def test_a_trial_without_a_data_set_is_refused(shell, real_sweep):
    status, _, err = shell(f"predict {real_sweep} new.csv")
    assert status == 2 and "has no data set" in err


def test_letter_case_does_not_matter_and_a_filled_value_is_told(train, predict):
    train()
    rows = [["Height", "COLOUR", "thorny", "weight"]]
    rows += [["5", colour, "no", ""] for colour in ("red", "Red", "RED", "", "pink")]
    *red, blank, pink = predict(rows)
    assert {(row["prediction"], row["rule"], row["note"]) for row in red} == {
        ("rose", red[0]["rule"], "")
    }
    usual = pd.read_csv("data.csv").colour[analysis.load("out").learner().environment.training]
    assert blank["note"] == f"colour is missing, and was taken as {usual.mode()[0]}"
    assert pink["note"] == f"colour 'pink' is new, and was taken as {usual.mode()[0]}"


def test_spellings_that_training_tells_apart_stay_apart(train, predict):
    train("env.target=y", [["gene", "y"], *[["A", "on"], ["a", "off"], ["b", "off"]] * 20])
    found = predict([["gene"], ["A"], ["a"], [""], ["B"]])
    assert [row["prediction"] for row in found] == ["on", "off", "", "off"]


def test_the_output_lines_up_with_the_input(train, predict):
    train()
    rows = [*NEW[:3], [""] * 5, NEW[3], NEW[0], NEW[4]]
    found = predict(rows)
    assert [row["height"] for row in found] == [NEW[1][0], NEW[2][0], "", NEW[3][0], "", NEW[4][0]]
    assert (found[2]["prediction"], found[2]["note"]) == ("", "no data to predict from")


@pytest.mark.parametrize(
    ("text", "lacking"),
    [
        ("height\n5\n", "columns 'colour', 'thorny', 'weight'"),
        ("colour,thorny,weight\nred,no,1\n", "column 'height'"),
    ],
)
def test_a_missing_column_is_named(train, shell, text, lacking):
    train()
    status, _, err = shell(f"predict out {write('new.csv', text)}")
    assert status == 2 and f"lacks the training file's {lacking}" in err


@pytest.mark.parametrize(
    ("form", "same", "message"),
    [
        ("{}%", ["71%", "71"], "'0.71' in line 2, column 'load', lacks the %"),
        ("0.{}", ["0.71"], "'71%' in line 2, column 'load', has a %"),
    ],
)
def test_a_share_is_never_taken_for_a_percentage(train, predict, shell, form, same, message):
    rows = [[form.format(n), "high" if n > 50 else "low"] for n in range(10, 90, 2)]
    train("env.target=y", [["load", "y"], *rows])
    assert {predict([["load"], [cell]])[0]["prediction"] for cell in same} == {"high"}
    other = message.split("'")[1]
    status, _, err = shell(f"predict out {write('new.csv', text_of([['load'], [other]]))}")
    assert status == 2 and message in err


def test_a_doubtful_date_is_settled_by_the_option_that_the_refusal_names(train, predict, shell):
    days = pd.date_range("2024-01-01", periods=120)
    rows = [[f"{day:%d/%m/%Y}", "late" if day.month > 2 else "early"] for day in days]
    train("env.target=y", [["day", "y"], *rows])
    status, _, err = shell(f"predict out {write('new.csv', text_of([['day'], ['01/04/2024']]))}")
    assert status == 2 and "set --date-order to day_first or month_first" in err
    for order, answer in (("day_first", "late"), ("month_first", "early")):
        (row,) = predict([["day"], ["01/04/2024"]], f"--date-order {order}")
        assert row["prediction"] == answer
