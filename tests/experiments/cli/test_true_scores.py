"""Tables on which a careless split or reading gives a score that isn't true."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

import xcs
from experiments import analysis
from xcs.environments import from_dict

pytestmark = pytest.mark.usefixtures("own_folder")

FOLDS = "'env.fold=range(5)' algorithm=ucs problems=20000"


@pytest.fixture
def run(shell):
    """Gives what the command printed, and its trials."""

    def run(frame, options="problems=100", path="data.csv"):
        if frame is not None:
            frame.to_csv(path, index=False)
        run.count += 1
        status, out, err = shell(
            f"run env=csv env.path={path} env.target=y {options} output={run.count}"
        )
        assert status == 0, err
        return out + err, analysis.load(str(run.count)).trials

    run.count = 0
    return run


def read(frame, **options):
    frame.to_csv("data.csv", index=False)
    return xcs.environment("csv", path="data.csv", target="y", **options)


def inputs(env):
    return [column.name for column in env.table.inputs]


def coins(count=150):
    """Nothing in these rows tells their class."""
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(count, 3)).round(3), columns=list("abc"))
    return frame.assign(y=random.choice(["heads", "tails"], count))


def visits(name="subject_id"):
    """Each subject's rows are much alike."""
    frame = coins(100).assign(**{name: [f"S{n}" for n in range(100)]}).loc[np.arange(500) % 100]
    frame[list("abc")] += np.random.default_rng(2).normal(0, 0.01, (500, 3)).round(3)
    return frame


def walk(times=None):
    random = np.random.default_rng(3)
    times = times or {"when": pd.date_range("2020-01-01", periods=360)}
    return pd.DataFrame(times | {"a": random.random(360), "y": random.normal(size=360).cumsum()})


def every_split(frame, **options):
    for fold in range(5):
        for part in (None, *range(5)):
            env = read(frame, fold=fold, validation_fold=part, **options)
            assert not (env.training & env.held_out).any() and env.held_out.any()
            yield env


@pytest.mark.parametrize(
    ("frame", "note"),
    [
        (pd.concat([coins()] * 3), "copies of a row are held out together"),
        (visits(), "rows with the same 'subject_id' are held out together"),
    ],
    ids=["copies", "subjects"],
)
def test_rows_that_belong_together_are_never_parted(run, frame, note):
    told, trials = run(frame, FOLDS)
    assert note in told and trials.test_accuracy.mean() < 0.62
    assert run(frame, f"{FOLDS} env.split=random")[1].test_accuracy.mean() > 0.8
    for env in every_split(frame):
        assert not set(frame.index[env.training]) & set(frame.index[env.held_out])


def test_any_column_can_name_the_groups_and_an_ignored_one_still_does(run):
    assert run(visits("who"), f"{FOLDS} env.groups=who")[1].test_accuracy.mean() < 0.62
    assert read(visits(), ignore="subject_id") == read(visits())
    kept = read(visits(), keep="subject_id")
    assert "subject_id" in inputs(kept) and not kept.table.groups
    with pytest.raises(xcs.SettingError, match=r"5 folds can't be cut from 3 groups"):
        read(visits().assign(site=np.arange(500) % 3), groups="site")


def test_a_test_file_that_shares_subjects_is_told_of():
    visits()[400:].to_csv("test.csv", index=False)
    notes = read(visits()[:400], test_path="test.csv").notes()
    assert "100 test rows have the same 'subject_id' as training rows" in notes[-1]


def test_the_equal_rows_of_a_few_categories_are_natural(run):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.choice(list("uvw"), (400, 3)), columns=list("abc"))
    told, trials = run(frame.assign(y=frame.a == frame.b), "algorithm=ucs problems=6000")
    assert "copies" not in told and trials.test_accuracy.tolist() == [1]


def test_copies_are_found_by_a_single_measurement():
    assert read(pd.concat([coins()[["a", "y"]]] * 2)).independent_tests < 31


