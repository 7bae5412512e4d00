"""Mistyped cells, tiny tables, leaks and other things that happen to real files."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mllab
from mllab.core.catalogue import Shortcut
from mllab.core.notes import Answer, Note
from mllab.estimators.averaging import blended
from mllab.tasks.regression import TASK
from mllab.tasks.supervised.blending import blend_weights
from tests.samples import linear, mixed, salaries
from tests.supervised.test_folds import posed

BLENDED = ["linear", "ridge", "knn", "decision_tree", "blend"]


@pytest.mark.parametrize("seed", range(2))
def test_one_mistyped_cell_is_named_and_spoils_only_the_models_that_extrapolate(seed):
    frame = linear(150, seed=seed)
    frame.loc[40, "a"] = 12_345
    results = mllab.compare_regressors(frame, "y", models=BLENDED)
    board, best = results.leaderboard, results.leaderboard["rmse"].min()
    assert board.at["linear", "rmse"] > 100 * best and not board.at["linear", "tied_with_best"]
    assert board.at["blend", "rmse"] < 1.1 * board.at["decision_tree", "rmse"]
    assert best <= results.corrected_score < 1.2 * best
    [note] = [note for note in results.notes if "12,345 in row 41" in note]
    assert note.reveals_rows and "12,345" not in results.answer


def test_a_mistyped_count_is_named():
    rooms = np.where(np.arange(200) == 9, 44, np.arange(200) % 5 + 1)
    assert any("“rooms” is 44 in row 10" in note for note in posed(linear().assign(rooms=rooms)).notes)


def test_a_long_tail_is_no_typing_error():
    frame = linear(2000).assign(a=lambda f: np.exp(1.5 * f.a))
    assert not any("typing" in note for note in posed(frame).notes)


def test_a_wild_member_leaves_its_row_to_the_others():
    found = blended([np.array([4.0, 900, -3]), np.array([8.0, 7, 1])], [0.75, 0.25], (0, 10))
    assert list(found) == [5, 7, 0]


@pytest.mark.parametrize("rows", [4, 20, 500])
@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_a_member_that_is_far_ahead_gets_the_whole_blend(rows, unit):
    errors = unit * np.random.default_rng(0).normal(size=(3, rows)) * [[1e-3], [1], [2]]
    assert blend_weights(dict(zip("abc", errors, strict=True)), 0) == {"a": 1}


def test_a_tree_that_is_exact_on_most_rows_does_not_take_the_blend_from_its_forest():
    x = np.random.default_rng(0).geometric(0.1, 200)
    frame, models = pd.DataFrame({"x": x, "y": x**2.0}), ["decision_tree", ("random_forest", {"trees": 5})]
    scores = mllab.compare_regressors(frame, "y", models=[*models, "knn", "blend"]).verdict.scores
    assert not any("decision_tree" in weights for weights in [*scores.fold_weights, scores.final_weights])


def test_a_tree_finds_a_rule_that_rests_on_small_levels():
    ranks = [*"23456789", "ten", "jack", "queen", "king", "ace"]
    deck = pd.DataFrame({"rank": ranks * 4, "suit": np.repeat(["♠", "♥", "♦", "♣"], 13)})
    deck["face"] = deck["rank"].isin(ranks[-4:])
    results = mllab.compare_classifiers(deck, "face", models=["decision_tree"], split="shuffled")
    assert results.leaderboard.at["decision_tree", "accuracy"] == 1


@pytest.mark.parametrize(("rows", "blended_in"), [(9_000, True), (10_000, False)])
def test_on_a_large_table_a_forest_that_adds_little_is_left_out_of_the_blend(rows, blended_in):
    x, noise = np.random.default_rng(0).normal(size=(2, rows))
    frame = pd.DataFrame({"x": x, "y": x + 0.08 * np.abs(x) + noise})
    models = ["linear", ("extra_trees", {"trees": 20, "leaf_rows": 3}), "blend"]
    results = mllab.compare_regressors(frame, "y", models=models, folds=2, split="shuffled")
    assert ("extra_trees" in results.scores.final_weights) == blended_in


def test_on_few_rows_members_that_are_as_good_share_the_blend():
    random = np.random.default_rng(0)
    errors = random.normal(size=40) + 0.5 * random.normal(size=(4, 40))
    assert len(blend_weights(dict(zip("abcd", errors, strict=True)), 0)) == 4


def test_a_better_model_never_turns_the_answer_into_nothing():
    for added in ([], [("polynomial", {"degree": 4})]):
        results = mllab.compare_regressors(salaries(), "salary", models=["linear", "decision_tree", *added])
        assert results.answer.kind == "found"
    assert results.best == "polynomial"


def test_a_blend_that_is_as_good_is_recommended_and_the_simplest_is_named():
    results = mllab.compare_regressors(linear(100, noise=2), "y", models=BLENDED)
    assert results.leaderboard.index[0] != "blend" == results.best
    assert results.verdict.simplest == "linear" and "Least squares" in results.answer
    by_mae = results.ranked("mae")
    assert by_mae.best == by_mae.leaderboard.index[0]


def test_the_blend_and_intervals_stop_at_zero():
    frame = linear().assign(y=lambda f: f.y.clip(lower=0))
    results, new = mllab.compare_regressors(frame, "y", models=BLENDED), 2 * frame
    assert results.predict(new, "linear").min() < 0 <= results.predict(new, "blend").min()
    assert results.held_out("blend")["predicted"].min() >= 0
    assert results.predict_interval(new, model="linear")["low"].min() == 0
    assert mllab.compare_regressors(linear(), "y", models=["linear"]).predict_interval(new)["low"].min() < 0


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_scores_are_numbers_in_any_unit(unit):
    frame = linear(60).assign(y=lambda f: f.y + 20)
    plain, scaled = (
        mllab.compare_regressors(one, "y", models=["baseline"]).leaderboard.iloc[0]
        for one in (frame, frame.assign(y=frame.y * unit))
    )
    assert scaled[list(TASK.metrics)].notna().all()
    assert [scaled["rmse"] / unit, scaled["r2"]] == pytest.approx([plain["rmse"], plain["r2"]])
    assert scaled["rmse_high"] / unit == pytest.approx(plain["rmse_high"])


def test_a_ranking_that_the_held_out_rows_cannot_have_is_refused():
    frame = linear(60).assign(day=range(60), y=[0, 1] * 5 + [0] * 50)
    with pytest.raises(mllab.InputError, match="same target"):
        mllab.compare_classifiers(frame, "y", models=["baseline"], time="day", rank_by="roc_auc")


@pytest.mark.parametrize("written", [1, 0.5])
def test_a_text_filled_for_one_class_only_is_a_leak(written):
    frame = mixed(300).drop(columns="price").rename(columns={"grade": "y"})
    assert posed(frame.assign(review=frame.review.mask(frame.noise > 0)), "classification").leaks == []
    frame["review"] = frame.review.where((frame.y == "high") & (frame.index < written * 300))
    [leak] = posed(frame, "classification").leaks
    assert leak.columns == ("review",) and leak.note.kind == "leak"
    assert leak.note.remedy.choices == {"features": ["size", "noise", "colour", "day"]}


@pytest.mark.parametrize("rate", [15, 150])
def test_a_rounded_price_per_area_is_a_leak(rate):
    random = np.random.default_rng(0)
    area = random.integers(500, 3000, 300)
    price = (area * rate * random.lognormal(0, 0.25, 300)).round()
    frame = pd.DataFrame({"area": area, "rooms": area // 400, "age": random.integers(1, 80, 300), "y": price})
    assert posed(frame).leaks == []
    assert [leak.columns for leak in posed(frame.assign(rate=(price / area).round())).leaks] == [
        ("area", "rate")
    ]


def test_a_near_perfect_score_names_its_source():
    frame = linear(300).assign(invoice=lambda f: f.y + np.random.default_rng(1).normal(0, 0.2, 300))
    results = mllab.compare_regressors(frame, "y", models=["linear"])
    [note] = [note for note in results.notes if "close to perfect" in note]
    assert not results.leaks and "“invoice”" in note
    assert "invoice" not in note.remedy.choices["features"]
    assert not any("perfect" in note for note in results.revise(**note.remedy.choices).notes)


def test_a_model_on_a_shortcut_is_not_called_worse():
    results = mllab.compare_regressors(linear(), "y", models=["linear", "knn"])
    task = type(TASK)()
    task.models = TASK.models | {
        "knn": replace(TASK.models["knn"], shortcut=Shortcut(9, "on 9 rows", "samples"))
    }
    verdict = task.judge(results.problem, results.study, results.outcomes)
    assert verdict.leaderboard.at["knn", "name"].endswith("(on 9 rows)")
    assert "(on 9 rows) took a shortcut" in verdict.answer and isinstance(verdict.answer, Answer)
    assert all(isinstance(note, Note) for note in [*verdict.notes, *results.problem.notes])
    [remedy] = [note.remedy for note in verdict.notes if note.remedy]
    assert [model["params"].get("fit") for model in remedy.choices["models"]] == [None, "full"]


def test_leaks_are_found_beside_noughts_blanks_and_few_rows():
    def leaks(frame, task="regression"):
        return [leak.columns for leak in posed(frame, task).leaks]

    random = np.random.default_rng(0)
    hours, visits = random.uniform(10, 60, 300).round(), random.poisson(2, 300)
    pay = (hours * random.uniform(100, 400, 300)).round() * (random.random(300) < 0.8)
    assert leaks(pd.DataFrame({"hours": hours, "rate": (pay / hours).round(), "y": pay})) == [
        ("hours", "rate")
    ]
    billed = np.where(random.random(300) < 0.9, np.sqrt(visits), np.nan)
    assert leaks(pd.DataFrame({"hours": hours, "billed": billed, "y": visits})) == [("billed",)]
    left = np.arange(80) < 10
    why = [f"reason {n} was given to us" if n < 7 else None for n in range(80)]
    assert leaks(pd.DataFrame({"hours": hours[:80], "why": why, "y": left}), "classification") == [("why",)]


def test_least_squares_does_not_follow_the_rounding_in_a_column_made_of_others():
    born, wed = np.random.default_rng(0).normal(size=(2, 60))
    frame = pd.DataFrame(
        {"born": born, "wed": wed, "age": (wed - born).round(9), "y": born + np.sin(9 * wed)}
    )
    results = mllab.compare_regressors(frame, "y", models=["linear"], split="shuffled")
    assert results.predict({"born": [0.1], "wed": [0.5], "age": [0.401]}) == pytest.approx([0], abs=1)
