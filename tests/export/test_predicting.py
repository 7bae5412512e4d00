import io
import json
import os
import sys
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer

import mllab
from mllab.export import model_file
from tests.samples import mixed

FEATURES = ["size", "noise", "colour", "day"]


@pytest.fixture(scope="module")
def prices():
    return mllab.compare_regressors(mixed(1500), "price", features=FEATURES, models=["ridge"])


@pytest.fixture(scope="module")
def grades():
    return mllab.compare_classifiers(mixed(300), "grade", features=FEATURES, models=["logistic"])


def rezipped(content, **replaced):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        manifest = json.loads(old.read("mllab.json")) | replaced.get("manifest", {})
        new.writestr("mllab.json", json.dumps(manifest))
        new.writestr("model.skops", replaced.get("model") or old.read("model.skops"))
    return buffer.getvalue()


def test_new_rows_match_by_name_and_odd_ones_are_flagged(prices):
    file = "code;day;colour;noise;size\n007;2020-05-01;Red ;0,5;5\n"
    file += "008;2020-05-01;pink;0;500\n009;2020-05-01;blue;;2\n"
    answered, _ = prices.predictor().annotate(file.encode())
    assert list(answered["code"]) == ["007", "008", "009"]
    assert (
        answered["prediction"][0] == pytest.approx(19_000, rel=0.02) and answered["prediction"].notna().all()
    )
    assert list(answered["warning"]) == [
        "",
        "size is outside the training range; colour has a level not seen in training",
        "noise is missing",
    ]
    with pytest.raises(mllab.InputError, match="“colour”"):
        prices.predict(mixed().drop(columns="colour"))


def test_many_rows_keep_their_order_and_leave_warnings_alone(prices, monkeypatch, recwarn):
    monkeypatch.setattr("mllab.export.predictor.BATCH", 10)
    new, predictor = mixed(30, seed=2).sample(600, replace=True, random_state=0), prices.predictor()
    filters, usual = list(warnings.filters), sys.getswitchinterval()
    sys.setswitchinterval(1e-6)  # so that the threads cross often
    try:
        predicted = predictor.predict(new)
    finally:
        sys.setswitchinterval(usual)
    assert predicted == pytest.approx(predictor.predict(mixed(30, seed=2))[new.index])
    assert warnings.filters == filters and not recwarn


@pytest.mark.parametrize("missing", [[-999, "none"], {"noise": [-999], "colour": ["none"]}])
def test_stand_ins_in_new_rows_are_missing(prices, missing):
    file = b"day,colour,noise,size\n2020-05-01,none,-999,5\n2020-05-01,,,5\n"
    answered, _ = prices.predictor().annotate(file, missing=missing)
    assert answered["prediction"][0] == answered["prediction"][1]
    assert list(answered["warning"]) == ["noise is missing; colour is missing"] * 2


def test_wrong_arguments_get_a_clear_error(prices):
    with pytest.raises(mllab.InputError, match="no column “nois”"):
        prices.predictor().annotate(mixed(3), missing={"nois": [-999]})
    with pytest.raises(mllab.InputError, match="between 0 and 1"):
        prices.predict_interval(mixed(3), level=None)
    with pytest.raises(mllab.InputError, match="its path or its bytes"):
        mllab.load(io.BytesIO())


def test_intervals_cover(prices):
    new = mixed(4000, seed=5)
    found = prices.predict_interval(new)
    assert 0.88 <= new["price"].between(found["low"], found["high"]).mean() <= 0.93


def test_the_pipeline_takes_the_raw_frame_and_can_be_fitted_again(grades):
    raw = pd.read_csv(io.StringIO(mixed(300).to_csv(index=False)))
    pipeline = grades.pipeline()
    assert list(pipeline.predict(raw)) == list(grades.predict(raw))
    assert clone(pipeline).fit(raw, raw["grade"]).score(raw, raw["grade"]) > 0.85


def test_the_saved_model_honours_its_threshold(grades, tmp_path):
    grades.save(tmp_path / "model", threshold=0.05)
    new, loaded = mixed(200, seed=3), mllab.load(tmp_path / "model")
    called = loaded.predict(new) == "high"
    assert list(called) == list(loaded.predict_proba(new)["high"] >= 0.05)
    assert called.sum() > (grades.predict(new) == "high").sum()


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_file_gets_a_clear_error(prices, seed):
    content, random = bytearray(model_file.dump(prices.predictor())), np.random.default_rng(seed)
    place = int(random.integers(100, len(content) - 200))
    content[place : len(content) if seed % 2 else place + 50] = bytes(50)
    with pytest.raises(mllab.InputError, match="damaged"):
        mllab.load(bytes(content))


def test_a_file_that_names_code_is_not_loaded(prices):
    content = rezipped(
        model_file.dump(prices.predictor()), model=skops.io.dumps(FunctionTransformer(os.getcwd))
    )
    with pytest.raises(mllab.InputError, match="getcwd"):
        mllab.load(content)


def test_other_versions(prices):
    content = model_file.dump(prices.predictor())
    with pytest.raises(mllab.InputError, match="Upgrade mllab"):
        mllab.load(rezipped(content, manifest={"format": 99}))
    older = {"versions": {"scikit-learn": "1.0"}}
    assert mllab.load(rezipped(content, manifest=older)).name == "Ridge"
    drifted = rezipped(content, manifest=older | {"check": [0] * 8})
    with pytest.raises(mllab.InputError, match="mllab refit"):
        mllab.load(drifted)
    assert mllab.refit(drifted, mixed(1500)).predict(mixed()) == pytest.approx(prices.predict(mixed()))


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).with_name("formats").glob("*.mllab")), ids=lambda file: file.stem
)
def test_models_saved_in_released_formats_still_open(file):
    """Loading checks the answers that were recorded when the file was saved."""
    loaded = mllab.load(file)
    assert len(loaded.predict(mixed(5))) == 5
