import json
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness
from sklearn.neighbors import KNeighborsClassifier

import mllab
from mllab.analysis.contrast import in_words
from mllab.core.blocks import Grid
from mllab.engine.run import clear_cache
from mllab.views.state import ViewState
from mllab.views.view import sections


def cloud(rows, columns=3, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("c")


def test_tsne_wins_on_the_digits_with_the_score_that_scikit_learn_gives_its_map(digits):
    pixels = digits.table.frame.drop(columns="digit")
    assert digits.best == "tsne"
    assert "digit" not in digits.study.features
    for model, score in digits.leaderboard["trustworthiness"].items():
        assert score == pytest.approx(trustworthiness(pixels, digits.embedding(model)), abs=1e-3)
        assert digits.faithfulness(model).mean() == pytest.approx(score)
    assert digits.ranked("distance_correlation").best == "pca"


def test_every_method_maps_mixed_columns_with_gaps_and_repeats_itself(penguins):
    assert set(penguins.finished) == {"pca", "kernel_pca", "mds", "isomap", "lle", "tsne"}
    clear_cache()
    again = mllab.compare_embeddings(penguins.table, "species")
    for model in penguins.finished:
        assert np.isfinite(penguins.embedding(model)).all(axis=None)
        pd.testing.assert_frame_equal(again.embedding(model), penguins.embedding(model), check_exact=True)


def test_outcomes_can_be_stored_and_every_overview_chart_exports(penguins, digits):
    for (outcome,) in penguins.outcomes.values():
        json.dumps(
            {k: v for k, v in outcome.values.items() if not isinstance(v, np.ndarray)}, allow_nan=False
        )
    names = ["scores", "scree", "variance", "maps", "biplot", "loadings", "component_pictures"]
    assert all(digits.chart(name).to_dict()["datasets"] for name in names)


def test_a_large_table_is_sampled_and_says_so():
    frame = cloud(2500).set_axis(np.arange(2500) * 10)
    results = mllab.compare_embeddings(frame, models=["pca", "kernel_pca"])
    sample = results.embedding("kernel_pca")
    assert (len(results.embedding("pca")), len(sample)) == (2500, 2000)
    assert any("Kernel PCA: mapped a seeded sample of 2,000 of the 2,500" in note for note in results.notes)
    listed = results.row_table("kernel_pca")
    assert len(listed) == 2500
    assert listed["kernel_pca_x"].dropna().to_dict() == sample["x"].to_dict()
    brushed = results.viewed(ViewState(values={"maps.brush": {"x1": [0, 9], "y1": [9, -9]}}))
    (maps,) = sections(brushed, lambda view: view.id == "maps")
    selected = [block.frame for block in maps.blocks if isinstance(block, Grid)][-1]
    assert list(selected.index) == list(sample.index[sample["x"] >= 0])


def test_parameters_are_bounded_by_the_table_and_shown():
    results = mllab.compare_embeddings(cloud(10), neighbours=50)
    used = results.leaderboard["settings"]
    assert (used["tsne"], used["isomap"], used["lle"]) == ("perplexity 3", "neighbours 9", "neighbours 9")
    assert any("4 nearest neighbours" in note for note in results.notes)
    assert any("perplexity 30" in note and "so 3 was used" in note for note in results.notes)
    assert results.component_count(99) == 3


def test_repeated_rows_land_together():
    results = mllab.compare_embeddings(pd.concat([cloud(20)] * 15))
    for model in results.labels:
        points = results.embedding(model).to_numpy()
        np.testing.assert_allclose(points[:20], points[-20:], atol=1e-6)


def test_a_disconnected_graph_gives_a_map_and_a_note():
    results = mllab.compare_embeddings(
        pd.concat([cloud(120), cloud(120, seed=1) + 100]), models=["isomap", "lle"]
    )
    assert len(results.finished) == sum("2 separate pieces" in note for note in results.notes) == 2


def test_too_few_different_rows_give_a_reason():
    board = mllab.compare_embeddings(pd.concat([cloud(3)] * 5), models=["pca", "tsne"]).leaderboard
    assert board["status"].to_dict() == {"pca": "ok", "tsne": "skipped"}
    assert "there are 3" in board.at["tsne", "reason"]


@pytest.mark.parametrize(
    ("frame", "choices", "message"),
    [
        (cloud(30, 1).assign(same=1), {}, "at least two columns"),
        (cloud(30).assign(a=1, b=2), {"features": ["a", "b"]}, "All rows are the same"),
        (cloud(2), {}, "at least 3"),
        (cloud(30) * 1e200, {}, "too large"),
        (cloud(30), {"models": [("tsne", {"perplexity": 0})]}, "perplexity cannot be 0"),
    ],
)
def test_unusable_input_is_explained(frame, choices, message):
    with pytest.raises(mllab.InputError, match=message):
        mllab.compare_embeddings(frame, **choices)


def test_a_shift_or_a_change_of_units_changes_no_score():
    near, far = (
        mllab.compare_embeddings(f, scaling="none").leaderboard for f in (cloud(80), cloud(80) * 1e3 + 1e12)
    )
    assert far["trustworthiness"].to_dict() == pytest.approx(near["trustworthiness"].to_dict(), abs=0.01)


def test_umap_runs_if_installed_and_otherwise_says_how_to_get_it():
    row = mllab.compare_embeddings(cloud(60), models=["umap"]).leaderboard.loc["umap"]
    assert row["trustworthiness"] > 0.8 if find_spec("umap") else "umap-learn" in row["reason"]


def test_a_sweep_draws_a_map_for_each_value(penguins):
    swept = penguins.sweep("tsne", [5, 30])
    assert sorted(swept.leaderboard["settings"]) == ["perplexity 30", "perplexity 5"]
    assert swept.embedding("tsne_2").equals(penguins.embedding("tsne"))
    assert not swept.embedding("tsne").equals(penguins.embedding("tsne"))


def test_the_columns_that_set_rows_apart_are_found():
    frame = cloud(300).assign(town=np.random.default_rng(1).choice(["北京", "Köln", "Pau"], 300))
    results = mllab.compare_embeddings(frame, models=["pca"])
    low = results.contrast(np.flatnonzero(frame["c1"] < -0.5))
    assert (low.index[0], *low.iloc[0][["separation", "difference"]]) == ("c1", pytest.approx(1), "lower")
    assert low["separation"].iloc[1] < 0.3
    town = results.contrast(np.flatnonzero(frame["town"] == "北京"))
    assert "“town” is more often “北京” (100% against 0%)" in in_words(town)
    assert in_words(results.contrast(range(150))) == "No single column sets them apart."


@pytest.mark.parametrize("model", ["pca", "kernel_pca", "isomap", "tsne"])
def test_a_saved_model_puts_the_same_rows_in_the_same_places(penguins, model, tmp_path):
    penguins.save(tmp_path / "model", model)
    placed = mllab.load(tmp_path / "model").predict(penguins.table.frame)
    np.testing.assert_allclose(placed, penguins.embedding(model), atol=1e-5)


def test_tsne_places_new_rows_among_their_own_kind():
    digits = load_digits(as_frame=True).frame
    old, new = digits[:700], digits[700:900]
    results = mllab.compare_embeddings(old, "target", models=["tsne"])
    nearest = KNeighborsClassifier(5).fit(results.embedding().to_numpy(), old["target"])
    in_the_table = (
        KNeighborsClassifier(5).fit(old.iloc[:, :-1], old["target"]).score(new.iloc[:, :-1], new["target"])
    )
    assert nearest.score(results.predictor("tsne").predict(new), new["target"]) > in_the_table - 0.03


def test_mds_cannot_place_new_rows(penguins):
    with pytest.raises(mllab.InputError, match="cannot place new rows"):
        penguins.estimator("mds")


def test_a_mask_is_not_taken_for_positions_and_one_id_needs_no_list(digits):
    with pytest.raises(mllab.InputError, match="positions"):
        digits.contrast(digits.table.frame["digit"] == 3)
    assert list(digits.coordinates("pca"))[-2:] == ["pca_x", "pca_y"]
