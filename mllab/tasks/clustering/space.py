"""Rows to be clustered, with the starting points that the models share."""

from functools import cached_property

import numpy as np
from scipy.cluster import hierarchy
from sklearn.cluster import KMeans


class Space:
    """`floors` are the least variance that a Gaussian component may have in each column."""

    def __init__(self, X: np.ndarray, floors: np.ndarray, seed: int) -> None:
        self.X, self.floors, self.seed = X, floors, seed
        self._trees: dict[str, np.ndarray] = {}
        self._kmeans: dict[tuple[int, int], KMeans] = {}

    @cached_property
    def distinct(self) -> tuple[Space, np.ndarray]:
        """The different rows, and which of them each row is."""
        rows, which = np.unique(self.X, axis=0, return_inverse=True)
        return Space(rows, self.floors, self.seed), which

    def tree(self, linkage: str) -> np.ndarray:
        if linkage not in self._trees:
            self._trees[linkage] = hierarchy.linkage(self.X, linkage)
        return self._trees[linkage]

    def branches(self, k: int, linkage: str = "ward") -> np.ndarray:
        tree = self.tree(linkage).copy()
        tree[:, 2] = np.arange(len(tree))  # merges of equal height must still be undone one by one
        return hierarchy.fcluster(tree, k, "maxclust") - 1

    def centres(self, labels: np.ndarray) -> np.ndarray:
        member = labels == np.unique(labels)[:, None]
        return member @ self.X / member.sum(axis=1, keepdims=True)

    def kmeans(self, k: int, starts: int) -> KMeans:
        """The best of a start from Ward's tree (Milligan, 1980) and some random ones.

        Among dozens of clusters, random starts nearly always put two centres in one and none in another.
        """
        if (k, starts) not in self._kmeans:
            fits = [KMeans(k, init=self.centres(self.branches(k)), n_init=1).fit(self.X)]
            if starts:
                fits.append(KMeans(k, n_init=starts, random_state=self.seed).fit(self.X))
            self._kmeans[k, starts] = min(fits, key=lambda fit: fit.inertia_)
        return self._kmeans[k, starts]
