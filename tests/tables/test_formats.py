"""Every format of the manual, from a file that another program wrote."""

import datetime
import gzip
import io
import json
import lzma
import tarfile

import pandas as pd
import pyreadstat
import pytest

from mllab import InputError, read_table
from mllab.tables import read_like
from tests.tables.files import CASES, workbook


def cells(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


# LibreOffice wrote the first three, and SheetJS the last.
@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods", "xlsb"])
def test_workbooks(suffix):
    assert cells(read_table(CASES / f"plants.{suffix}")) == {
        "town": ["Köln", "北京", "Köln", "Oslo"],
        "day": list(pd.date_range("2024-01-13", periods=4)),
        "price": [1.234, 20.5, 3, 1200],
        "share": [0.12, 0.075, 0.5, 1],
        "hours": [5 * 3600, 26.5 * 3600, 900, 8 * 3600],
        "code": ["007", "010", "007", "120"],
    }


def test_numbers_stored_as_text_read_as_in_a_csv_file():
    table = read_table(CASES / "thousands_text.xlsx")
    assert cells(table) == cells(read_table(CASES / "thousands_text_twin.csv"))
    assert table.frame["weight"].tolist() == [1094, 3946, 959, 1933, 2410, 870]


def test_real_numbers_keep_their_value_beside_text_with_decimal_commas():
    file = workbook([["dose", "mass", "mixed"], ["0,5", 1.234, "1.094"], ["1,25", 2.345, 2.125]])
    assert cells(read_table(file)) == {"dose": [0.5, 1.25], "mass": [1.234, 2.345], "mixed": [1094, 2.125]}


def test_ambiguous_text_in_a_workbook_is_offered_the_other_way():
    table = read_table(workbook([["text", "real"], ["1.094", 1.234], ["2.345", 2.345]]))
    assert cells(read_table(table, **table.offers[0].options)) == {
        "text": [1094, 2345],
        "real": [1.234, 2.345],
    }


def test_the_main_sheet_is_read_without_its_legend():
    table = read_table(CASES / "office_export.xlsx")
    assert (table.detected["sheet"], table.frame.shape) == ("Sheet 1", (20, 3))
    assert list(read_table(read_table(table, kinds={"geo": "text"}), sheet="Structure").frame)[1] == "Label"


def test_a_long_codebook_is_not_the_main_sheet():
    data = [["x", "y"], *([i, i * i] for i in range(12))]
    codebook = [["name", "meaning"], *([f"v{i}", f"Question {i}"] for i in range(60))]
    assert (
        read_table(workbook({"Codebook": codebook, "2023": data, "2024": data + data[1:4]})).detected["sheet"]
        == "2023"
    )


RECORDS = pd.DataFrame({"age": [31, 47, 20], "city": ["Köln", None, "Köln"], "spend": [1.234, 2.5, None]})


@pytest.mark.parametrize(
    "text",
    [
        RECORDS.to_json(orient="records", lines=True, force_ascii=False),
        *(RECORDS.to_json(orient=orient, indent=1) for orient in ("records", "columns", "split")),
        RECORDS.to_json(orient="index"),
        json.dumps({"page": 1, "results": json.loads(RECORDS.to_json(orient="records"))}),
        "```json\n// exported\n" + RECORDS.to_json(orient="records", lines=True).replace("\n", "\r") + "```",
    ],
    ids=["lines", "records", "columns", "split", "index", "wrapped", "pasted"],
)
def test_json(text):
    assert cells(read_table(text.encode())) == {
        "age": [31, 47, 20],
        "city": ["Köln", None, "Köln"],
        "spend": [1.234, 2.5, None],
    }


@pytest.mark.parametrize(
    "orient, labels",
    [("index", ["Ann", "Bo", "Cy"]), ("split", ["Ann", "Bo", "Cy"]), ("columns", [7, 3, 12])],
)
def test_json_keeps_row_labels_as_a_csv_does(orient, labels):
    labelled = RECORDS.set_axis(labels)
    table, from_csv = (
        read_table(text.encode()) for text in (labelled.to_json(orient=orient), labelled.to_csv())
    )
    assert table.frame.iloc[:, 0].tolist() == labels
    assert table.kinds == from_csv.kinds


def test_json_whose_columns_are_numbered():
    text = pd.DataFrame([[1.5, 2], [3.5, 4]]).to_json(orient="split")
    assert cells(read_table(text.encode())) == {"0": [1.5, 3.5], "1": [2, 4]}


def test_json_with_nested_and_absent_fields():
    text = b'{"a": {"b": 1}, "ok": true, "on": "2024-01-31"}\n\n{"a": {"b": 2}, "tags": ["x"]}\n'
    expected = {
        "a.b": [1, 2],
        "ok": [True, None],
        "on": [pd.Timestamp("2024-01-31"), None],
        "tags": [None, '["x"]'],
    }
    assert cells(read_table(text)) == expected
    with pytest.raises(InputError, match="Line 4"):
        read_table(text + b'{"a": ')


def test_arff():
    text = """% A comment
@RELATION my plants
@attribute 'leaf size' INTEGER
@attribute grade {2,1}
@attribute town string
@attribute seen date "yyyy-MM-dd"
@data
1.5,1,'Köln, Süd',2024-01-31
?,2,Bonn,?
{0 4,2 Bonn,3 2024-02-01}
"""
    table = read_table(text.replace("\n", "\r\n").encode())
    assert list(table.kinds.values()) == ["number", "category", "category", "date"]
    assert cells(table) == {
        "leaf size": [1.5, None, 4],
        "grade": ["1", "2", "2"],
        "town": ["Köln, Süd", "Bonn", "Bonn"],
        "seen": [pd.Timestamp("2024-01-31"), None, pd.Timestamp("2024-02-01")],
    }


SURVEY = pd.DataFrame({"sex": [1, 2, 2, 1], "age": [31, 99, 47, 20], "day": [datetime.date(2024, 1, 31)] * 4})
LABELS = {"sex": {1: "männlich", 2: "weiblich"}, "age": {99: "refused"}}


def test_spss(tmp_path):
    pyreadstat.write_sav(
        SURVEY, path := tmp_path / "s.sav", variable_value_labels=LABELS, missing_ranges={"age": [99]}
    )
    assert cells(read_table(path)) == {
        "sex": ["männlich", "weiblich", "weiblich", "männlich"],
        "age": [31, None, 47, 20],
        "day": [pd.Timestamp("2024-01-31")] * 4,
    }


def test_stata():
    SURVEY[["sex", "age"]].to_stata(file := io.BytesIO(), write_index=False, value_labels=LABELS, version=118)
    table = read_table(file)
    assert cells(table) == {"sex": ["männlich", "weiblich", "weiblich", "männlich"], "age": [31, 99, 47, 20]}
    assert cells(read_table(table, **table.offers[0].options))["age"] == [31, None, 47, 20]


def test_codes_stay_codes_for_a_model_trained_on_them():
    SURVEY[["sex"]].to_stata(file := io.BytesIO(), write_index=False, value_labels={"sex": {1: "m", 2: "f"}})
    assert cells(read_like(file, read_table(SURVEY).schema, ["sex"])) == {"sex": [1, 2, 2, 1]}


def test_tar_and_xz():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.add(CASES / "spectrum.csv", "spectrum.csv")
    for pack in (gzip.compress, lzma.compress):
        assert read_table(pack(file.getvalue())).frame.shape == (60, 3)


@pytest.mark.parametrize("start", [b"PAR1\x15", b"\xd0\xcf\x11\xe0", b"@relation r\n@data\n"])
def test_a_damaged_file_is_refused(start):
    with pytest.raises(InputError, match=r"damaged|breaks"):
        read_table(start + b"x" * 200)
