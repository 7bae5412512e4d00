import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import metrics
from sklearn.preprocessing import scale

import mllab
from mllab.api.pictures import compress_picture
from tests.cluster_tables import blobs


@pytest.fixture(scope="module")
def results():
    rng = np.random.default_rng(0)
    X = np.vstack([rng.normal([10, 500], [1, 20], (90, 2)), rng.normal([30, 800], [1, 20], (50, 2))])
    strays = rng.uniform([-20, 0], [60, 1300], (8, 2))
    frame = pd.DataFrame(np.vstack([X, strays]), columns=["age", "pay"], index=np.arange(148) * 2 + 5)
    return mllab.compare_clusterings(
        frame.assign(kind=["a"] * 90 + ["b"] * 50 + ["a", None] * 4), labels="kind", k=2
    )


def test_scores_are_scikit_learns_and_noise_is_no_cluster(results):
    frame = results.table.frame
    X, known = scale(frame[["age", "pay"]]), frame["kind"].notna()
    assert results.leaderboard.at["hdbscan", "noise"] > 0
    for model, row in results.leaderboard.iterrows():
        clusters = results.clusters(model)
        placed = clusters >= 0
        assert row["noise"] == pytest.approx(1 - placed.mean())
        assert row["silhouette"] == pytest.approx(metrics.silhouette_score(X[placed], clusters[placed]))
        assert row["davies_bouldin"] == pytest.approx(
            metrics.davies_bouldin_score(X[placed], clusters[placed])
        )
        alone = clusters.where(placed, -clusters.index)
        assert row["ari"] == pytest.approx(metrics.adjusted_rand_score(frame["kind"][known], alone[known]))
        right = max(
            (clusters.map(names) == frame["kind"]).sum() for names in ({0: "a", 1: "b"}, {0: "b", 1: "a"})
        )
        assert row["matched_accuracy"] == pytest.approx(right / known.sum())


def test_clusters_are_described_in_the_tables_units(results):
    assert results.profile("kmeans").loc[1, ["age", "pay"]].to_numpy() == pytest.approx([30, 800], rel=0.02)
    assert "high “pay” (typically 797" in results.descriptions("kmeans")[1]
    assert results.row_table()["cluster"].equals(results.clusters())
    assert all(
        results.chart(name).to_dict()["datasets"] for name in ("scores", "profile", "maps", "membership")
    )


def test_ellipses_are_drawn_in_the_tables_units(results):
    data = results.chart("membership", model="gmm_tied").to_dict()["datasets"].values()
    outline = pd.DataFrame(next(rows for rows in data if "step" in rows[0]))
    centres = outline.groupby("cluster")[["x", "y"]].mean().to_numpy()
    assert centres == pytest.approx(np.array([[10, 500], [30, 800]]), rel=0.12)


@pytest.mark.parametrize("embedding", ["none", "pca"])
def test_beyond_the_sample_every_row_gets_its_cluster(embedding):
    X, truth = blobs(4000, 0, columns=4, apart=12, shares=[0.2, 0.5, 0.3])
    models = ["kmeans", "gmm", "agglomerative"]
    results = mllab.compare_clusterings(pd.DataFrame(X), k=3, models=models, embedding=embedding)
    assert any("seeded sample of 3,000" in note for note in results.notes)
    for model in models:
        assert (results.clusters(model) == np.array([2, 0, 1])[truth]).mean() > 0.995
        assert (results.predict(pd.DataFrame(X), model) == results.clusters(model)).all()
    assert (results.probabilities().idxmax(axis=1) == results.clusters("gmm")).all()


def test_k_is_bounded_by_the_different_rows():
    frame = pd.DataFrame({"a": [0.5, 4.2, 9.1] * 10, "b": [1.5, 8.0, 2.2] * 10, "same": 1})
    results = mllab.compare_clusterings(frame, k=8, features=list(frame))
    assert results.clusters().nunique() == 3
    assert any(note.startswith("k = 3 was used, not 8") for note in results.notes)
    assert set(results.leaderboard["status"]) == {"ok", "skipped"}


@pytest.mark.parametrize(
    ("choices", "reason"), [({"k": 1}, "from 2"), ({"rank_by": "ari"}, "needs a column of labels")]
)
def test_impossible_choices_are_refused(choices, reason):
    with pytest.raises(mllab.InputError, match=reason):
        mllab.compare_clusterings(pd.DataFrame(blobs(30, 0)[0]), **choices)


def test_a_picture_keeps_its_main_colours_and_its_holes():
    rng = np.random.default_rng(0)
    paints = np.array([[200, 30, 30, 255], [20, 20, 220, 255], [240, 240, 240, 255], [0, 0, 0, 0]])
    clean = paints[rng.integers(0, 4, (40, 60))]
    noisy = clean + rng.integers(0, 9, clean.shape) * [1, 1, 1, 0]
    Image.fromarray(noisy.astype(np.uint8)).save(file := io.BytesIO(), "PNG")
    result = compress_picture(file.getvalue(), 3)
    assert np.abs(np.asarray(Image.open(io.BytesIO(result.png)).convert("RGBA")) - clean).max() <= 5
    assert result.palette["share"].to_numpy() == pytest.approx([1 / 3] * 3, abs=0.04)
    with pytest.raises(mllab.InputError, match="no picture"):
        compress_picture(b"a,b\n1,2\n")


def test_a_white_background_takes_one_colour_and_no_more():
    pixels = np.full((200, 200, 3), 255, np.uint8)
    pixels[:20, :20] = np.random.default_rng(0).integers(0, 256, (20, 20, 3))
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    palette = compress_picture(file.getvalue(), 64).palette
    assert (len(palette), palette["colour"][0]) == (64, "#ffffff")
