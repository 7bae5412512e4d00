"""Every view of every task, on every surface and with no browser, for several awkward tables."""

import json
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from mllab.api.compare import compare
from mllab.core.blocks import Download, Plot, Text
from mllab.core.study import TASKS
from mllab.export.html import as_html
from mllab.export.text import as_text
from mllab.results import results_type
from mllab.sharing.packing import pack_share
from mllab.sharing.snapshot import read_snapshot
from mllab.views.state import Threshold, Upload, ViewState
from mllab.views.view import EXPORTS, FOOT, HEADLINE, OVERVIEW, applicable, sections
from tests.samples import mixed, salaries

HOSTILE = '<script>alert(1)</script> a.b["c"] \\ ![x](y) 长'
MODELS = {
    "regression": ["baseline", "ridge", "decision_tree", "blend"],
    "classification": ["baseline", "logistic", "linear_svm", "decision_tree", "blend"],
    "clustering": ["kmeans", "gmm", "hdbscan"],
    "reduction": ["pca", "isomap"],
    "density": ["histogram", "gmm", "kde"],
}


def hostile():
    """Gaps, dates, free text, a leak, and names that mean something in HTML, Markdown and Vega."""
    frame = mixed(80).replace({"high": f">50K {HOSTILE}", "red": HOSTILE})
    frame = frame.rename(columns={"size": HOSTILE, "noise": "row"}).assign(twice=2 * frame["price"])
    return frame, "price", "grade"


def tiny():
    """Ten rows, and a single feature for a regressor."""
    return salaries().assign(senior=[0] * 5 + [1] * 5), "salary", "senior"


def pixels():
    """Minute units, three classes, and columns named as a picture."""
    random = np.random.default_rng(0)
    names = [f"pixel_{row}_{column}" for row in range(4) for column in range(4)]
    frame = pd.DataFrame(1e-9 * random.normal(size=(45, 16)), columns=names)
    return frame.assign(kind=np.repeat(list("abc"), 15), ink=frame.sum(axis=1) ** 2), "ink", "kind"


@cache
def results_of(task, table):
    frame, number, label = table()
    choices = {"target": number if task == "regression" else label, "models": MODELS[task]}
    if table is tiny and task == "regression":
        choices["features"] = ["level"]
    results = compare(task, frame, **choices)
    rows = Upload("new.csv", frame.head(3).to_csv(index=False).encode())
    thresholds = {results.best: Threshold(str(frame[label].iloc[0]), 0.3)}
    return results.viewed(ViewState(thresholds=thresholds, private={"predict_file.file": rows}))


def markdown_of(app):
    """Whatever Streamlit reads as Markdown, less its code spans, which are inert."""
    for element in app.main:
        if element.type != "code":
            for field in ("body", "label", "help"):
                yield re.sub(r"(`+) .*? \1", "", getattr(getattr(element, "proto", None), field, ""))


def draw_in_app(results):
    from types import SimpleNamespace

    from mllab.results.comparison import Comparison
    from mllab.ui.pages.results import draw_view
    from mllab.views.view import applicable
    from mllab.workspace.values import KeptRun

    run = KeptRun(1, Comparison(results), results.state)
    for view in applicable(results):
        draw_view(SimpleNamespace(task=results.task), run, view)


@pytest.mark.parametrize("table", [hostile, tiny, pixels])
@pytest.mark.parametrize("task", TASKS)
def test_every_view_reaches_every_surface(task, table):
    results = results_of(task, table)
    drawn = sections(results, lambda view: True)
    for section in drawn:
        refusals = [
            block.text for block in section.blocks if isinstance(block, Text) and block.tone == "info"
        ]
        assert section.blocks and (not refusals or table is tiny), (section.id, refusals)
        if table is hostile or section.id not in {view.id for view in applicable(results_of(task, hostile))}:
            page = as_html(section.blocks)  # drawing pictures is slow, so each view has it done once
            assert "<script" not in page
            assert page.count("<img") == sum(isinstance(block, Plot) for block in section.blocks)
        assert isinstance(as_text(section.blocks), str)
        assert all(
            block.make() for block in section.blocks if isinstance(block, Download) and table is hostile
        )
    assert results.answer in repr(results) and "mllab-board" in results._repr_html_()

    app = AppTest.from_function(draw_in_app, args=(results,), default_timeout=120).run()
    assert not app.exception and not app.error
    assert not [text for text in markdown_of(app) if "长" in text and not text.startswith("<")]
    assert len(app.get("vega_lite_chart")) == sum(isinstance(b, Plot) for one in drawn for b in one.blocks)


@pytest.mark.parametrize("task", TASKS)
def test_a_share_from_any_view_opens_on_that_view(task):
    results = results_of(task, hostile)
    for view in applicable(results):
        if view.group in (HEADLINE, FOOT, EXPORTS) or (view.in_report and view.group != OVERVIEW):
            continue
        opened = results.viewed(replace(results.state, view=view.id))
        seen = read_snapshot(pack_share(opened, with_data=False))
        assert seen.view == view.id and seen.answer == results.answer
        shown = [section for section in seen.sections if section.id == view.id]
        if shown:
            live = sections(opened, lambda other, view=view: other is view)[0].blocks
            public = [block.spec for block in live if isinstance(block, Plot) and not block.reveals_rows]
            assert not view.reveals_rows
            assert [b.spec for b in shown[0].blocks if isinstance(b, Plot)] == json.loads(json.dumps(public))
        else:
            assert seen.withheld == view.title or view.group == OVERVIEW


@pytest.mark.parametrize("task", TASKS)
def test_some_table_shows_each_view_and_no_two_have_one_id(task):
    shown = {view.id for table in (hostile, tiny, pixels) for view in applicable(results_of(task, table))}
    assert sorted(shown) == sorted(view.id for view in results_type(task).views if view.id in shown)
    assert {view.id for view in results_type(task).views} - shown <= {"leaks"}


@pytest.mark.parametrize("task", TASKS)
def test_whatever_a_link_gives_a_control_the_view_is_drawn(task):
    results = results_of(task, hostile)
    for view in applicable(results):
        controls, usual = view.resolve(results, results.state)
        for rubbish in ("<b>", 1e308, [[{}]], {"x0": "a", "y0": [1, None], "actual": []}):
            state = replace(results.state, values={f"{view.id}.{one.name}": rubbish for one in controls})
            given, values = view.resolve(results, state)
            for control in given:
                value = values[control.name]
                if control.kind in ("selection", "text") and value == rubbish:
                    assert list(view.draw(results, usual | {control.name: value}))
                elif control.kind != "several" and not control.private:
                    assert value == control.default
