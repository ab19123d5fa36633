"""A file gives the same table however it was saved, or a refusal that names the cause."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import xcs
from tests.support.own_files import data_set, plants, text_of
from xcs.environments import from_dict

pytestmark = pytest.mark.usefixtures("own_folder")

ROWS = plants()
CLEAN = text_of(ROWS)


def each_cell(change):
    return [ROWS[0], *([change(cell) for cell in row] for row in ROWS[1:])]


def grouped(cell):
    return re.sub(r"^(\d)(\d{3})", r"\1.\2", cell.replace(".", ","))


SAVED = {
    "decimal commas": (text_of(each_cell(lambda cell: cell.replace(".", ",")), ";"), "utf-8"),
    "thousands": (text_of(each_cell(grouped), ";", "\r\n"), "cp1252"),
    "quoted commas": (text_of(each_cell(lambda cell: f'"{grouped(cell)}"')), "utf-8"),
    "byte-order mark": (CLEAN, "utf-8-sig"),
    "unicode text": (text_of(ROWS, "\t", "\r\n"), "utf-16"),
    "old line ends": (text_of(ROWS, end="\r"), "utf-8"),
    "title": ("Plants, by species\n\n" + CLEAN, "utf-8"),
    "padded title": ("species;;;;\n;;;;\n" + text_of(ROWS, ";"), "utf-8"),
    "empty rows": (text_of(ROWS, end="\n,,,,\n\n"), "utf-8"),
    "NA": (text_of(each_cell(lambda cell: cell or "NA")), "utf-8"),
    "?": (text_of(each_cell(lambda cell: cell or "?")), "utf-8"),
    "spaces": (text_of(ROWS, " , ", " \n"), "utf-8"),
    "spaces by quotes": (text_of(each_cell(lambda cell: f' "{cell}" ')), "utf-8"),
    "last separator": (text_of(ROWS, end=",\n"), "utf-8"),
    "remark": (CLEAN + "\nSource: the garden\n", "utf-8"),
    "two files joined": (text_of(ROWS[:50]) + text_of(ROWS[:1] + ROWS[50:]), "utf-8"),
    "row numbers": (pd.read_csv(io.StringIO(CLEAN)).to_csv(), "utf-8"),
    "totals": (CLEAN + "Total,,,12345.5,120\n", "utf-8"),
    "row without a class": (CLEAN + "Total,,,12345.5,\n", "utf-8"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_gives_the_same_environment(form):
    assert data_set(*SAVED[form]).identity() == data_set().identity()


def test_a_note_names_an_encoding_that_is_not_unicode_and_another_can_be_given():
    notes = data_set("né,species\né,a\nb,b\n", "cp1252", fold=None).notes()
    assert any("was read as windows-1252" in note for note in notes)
    Path("data.csv").write_text("名,species\n、,a\nb,b\n", "shift_jis")
    options = {"path": "data.csv", "target": "species", "fold": None}
    assert xcs.environment("csv", encoding="shift_jis", **options).table.inputs[0].name == "名"
    for encoding, message in {"utf-8": "isn't in utf-8", "morse": "there is no 'morse'"}.items():
        with pytest.raises(xcs.SettingError, match=message):
            xcs.environment("csv", encoding=encoding, **options)
    with pytest.raises(xcs.SettingError, match="holds a zero byte"):
        data_set(CLEAN, "utf-16-le")


def test_parquet_gives_the_same_environment():
    frame = pd.read_csv(io.StringIO(CLEAN)).astype({"height": "float32", "colour": "category"})
    frame.set_axis(frame.index * 7 % 11).to_parquet("data.parquet")
    read = xcs.environment("csv", path=Path("data.parquet"), target="species")
    assert read.identity() == data_set().identity()


def test_the_values_are_those_of_the_file():
    table, frame = data_set().table, pd.read_csv(io.StringIO(CLEAN))
    for column in (*table.inputs, table.target):
        expected = [None if pd.isna(cell) else cell for cell in frame[column.name]]
        assert column.objects().tolist() == expected


@pytest.mark.parametrize(
    ("cells", "options", "values"),
    [
        (["1.234", "2.500"], {"decimal": "comma"}, [1234, 2500]),
        (["1.234", "2.500"], {"decimal": "point"}, [1.234, 2.5]),
        (["1.234", "0.500"], {}, [1.234, 0.5]),
        (["12,5 %", "−3 %"], {}, [12.5, -3]),
        (["1 234 567", "-"], {}, [1234567, np.nan]),
        (["1e-3", "+.5"], {}, [0.001, 0.5]),
    ],
)
def test_numbers(cells, options, values):
    env = data_set("x;species\n{};a\n{};b\n".format(*cells), fold=None, **options)
    np.testing.assert_array_equal(env.table.inputs[0].values, values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x;species\n1.234;a\n2.500;b\n", "'1.234' in line 2, column 'x', may .* set `decimal`"),
        ('x,species\n"1,234",a\n999,b\n', "'1,234' in line 2, column 'x', may"),
        ("x;species\n1.5;a\n2,5;b\n", "line 2, .* decimal point, and '2,5' in line 3"),
        ("x,species\n1,a\n2,b\n3 cm,a\n", "'3 cm' in line 4, column 'x', is no number"),
        ("x,species\n1,a\n2,b\ninf,a\n", "'inf' in line 4"),
        ("x,species\n1,a\n1e999,b\n", "'1e999' in line 3, column 'x', is too large"),
        ("x,species\n10%,a\n0.2,b\n", "'0.2' in line 3, column 'x', lacks the %"),
        ("x,species\n1,a\n2,5,b\n3,a\n", "line 3 has 3 cells between commas"),
        ("x,y,species\n1,2,a\nb\n3,4,a\n", "line 3 has 1 cells"),
        ('x,species\n1,"a\n2,b\n', "line 2 has a stray or unclosed quote"),
        ("x,x,species\n1,2,a\n", "2 columns named 'x'"),
        ("x,specie\n1,a\n", "no column 'species' among 'x', 'specie'; did you mean specie"),
        ("1,2\n3,4\n", "set `header` to false"),
        ("x,species\n", "has no rows"),
        ("", "holds no table"),
        ("x,species\n1,a\n2,a\n", "just one class"),
        ("PK\x03\x04", "is an archive, but no sound .xlsx workbook"),
        ("PAR1\x15 nothing", "no sound Parquet"),
        (",".join(map(str, range(2000))) + ",species\n", "2,001 columns, and the most is 2,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_doubtful_file_is_refused_with_the_cause(text, message):
    with pytest.raises(xcs.SettingError, match=f"data.csv: .*{message}"):
        data_set(text)


def test_a_target_of_numbers_is_also_given_as_numbers():
    text = "x;species\n" + "".join(f"0,5;{n},5 €\n" for n in range(30))
    env = data_set(text)
    assert env.target_numbers.tolist() == [n + 0.5 for n in range(30)]
    assert "target_numbers" not in env.to_dict()
    assert data_set(text, categories=["species"]).target_numbers is None
    assert data_set(text + "0,5;dear\n").target_numbers is None


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ("7,0.5,1\n8,0.7,0\n9,0.2,1\n", 1),
        ("7,0.5,0\n8,0.7,0\n9,0.2,3\n6,0.1,0\n", 3),
        ("p1 0.5 1\np2 0.7 0\np3 0.2 1\n", 1),
        ("sunny;85;yes\nrainy;70;no\nsunny;60;yes\n", "yes"),
    ],
)
def test_a_row_is_not_taken_for_the_header(text, target):
    with pytest.raises(xcs.SettingError, match=r"looks like a row.*Set `header` to false"):
        data_set(text, target=target)


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("0,1,2", {"target": 2}),
        ("land,2019,2024", {"target": 2024}),
        ("land,size,1", {"target": 1}),
        ("a,400,500", {"target": 500, "header": True}),
    ],
)
def test_a_header_may_hold_numbers(header, options):
    table = data_set(header + "\na,0.5,1\nb,0.7,0\n", fold=None, **options).table
    assert [column.name for column in (*table.inputs, table.target)] == header.split(",")


def test_without_a_header_every_row_is_kept():
    text = "Plants,,,,\n1,,,4,a\n,,,,b\n1,2,3,4,5\n" + "6,7,8,9,a\n" * 5
    table = data_set(text, header=False, target=5, fold=None).table
    assert table.target.objects().tolist() == ["a", "b", "5", *"aaaaa"]


@pytest.mark.parametrize("key", ["target", "ignore", "categories"])
def test_a_column_beyond_the_last_is_refused_with_their_number(key):
    with pytest.raises(xcs.SettingError, match=f"{key}: .*'11': .* numbered from 1 to 10$"):
        data_set("1,2,3,4,5,6,7,8,9,a\n" * 2, **{"header": False, "target": 10, key: "11"})


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("3.1 3.10 3.20", "3.1 3.10 3.20"),
        ("01 1 1.0", "01 1 1"),
        ("1e3 1000 2", "1e3 1000 2"),
        ("9007199254740992 9007199254740993", "9007199254740992 9007199254740993"),
        ("0.50 2.0 2", "0.5 2 2"),
        ("0 5% 5%", "0 5% 5%"),
    ],
)
def test_classes_that_are_written_differently_stay_apart(cells, classes):
    env = data_set("x,species\n" + "".join(f"1,{cell}\n" for cell in cells.split()), fold=None)
    assert env.table.target.objects().tolist() == classes.split()


@pytest.mark.parametrize("word", ["NA", "null", "N/A"])
def test_a_word_for_missing_can_be_a_category_or_a_class(word):
    text = f"land,species\n{word},EU\nDE,{word}\n?,AS\n"
    table = data_set(text, categories="land,species", fold=None).table
    assert table.inputs[0].objects().tolist() == [word, "DE", None]
    assert table.target.objects().tolist() == ["EU", word, "AS"]
    notes = data_set(text.replace("?", "FR"), fold=None).notes()
    assert any(f"{word!r} in column 'species' counts as missing" in note for note in notes)


def test_parquet_keeps_its_types():
    columns = {
        "x": [1.234, np.nan, 2.5],
        "text": ["1,2", "NA", None],
        "code": ["01", "1", "2"],
        "day": pd.to_datetime(["1970-01-02 01:00+01:00", None, "1970-01-03 13:00+01:00"]),
        "species": [1.234, 2.0, 2.0],
    }
    pd.DataFrame(columns).to_parquet("data.parquet")
    env = xcs.environment("csv", path="data.parquet", target="species", fold=None, decimal="comma")
    assert [column.objects().tolist() for column in env.table.inputs] == [
        [1.234, None, 2.5],
        ["1,2", "NA", None],
        ["01", "1", "2"],
        [1, None, 2.5],
    ]
    assert env.target_numbers.tolist() == [1.234, 2, 2]


def test_iso_dates_are_ordered_values():
    text = "day,species\n1970-01-11,a\n1969-12-31 12:00,b\n,a\n1970-01-02T02:00:00+02:00,b\n"
    env = data_set(text, fold=None)
    assert env.table.inputs[0].objects().tolist() == [10, -0.5, None, 1]
    assert "date: day (1969-12-31T12:00 to 1970-01-11, 1 missing)" in env.notes()[0]
    assert from_dict(env.to_dict()).table.inputs[0].is_date
    assert data_set(text, fold=None, categories="day").table.inputs[0].labels
    assert data_set(text.replace("\n,a", "\n-,a"), fold=None) == env
    with pytest.raises(xcs.SettingError, match="'2023-02-29' in line 6, column 'day', is no date"):
        data_set(text + "2023-02-29,a\n", fold=None)


def with_dates(*cells, **options):
    return data_set(
        "day;species\n" + "".join(f"{c};a\n{c};b\n" for c in cells), fold=None, **options
    )


@pytest.mark.parametrize(
    "form",
    [
        *("%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%-d.%-m.%Y %-H:%M:%S", "%Y/%m/%d %H:%M"),
        *("%d %b %Y %H:%M UTC", "%B %-d, %Y, %H:%M", "%d-%b-%Y %H:%M", "%Y-%m-%dT%H:%M:%S,%f000Z"),
    ],
)
def test_other_spellings_of_dates_give_the_same_environment(form):
    moments = pd.to_datetime(["2024-02-01 00:00", "1999-12-31 18:30", "1500-03-04 06:00"])
    iso = with_dates(*moments.strftime("%Y-%m-%d %H:%M"))
    assert with_dates(*moments.strftime(form)).identity() == iso.identity()


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        (["1/1/2024", "1/2/2024"], "'1/2/2024' in line 4, column 'day', may have the day or the"),
        (
            ["13/1/2024", "14/1/2024", "1/13/2024"],
            "'1/13/2024' in line 6, column 'day', is no date",
        ),
        (["2024-01-02", "2024-13-01"], "'2024-13-01' in line 4, column 'day', is no date"),
        (["2024-01-02", "2024-01-03", "today"], "'today' in line 6, column 'day', is no date"),
    ],
)
def test_a_date_is_never_guessed(cells, note):
    with pytest.raises(xcs.SettingError, match=note):
        with_dates(*cells)
    assert with_dates(*cells, categories="day").table.inputs[0].labels


@pytest.mark.parametrize("cells", [["May", "June"], ["1.2.3", "1.2.4"], ["2011-12", "2012-13"]])
def test_what_only_resembles_a_date_is_a_category(cells):
    assert with_dates(*cells).table.inputs[0].labels


def test_months_are_dates_and_an_option_says_what_comes_first():
    months = with_dates("2024-01-01", "2024-02-01")
    assert with_dates("2024-01", "2024-02") == months
    assert with_dates("1/1/2024", "1/2/2024", date_order="day_first") == months
    assert with_dates("1/1/2024", "2/1/2024", date_order="month_first") == months


def test_a_test_file_whose_dates_could_be_read_in_two_ways_is_refused():
    Path("test.csv").write_text("day,species\n01/02/2024,a\n")
    with pytest.raises(xcs.SettingError, match=r"'01/02/2024' in line 2, .* day or the month"):
        data_set("day,species\n31/01/2024,a\n01/03/2024,b\n", test_path="test.csv")


def test_numbers_may_have_a_unit_and_dates_may_be_a_spreadsheets_numbers():
    text = "mass,due date,Species\n" + "".join(f"{n}.5 kg,{45292 + n},{n % 2}\n" for n in range(30))
    mass, due = data_set(text).table.inputs
    assert (mass.values[:2].tolist(), mass.unit) == ([0.5, 1.5], "kg")
    assert due.is_date and due.values[0] == (pd.Timestamp("2024") - pd.Timestamp("1970")).days
    bands = "".join(f"{n} hours,a\n{n} hours,b\n" for n in (5, 6, 7, 8, 9, "10 or more"))
    assert data_set("sleep,species\n" + bands).table.inputs[0].labels
    Path("test.csv").write_text("mass,due date,species\n3 lb,2024-01-01,1\n")
    with pytest.raises(xcs.SettingError, match=r"'3 lb' in line 2, column 'mass', lacks the kg"):
        data_set(text, test_path="test.csv")


def test_a_huge_file_is_refused_unread():
    with Path("huge.csv").open("wb") as file:
        file.truncate(10**12)
    with pytest.raises(xcs.SettingError, match="larger than 500 MB"):
        xcs.environment("csv", path="huge.csv", target="y")


def test_options_say_how_columns_are_read():
    env = data_set("7,1,0.5,1.0\n8,2,0.7,2\n9,1,0.1,1\n", header=False, target=4, fold=None,
                   ignore=[1], categories="2")  # fmt: skip
    assert [(one.name, one.labels) for one in env.table.inputs] == [("2", ("1", "2")), ("3", None)]
    assert env.action_names == ("1", "2")
    with pytest.raises(xcs.SettingError, match=r"ignore: .*'hight'; did you mean height"):
        data_set(ignore=["hight"])


def test_what_was_read_is_told_with_what_is_doubtful():
    rows = [
        [str(n) if n else "number", f"p{n}" if n else "tag", *row] for n, row in enumerate(ROWS)
    ]
    usual = rows[6][-1]
    rows[5][-1], rows[6][-1] = "oak", f"{usual.title()}."
    read, *warnings = data_set(text_of(rows)).notes()
    assert read.startswith("data.csv has 120 rows")
    for words in ("binary: thorny", "colour (3 values)", "14 missing)", "real: height (1.1 to"):
        assert words in read
    assert [warning.removeprefix("data.csv: ").partition(":")[0] for warning in warnings] == [
        f"a word's spellings count as one, such as {rows[6][-1]!r} and {usual!r} in 'species'",
        "what only names rows or subjects is left out",
        "class 'oak' has only one row",
    ]
    assert len(data_set().notes()) == 1
