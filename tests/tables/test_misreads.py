"""Values and layouts that look like something else."""

import datetime
import random

import pandas as pd
import pytest

from mllab import read_table
from mllab.tables import read_like
from tests.tables.files import CASES

NAN = float("nan")


def column(cells, name="v"):
    rows = "".join(f"{cell}\t{i % 7}.5\t{i % 3}\n" for i, cell in enumerate(cells))
    return read_table(f"{name}\ta\tb\n{rows}".encode())


@pytest.mark.parametrize(
    ("file", "rows", "kinds"),
    [
        ("stray_quote.tsv", 30, {"price": "number"}),
        ("orange_labels.tab", 30, {"sold": "category"}),
        ("survey3.csv", 40, {"StartDate": "date", "Q1": "number"}),
        ("lab.csv", 60, {"temp": "number", "pressure": "number", "yield": "number"}),
        ("plants.arff", 30, {"height": "number", "kind": "category"}),
        ("rows.jsonl", 30, {"age": "number", "city": "category"}),
        ("eurostat_flags.tsv", 30, {"2022": "number"}),
        ("spectrum.csv", 60, {"wavelength": "number"}),
        ("codes.csv", 30, {"well": "category", "version": "category", "icd": "category", "y": "number"}),
        ("multi_select.csv", 30, {"reasons": "category", "score": "number"}),
        ("cp1251.csv", 30, {"город": "category", "цена": "number"}),
        ("cp949.csv", 30, {"지역": "category", "가격": "number"}),
    ],
)
def test_cases(file, rows, kinds):
    table = read_table(CASES / file)
    assert (len(table.frame), {name: table.kinds[name] for name in kinds}) == (rows, kinds)
    assert table.frame.notna().all(axis=None)
    assert all(note.kind == "reading" and note.reveals_rows for note in table.notes)


@pytest.mark.parametrize("seed", range(20))
def test_stray_quotes_swallow_no_rows(seed):
    rng = random.Random(seed)
    notes, separator = ["thin ash"] * 20, rng.choice(",;\t")
    first, last = sorted(rng.sample(range(20), 2))
    notes[first], notes[last] = '"Deluxe oak', 'shelf 12"'
    rows = [["item", "note", "price"], *([f"p{i}", note, str(i * i)] for i, note in enumerate(notes))]
    frame = read_table("\n".join(map(separator.join, rows)).encode()).frame
    assert (frame["note"].tolist(), frame["price"].tolist()) == (notes, [i * i for i in range(20)])


@pytest.mark.parametrize(
    "row", ['1,"12 Main St\nSpringfield, IL"', 'Ann,"12 Main St\nSpringfield, IL"', '1,"a, b\nc, d",5']
)
def test_a_real_line_break_stays_in_its_cell(row):
    header = "x,y,z" if row.endswith("5") else "x,y"
    assert len(read_table(f"{header}\n{row}\n{row}\n".encode(), header=True).frame) == 2


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("v", ["26:30:00", "0:00:05.5", "-1:00:00"], [95400, 5.5, -3600]),
        ("v", ["1 day, 2:30:00", "0 days 00:01:00"], [95400, 60]),
        ("v", ["58:10", "1:02:03"], [3490, 3723]),
        ("v", ["1:02.5", "0:59.1"], [62.5, 59.1]),
        ("v", ["PT1H30M", "PT45S"], [5400, 45]),
        ("v", ["1h 30m", "45m", "2h"], [5400, 2700, 7200]),
        ("v", ["1小时30分", "45分钟"], [5400, 2700]),
        ("duration", ["5:30", "0:45"], [19800, 2700]),
        ("pace", ["5:30", "4:45"], [330, 285]),
        (
            "v",
            ["9.1", "11.5 p", "6.6 be", ": c", "7*", "8.5 (e)", "3.5p"],
            [9.1, 11.5, 6.6, NAN, 7, 8.5, 3.5],
        ),
        ("v", ["1,5", "2,5", "3,5", "4", "5"], [1.5, 2.5, 3.5, 4, 5]),
        ("v", ["9.1 e", "11.5 p", "6.6 b"], [9.1, 11.5, 6.6]),
        ("v", ["<0.5", "< 0.5", ">20", *"123456789"], [0.5, 0.5, 20, *range(1, 10)]),
        ("v", ["1E3", "1E4", "5E2"], [1000, 10000, 500]),
        ("lines of code", ["10", "25", "25", "31"], [10, 25, 25, 31]),
        ("band", range(400, 460), list(range(400, 460))),
    ],
)
def test_numbers(name, cells, expected):
    table = column(cells, name)
    assert table.kinds[name] == "number"
    assert table.frame[name].tolist() == pytest.approx(expected, nan_ok=True)


