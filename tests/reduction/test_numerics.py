import numpy as np
import pytest
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr
from sklearn.datasets import load_digits, make_blobs
from sklearn.manifold import MDS, TSNE, trustworthiness
from sklearn.neighbors import kneighbors_graph
from threadpoolctl import threadpool_limits

from mllab.core.sampling import sample_rows
from mllab.estimators import nearest
from mllab.estimators import tsne as module
from mllab.estimators.stress import mds
from mllab.estimators.tsne import tsne
from mllab.tasks.matrix import image_shape, pixel_columns
from mllab.tasks.reduction.quality import quality


@pytest.mark.parametrize("seed", range(8))
def test_scores_match_their_definitions(seed):
    random = np.random.default_rng(seed)
    rows, k = random.integers(30, 200), int(random.integers(1, 14))
    X = random.normal(size=(rows, [4, 150][seed % 2]))
    points = X[:, :2] + random.normal(size=(rows, 2)) * random.random()
    shared = kneighbors_graph(X, k).multiply(kneighbors_graph(points, k))
    assert quality(X, points, k)["scores"] == pytest.approx(
        {
            "trustworthiness": trustworthiness(X, points, n_neighbors=k),
            "neighbours_kept": shared.sum() / (rows * k),
            "distance_correlation": pearsonr(pdist(X), pdist(points))[0],
        }
    )


@pytest.mark.parametrize("columns", [3, 6])
def test_a_random_map_of_categories_scores_chance_and_a_true_one_is_perfect(columns):
    random = np.random.default_rng(0)
    X = np.hstack([np.eye(3)[random.integers(0, 3, 500)] for _ in range(columns)])
    assert quality(X, random.random((500, 2)), 5)["scores"]["trustworthiness"] == pytest.approx(0.5, abs=0.02)
    lattice = random.integers(0, 4, (300, 2)).astype(float)
    assert quality(lattice, lattice, 5)["scores"]["trustworthiness"] == 1


@pytest.mark.parametrize(("columns", "least"), [(3, 1), (12, 0.9)])
def test_the_quick_searches_find_the_nearest_rows(columns, least, monkeypatch):
    monkeypatch.setattr(nearest, "MOST_EXACT_ROWS", 0)
    monkeypatch.setattr(nearest, "PROBES", 12)
    X = make_blobs(4000, columns, centers=5, random_state=0)[0]
    squared, rows = nearest.nearest_rows(X, 10)
    assert kneighbors_graph(X, 10).toarray()[np.arange(4000)[:, None], rows].mean() >= least
    np.testing.assert_allclose(squared, ((X[rows] - X[:, None]) ** 2).sum(axis=2), atol=0.01)


def test_a_map_grown_from_a_sketch_is_as_trustworthy(monkeypatch):
    X = load_digits().data[:900]
    whole = trustworthiness(X, tsne(X))
    monkeypatch.setattr(module, "SKETCH_ROWS", 250)
    assert trustworthiness(X, tsne(X)) > whole - 0.005


def test_the_misplaced_row_is_the_least_faithful():
    X = np.random.default_rng(0).random((200, 2))
    points, corner = X.copy(), X.sum(axis=1).argmin()
    points[corner] = 1
    assert quality(X, points, 5)["faithfulness"].argmin() == corner


@pytest.mark.parametrize("spread", [0.01, 1, 15])
def test_the_grid_gives_the_exact_repulsion(spread):
    points = (np.random.default_rng(0).normal(0, spread, (1000, 2)) @ [1, 1j]).astype(np.complex64)
    exact = module._exact_repulsion(points)
    assert np.linalg.norm(module._grid_repulsion(points, 0.5) - exact) < 0.1 * np.linalg.norm(exact)


@pytest.mark.parametrize("rows", [200, 600])  # below and above the size at which the grid takes over
def test_tsne_is_as_trustworthy_as_scikit_learns(rows):
    X = load_digits().data[:rows]
    with threadpool_limits(1):  # its threads crawl when other tests share the cores
        theirs = TSNE(random_state=0).fit_transform(X)
    assert trustworthiness(X, tsne(X)) > trustworthiness(X, theirs) - 0.005


@pytest.mark.parametrize("X", [np.eye(3), np.ones((400, 2)), np.arange(400.0)[:, None] * 1e-40 + 1e-30])
def test_tsne_survives_degenerate_rows(X):
    points = tsne(X)
    assert points.shape == (len(X), 2)
    assert np.isfinite(points).all()


def test_mds_reaches_scikit_learns_stress():
    X = make_blobs(150, 6, centers=5, random_state=0)[0]
    ours, theirs = (
        ((pdist(Y) - pdist(X)) ** 2).sum() for Y in (mds(X), MDS(init="classical_mds").fit_transform(X))
    )
    assert ours < 1.02 * theirs


def test_samples_are_nested():
    small, large = sample_rows(1000, 50, 3), sample_rows(1000, 400, 3)
    assert len(set(small)) == 50
    assert set(small) < set(large)


@pytest.mark.parametrize(
    ("names", "shape"),
    [
        ([f"pixel_{r}_{c}" for r in range(5) for c in range(12)], (5, 12)),
        ([f"pixel{n}" for n in range(784)], (28, 28)),
        ([f"{r}x{c}" for r in range(1, 9) for c in range(1, 9)], (8, 8)),
        ([str(n) for n in range(4096)], (64, 64)),
        ([f"q{n}" for n in range(25)], None),
        ([f"pixel{n}" for n in range(50)], None),
    ],
)
def test_pictures_are_recognised_by_their_columns_names(names, shape):
    columns = ["label", *sorted(names)]
    assert image_shape(columns) == shape
    assert pixel_columns(columns) == (names if shape else [])
