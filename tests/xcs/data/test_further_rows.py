"""A test file is read with the training file's columns, types and classes."""

import json

import pytest

import xcs
from tests.support.own_files import data_set, plants, text_of, write
from xcs.environments import from_dict

pytestmark = pytest.mark.usefixtures("own_folder")

TRAINING = "x,code,species\n1.5,7,a\n2.5,NA,b\n3.5,8,a\n"


def split(test, training=TRAINING, **options):
    return data_set(training, test_path=write("test.csv", test), **options)


def held_out(env):
    columns = (*env.table.inputs, env.table.target)
    return [column.rows(env.held_out).objects().tolist() for column in columns]


def test_the_learner_trains_on_one_file_and_is_tested_on_the_other():
    rows = plants(150)
    env = split(text_of([row[::-1] for row in rows[:1] + rows[121:]]), text_of(rows[:121]))
    assert env.table == data_set(text_of(rows)).table
    assert env.held_out.tolist() == [False] * 120 + [True] * 30
    assert env.notes()[0].startswith("data.csv has 120 rows, and test.csv has 30")
    alone = data_set(text_of(rows[:121]), fold=None)
    tested, untested = (xcs.Learner(one).train(500) for one in (env, alone))
    assert tested.digest() == untested.digest()
    assert tested.confusion().sum() == 30 and "test_accuracy" in tested.evaluate()


def test_its_content_is_stored_and_hashed_and_its_name_is_not():
    env = split("x,code,species\n1,7,a\n", fold=None)
    stored = json.dumps(env.to_dict())
    assert "test.csv" not in stored
    assert from_dict(json.loads(stored)).held_out.tolist() == [False, False, False, True]
    assert env.identity() == split("x;code;species\n1;7;a\n", folds=3).identity()
    assert env.identity() != split("x,code,species\n2,7,a\n").identity()
    assert data_set().identity().keys() == {"kind", "table"}


def test_its_columns_have_the_training_files_types():
    env = split("code;x;species;more\n7,0;?;b;1\nNA;0,5;b;1\n9;1;;1\n9;1;c;1\n", categories="code")
    assert held_out(env) == [[None, 0.5, 1], ["7", "NA", "9"], ["b", "b", "c"]]
    notes = "\n".join(env.notes())
    assert "'code' has categories that training lacked: '9'" in notes
    assert "'species' has classes that the training file lacks: 'c'" in notes


def test_a_target_of_numbers_spans_both_files():
    env = split("x;species\n1;0,5\n2;7,25\n", "x,species\n1,0.5\n2,2.0\n")
    assert env.target_numbers.tolist() == [0.5, 2, 0.5, 7.25]
    assert env.table.target.objects().tolist() == ["0.5", "2", "0.5", "7.25"]


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("x,codes,species\n1,7,a\n", "lacks the training file's column 'code'; did you mean codes"),
        ("x,code\n1,7\n", "lacks the training file's column 'species'"),
        ("x,code,species\nlow,7,a\n", "'low' in line 2, column 'x', is no number"),
        ("x,code,species\n1,7,c\n2,7,d\n", "has classes .* lacks: 'c', 'd'. That has 'a', 'b'"),
        ("x,code,species\n", "has no rows"),
    ],
)
def test_a_test_file_that_does_not_fit_is_refused(test, message):
    with pytest.raises(xcs.SettingError, match=f"test_path: test.csv: {message}"):
        split(test)