def test_a_tuning_goes_by_groups_and_by_the_measure_that_sees_a_rare_class(shell):
    visits().assign(y=np.arange(500) % 10 == 0).to_csv("data.csv", index=False)
    status, out, err = shell(
        "tune env=csv env.path=data.csv env.target=y algorithm.beta=0.1,0.2 problems=200 seeds=2 "
        "--confirm 5 executor=inline tracking=none output=out"
    )
    assert status == 0 and "Balanced accuracy in validation" in out, err
    # Twenty subjects are held out, and so few leave any share this unsure.
    value, low = map(float, re.findall(r"^ +([\d.]+) \[([\d.]+),.* data$", out, re.M)[0])
    assert value - low >= 1 - 0.025 ** (1 / 20) - 0.001


def test_resamples_take_whole_groups():
    """Five copies of each row tell no more than one."""
    spreads = []
    for frame in (coins(), pd.concat([coins()] * 5)):
        learner = xcs.Learner(read(frame), "ucs").train(2000)
        scores = learner.environment.resampled(learner.frozen, 200)
        spreads.append(np.std([one["test_accuracy"] for one in scores]))
        assert learner.environment.independent_tests == 30
    assert spreads[1] == pytest.approx(spreads[0], rel=0.3)


def test_a_row_number_is_learnt_from_only_if_asked(run):
    frame = coins().sort_values("y").assign(nr=range(1, 151))
    assert run(frame, FOLDS)[1].test_accuracy.mean() < 0.62
    assert run(frame, f"{FOLDS} env.keep=nr")[1].test_accuracy.mean() > 0.8


