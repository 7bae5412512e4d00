"""Each step against the same thing done in pandas."""

import json

import numpy as np
import pandas as pd
import pytest

import mllab
from mllab.steps import keeping, leaving_out
from mllab.tables import read_like


def shaped(table, *steps):
    return mllab.read_table(table, steps=list(steps))


@pytest.mark.parametrize(
    ("column", "test", "value", "query"),
    [
        ("area", "above", 100, "area > 100"),
        ("rooms", "at_least", 3, "rooms >= 3"),
        ("rooms", "below", 3, "rooms < 3"),
        ("rooms", "equals", 3, "rooms == 3"),
        ("rooms", "between", [2, 4], "2 <= rooms <= 4"),
        ("area", "outside", [60, 150], "area < 60 or area > 150"),
        ("listed", "at_most", "2020-05-01", "listed <= '2020-05-01'"),
        ("state", "one_of", ["poor", "mint"], "state in ['poor', 'mint']"),
        ("state", "contains", "OO", "state in ['poor', 'good']"),
        ("area", "missing", None, "area != area"),
    ],
)
def test_keeping_and_leaving_out_part_the_rows(table, houses, column, test, value, query):
    condition, met = {"column": column, "test": test, "value": value}, houses.query(query).index
    assert shaped(table, {"step": "keep", **condition}).frame.index.equals(met)
    rest = shaped(table, {"step": "leave_out", **condition})
    assert rest.frame.index.equals(houses.index.difference(met))
    [caveat] = [note for note in rest.notes if note.kind == "caveat"]
    assert f"{len(met)} of the 120 rows" in caveat and "poor" not in caveat and not caveat.reveals_rows


def test_made_columns(table, houses):
    area, rooms, ranks = houses["area"], houses["rooms"], {"poor": 1, "fair": 2, "good": 3}
    cases = [
        ({"step": "sum", "columns": ["area", "rooms", "rooms"]}, area + 2 * rooms),
        ({"step": "difference", "columns": ["area", "rooms"]}, area - rooms),
        ({"step": "product", "columns": ["area", "rooms"]}, area * rooms),
        ({"step": "ratio", "columns": ["area", "rooms"]}, area / rooms.where(rooms > 0)),
        ({"step": "log", "column": "area"}, np.log(area)),
        ({"step": "log", "column": "rooms"}, np.log1p(rooms)),
        ({"step": "days", "columns": ["listed", "sold"]}, (houses["sold"] - houses["listed"]).dt.days),
        ({"step": "order", "column": "state", "levels": list(ranks)}, houses["state"].map(ranks)),
    ]
    for step, expected in cases:
        np.testing.assert_allclose(shaped(table, step).frame.iloc[:, -1], expected)
    assert list(table.frame) == list(houses)


def test_bins_are_frozen_and_merged_levels_are_merged_in_new_rows(table):
    made = shaped(
        table,
        {"step": "bins", "column": "price", "count": 4, "name": "band"},
        {"step": "merge", "column": "state", "levels": ["poor", "fair"], "into": "bad"},
        {"step": "merge", "column": "state", "levels": ["bad", "good"], "into": "used"},
    )
    assert made.frame["band"].value_counts().between(29, 31).all()
    new = pd.DataFrame(
        {"price": [-5, made.steps[0]["edges"][0], 1e6, None], "state": ["Poor", "mint", "odd", None]}
    )
    read = read_like(new, made.schema, ["band", "state"]).frame
    assert read["band"].cat.codes.tolist() == [0, 1, 3, -1]
    assert read["state"].tolist()[:3] == ["used", "mint", "odd"]


def test_rows_keep_their_numbers_under_other_steps(table, houses):
    large = shaped(table, {"step": "keep", "column": "area", "test": "above", "value": 100})
    first, second = houses.index[houses["area"] > 100][:2]
    steps = [leaving_out(large, [0]), keeping(large, "mark", [1], ["here"])]
    alone = shaped(table, *json.loads(json.dumps(steps)))
    assert alone.frame.index.equals(houses.index.drop(first))
    assert alone.frame["mark"].dropna().to_dict() == {second: "here"}
    with pytest.raises(mllab.InputError, match="made for a table of 120 rows"):
        mllab.read_table(houses.head(100), steps=steps)


def test_any_altered_step_is_taken_or_plainly_refused(table):
    sound = [
        {"step": "keep", "column": "sold", "test": "between", "value": ["2020-01-01", "2020-06-01"]},
        {"step": "leave_out", "column": "state", "test": "one_of", "value": ["poor"]},
        {"step": "leave_out_rows", "rows": [1], "of": 120, "why": "chosen"},
        {"step": "ratio", "columns": ["area", "rooms"], "name": "r"},
        {"step": "bins", "column": "area", "count": 3, "equal": "width"},
        {"step": "bins", "column": "area", "edges": [50]},
        {"step": "log", "column": "area", "plus": 1},
        {"step": "merge", "column": "state", "levels": ["poor"], "into": "x"},
        {"step": "values", "name": "v", "values": [0] * 120, "levels": ["a"], "from": ["area"]},
        {"step": "gone", "gone": 2, "why": "mistakes"},
    ]
    odd = [None, "", "__import__('os')", -1, 10**400, float("nan"), True, [], [[]], [{}, {}], {}, ["area", 5]]
    for step in sound:
        for altered in (step | {key: value} for key in step for value in odd):
            try:
                json.dumps(shaped(table, altered).steps, allow_nan=False)
            except mllab.InputError as error:
                assert str(error).startswith("Step 1 cannot be taken.")


def test_transposing_keeps_a_row_of_labels_and_reads_new_samples_either_way():
    file = b"gene,s1,s2,s3,s4\nTP53,1.5,2.5,3.5,4.5\nMYC,9,7,8,5\ntissue,tumour,normal,tumour,normal\n"
    table = mllab.read_table(file, transpose=True)
    assert table.kinds == {"sample": "id", "TP53": "number", "MYC": "number", "tissue": "category"}
    assert table.frame.iloc[1].tolist() == ["s2", 2.5, 7, "normal"]
    for new in (b"gene,s9\nMYC,4\nTP53,0.5\n", b"TP53,MYC\n0.5,4\n"):
        assert read_like(new, table.schema, ["TP53", "MYC"]).frame[["TP53", "MYC"]].to_numpy().tolist() == [
            [0.5, 4]
        ]


def test_given_values_are_kept_as_json_data():
    table = mllab.read_table(b"a,b\n1,5\n2,7\n", steps=[{"step": "values", "values": [np.nan, 3]}])
    assert table.steps[0]["values"] == [None, 3]
