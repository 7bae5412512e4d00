"""Models saved by released versions give the answers that they gave then."""

import json
from pathlib import Path

import numpy as np
import pytest

import mllab

RELEASE = Path(__file__).with_name("c430aaa")
EXPECTED = json.loads((RELEASE / "expected.json").read_text(encoding="utf-8"))["models"]


def test_every_saved_model_has_its_answers():
    assert sorted(EXPECTED) == sorted(file.name for file in (RELEASE / "models").iterdir())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_model_gives_the_same_answers(name):
    model = mllab.load(RELEASE / "models" / name)
    answer = model.predict_proba if name.startswith("classification") else model.predict
    found = np.asarray(answer(RELEASE / "table.csv"), float)[:5]
    np.testing.assert_allclose(found, EXPECTED[name], rtol=1e-6, atol=1e-7)
