"""Rows of units and of dashes are no data."""

import pytest

from tests.support.own_files import data_set, write

pytestmark = pytest.mark.usefixtures("own_folder")

HEADER, ROWS = "x,z,species\n", "1.5,7,a\n2.5,8,b\n3.5,9,a\n4.5,7,b\n"


@pytest.mark.parametrize(
    "above", ["-,,-", "cm,cm,", "(cm),1/s,-", "%,,name", "---,---,---", "m2,kg,\n==,==,=="]
)
def test_they_change_nothing(above):
    plain = data_set(HEADER + ROWS * 30, fold=None).table
    part = f"{HEADER}{above}\n{ROWS * 15}"
    for text in (part + ROWS * 15, part + part):
        env = data_set(text, fold=None)
        assert env.table == plain and "is left out: line" in "".join(env.notes())


@pytest.mark.parametrize(
    "rows",
    ["-,-,-\n-,+,+\n+,-,+\n+,+,+\n", "-,-,a\n" + ROWS, "NA,?,c\n" + ROWS, "5 kg,u,a\n6 kg,v,b\n"],
)
def test_a_row_of_signs_or_of_missing_values_is_data(rows):
    assert len(data_set(HEADER + rows, fold=None, categories="x").table.answers) == rows.count("\n")


def test_a_slip_in_the_first_row_is_still_refused():
    with pytest.raises(ValueError, match="'x1' in line 2"):
        data_set(f"{HEADER}x1,,a\n{ROWS}", fold=None)


def test_the_training_files_categories_are_data_in_another_file():
    write("test.csv", HEADER + "-,-,-\n+,+,+\n")
    assert data_set(HEADER + "-,+,-\n+,-,+\n", test_path="test.csv").test_rows == 2


@pytest.mark.parametrize("above", ["-,,-", "cm,cm,"])
def test_predict_gives_them_no_answer(shell, above):
    write("data.csv", HEADER + ROWS)
    write("new.csv", f"{HEADER}{above}\n1.5,7,\n")
    shell("run env=csv env.path=data.csv env.target=species env.fold=null problems=500 output=out")
    status, out, err = shell("predict out new.csv")
    assert status == 0, err
    _, caption, row = out.splitlines()
    assert caption == ",,,,,,no data to predict from" and row.startswith("1.5,7,,a,")
