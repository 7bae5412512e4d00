"""The catalogue. A model is built from a Space, and gives a function from a setting to a clustering.

The setting is the number of clusters, or for HDBSCAN the size of the smallest. Work that does not depend
on it is done once.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.cluster import HDBSCAN, KMeans, MiniBatchKMeans
from sklearn.manifold import spectral_embedding
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from mllab.core.catalogue import Model, Param, by_id
from mllab.estimators.clusterer import FlooredMixture
from mllab.tasks.clustering.space import Space

SAMPLE = 3000  # rows on which k is chosen, and to which the quadratic methods are fitted
MIXTURE_ROWS = 20_000
BATCH = 1024  # rows, as in scikit-learn
SMALL_CELLS = 6000  # up to here a second start costs a mixture only milliseconds


@dataclass(frozen=True, eq=False)
class Cut:
    labels: np.ndarray
    rule: Any = None  # a fitted model that can place other rows


Cutter = Callable[[int], Cut]


def _fitted(model: Any, X: np.ndarray) -> Cut:
    return Cut(model.fit(X).predict(X), model)


def _kmeans(space: Space, starts: int) -> Cutter:
    def cut(k: int) -> Cut:
        model = space.kmeans(k, starts)
        return Cut(model.labels_, model)

    return cut


def _minibatch(space: Space) -> Cutter:
    def cut(k: int) -> Cut:
        if len(space.X) <= BATCH:  # one batch holds every row; redrawing them would only add luck
            return _kmeans(space, STARTS.default)(k)
        start = space.centres(space.branches(k))
        model = MiniBatchKMeans(k, init=start, n_init=1, batch_size=BATCH, random_state=space.seed)
        return _fitted(model, space.X)

    return cut


def _mixture(shape: str, space: Space) -> Cutter:
    X, columns = space.X, space.X.shape[1]

    def started(labels: np.ndarray) -> Cut:
        kinds, labels = np.unique(labels, return_inverse=True)
        means, k = space.centres(labels), len(kinds)
        within = 1 / ((X - means[labels]).var(axis=0) + space.floors)
        precisions = {
            "spherical": np.full(k, 1 / (1 / within).mean()),
            "diag": np.tile(within, (k, 1)),
            "tied": np.diag(within),
            "full": np.tile(np.diag(within), (k, 1, 1)),
        }
        model = FlooredMixture(
            k,
            covariance_type=shape,
            reg_covar=space.floors,
            tol=1e-3 * columns**0.5,  # scikit-learn's, grown as the noise in a log-likelihood grows
            weights_init=np.bincount(labels) / len(X),
            means_init=means,
            precisions_init=precisions[shape],
            random_state=space.seed,
        )
        return _fitted(model, X)

    def cut(k: int) -> Cut:
        starts = [space.kmeans(k, STARTS.default).labels_]
        if X.size <= SMALL_CELLS:
            starts.append(space.branches(k))
        return max(map(started, starts), key=lambda fit: fit.rule.lower_bound_)

    return cut


def _spectral(space: Space, neighbours: int) -> Cutter:
    X, seed = space.X, space.seed
    graph = kneighbors_graph(X, min(neighbours, max(len(X) // 4, 1)), mode="distance")
    # Links fade with their length against each end's usual one, which weakens bridges of stray rows.
    usual = np.maximum(graph.max(axis=1).toarray().ravel(), 1e-150)
    ends = usual.repeat(np.diff(graph.indptr)) * usual[graph.indices]
    # The longest usual link keeps e⁻⁶ of its weight. None falls below e⁻¹², or the solver would crawl.
    graph.data = np.exp(-np.minimum(6 * graph.data**2 / ends, 12))
    graph = (graph + graph.T) / 2

    @cache
    def axes(count: int) -> np.ndarray:
        return spectral_embedding(
            graph, n_components=min(count, len(X) - 1), drop_first=False, random_state=seed
        )

    def cut(k: int) -> Cut:
        points = axes(16 * math.ceil(k / 16))[:, :k]  # one embedding serves sixteen values of k
        return Cut(KMeans(k, n_init=3, random_state=seed).fit_predict(normalize(points)))

    return cut


def _agglomerative(space: Space, linkage: str) -> Cutter:
    return lambda k: Cut(space.branches(k, linkage))


def _hdbscan(space: Space, smallest: int | None) -> Cutter:
    def cut(size: int) -> Cut:
        return Cut(HDBSCAN(size, min_samples=min(size, 10), copy=True).fit_predict(space.X))

    return cut


def _mixture_model(id: str, shape: str, label: str, about: str, cost: float) -> Model:
    return Model(
        id, label, about, partial(_mixture, shape), can=("mixture",), cost=cost, row_limit=MIXTURE_ROWS
    )


LINKAGE = Param("linkage", "Linkage", "ward", choices=("ward", "average", "complete", "single"))
STARTS = Param("starts", "Random starts", 10, 1, 100)
MODELS = by_id(
    Model(
        "kmeans",
        "k-means",
        "Round clusters of like size, each about its centre.",
        _kmeans,
        (STARTS,),
    ),
    Model(
        "minibatch_kmeans",
        "Mini-batch k-means",
        "k-means from small batches of rows: quicker on large tables, a little rougher.",
        _minibatch,
        cost=2,
    ),
    _mixture_model(
        "gmm_spherical",
        "spherical",
        "Spherical mixture",
        "Round Gaussian components, each of its own size.",
        3,
    ),
    _mixture_model(
        "gmm_diagonal", "diag", "Diagonal mixture", "Gaussian components stretched along the columns.", 3
    ),
    _mixture_model(
        "gmm_tied", "tied", "Tied mixture", "Gaussian components that share one shape and tilt.", 4
    ),
    _mixture_model(
        "gmm", "full", "Gaussian mixture", "Gaussian components that each have their own shape and tilt.", 4
    ),
    Model(
        "agglomerative",
        "Agglomerative",
        "Joins the closest groups, one pair at a time.",
        _agglomerative,
        (LINKAGE,),
        can=("dendrogram",),
        cost=2,
        row_limit=SAMPLE,
    ),
    Model(
        "spectral",
        "Spectral",
        "Cuts the web of nearest neighbours, so it can follow rings and moons.",
        _spectral,
        (Param("neighbours", "Neighbours", 20, 2, 200),),
        can=("neighbour_graph",),
        cost=3,
        row_limit=SAMPLE,
    ),
    Model(
        "hdbscan",
        "HDBSCAN",
        "Dense regions of any shape. It finds their number itself, and calls stray rows noise.",
        _hdbscan,
        (Param("smallest", "Rows in the smallest cluster", None, 2, 1_000_000),),
        can=("own_k", "neighbour_graph"),
        cost=5,
        row_limit=SAMPLE,
    ),
)
