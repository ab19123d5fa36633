import io
import json
import re
from pathlib import Path

import pandas as pd
import pytest
from sklearn import metrics

from tests.support.by_hand import worked_out
from tests.support.own_files import plants, text_of

pytestmark = pytest.mark.usefixtures("own_folder")

RUN = "run env=csv env.path=plants.csv problems=4000 output=out"


@pytest.fixture
def said(shell):
    Path("plants.csv").write_text(text_of(plants(150)), "utf-8")
    Path("new.csv").write_text(text_of(plants(60, seed=1)), "utf-8")

    def output(line):
        status, out, err = shell(line)
        assert status == 0, err
        return out

    return output


@pytest.mark.parametrize("folds", ["0", "range(3)", "null"])
def test_predict_uses_the_very_model_that_rules_prints(said, folds):
    said(f"{RUN} env.target=species env.fold={folds}")
    printed = said("rules out")
    assert printed == said("rules out --max-rules 12")
    assert ("Mean of 3 folds" in printed) == (folds == "range(3)")
    assert ("test_auc" in printed) == (folds != "null")
    given = pd.read_csv(
        io.StringIO(said("predict out new.csv --max-rules 12")), dtype={"rules": str}
    )
    classes, probabilities, rules = zip(*worked_out(printed, pd.read_csv("new.csv")), strict=True)
    assert given.prediction.tolist() == list(classes)
    assert given.rules.fillna("").str.split().tolist() == list(rules)
    assert given["probability of rose"].tolist() == [round(one[1], 4) for one in probabilities]


def test_after_a_cross_validation_the_model_has_learnt_from_all_rows(said):
    said(f"{RUN} env.target=species env.fold=range(3)")
    said(f"{RUN}-all env.target=species env.fold=null")
    said(f"{RUN}-one env.target=species env.fold=1")
    for options in ("", "--max-rules 3"):
        line = "predict {} new.csv " + options
        assert said(line.format("out")) == said(line.format("out-all"))
        assert said(line.format("out") + " --where env.fold=1") == said(line.format("out-one"))
        assert said(line.format("out")) != said(line.format("out-one"))


def test_after_a_cross_validation_predict_numbers_the_rules_that_population_lists(said):
    said(f"{RUN} env.target=species env.fold=0,1")
    rules = pd.read_csv(io.StringIO(said("rules out --population --csv")), index_col="rule")
    given = pd.read_csv(io.StringIO(said("predict out new.csv"))).dropna(subset="rule")
    assert rules.condition[given.rule].tolist() == given.condition.tolist() != []
    assert f"from {len(rules):,} rules that --population lists" in said("rules out")


def test_the_scores_are_those_of_its_predictions_for_the_held_out_rows(said):
    said(f"{RUN} env.target=species env.test_path=new.csv")
    given = pd.read_csv(io.StringIO(said("predict out new.csv --max-rules 1")))
    found = json.loads(said("rules out --max-rules 1 --json"))
    small, whole = found["held_out"]
    truth, probabilities = pd.get_dummies(given.species), given.filter(like="probability")
    assert small["test_auc"] == pytest.approx(metrics.roc_auc_score(truth, probabilities))
    assert small["test_accuracy"] == pytest.approx((given.prediction == given.species).mean())
    assert len(found["rules"]) == small["rules"] == 1
    (recorded,) = pd.read_csv(io.StringIO(said("table out --all"))).to_dict("records")
    for name in ("test_auc", "test_log_loss"):
        assert whole[name] == pytest.approx(recorded[name])


@pytest.mark.parametrize("task", ["env.target=species", "env.target=height algorithm=xcsf"])
def test_the_report_opens_what_was_learnt_with_the_model_and_the_trade_off(said, task):
    said(f"{RUN} {task} env.fold=0,1")
    said("report out")
    page = Path("out/report.html").read_text("utf-8")
    assert (
        page.index("A small model") < page.index("gradient boosting") < page.index("fitness times")
    )
    (card,), (scores,) = (Path("out/report").glob(f"*-{end}.csv") for end in ("model", "trade-off"))
    rules = pd.read_csv(io.StringIO(said("rules out --max-rules 12 --csv")))
    assert pd.read_csv(card).Condition.tolist() == ["always", *rules.condition]
    assert pd.read_csv(scores).max_rules.tolist() == [1, 2, 4, 8, 12, 20, 0, 0]
    assert re.search(r"gradient boosting +[01]\.\d+", said("rules out --trade-off it.png"))
    assert Path("it.png").read_bytes().startswith(b"\x89PNG")


def test_the_population_is_still_listed_where_it_is_asked_for(said):
    said(f"{RUN} env.target=species")
    said("bundle out")
    for line in ("out --population", "out --top 3"):
        assert "macroclassifiers" in said(f"rules {line}")
    assert "numerosity" in said("rules out --csv")
    assert "A small model" in said("rules out.zip --data plants.csv")


def test_refusals(said, shell):
    said(f"{RUN} env.target=species env.fold=null")
    said("run env=mux6 problems=100 output=mux")
    for line, words in {
        "rules mux --max-rules 3": "--max-rules needs a table",
        "rules out --max-rules 0": "must be 1 or more",
        "predict out new.csv --max-rules -1": "must be 1 or more",
        "rules out --max-rules 3 --top 2": "--top doesn't go with --max-rules",
        "rules out --trade-off it.png": "needs held-out rows",
    }.items():
        status, _, err = shell(line)
        assert status == 2 and words in err


def test_a_table_under_two_names_is_one_problem(said):
    Path("copy.csv").write_text(text_of(plants(150)), "utf-8")
    said(f"{RUN} env.target=species env.fold=0,1")
    said(f"{RUN.replace('plants', 'copy')} env.target=species env.fold=0,1 algorithm=ucs")
    said("report out")
    (final,) = Path("out/report").glob("*-final-test*accuracy.csv")
    assert len(pd.read_csv(final)) == 2