@pytest.mark.parametrize(
    ("name", "values", "is_left_out"),
    [
        ("X", range(1, 151), True),
        ("CustomerID", np.arange(150) * 7919 % 10007, True),
        ("Kunde", np.arange(150) * 7 % 150 + 5000, True),
        ("tag", [f"t{n}" for n in range(150)], True),
        ("Patient", [str(n // 3) + "A" * (n < 3) for n in range(150)], True),
        ("pressure", range(20, 320, 2), False),
        ("amount paid", np.arange(150) * 7919 % 10007, False),
        ("wealth", np.arange(150) * 7 % 150 + 1, False),
        ("age", range(150), False),
        ("admission_type_id", np.arange(150) % 25, False),
        ("subject", ["art", "maths", "music", "physics", "history", "Latin"] * 25, False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_identifiers_are_told_from_measurements_and_categories(name, values, is_left_out):
    assert (name not in inputs(read(coins().assign(**{name: values})))) == is_left_out


def test_of_a_series_the_later_rows_are_held_out(run):
    told, trials = run(walk(), "algorithm=xcsf problems=8000")
    assert "a series in 'when', so later ones are held out" in told
    filled_in = run(walk(), "algorithm=xcsf problems=8000 env.split=random")[1]
    assert trials.test_r2[0] < filled_in.test_r2[0]
    shuffled = walk().sample(frac=1, random_state=0)
    for env in every_split(shuffled, ignore="when"):
        assert shuffled.when[env.training].max() < shuffled.when[env.held_out].min()
    with pytest.raises(xcs.SettingError, match="split_seed: has no effect"):
        read(walk(), split_seed=1)


@pytest.mark.parametrize(
    ("times", "options", "is_series"),
    [
        ({"t": range(360)}, {}, True),
        ({"Year": 2020 + np.arange(360) // 72, "Month": np.arange(360) // 6 % 12}, {}, True),
        ({"quarter": [f"Q{n % 4 + 1} {1900 + n // 4}" for n in range(360)]}, {}, True),
        ({"odometer": np.arange(360) ** 2}, {"time": "odometer"}, True),
        ({"time": np.arange(360) ** 2}, {}, False),
        ({"date of birth": pd.date_range("1980-01-01", periods=360)}, {}, False),
    ],
)
def test_a_clock_is_told_from_a_duration(times, options, is_series):
    env = read(walk(times), task="regression", **options)
    assert (env.held_out[-60:].all() and env.training[:-60].all()) == is_series


def test_what_was_stored_before_keeps_its_split_and_its_draws():
    frame = visits().assign(y=np.arange(500) % 10 == 0)
    stored = read(frame, split="random", keep="subject_id", balance=False).to_dict()
    del stored["balance"]
    assert [column.get("role") for column in stored["table"]] == [None] * 5
    assert not from_dict(stored).balance
    for new in (read(frame), read(walk())):
        assert from_dict(new.to_dict()).held_out.tolist() == new.held_out.tolist()


def sales():
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"shop": np.repeat(["N", "S"], 20), "a": random.integers(1, 90, 40)})
    return frame.assign(y=3 * frame.a + random.integers(0, 9, 40))


def summed(rows, label):
    return pd.DataFrame({"shop": [label], "a": [rows.a.sum()], "y": [rows.y.sum()]})


@pytest.mark.parametrize(
    ("parts", "lines"),
    [
        (lambda f: [f, summed(f, "Total").assign(a=None)], "line 42"),
        (lambda f: [f, summed(f, None)], "line 42"),
        (lambda f: [f, summed(f, "Yhteensä")], "line 42"),
        (lambda f: [f, summed(f, "Sum"), summed(f[["a", "y"]] / 40, "Mean")], "line 42, line 43"),
        (lambda f: [summed(f, "Sum"), f], "line 2"),
        (
            lambda f: [
                *(f[:20], summed(f[:20], "N Total"), f[20:], summed(f[20:], "S Total")),
                summed(f, "Grand Total"),
            ],
            "line 22, line 43, line 44",
        ),
    ],
)
def test_rows_of_totals_change_nothing(run, parts, lines):
    options = "algorithm=xcsf problems=300"
    told, trials = run(pd.concat(parts(sales())), options)
    assert f"what sums up other rows is left out: {lines}." in told
    assert trials.test_mae.equals(run(sales(), options)[1].test_mae)


def test_a_category_that_is_called_total_stays():
    frame = sales().replace({"shop": {"S": "Total"}})
    assert len(read(frame).table.answers) == 40
    frame.loc[39, "shop"] = "Average"
    assert len(read(frame).table.answers) == 40


def test_a_rare_class_is_learnt_and_judged(run, shell):
    frame = coins(1200)
    frame["y"] = (frame.a > 1.3) & (np.random.default_rng(0).random(1200) < 0.4)
    told, trials = run(frame, "problems=20000")
    assert re.search(r"seeds +balanced_accuracy", told) and trials.balanced_accuracy[0] > 0.75
    told, trials = run(frame, "problems=20000 env.balance=false")
    assert re.search(r"seeds +balanced_accuracy", told) and trials.balanced_accuracy[0] < 0.7
    fitted = xcs.XCSClassifier(problems=20000, random_state=0).fit(
        frame[:800][["a", "b"]], frame.y[:800]
    )
    assert fitted.predict(frame[800:][["a", "b"]])[frame.y[800:]].mean() > 0.6


@pytest.mark.parametrize(
    "name",
    ["Pupil's no", 'the "ID"', "größe (cm)", "a, b", "x [1]", "007", "true", "$a; b", "a\\b"],
)
def test_any_column_can_be_named_and_each_hint_can_be_pasted(run, name):
    frame = coins(20).assign(**{name: [f"t{n}" for n in range(20)]})
    (hint,) = re.findall(r"Add (.*) to learn from it", run(frame)[0])
    assert f"{name} (20 values)" in run(frame, f"problems=100 {hint}")[0]
    frame[name] = frame.pop("b")
    told, _ = run(frame, f"problems=100 {shlex.quote(f'env.ignore=[c,{name}]')}")
    assert re.search(r"real: a \([^)]*\)\n", told)


def test_a_workbook_is_read_as_its_csv_file_is(run):
    frame = (
        walk()
        .round({"a": 3, "y": 3})
        .assign(flag=[True, False] * 180, share=np.arange(360) % 50 / 100)
    )
    with pd.ExcelWriter("data.xlsx") as book:
        pd.DataFrame({"Read me": ["made up"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Data", index=False, startrow=2, startcol=1)
        for cell in book.sheets["Data"]["F"]:
            cell.number_format = "0%"
    options = "algorithm=xcsf problems=300"
    as_text = run(frame.assign(share=frame.share.map("{:.0%}".format)), options)[1]
    assert run(None, options, "data.xlsx")[1].trial.equals(as_text.trial)
