"""Every Data view with no browser, on awkward tables and under many choices."""

import json

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import mllab
from mllab.core.blocks import Button, Download, Plot
from mllab.views.data import VIEWS
from mllab.views.data.pair_charts import pair_chart, usual_level
from mllab.workspace.values import Dataset
from tests.views.test_every_view import hostile, pixels, tiny


def extreme():
    """Empty and constant columns, the largest and smallest numbers, and dates at the end of time."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"Row": rng.normal(size=30) * 1e300, "first": rng.normal(size=30) * 1e-300, "Rows": 7}
    )
    return frame.assign(
        empty=np.nan,
        start=np.array(["2020-01-01", "9999-12-31", "NaT"] * 10, "datetime64[s]"),
        end=pd.date_range("2021-01-01", periods=30, freq="h"),
        close=1e15 + np.arange(30) / 8,
        flag=[True, False, False] * 10,
        level=["(missing)", "(others)", None, "a", "a"] * 6,
        lone=[1.5, 2.5] + [np.nan] * 28,
    )


TABLES = {
    "hostile": lambda: hostile()[0],
    "tiny": lambda: tiny()[0],
    "minute": lambda: pixels()[0].iloc[:, -4:],
    "extreme": extreme,
    "one cell": lambda: pd.DataFrame({"only": ["one"]}),
}


def any_value(control, rng):
    options = list(control.options)
    if control.kind == "several":
        return [options[n] for n in rng.permutation(len(options))[:2]]
    if control.kind == "number":
        return int(rng.integers(0, 6))
    options = options or {"text": ["1", "a", "2021-01-01", ""], "toggle": [True, False]}[control.kind]
    return options[rng.integers(len(options))]


def draw_in_app(dataset):
    from mllab.ui.pages.data import draw_view
    from mllab.views.data import VIEWS

    for view in VIEWS:
        if view.applies(dataset.table):
            draw_view(dataset, view)


@pytest.mark.parametrize("name", TABLES)
def test_every_view_is_drawn_and_its_button_does_what_it_says(name, rounds=1):
    table, rng = mllab.read_table(TABLES[name]()), np.random.default_rng(0)
    for view in (view for view in VIEWS if view.applies(table) for _ in range(rounds)):
        dataset, position = Dataset(table), 0
        while position < len(controls := view.resolve(table, dataset.state)[0]):
            view.set(dataset.state, controls[position], any_value(controls[position], rng))
            position += 1
        for block in view.draw(table, view.resolve(table, dataset.state)[1]):
            if isinstance(block, Plot):
                spec = json.dumps(block.spec, allow_nan=False)
                assert (
                    block.spec["title"]["text"]
                    and "row" in block.spec["title"]["subtitle"]
                    and "tooltip" in spec
                )
            elif isinstance(block, Download):
                assert block.make()
            elif isinstance(block, Button):
                assert "compare" not in block.label.lower() and "share" not in block.label.lower()
                block.press(dataset)
                assert dataset.table.digest != table.digest
                if block.label.startswith("Leave out"):
                    assert len(table.frame) - len(dataset.table.frame) == int(block.label.split()[2])
    app = AppTest.from_function(draw_in_app, args=(Dataset(table),), default_timeout=120).run()
    assert not app.exception and not app.error


def test_a_rate_is_found_for_two_values_with_endless_decimals():
    table = mllab.read_table(pd.DataFrame({"y": np.array([2, 1, 2, 2] * 5) / 3, "group": list("aabb") * 5}))
    figures = pair_chart(table, "y", "group", usual_level(table.frame["y"]))[1]
    assert figures.set_index("group")["rate"].to_dict() == {"a": 0.5, "b": 1}


def add_a_column(dataset):
    from mllab.ui.pages.data import draw_view
    from mllab.views.data import ADD_COLUMN

    draw_view(dataset, ADD_COLUMN)


def test_a_button_obeys_what_was_typed_up_to_the_click():
    dataset = Dataset(mllab.read_table(b"a,b\n1,2\n3,5\n4,9\n"))
    dataset.state.values["add_column.columns"] = ["a", "b"]
    app = AppTest.from_function(add_a_column, args=(dataset,), default_timeout=120).run()
    app.text_input[0].set_value("total")
    app.button[0].click().run()
    assert dataset.table.frame["total"].tolist() == [3, 8, 13]