def test_new_durations_are_read_as_in_training():
    schema = column(["58:10", "1:02:03"]).schema
    assert read_like(b"v\n45:00\n", schema, ["v"]).frame["v"][0] == 2700


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["AA", "Aa", "aa", "AA"]),
        ("v", ["AaBb", "aaBB", "AABb", "aabb"]),
        ("v", ["A", "a", "B", "b"] * 4),
        ("v", ["1", "1,2", "2,3,5", "4"]),
        ("v", ["1", "3,1", "2,4", "1,2"]),
        ("v", ["1", "2"] * 150 + ["1,2", "1,2,3"]),
        ("v", ["<5", "5", "6", "7", ">7"] * 2),
        ("v", ["12E3", "4E10", "7E2"]),
        ("zip", ["98101", "98115", "98101", "98004"]),
        ("v", ["09:00", "13:30", "09:00"]),
        ("v", ["1 day", "3 days", "2 hours", "30 min", "5 hours", "10 min"] * 3),
    ],
)
def test_labels(name, cells):
    assert column(cells, name).frame[name].tolist() == cells


def test_careless_capitals_are_still_joined():
    assert column(["m", "M", "f", "F"] * 4).frame["v"].nunique() == 2


def test_a_new_genotype_is_not_taken_for_a_trained_one():
    assert read_like({"v": "aa"}, column(["AA", "Aa", "AA"]).schema, ["v"]).frame["v"][0] == "aa"


@pytest.mark.parametrize("cells", [["3.1", "3.10", "3.9"], ["1", "3,1", "2,4", "1,2"]])
def test_labels_are_offered_where_numbers_may_lose_them(cells):
    table = read_table(("v\tw\n" + "".join(f"{cell}\tx\n" for cell in cells)).encode())
    assert read_table(table, **table.offers[0].options).frame["v"].tolist() == cells


def test_multiple_choices_have_no_say_in_the_decimal_mark():
    assert read_table(b'why,mass\n"1,2",1.234\n"1,2,4",2.345\n').frame["mass"][0] == 1.234


NOW = datetime.date.today().year


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("birth_date", range(1935, 1994, 2)),
        ("DOB", range(NOW - 106, NOW - 80)),
        ("Geburtsdatum", [NOW - 92, NOW - 20]),
        ("date", range(1941, 1975)),
        ("date", [1955, 1999, 2020]),
        ("date", range(2015, 2046)),
        ("maturity", range(2020, 2056)),
    ],
)
def test_two_digit_years(name, years):
    table = column([f"13/01/{year % 100:02}" for year in years], name)
    assert table.frame[name].dt.year.tolist() == list(years)
    new = read_like({name: f"13/01/{years[0] % 100:02}"}, table.schema, [name])
    assert new.frame[name][0] == pd.Timestamp(years[0], 1, 13)


BODY = "".join(f"R{i},{i % 5}.5,{i % 3}\n" for i in range(8))


@pytest.mark.parametrize(
    "text",
    [
        f"geo,a,b\n{BODY},,\nSpecial value,,\n:,not available,\n",
        f"geo,a,b\n{BODY}\nLegend\np,provisional\ne,estimated\n",
        f"geo,a,b\n{BODY}Notes:,,\n" + "".join(f"{n},means thing {n},\n" for n in range(15)),
        f"geo,a,b\n{BODY}Total,17,7\n,,\nb,break in series,\n",
        f"geo,a,b\n{BODY},,\nCode,Meaning,Since\np,provisional,last year\n",
        f"geo,a,b\n{BODY}\x1a",
        f"geo,a,b\n{BODY}\x1a\r\n",
        f"geo,a,b\nstring,continuous,c\nmeta,,class\n{BODY}",
        f"geo,a,b\ns,c,c\n,,\n{BODY}",
        f"mS#geo,C#a,cC#b\n{BODY}",
        f"geo,a,b\nRegion,First measure,Second measure\n,kg,m\n{BODY}",
    ],
)
def test_rows_that_are_no_data(text):
    expected = [{"geo": f"R{i}", "a": i % 5 + 0.5, "b": i % 3} for i in range(8)]
    assert read_table(text.encode()).frame.to_dict("records") == expected


def test_last_rows_with_missing_values_are_data():
    assert len(read_table(f"geo,a,b\n{BODY}Zambia,,\nZimbabwe,unknown,\n".encode()).frame) == 10


def test_letter_codes_are_no_orange_header():
    assert len(read_table(b"cap,stem,gill\nc,s,t\nc,d,s\ns,s,t\nd,c,t\n").frame) == 4
