from pathlib import Path

import pandas as pd
import pytest

import mllab
from mllab.tables import read_like
from tests.tables.files import CASES, workbook

RELEASED = Path(__file__).parent / "released"  # least squares for 100 + 4 * points, saved by release 0.1


def test_one_scale_in_a_column_of_numbers_and_text():
    table = mllab.read_table(CASES / "duration_percent.xlsx")
    assert table.frame["share"][:4].tolist() == [0.12, 0.24, 0.29, 0.15]
    assert table.frame["hours"][:2].tolist() == [5 * 3600, 6.5 * 3600]


@pytest.mark.parametrize("bare", ["15", "0.15"])
def test_a_bare_number_among_percentages(bare):
    assert mllab.read_table(f"p\n12%\n{bare}\n7.3%\n".encode()).frame["p"].tolist() == [0.12, 0.15, 0.073]


@pytest.mark.parametrize(
    ("trained", "new", "expected"),
    [
        ([0.0, 0.95], "1%", 0.01),
        ([0.4, 1.8], "150%", 1.5),
        ([5, 30], "10%", 10),
        (["5%", "30%"], "10%", 0.1),
        (["5%", "30%"], 0.1, 0.1),
        (["5%", "30%"], 10, 0.1),
        (["5%", "95%"], 1.2, 1.2),
    ],
)
def test_new_rows_take_the_scale_of_training(trained, new, expected):
    schema = mllab.read_table(pd.DataFrame({"p": trained})).schema
    assert read_like({"p": new}, schema, ["p"]).frame["p"][0] == expected


def test_percent_cells_of_an_ods_file_take_the_scale_of_training():
    schema = mllab.read_table(b"share\n5\n80\n").schema
    assert read_like(CASES / "plants.ods", schema, ["share"], sheet="Data", skip_rows=2).frame[
        "share"
    ].tolist() == [12, 7.5, 50, 100]


@pytest.mark.parametrize(("name", "bare"), [("workbook", [0.1, 0.2]), ("text", [10, 20])])
def test_released_models_keep_their_meaning(name, bare):
    model = mllab.load(RELEASED / f"percent_{name}.mllab")
    sheet = workbook([["discount"], [0.1], [0.2]], {"A": "0%"})
    for rows in (CASES / "percent_new.csv", sheet, pd.DataFrame({"discount": bare})):
        assert model.predict(rows) == pytest.approx([140, 180], abs=1.5)
    assert model.predict({"discount": "1%"}) == pytest.approx([104], abs=2)


def test_a_released_model_of_percentages_below_one():
    model = mllab.load(RELEASED / "percent_small_text.mllab")
    assert model.predict(b"discount\n0.1%\n0.2%\n") == pytest.approx([140, 180])
    assert model.predict({"discount": "1.2%"}) == pytest.approx([580])
