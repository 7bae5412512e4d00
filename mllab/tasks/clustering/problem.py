"""The rows to cluster, and what every model's trial needs to know about them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import euclidean_distances

from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Unsuitable
from mllab.estimators.donors import DonorImputer
from mllab.estimators.encoding import DATE_PARTS
from mllab.estimators.rounding import resolution, unrounded
from mllab.estimators.tsne import tsne
from mllab.tasks.clustering.gaps import Landscape
from mllab.tasks.clustering.models import SAMPLE
from mllab.tasks.matrix import MatrixProblem, pose_matrix, sample_rows

JUDGED = 2000
FEWEST_MAPPED = 5
KEPT_VARIANCE = 0.9
MOST_AXES = 50
WIDEST = 40  # gaps are sought among this many principal components


@dataclass(frozen=True, eq=False)
class ClusteringProblem(MatrixProblem):
    """What is cached here is worked out once in each worker, for all the models that it fits."""

    @cached_property
    def sample(self) -> np.ndarray:
        return sample_rows(len(self.X), SAMPLE, self.study.seed)

    @cached_property
    def distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """Positions in the sample of its different rows, and which of those each of its rows is."""
        _, first, which = np.unique(self.X[self.sample], axis=0, return_index=True, return_inverse=True)
        return first, which

    @cached_property
    def pca(self) -> PCA:
        rows, wanted = self.X[self.sample], self.study.settings["components"]
        model = PCA(min(wanted or MOST_AXES, *rows.shape), random_state=self.study.seed).fit(rows)
        if wanted:
            return model
        enough = max(2, 1 + int(np.searchsorted(model.explained_variance_ratio_.cumsum(), KEPT_VARIANCE)))
        return model.set_params(n_components=min(enough, model.n_components_)).fit(rows)

    @cached_property
    def tsne_map(self) -> np.ndarray:
        first, which = self.distinct
        if len(first) < FEWEST_MAPPED:
            raise Unsuitable(f"t-SNE needs at least {FEWEST_MAPPED} different rows.")
        order = first.argsort()
        return tsne(self.X[self.sample[first[order]]], seed=self.study.seed)[order.argsort()][which]

    @cached_property
    def space(self) -> np.ndarray:
        """The sample, as the models see it."""
        rows, embedding = self.X[self.sample], self.study.settings["embedding"]
        return (
            self.tsne_map if embedding == "tsne" else self.pca.transform(rows) if embedding == "pca" else rows
        )

    @cached_property
    def judged(self) -> np.ndarray:
        """Positions in the sample of the rows that look for gaps."""
        return sample_rows(len(self.sample), JUDGED, self.study.seed)

    @cached_property
    def distances(self) -> np.ndarray:
        rows = self.X[self.sample[self.judged]]
        return euclidean_distances(rows - rows.mean(axis=0))

    @cached_property
    def landscape(self) -> Landscape:
        """In the table's own columns, since t-SNE tears gaps in smooth data.

        The gaps between rounded values, or between the levels of one category, are blurred away,
        and of a date only its place in time counts: the calendar has gaps of its own.
        """
        rows, rng = self.X[self.sample[self.judged]], np.random.default_rng(self.study.seed)
        steps = resolution(rows) * (np.ptp(rows, axis=0) > 0)
        levels = self.preparer.output_indices_.get("levels", slice(0))
        steps[levels] = 0
        rows = unrounded(rows, steps, rng)
        rows[:, levels] += rng.normal(0, 0.6, rows[:, levels].shape)
        first, parts = len(self.encoder.numbers), np.arange(len(self.encoder.dates) * len(DATE_PARTS))
        rows = np.delete(rows, first + parts[parts % len(DATE_PARTS) > 0], axis=1)
        if rows.shape[1] > WIDEST:
            rows = PCA(min(WIDEST, len(rows)), random_state=self.study.seed).fit_transform(rows)
        return Landscape(rows)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}


def pose_clustering(table: Table, study: Study, key: str) -> ClusteringProblem:
    problem = ClusteringProblem(**vars(pose_matrix(table, study, key, "The most similar row's value")))
    encoder, steps = problem.encoder, problem.preparer
    if not table.frame[encoder.numbers + encoder.dates].isna().any(axis=None):
        return problem
    steps.set_params(**{"numbers" if study.scaling == "none" else "numbers__simpleimputer": DonorImputer()})
    X = np.ascontiguousarray(steps.fit_transform(encoder.transform(table.frame)), dtype=float)
    return replace(problem, X=X)
