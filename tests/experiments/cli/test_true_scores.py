"""Tables on which a careless split or reading gives a score that isn't true."""

import re
import shlex

import numpy as np
import openpyxl
import pandas as pd
import pytest

import xcs
from experiments import analysis
from experiments.analysis.statistics.differences import Difference
from experiments.analysis.tables.samples import Sample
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


def scores(count):
    frame = coins(count)
    return frame.assign(**(3 * frame[list("abc")]).round())


def visits(name="subject_id"):
    """Each subject's rows are much alike."""
    frame = coins(100).assign(**{name: [f"S{n}" for n in range(100)]}).loc[np.arange(500) % 100]
    frame[list("abc")] += np.random.default_rng(2).normal(0, 0.01, (500, 3)).round(3)
    return frame


def walk(times=None):
    random = np.random.default_rng(3)
    times = times or {"when": pd.date_range("2020-01-01", periods=360)}
    return pd.DataFrame(times | {"a": random.random(360), "y": random.normal(size=360).cumsum()})


def varying(names, count=60):
    """Subjects with eight rows each, whose targets scatter about a level of their own."""
    random, who = np.random.default_rng(5), np.repeat(range(count), 8)
    frame = coins(count).assign(Tier=names).loc[who]
    frame[list("abc")] += random.normal(0, 0.3, (len(who), 3))
    return frame.assign(y=random.normal(size=count)[who] + random.normal(0, 0.7, len(who)))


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
        (visits("Tier"), "rows with the same 'Tier' are held out together"),
        (visits().drop(columns="subject_id"), "near copies of a row are held out together"),
    ],
    ids=["copies", "subjects", "subjects under any name", "near copies"],
)
def test_rows_that_belong_together_are_never_parted(run, frame, note):
    told, trials = run(frame, FOLDS)
    assert note in told and trials.test_accuracy.mean() < 0.62
    assert run(frame, f"{FOLDS} env.split=random")[1].test_accuracy.mean() > 0.8
    for env in every_split(frame):
        assert not set(frame.index[env.training]) & set(frame.index[env.held_out])


@pytest.mark.parametrize(
    "frame",
    [
        coins(500).assign(nhs=np.arange(500) % 100 * 7919 % 997).set_axis(visits().index),
        visits("patient").assign(patient=lambda f: f.patient.where(f.a > 0, f.patient.str.lower())),
        pd.concat([coins().assign(pulse=np.random.default_rng(n).random(150)) for n in range(3)]),
        pd.concat([coins(), *[coins()[:10]] * 20]),
        pd.concat([coins(15)] * 20),
        pd.concat([scores(8)] * 20),
        scores(24).loc[np.repeat(range(24), [60] * 4 + [15] * 20)],
    ],
    ids=["numbers", "letter case", "constant traits", "oversampled", "few", "whole", "uneven"],
)
def test_rows_that_give_each_other_away_stay_together(frame):
    frame = frame.assign(y=frame.y.groupby(level=0).transform("first"))
    for fold in range(5):
        env = read(frame, fold=fold)
        assert not set(frame.index[env.training]) & set(frame.index[env.held_out])
    # A bundle's data are read again with the options that were settled.
    settled = {key: getattr(env, key) for key in ("groups", "ignore", "keep")}
    assert read(frame, fold=4, **settled).table == env.table


@pytest.mark.parametrize(
    "frame",
    [
        varying([f"K{n}" for n in range(60)]).sample(frac=0.7, random_state=0),
        varying([f"K{n}" for n in range(12)], 12),
        varying([one + other for one in ("Al", "Bo", "Cy") for other in "abcdefghijklmnopqrst"]),
        varying(np.arange(60) * 7919 % 997).sample(frac=1, random_state=0),
        varying(range(1, 61)).assign(y=lambda f: f.y + f.Tier / 10),
        varying(range(60)).assign(height=lambda f: f.Tier * 7919 % 97).sample(300, random_state=0),
        varying(range(60)).assign(week=list(range(8)) * 60),
    ],
    ids=["codes", "a dozen", "words", "numbers", "sorted", "a trait", "weeks"],
)
def test_subjects_whose_targets_vary_are_found_under_any_name(frame):
    for env in every_split(frame, task="regression"):
        assert not set(frame.Tier[env.training]) & set(frame.Tier[env.held_out])


