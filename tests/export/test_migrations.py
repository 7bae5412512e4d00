import json

import numpy as np

import mllab
from mllab.export import class_changes, migrations
from mllab.export.object_graph import objects_in
from tests.export.altered import RELEASED, Opened

ROWS = RELEASED.parent / "table.csv"


def test_a_model_from_before_a_rename_a_new_attribute_and_a_new_field_opens(monkeypatch):
    content = (RELEASED / "regression-ridge.mllab").read_bytes()
    older = Opened(content)
    text = json.dumps(older.schema).replace("mllab.estimators.encoding", "mllab.estimators.coding")
    older.schema = json.loads(text.replace('"ColumnEncoder"', '"Coder"').replace('"dates":', '"days":'))
    older.outer["mllab.json"] = older.outer["mllab.json"].replace(b'"ranges":', b'"limits":')
    expected = mllab.load(content).predict(ROWS)

    def add_ranges(manifest):
        manifest["predictor"]["ranges"] = manifest["predictor"].pop("limits")
        to_format_2(manifest)

    to_format_2, encoder = migrations.MANIFEST_STEPS[2], "mllab.estimators.encoding.ColumnEncoder"
    monkeypatch.setitem(migrations.MANIFEST_STEPS, 2, add_ranges)
    monkeypatch.setitem(class_changes.RENAMED[2], "mllab.estimators.coding.Coder", encoder)
    monkeypatch.setitem(
        class_changes.UPGRADED[2], encoder, lambda state: state.update(dates=state.pop("days"))
    )
    np.testing.assert_array_equal(mllab.load(older.saved()).predict(ROWS), expected)


def test_renames_follow_one_another_from_the_saved_format_on(monkeypatch):
    monkeypatch.setattr(migrations, "FORMAT", 3)
    monkeypatch.setattr(class_changes, "RENAMED", {2: {"a": "b"}, 3: {"b.Old": "c.New"}})
    assert [migrations.present_name("a.Old", saved) for saved in (1, 2, 3)] == ["c.New", "a.Old", "a.Old"]


def test_a_parameter_that_did_not_exist_yet_gets_its_default():
    estimator = mllab.load(RELEASED / "regression-gradient_boosting.mllab").estimator
    booster = next(part for part in objects_in(estimator) if hasattr(part, "trees_"))
    del booster.seed
    migrations.upgrade_estimator(booster, migrations.FORMAT)
    assert booster.seed == type(booster)().seed
