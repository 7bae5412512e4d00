"""Groups that touch, wild rows and categories; and using the clusters once they are found."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from sklearn.preprocessing import scale

import mllab
from mllab.analysis.portraits import Portraits
from tests.browser import ROOT
from tests.cluster_tables import touching


def shoppers(seed):
    """A dense middle, touched at its corners by four sparser segments."""
    random, truth = np.random.default_rng(seed), np.repeat(range(5), [80, 40, 35, 23, 22])
    centres = np.array([[55, 50], [87, 82], [88, 17], [26, 21], [26, 79]])
    X = centres[truth] + random.uniform(-1, 1, (200, 2)) * np.where(truth[:, None], [18, 19], [15, 10])
    frame = pd.DataFrame(X.round(), columns=["income", "spending"])
    return frame.assign(twice=2 * frame["income"] + random.normal(0, 1, 200)), truth


@pytest.fixture(scope="module")
def segments():
    return mllab.compare_clusterings(shoppers(0)[0], features=["income", "spending"], models=["kmeans"])


def test_touching_segments_are_found_with_any_seed_and_the_chart_agrees(segments):
    for results in (segments, segments.revise(seed=1)):
        assert adjusted_rand_score(shoppers(0)[1], results.clusters()) > 0.9
        assert results.structure() == "touching"
        assert "5 clusters" in results.answer
    for score in ("quality", "separation", "silhouette"):
        datasets = segments.chart(score).to_dict()["datasets"].values()
        curve = pd.DataFrame(next(rows for rows in datasets if "score" in rows[0])).set_index("tried")[
            "score"
        ]
        assert (curve.idxmax(), curve[5]) == (5, segments.leaderboard.at["kmeans", score])


def test_the_order_of_the_rows_changes_nothing():
    frame = shoppers(1)[0].head(120).assign(kind=list("ab") * 60)
    first, second = (
        mllab.compare_clusterings(rows, models=["kmeans", "gmm"], seed=seed)
        for seed, rows in enumerate((frame, frame.sample(frac=1, random_state=0)))
    )
    assert first.answer == second.answer
    assert first.clusters().equals(second.clusters().sort_index())
    assert first.silhouettes().index.equals(frame.index)


def test_dozens_of_touching_blobs_are_found():
    X, truth = touching(1800, 3, k=24, apart=3.8)
    results = mllab.compare_clusterings(pd.DataFrame(X), models=["kmeans"])
    assert results.clusters().nunique() == 24
    assert adjusted_rand_score(truth, results.clusters()) > 0.9


def test_a_mistyped_income_is_set_aside_by_name(tmp_path):
    random, truth = np.random.default_rng(0), np.arange(150) % 3
    frame = pd.DataFrame(
        {"who": [f"client {n}" for n in range(150)], "age": 30 + 15 * truth + random.normal(0, 2, 150)}
    )
    frame["income"] = (30_000 * (1 + truth) + random.normal(0, 3000, 150)).round()
    frame.loc[7, "income"] = 6_000_000
    results = mllab.compare_clusterings(frame, features=["age", "income"], models=["kmeans"])
    assert results.clusters()[7] == -1
    assert adjusted_rand_score(np.delete(truth, 7), results.clusters().drop(7)) == 1
    assert results.structure() == "separated"
    (note,) = (note for note in results.notes if "client 7" in note)
    assert (note.kind, note.reveals_rows) == ("caveat", True)
    results.save(tmp_path / "model")
    assert (mllab.load(tmp_path / "model").predict(frame) == results.clusters()).all()


def test_categories_do_not_drown_the_measurements():
    results = mllab.compare_clusterings(
        ROOT / "data/penguins.csv", labels="species", models=["kmeans", "gmm"]
    )
    assert {"island", "sex"} < set(results.features)
    assert results.leaderboard["matched_accuracy"].iloc[0] > 0.97


def test_descriptions_lead_with_the_defining_trait_and_repeat_nothing():
    frame, truth = shoppers(0)
    frame["rare"] = np.random.default_rng(1).normal(truth == 4, 0.05)
    results = mllab.compare_clusterings(frame, k=5, models=["kmeans"])
    said = results.descriptions()
    assert said[results.clusters().iloc[-1]].split(": ")[1].startswith("high “rare”")
    assert not any("“income”" in sentence and "“twice”" in sentence for sentence in said)
    assert " ".join(said).count("overall") <= frame.shape[1]


def test_another_k_and_names_reach_every_output(segments):
    frame = segments.table.frame
    three = segments.with_k(3).with_names({0: "Core", 2: "Core"})
    assert three.clusters().equals(segments.revise(k=3).clusters())
    assert (three.predict(frame) == three.clusters()).all()
    assert three.row_table().groupby("cluster")["cluster name"].first().tolist() == [
        "Core",
        "Cluster 1",
        "Core (2)",
    ]
    assert three.descriptions()[0].startswith("Core (")
    assert three.with_k(5).row_table().equals(segments.row_table())
    with pytest.raises(mllab.InputError, match="from 0 to 4"):
        segments.with_names({5: "none"})


def test_silhouettes_and_the_dendrogram_are_scikit_learns_and_scipys(segments):
    X = scale(segments.table.frame[["income", "spending"]])
    np.testing.assert_allclose(segments.silhouettes(), silhouette_samples(X, segments.clusters()), atol=1e-6)
    datasets = list(segments.chart("dendrogram", linkage="average").to_dict()["datasets"].values())
    strokes, leaves = (
        pd.DataFrame(next(rows for rows in datasets if name in rows[0])) for name in ("x2", "rows")
    )
    assert leaves["rows"].sum() == 200
    assert np.unique(strokes["x2"])[-10:] == pytest.approx(hierarchy.linkage(X, "average")[-10:, 2])


def test_descriptions_write_years_and_times_as_the_table_does():
    late = np.arange(22) >= 11
    built = pd.DataFrame({"built": np.arange(22) + np.where(late, 1990, 1950)})
    seen = pd.DataFrame({"seen": pd.date_range("2020-01-01 08:00", periods=22, freq="min")})
    for frame, typical in ((built, "typically 1955,"), (seen, "typically 2020-01-01 08:05,")):
        portraits = Portraits(mllab.read_table(frame), list(frame), np.arange(22), late.astype(int))
        assert typical in portraits.sentences()[0]