def test_a_level_a_category_and_the_shops_of_a_forecast_are_no_subjects():
    level = coins(480).assign(Tier=np.arange(480) // 8 * 5)
    level["y"] = level.a + np.sin(level.Tier / 50)
    jobs = varying([f"job {letter}" for letter in "abcdefghijkl"] * 5)
    for frame in (level, jobs):
        env = read(frame, task="regression")
        assert not env.table.groups and "Tier" in inputs(env)
    shops = varying([f"K{n}" for n in range(60)]).assign(year=list(range(2001, 2009)) * 60)
    assert read(shops, task="regression").time == "year"


@pytest.mark.parametrize(
    "written",
    [
        lambda f: f,
        lambda f: f.assign(root=f.a**0.5, cube=f.a**3, odd=f.a % 2),
        lambda f: pd.get_dummies(f.astype(str), dtype=int),
    ],
    ids=["plain", "derived columns", "dummies"],
)
def test_a_small_truth_table_has_no_copies(written):
    frame = pd.DataFrame(np.random.default_rng(0).integers(4, size=(300, 2)), columns=list("ab"))
    assert not read(written(frame).assign(y=frame.a > frame.b)).table.groups


def test_a_column_that_decides_the_class_is_no_subject():
    age = np.arange(500) % 50 + 20
    assert not read(coins(500).assign(age=age, y=age > 50)).table.groups
    jobs = coins(600).assign(job=[f"job {letter}" for letter in "abcdefghijklmnopqrstuvwx"] * 25)
    assert "job" in inputs(read(jobs.assign(y=jobs.job < "job k")))
    kinds = visits("kind")
    assert not read(kinds.assign(y=kinds.kind + "!"), task="classification").table.groups


def test_any_column_can_name_the_groups_and_an_ignored_one_still_does(run):
    assert run(visits("who"), f"{FOLDS} env.groups=who")[1].test_accuracy.mean() < 0.62
    assert read(visits(), ignore="subject_id") == read(visits())
    numbered = read(visits().assign(who=visits().index), groups="who")
    assert "no order" not in "".join(numbered.notes())
    kept = read(visits(), keep="subject_id")
    assert "subject_id" in inputs(kept) and kept.groups is None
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
    "frame",
    [
        coins().sort_values("y").assign(pos=range(10, 1510, 10)),
        coins(60).sort_values("y").assign(pos=range(160, 100, -1)),
        coins().sort_values("y").assign(pos=range(0, 750, 5)).sample(frac=0.8, random_state=0),
        pd.concat([coins()[:70].sort_values("y"), coins()[70:].sort_values("y")]).assign(
            pos=range(2, 302, 2)
        ),
        coins().assign(y=np.sort(coins().a), a=0, pos=range(10, 1510, 10)),
    ],
    ids=["tens", "downwards", "shuffled", "two batches", "sorted numbers"],
)
def test_even_steps_that_the_target_follows_must_be_settled(frame):
    with pytest.raises(xcs.SettingError, match=r"'pos'.*'env.ignore=\[pos]'.*'env.keep=\[pos]'"):
        read(frame)
    assert inputs(read(frame, ignore="pos")) == list("abc")
    assert "pos" in inputs(read(frame, keep="pos"))
    assert "dose" in inputs(read(frame.rename(columns={"pos": "dose"})))
    assert "pos" in inputs(read(frame.assign(pos=frame.pos.map("{}%".format))))


def test_a_row_number_is_found_after_rows_were_dropped_and_shuffled():
    frame = coins(300).sort_values("y").assign(Zeile=range(1, 301))
    assert inputs(read(frame.sample(frac=0.8, random_state=0))) == list("abc")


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
        ({"time": np.arange(360) ** 2}, {}, True),
        ({"Jahr": range(1650, 2010)}, {}, True),
        ({"created": 1_600_000_000 + np.arange(360) ** 2}, {}, True),
        ({"level": np.random.default_rng(0).normal(size=360).cumsum()}, {"ignore": "a"}, True),
        ({"dose": np.arange(360) / 7}, {"ignore": "a"}, False),
        ({"dose": np.arange(360) / 7}, {"split": "ordered"}, True),
        ({"date of birth": pd.date_range("1980-01-01", periods=360)}, {}, False),
    ],
)
def test_a_clock_is_told_from_a_duration(times, options, is_series):
    env = read(walk(times), task="regression", **options)
    assert (env.held_out[-60:].all() and env.training[:-60].all()) == is_series


def test_clusters_that_stand_one_below_another_are_no_series():
    centres = np.repeat([[0, 30], [20, 0], [10, 20], [30, 40], [40, 10]], 40, axis=0)
    points = centres + np.random.default_rng(0).normal(size=centres.shape)
    assert not read(pd.DataFrame(points, columns=["a", "y"]), task="regression").table.times


@pytest.mark.parametrize("scatter", [0.05, 1])
def test_a_duration_that_the_target_follows_is_no_clock(scatter):
    frame = coins(360).assign(time=np.arange(360) ** 2)
    assert not read(
        frame.assign(y=np.arange(360) / 100 + scatter * frame.a), task="regression"
    ).time


