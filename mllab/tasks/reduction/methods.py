"""The catalogue. Each `build(X, seed, **parameters)` fits centred rows and returns their Map."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components
from sklearn.decomposition import PCA, KernelPCA
from sklearn.manifold import Isomap, LocallyLinearEmbedding

from mllab.core.catalogue import Model, Param, by_id
from mllab.core.trial import Unsuitable
from mllab.estimators.stress import mds
from mllab.estimators.tsne import largest_perplexity, tsne

ALL_PAIRS_ROWS = 2000  # for whatever looks at every pair of rows, the scores among them
MOST_EXACT_COLUMNS, RANDOMIZED_COMPONENTS = 1000, 200


@dataclass(frozen=True)
class Map:
    points: np.ndarray
    estimator: Any = None  # fitted, if it can place new rows
    used: dict[str, Any] = field(default_factory=dict)  # parameters, once bounded by the table
    notes: list[str] = field(default_factory=list)
    extras: dict[str, Any] = field(default_factory=dict)


def _pca(X: np.ndarray, seed: int) -> Map:
    count = min(len(X), X.shape[1] if X.shape[1] <= MOST_EXACT_COLUMNS else RANDOMIZED_COMPONENTS)
    exact = "covariance_eigh" if X.size > 2e6 and len(X) > X.shape[1] else "full"
    solver = exact if count == min(X.shape) else "randomized"
    pca = PCA(count, svd_solver=solver, random_state=seed).fit(X)
    notes = []
    if solver == "randomized":
        notes.append(f"the first {count} components were found by a randomized method.")
    extras = {"axes": pca.components_, "shares": pca.explained_variance_ratio_}
    return Map(X @ pca.components_[:2].T, pca, notes=notes, extras=extras)


def _kernel_pca(X: np.ndarray, seed: int, kernel: str, gamma: float | None) -> Map:
    gamma = gamma or float(0.5 / X.var(axis=0).sum())  # one over the mean squared distance
    solver = "arpack" if len(X) > 200 else "dense"
    model = KernelPCA(2, kernel=kernel, gamma=gamma, eigen_solver=solver, random_state=seed)
    return Map(model.fit_transform(X), model, {} if kernel == "cosine" else {"gamma": gamma})


def _mds(X: np.ndarray, seed: int) -> Map:
    return Map(mds(X, seed))


def _isomap(X: np.ndarray, seed: int, neighbours: int) -> Map:
    model = Isomap(n_neighbors=min(neighbours, len(X) - 1), neighbors_algorithm="brute", path_method="D")
    np.random.seed(seed)  # it takes no seed of its own
    return _from_graph(model, X, "They were joined at their closest rows")


def _lle(X: np.ndarray, seed: int, neighbours: int, method: str) -> Map:
    model = LocallyLinearEmbedding(
        n_neighbors=min(neighbours, len(X) - 1), method=method, neighbors_algorithm="brute", random_state=seed
    )
    consequence = "LLE shrinks such pieces to points or lines"
    try:
        return _from_graph(model, X, consequence)
    except ValueError:  # the sparse solver gives up on a singular matrix
        return _from_graph(model.set_params(eigen_solver="dense"), X, consequence)


def _from_graph(model: Any, X: np.ndarray, consequence: str) -> Map:
    points = model.fit_transform(X)
    pieces = connected_components(model.nbrs_.kneighbors_graph(), directed=False)[0]
    note = (
        f"the links between neighbours leave the rows in {pieces} separate pieces. {consequence}, "
        "so the gaps between them say little. More neighbours may connect them."
    )
    return Map(points, model, {"neighbours": model.n_neighbors}, [note] if pieces > 1 else [])


def _tsne(X: np.ndarray, seed: int, perplexity: float) -> Map:
    used = min(perplexity, largest_perplexity(len(X)))
    return Map(tsne(X, used, seed), used={"perplexity": used})


def _umap(X: np.ndarray, seed: int, neighbours: int, min_dist: float) -> Map:
    try:
        from umap import UMAP
    except ImportError:
        raise Unsuitable("UMAP is not installed. Add it with: pip install umap-learn") from None
    used = min(neighbours, len(X) - 1)
    model = UMAP(n_neighbors=used, min_dist=min_dist, init="pca", random_state=seed, n_jobs=1)
    return Map(model.fit_transform(X / X.std()).astype(float), used={"neighbours": used})


def _neighbours(default: int) -> Param:
    return Param("neighbours", "Neighbours", default, 2, 200, search=(5, default, 40))


METHODS: dict[str, Model] = by_id(
    Model(
        "pca",
        "PCA",
        "Looks at the rows from the angle at which they vary most.",
        _pca,
        can=("new_rows", "loadings"),
    ),
    Model(
        "kernel_pca",
        "Kernel PCA",
        "PCA on how alike the rows are, which lets it bend.",
        _kernel_pca,
        (
            Param("kernel", "Kernel", "rbf", choices=("rbf", "poly", "cosine")),
            Param("gamma", "Gamma (higher is more local)", None, 1e-12, 1000.0),
        ),
        can=("new_rows",),
        cost=3,
        row_limit=ALL_PAIRS_ROWS,
    ),
    Model(
        "mds",
        "MDS",
        "Keeps the distance between every two rows as well as a flat map can.",
        _mds,
        cost=6,
        row_limit=ALL_PAIRS_ROWS,
    ),
    Model(
        "isomap",
        "Isomap",
        "Measures distances from neighbour to neighbour, which unrolls curved sheets.",
        _isomap,
        (_neighbours(10),),
        can=("new_rows", "neighbour_graph"),
        cost=5,
        row_limit=ALL_PAIRS_ROWS,
    ),
    Model(
        "lle",
        "LLE",
        "Keeps how each row lies among its neighbours, which unrolls curved sheets.",
        _lle,
        (_neighbours(12), Param("method", "Variant", "standard", choices=("standard", "modified"))),
        can=("new_rows", "neighbour_graph"),
        cost=4,
        row_limit=ALL_PAIRS_ROWS,
    ),
    Model(
        "tsne",
        "t-SNE",
        "Keeps neighbours together and parts groups. Sizes of groups and gaps between them mean little.",
        _tsne,
        (Param("perplexity", "Perplexity", 30.0, 1.0, 500.0, search=(5, 30, 100)),),
        cost=2,
        can=("new_rows", "among_neighbours", "neighbour_graph"),
        row_limit=250_000,
    ),
    Model(
        "umap",
        "UMAP",
        "Like t-SNE, with tighter groups. It is an optional extra, and slow to start.",
        _umap,
        (_neighbours(15), Param("min_dist", "Smallest gap on the map", 0.1, 0.0, 1.0)),
        default=False,
        cost=20,
        can=("neighbour_graph",),
        row_limit=10_000,
    ),
)


def largest_setting(param: Param, rows: int) -> int:
    """Among this many different rows, all larger numbers of neighbours or perplexities give one map."""
    return max(rows - 1 if param.whole else int(largest_perplexity(rows)), int(param.low))


SWEPT = {id: param for id, method in METHODS.items() for param in method.params if param.search}
