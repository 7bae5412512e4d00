import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mllab


def pictures(chart):
    (rows,) = chart.to_dict()["datasets"].values()
    return [np.array(Image.open(io.BytesIO(base64.b64decode(row["url"].split(",")[1])))) for row in rows]


@pytest.mark.parametrize("scaling", ["standard", "minmax", "none"])
def test_all_components_rebuild_the_table_in_its_own_units(penguins, scaling):
    results, given = penguins.revise(scaling=scaling, models=["pca"]), penguins.table.frame
    rebuilt = results.denoised(share=1)
    assert rebuilt["body_mass_g"].notna().all()
    pd.testing.assert_frame_equal(rebuilt.where(given.notna()), given, check_dtype=False)


def test_the_reconstruction_error_is_that_of_the_cleaned_table(digits):
    features = list(digits.study.features)
    changes = (digits.denoised(10) - digits.table.frame)[features]
    assert digits.variance.at[10, "error"] == pytest.approx((changes**2).mean(axis=None) ** 0.5)
    assert digits.reconstruction_errors(10).at["pixel_3_3", "rmse"] == pytest.approx(
        changes["pixel_3_3"].std(ddof=0)
    )
    np.testing.assert_allclose(digits.components(2), digits.embedding("pca"), atol=1e-9)


def test_loadings_name_each_level_beside_its_own_weights(penguins):
    column = penguins.problem.X[:, list(penguins.loadings.index).index("island: Dream")]
    assert list(column > 0) == list(penguins.table.frame["island"] == "Dream")
    assert "sex: (missing)" in penguins.loadings.index


def test_a_wide_table_gets_randomized_components_that_match_the_exact_ones():
    random = np.random.default_rng(0)
    X = random.normal(size=(250, 5)) @ random.normal(size=(5, 1010)) + random.normal(size=(250, 1010))
    results = mllab.compare_embeddings(pd.DataFrame(X), scaling="none", models=["pca"])
    squares = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2
    np.testing.assert_allclose(results.variance["share"][:5], squares[:5] / squares.sum())
    assert any("randomized" in note for note in results.notes)


def test_added_noise_is_removed_by_components_fitted_to_the_noisy_rows(digits):
    noisy, clean = digits.with_noise(4), digits.table.frame
    assert (noisy.table.frame - clean)["pixel_3_3"].std() == pytest.approx(4, rel=0.05)
    assert noisy.component_count(share=0.5) > digits.component_count(share=0.5)
    assert (noisy.denoised(12) - clean).to_numpy().std() < 0.7 * 4


def test_a_row_is_drawn_as_its_picture_blank_corners_included(digits):
    (picture,) = pictures(digits.chart("pictures", rows=[0]))
    pixels = digits.table.frame.drop(columns="digit").iloc[0].to_numpy().reshape(8, 8)
    np.testing.assert_allclose(picture[::16, ::16], 255 * (1 - pixels / pixels.max()), atol=1)


def test_any_table_is_pictures_given_a_shape_that_fits():
    frame = pd.DataFrame(np.random.default_rng(0).random((30, 12)), columns=list("abcdefghijkl"))
    results = mllab.compare_embeddings(frame, models=["pca"])
    assert [p.shape for p in pictures(results.chart("component_pictures", shape=(3, 4)))] == [
        (96, 128, 3)
    ] * 12
    with pytest.raises(mllab.InputError, match="height and width"):
        results.chart("pictures")
    with pytest.raises(mllab.InputError, match="25 pixels, but there are 12"):
        results.chart("pictures", shape=(5, 5))


@pytest.mark.parametrize("choices", [{"count": 0}, {"share": 95}, {"count": 2, "share": 0.5}])
def test_impossible_choices_of_components_are_refused(penguins, choices):
    with pytest.raises(mllab.InputError):
        penguins.components(**choices)