@pytest.mark.parametrize("times", [pd.date_range("2020-01-01", periods=60), range(1950, 2010)])
def test_several_series_are_found_in_any_order(times):
    frame = walk({"shop": np.repeat(list("uvwxyz"), 60), "year": list(times) * 6})
    for rows in (frame[::-1], frame.sort_values("year"), frame.sample(frac=1, random_state=0)):
        env = read(rows, task="regression")
        assert rows.year[env.training].max() < rows.year[env.held_out].min()


def test_the_interval_over_periods_holds_the_true_score(run):
    """The errors wander, so that neighbouring periods are alike. The model is the earlier mean."""
    run(walk(), "algorithm=xcsf problems=50 'env.fold=range(5)'")
    (group,) = analysis.load("1").with_folds_pooled().groups
    sample = Sample(group, "test_mae")
    ratio = sample.difference_to(sample).held_out
    random = np.random.default_rng(0)
    periods = random.normal(size=(3000, 360)).cumsum(axis=1).reshape(-1, 6, 60)
    means = periods.mean(axis=2).cumsum(axis=1) / np.arange(1, 7)
    scores = abs(periods[:, 1:] - means[:, :-1, None]).mean(axis=2)

    def coverage(ratio):
        every = (Difference(np.zeros(5), one, True, ratio).interval() for one in scores)
        return np.mean([one.low < scores.mean() < one.high for one in every])

    assert coverage(1 / 4) < 0.9 and coverage(ratio) == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize(
    ("form", "step"),
    [
        *((form, "D") for form in ("%d.%m.%y", "%m/%d/%y", "%d-%b-%y", "%Y%m%d", "%A, %d %B %Y")),
        *((form, "MS") for form in ("%b %Y", "%b-%y", "%m/%Y", "%Y %B")),
    ],
)
def test_dates_as_people_type_them_give_the_same_table(form, step):
    frame = walk({"when": pd.date_range("1999-06-01", periods=360, freq=step)})
    typed = read(frame.assign(when=frame.when.dt.strftime(form)), task="regression")
    assert typed.table == read(frame, task="regression").table


def test_a_short_date_that_is_in_doubt_is_refused():
    frame = coins(28).assign(when=pd.date_range("2024-03-01", periods=28))
    short = frame.assign(when=frame.when.dt.strftime("%y-%m-%d"))
    with pytest.raises(xcs.SettingError, match="set `date_order` to day_first or year_first"):
        read(short)
    assert read(short, date_order="year_first").table == read(frame).table
    with pytest.raises(xcs.SettingError, match=r"'25/03/49' in line 11.* needs four digits"):
        read(frame.assign(when=[f"25/03/{year}" for year in range(40, 68)]))


def test_letter_case_counts_only_in_short_codes():
    frame = coins().assign(sex=["M", "F"] * 75, gene=["AA", "Aa", "aa"] * 50)
    typed = frame.assign(
        y=frame.y.where(frame.a < 1, frame.y.str.title()),
        sex=frame.sex.where(frame.b < 1, frame.sex.str.lower()),
    )
    assert read(typed).table == read(frame).table
    assert read(typed).table.inputs[-1].labels == ("AA", "Aa", "aa")
    assert len(read(typed, categories="y").table.classes) == 4


def test_a_few_numbers_among_texts_are_categories_but_a_slip_is_refused():
    frame = coins().assign(children=["0", "1", "2", "3", "4+"] * 30)
    assert read(frame).table.inputs[-1].labels == ("0", "1", "2", "3", "4+")
    frame.loc[7, "children"] = "l"
    with pytest.raises(xcs.SettingError, match="is no number"):
        read(frame)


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
        (lambda f: [f[:9], summed(f, "All").assign(a=45), f[9:]], "line 11"),
        (
            lambda f: [f, f[["a", "y"]].agg(["mean", "std"]).assign(shop=["Mean", "SD"])],
            "line 42, line 43",
        ),
        (lambda f: [summed(f[:20], "N"), f[:20], summed(f[20:], "S"), f[20:]], "line 2, line 23"),
        (
            lambda f: [
                *(f[:20], summed(f[:20], "N Ergebnis"), f[20:], summed(f[20:], None)),
                summed(f, "Gesamt"),
            ],
            "line 22, line 43, line 44",
        ),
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


def test_no_sheet_and_no_formula_is_lost_in_silence():
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, frame in sheets.items():
            sheet = book.create_sheet(name)
            for row in [list(frame), *frame.to_numpy().tolist()]:
                sheet.append(row)
        book.save("data.xlsx")
        return xcs.environment("csv", path="data.xlsx", target="y")

    assert workbook(Summary=coins(3), Data=coins()).table == read(coins()).table
    with pytest.raises(xcs.SettingError, match="each of the sheets 'May', 'June'"):
        workbook(May=coins(90), June=coins())
    with pytest.raises(xcs.SettingError, match=r"cell E2 .* formula without a stored result"):
        workbook(Data=coins().assign(twice="=2*A2"))
