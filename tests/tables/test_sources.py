import bz2
import datetime
import gzip
import io
import json
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mllab import InputError, read_table
from mllab.tables import limits

CSV = b"a,b\n1,x\n2,y\n"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "source",
    [
        io.BytesIO(CSV),
        io.StringIO(CSV.decode()),
        gzip.compress(CSV),
        bz2.compress(CSV, 1),
        zipped({"README.txt": "words " * 99, "__MACOSX/._t.csv": "x" * 99, "t.csv": CSV}),
        pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}).to_parquet(),
    ],
    ids=["binary", "text", "gzip", "bz2", "zip", "parquet"],
)
def test_containers(source):
    assert read_table(source).frame.to_dict("list") == {"a": [1, 2], "b": ["x", "y"]}


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("utf-8-sig", "größe 北京 é"),
        ("utf-16", "größe 北京 é"),
        ("cp1252", "Größe München café"),
        ("gbk", "城市 北京 上海"),
        ("shift_jis", "名前 田中 りんご"),
    ],
)
def test_encodings(encoding, words):
    name, *labels = words.split()
    table = read_table(f"{name},n\n{labels[0]},1\n{labels[1]},2\n".encode(encoding))
    assert table.frame[name].tolist() == labels


def test_other_encodings_can_be_named():
    assert list(read_table("město,n\nPlzeň,1\n".encode("cp1250"), encoding="cp1250").frame) == ["město", "n"]


def test_workbook():
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Data")
    sheet["B2"] = "Title"
    for row in (["day", "code", "x"], [datetime.date(2020, 2, 1), "007", 1.234], [None, "010", "#N/A"]):
        sheet.append([None, *row])
    book.create_sheet("2021").append(["n"])
    book["2021"].append([5])
    book.save(buffer := io.BytesIO())

    table = read_table(buffer)
    assert table.frame.iloc[0].to_dict() == {"day": pd.Timestamp("2020-02-01"), "code": "007", "x": 1.234}
    assert table.frame.isna().sum().tolist() == [1, 0, 1]
    assert read_table(buffer, sheet="2021").frame.to_dict("list") == {"n": [5]}
    with pytest.raises(InputError, match="Data"):
        read_table(buffer, sheet="Nope")


def test_cells_merged_downwards_fill_their_rows():
    book = openpyxl.Workbook()
    for row in ([], ["class", "marks"], [None, "maths", "art"], ["A", 1, 2], [None, 3, 4], ["B", 5, 7]):
        book.active.append([None, *row])
    for cells in ("B2:B3", "C2:D2", "B4:B5"):
        book.active.merge_cells(cells)
    book.save(buffer := io.BytesIO())
    expected = {"class": ["A", "A", "B"], "maths": [1, 3, 5], "art": [2, 4, 7]}
    assert read_table(buffer).frame.to_dict("list") == expected


def test_a_dataframe_is_typed_and_left_alone():
    frame = pd.DataFrame(
        {
            0: ["1,5", "2,5", None],
            "flag": [True, False, True],
            "level": pd.Categorical([3, 1, 3]),
            "at": pd.date_range("2020-01-01 01:00", periods=3, tz="Etc/GMT-1"),
            "day": [datetime.date(2020, 1, 2), None, datetime.date(2020, 1, 3)],
            "x": [1.0, np.inf, 2.0],
            "n": pd.array([1, None, 3], "Int64"),
        },
        index=[7, 7, 2],
    )
    before = frame.copy()
    table = read_table(frame)
    pd.testing.assert_frame_equal(frame, before)
    assert table.frame.index.tolist() == [7, 7, 2]
    assert table.frame.iloc[0].tolist() == [1.5, True, 3, *pd.to_datetime(["2020-01-01", "2020-01-02"]), 1, 1]
    assert table.frame.iloc[1].isna().tolist() == [False] * 4 + [True] * 3
    assert json.loads(json.dumps(table.schema))["flag"]["levels"] == [False, True]
    assert read_table(table) is table
    frame.iloc[2, 5] = 2.5
    assert table.frame["x"].iloc[2] == 2
    assert read_table(frame).digest != table.digest == read_table(before).digest


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (b"", "empty"),
        (b" \n,,\n", "empty"),
        (b"a,b\n", "no rows"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "picture"),
        (b'[{"a": 1},', "JSON is broken"),
        (b'[{"a.b": 1, "a": {"b": 2}}]', "two fields"),
        (b'{"columns": ["a", "a"], "data": [[1, 2]]}', "two fields"),
        (b"<!DOCTYPE html>\n<p>", "web page"),
        (bytes(range(256)) * 9, "binary"),
        (gzip.compress(CSV)[:-9], "damaged"),
        (zipped({"xl/workbook.xml": "?"}), "damaged"),
        ("no-such-file.csv", "does not exist"),
        (".", "folder"),
        ("a\0b.csv", "no file's name"),
        (pd.DataFrame(), "empty"),
        (None, "Pass a path"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        read_table(source)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"encoding": 1252}, "encoding"),
        ({"separator": 9}, "separator"),
        ({"separator": "\0"}, "separator"),
        ({"sheet": [1]}, "sheet"),
        ({"skip_rows": 10**30}, "whole number"),
        ({"skip_rows": 9}, "Skip fewer"),
    ],
)
def test_wrong_options_name_the_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(CSV, **options)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match="limit"):
        read_table(gzip.compress((b"1," * 101 + b"1\n") * 101))


def test_real_files(shared):
    for about in json.loads((shared / "real/manifest.json").read_text("utf-8")):
        table = read_table(shared / "real" / about["file"])
        assert table.frame.shape == (about["rows"], about["columns"])
        for name, expected in about["expect"].items():
            cells = table.frame[name] if about["has_header"] else table.frame.iloc[:, int(name)]
            assert (table.kinds[cells.name], cells.isna().sum()) == (expected["kind"], expected["missing"])
            if "sum" in expected:
                assert cells.sum() == pytest.approx(expected["sum"])
            if "min" in expected:
                assert [str(day.date()) for day in cells.agg(["min", "max"])] == [
                    expected["min"],
                    expected["max"],
                ]


def test_categories_that_are_written_alike_are_one_level():
    frame = pd.DataFrame({"a": pd.Categorical([1, "1", "b", None] * 5), "x": range(20)})
    assert read_table(frame).frame["a"].value_counts().to_dict() == {"1": 10, "b": 5}
