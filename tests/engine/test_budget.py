from functools import partial

import numpy as np
import pandas as pd
import pytest

import mllab
from mllab.core.errors import InputError
from mllab.engine import budget
from mllab.engine.memory import MB


@pytest.fixture
def held(monkeypatch):
    """Megabytes by name, in a server of 1,000 with two workers, which has room for 500."""
    held = {}
    monkeypatch.setenv("MLLAB_MEMORY", "1000")
    monkeypatch.setenv("MLLAB_WORKERS", "2")
    monkeypatch.setattr(budget, "memory_of", lambda: sum(held.values()) * MB)
    monkeypatch.setattr(budget, "give_back", lambda: None)

    def departed():
        names = [name for name in held if name.startswith("departed")]
        return [budget.Expendable(held[name] * MB, partial(held.pop, name)) for name in names]

    monkeypatch.setattr(budget, "holders", [departed])
    return held


def claim(megabytes, **more):
    return budget.claim(megabytes * MB, "This", "Use less.", **more)


def test_the_one_who_does_not_fit_is_refused_and_a_small_one_still_fits(held):
    held["present"] = 480
    with pytest.raises(InputError, match=r"This needs about 234 MB of memory, and only 100 MB is free"):
        claim(234)
    assert claim(10).size == 10 * MB


def test_departed_visitors_go_first_and_no_more_of_them_than_needed(held):
    held.update({"present": 100, "departed long ago": 150, "departed just now": 150})
    claim(200)
    assert list(held) == ["present", "departed just now"]


def test_nobody_loses_anything_for_a_claim_that_cannot_fit(held):
    held.update({"present": 400, "departed": 50})
    with pytest.raises(InputError):
        claim(300)
    assert "departed" in held


def test_memory_is_not_promised_twice(held):
    with claim(400):
        with pytest.raises(InputError):
            claim(400)
        claim(10)
    claim(400)


def test_a_wish_is_granted_as_far_as_there_is_room(held):
    assert claim(100, wish=5000 * MB).size == pytest.approx(500 * MB)


def test_a_study_of_many_classes_is_refused_before_any_fit_and_a_small_one_is_not(monkeypatch):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=30_000), "y": random.integers(300, size=30_000)})
    frame["y"] = "class " + frame["y"].astype(str)
    monkeypatch.setattr(budget, "room", lambda small=False: 200 * MB)
    with pytest.raises(InputError, match=r"30,000 rows of 300 classes needs about .* Choose fewer models"):
        mllab.compare_classifiers(frame, "y")
    small = frame[frame["y"].isin(["class 1", "class 2"])]
    assert mllab.compare_classifiers(small, "y", models=["gaussian_nb"]).best == "gaussian_nb"
