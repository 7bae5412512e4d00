"""Each row's nearest rows, quickly, in tables too large to compare every pair."""

import math

import numpy as np
from scipy.spatial import KDTree
from sklearn.cluster import KMeans
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches

from mllab.estimators.distances import as_asking, as_found

MOST_EXACT_ROWS = 20_000  # comparing every pair takes about a second here
MOST_TREE_COLUMNS = 8  # with more, a k-d tree visits most of its leaves
CELL_ROWS, PROBES = 128, 48  # these find nine in ten of the ten nearest, among 200,000 rows by 20
BATCH_CELLS = 200_000  # searched at once, in 100 MB


def nearest_rows(X: np.ndarray, k: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Squared distances to each row's `k` nearest other rows, and their positions, in no order."""
    if X.shape[1] <= MOST_TREE_COLUMNS:
        return _by_tree(X, k)
    if len(X) > MOST_EXACT_ROWS:
        return _by_cells(X.astype(np.float32), k, seed)
    distances, rows = NearestNeighbors(n_neighbors=k, algorithm="brute").fit(X).kneighbors()
    return (distances**2).astype(np.float32), rows.astype(np.int32)


def _by_tree(X: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    tree, squared, rows = KDTree(X, 32), np.empty((len(X), k), np.float32), np.empty((len(X), k), np.int32)
    for batch in np.array_split(tree.indices, len(X) // 5000 + 1):  # the tree's order suits the cache
        distances, found = tree.query(X[batch], k + 1)
        # Among equal rows, a row's own place need not be the first.
        found = np.where(found == batch[:, None], found[:, :1], found)
        squared[batch], rows[batch] = distances[:, 1:] ** 2, found[:, 1:]
    return squared, rows


def _by_cells(X: np.ndarray, k: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """An inverted file (Sivic and Zisserman, 2003): each row searches the cells whose centres are nearest."""
    members, centres = _cells(X, seed)
    order, probes = members[members >= 0], min(max(PROBES, 4 * k // CELL_ROWS), len(members))
    asking, found_in = as_asking(X), as_found(X)[members]
    found_in[members < 0] = np.append(np.zeros(X.shape[1] + 1), np.finfo(np.float32).max)
    squared, rows = np.empty((len(X), k), np.float32), np.empty((len(X), k), np.int32)
    buffer = np.empty((BATCH_CELLS // probes * probes, CELL_ROWS), np.float32)
    for batch in gen_batches(len(X), len(buffer) // probes):
        own = order[batch]
        asked = asking[own]
        probed = np.argpartition(asked @ as_found(centres).T, probes - 1, axis=1)[:, :probes]
        # One matrix product for each cell, with all the rows that search it.
        slots = np.split(probed.argsort(axis=None, kind="stable"), np.bincount(probed.ravel()).cumsum()[:-1])
        for cell, taken in enumerate(slots):
            if len(taken):
                buffer[taken] = asked[taken // probes] @ found_in[cell].T
        distances = buffer[: probed.size].reshape(len(own), -1)
        for part in gen_batches(len(own), 50):
            best = np.argpartition(distances[part], k, axis=1)[:, : k + 1]
            near = np.take_along_axis(distances[part], best, axis=1).clip(0)
            others = members[np.take_along_axis(probed[part], best // CELL_ROWS, axis=1), best % CELL_ROWS]
            near[others == own[part, None]] = np.inf
            kept = np.argpartition(near, k - 1, axis=1)[:, :k]
            squared[own[part]], rows[own[part]] = (
                np.take_along_axis(v, kept, axis=1) for v in (near, others)
            )
    return squared, rows


def _cells(X: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions in each cell, filled up with -1, and its centre. Large k-means clusters make several."""
    count = len(X) // (2 * CELL_ROWS)
    few = X[np.random.default_rng(seed).permutation(len(X))[: 60 * count]]
    home = KMeans(count, init="random", n_init=1, max_iter=10, random_state=seed).fit(few).predict(X)
    cells = []
    for cluster in np.split(home.argsort(kind="stable"), np.bincount(home).cumsum()[:-1]):
        if len(cluster):
            along = X[cluster, X[cluster].var(axis=0).argmax()]
            cells += np.array_split(cluster[along.argsort()], math.ceil(len(cluster) / CELL_ROWS))
    members = np.array([np.pad(cell, (0, CELL_ROWS - len(cell)), constant_values=-1) for cell in cells])
    return members, np.array([X[cell].mean(axis=0) for cell in cells])
