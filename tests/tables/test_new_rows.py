import io
import json

import pandas as pd
import pytest

from mllab import InputError, read_table
from mllab.tables import read_like

TRAINING = b"code;ok;x;day;y\n020;Yes;1,5;01/13/2020;1\n120;No;-999;01/14/2020;2\n020;No;2,5;01/15/2020;4\n"
FEATURES = ["code", "ok", "x", "day"]
SCHEMA = json.loads(json.dumps(read_table(TRAINING, missing=-999).schema))
ROW = {"code": "020", "ok": "Yes", "x": 1.234, "day": pd.Timestamp("2020-02-03")}


@pytest.mark.parametrize(
    "source",
    [
        b"day;x;ok;code\n02/03/2020;1,234; yes;20\n",
        b"Code,OK,x,day,other\n020,Yes,1.234,2020-02-03,0.5\n",
        {"code": 20, "ok": True, "x": "1,234", "day": "02/03/2020"},
        [ROW],
        pd.DataFrame([ROW | {"code": 20.0}]),
        read_table(pd.DataFrame([ROW])),
    ],
)
def test_one_row_is_read_like_the_training_file(source):
    assert read_like(source, SCHEMA, FEATURES).frame[FEATURES].to_dict("records") == [ROW]


def test_no_row_is_lost_and_other_cells_are_unharmed():
    text = b"id,code,ok,x,day\n007,999,No,oops,25/01/2020\n,,,,\n008,020,?,-999,02/03/2020\n"
    table = read_like(text, SCHEMA, FEATURES)
    assert table.frame["id"].dropna().tolist() == ["007", "008"]
    assert table.frame["code"][0] == "999"
    assert table.frame["x"].isna().all()
    assert table.frame["day"][2] == pd.Timestamp("2020-03-02")
    assert table.written["x"].dropna().tolist() == ["oops", "-999"]
    assert any("oops" in note for note in table.notes)


def test_a_dataframe_keeps_its_index_and_its_own_levels():
    trained = read_table(pd.DataFrame({"flag": [True, False], "n": pd.Categorical([1, 2])}))
    rows = pd.DataFrame({"n": [2.0, 7.0], "flag": ["TRUE", "false"]}, index=["b", "a"])
    frame = read_like(rows, trained.schema, ["flag", "n"]).frame
    assert frame.to_dict("index") == {"b": {"n": 2, "flag": True}, "a": {"n": 7, "flag": False}}


def test_levels_that_pandas_erases_come_back():
    text = b"alley,y\nNA,1\nPave,2\nNA,4\n"
    frame = read_like(pd.read_csv(io.BytesIO(text)), read_table(text).schema, ["alley"]).frame
    assert frame["alley"].tolist() == ["NA", "Pave", "NA"]


@pytest.mark.parametrize(
    "source", [b"b,7,1\n", b"b,7\n", b"column_2,column_1\n7,b\n", pd.DataFrame([["b", 7]])]
)
def test_rows_without_a_header(source):
    features = ["column_1", "column_2"]
    frame = read_like(source, read_table(b"a,1,5\nb,2,3\na,4,4\n").schema, features).frame
    assert frame[features].to_numpy().tolist() == [["b", 7]]


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="day"):
        read_like(b"code,ok,x\n020,Yes,1\n", SCHEMA, FEATURES)


def test_one_new_column_cannot_stand_for_two_that_differ_in_case():
    schema = read_table(b"Age,AGE\n1,2\n3,5\n").schema
    assert read_like({"Age": 1, "age": 2}, schema, ["Age", "AGE"]).frame["AGE"][0] == 2
    with pytest.raises(InputError, match="no column “Age” and “AGE”"):
        read_like({"age": 1}, schema, ["Age", "AGE"])
