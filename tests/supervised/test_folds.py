import numpy as np
import pandas as pd
import pytest

import mllab
from mllab.tasks.copies import copy_groups
from mllab.tasks.registry import task_named
from tests.samples import linear


def posed(frame, task="regression", **choices):
    table, task = mllab.read_table(frame), task_named(task)
    return task.problem(table, task.design(table, target="y", **choices))


@pytest.mark.parametrize("seed", range(25))
def test_any_split_keeps_groups_and_copies_whole_and_trains_on_other_rows(seed):
    random = np.random.default_rng(seed)
    frame = linear(int(random.integers(12, 90)), seed=seed)
    frame = frame.assign(y=np.arange(len(frame)) % 3, shop=random.permutation(len(frame)) % 7)
    frame = frame.iloc[np.r_[: len(frame), random.integers(0, len(frame), 15)]].reset_index(drop=True)
    split = random.choice(["shuffled", "unshuffled", "holdout", "leave_one_out"])
    group = "shop" if seed % 2 else None
    folds = posed(
        frame, random.choice(["regression", "classification"]), split=str(split), group=group, seed=seed
    ).folds
    together = frame[group or "a"]
    for fold in range(folds.count):
        train, test = folds.train(fold), folds.test(fold)
        assert len(train) and len(test) and len(train) + len(test) == len(frame)
        assert not set(together[train]) & set(together[test])
        assert pd.Series(folds.inner(train, 0)).groupby(together[train].to_numpy()).nunique().max() == 1
    assert split == "holdout" or len(folds.tested) == len(frame)


def test_classes_are_spread_evenly():
    problem = posed(linear(100).assign(y=["rare"] * 10 + ["common"] * 90), "classification")
    assert list(np.bincount(problem.folds.test_fold[:10])) == [2] * 5
    holdout = posed(linear(400).assign(y=["rare"] * 40 + ["common"] * 360), "classification", split="holdout")
    assert (len(holdout.folds.test(0)), (holdout.folds.test(0) < 40).sum()) == (100, 10)


@pytest.mark.parametrize("split", ["shuffled", "holdout"])
def test_by_time_only_the_past_trains(split):
    days = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 40, 200), "D")
    frame = linear().assign(day=days)
    frame.loc[3, "day"] = pd.NaT
    problem = posed(frame, time="day", split=split)
    when, folds = frame["day"].to_numpy()[problem.rows], problem.folds
    assert folds.count == (5 if split == "shuffled" else 1)
    for fold in range(folds.count):
        train = folds.train(fold)
        assert when[train].max() < when[folds.test(fold)].min()
        inner = folds.inner(train, 0)
        assert when[train][inner > 0].max() < when[train][inner == 0].min()
    assert any("1 row" in note and "day" in note for note in problem.notes)


def test_copies_are_judged_on_the_whole_file_whatever_their_ids():
    frame = linear(60).round(2)
    twice = pd.concat([frame, frame], ignore_index=True).assign(id=range(1, 121))
    groups = copy_groups(mllab.read_table(twice))
    assert list(groups[:60]) == list(groups[60:]) and len(set(groups)) == 60
    assert len(set(posed(twice.assign(c=np.linspace(0, 1, 120)), features=["a"]).folds.units)) == 120


def test_rows_that_coincide_in_coarse_columns_are_no_copies():
    random = np.random.default_rng(0)
    coarse = pd.DataFrame({name: random.choice(list("xyz"), 500) for name in "abc"}).assign(
        y=random.integers(0, 2, 500)
    )
    assert len(set(copy_groups(mllab.read_table(coarse)))) == 500


def test_rows_set_aside_are_counted():
    frame = linear(40).assign(y=["a", "b"] * 18 + ["lone", None, None, "a"], id=range(1, 41))
    problem = posed(frame, "classification")
    notes = " ".join(problem.notes)
    assert len(problem.rows) == 37
    assert "having no “y”: 2 rows" in notes and "“lone”" in notes and "it is an id: “id”" in notes


def test_coarse_columns_that_move_together_make_no_copies():
    random = np.random.default_rng(0)
    grades = np.where(
        random.random((600, 1)) < 0.5, 1 + (random.random((600, 9)) < 0.1), random.integers(2, 11, (600, 9))
    )
    table = mllab.read_table(pd.DataFrame(grades).add_prefix("x"))
    assert table.frame.duplicated().sum() > 200
    assert len(set(copy_groups(table))) > 590
    twice = copy_groups(mllab.read_table(pd.concat([table.frame] * 2, ignore_index=True)))
    assert list(twice[:600]) == list(twice[600:])
