"""The rows to cluster, and what every model's trial needs to know about them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import euclidean_distances

from mllab.core.notes import Note
from mllab.core.sampling import sample_rows
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Unsuitable
from mllab.core.wording import counted
from mllab.estimators.rounding import resolution, unrounded
from mllab.estimators.scaling import ColumnScaler
from mllab.estimators.tsne import tsne
from mllab.tasks.clustering.gaps import FEWEST_MEMBERS, Landscape
from mllab.tasks.clustering.models import SAMPLE
from mllab.tasks.clustering.space import Space
from mllab.tasks.matrix import MatrixProblem, calendar_parts, pose_matrix
from mllab.tasks.plane import Plane, plane
from mllab.tasks.row_names import wild_values

USUAL_MOST_K, MOST_K = 10, 64
JUDGED = 2000  # rows between which every distance is kept
RESAMPLES, RESAMPLED_SHARE, RESAMPLED_ROWS = 5, 0.8, 1000  # the share is that of Ben-Hur and others (2002)
MOST_SET_ASIDE = 0.02  # of the rows; more wild rows than this are a tail
LEVEL_BLUR = 0.6  # of the step between levels. Beyond a half, two blurred levels have a single mode
FAINT_LEVELS = 0.2  # of the variance. Blurring levels that hold less adds more luck than they add evidence
LEAST_VARIANCE = 1e-3  # of a typical column's, for a Gaussian component
FEWEST_MAPPED = 5
KEPT_VARIANCE = 0.9
MOST_AXES = 50
WIDEST = 40  # gaps are sought among this many principal components


@dataclass(frozen=True, eq=False)
class ClusteringProblem(MatrixProblem):
    """What is cached here is worked out once in each worker, for all the models that it fits."""

    @cached_property
    def set_aside(self) -> np.ndarray:
        """Marks the rows with a wild value, unless they are too many to be mistakes."""
        aside = np.isin(self.rows, list(self.wild))
        few = aside.sum() <= max(MOST_SET_ASIDE * len(aside), 2) and np.ptp(self.X[~aside], axis=0).any()
        return aside & few

    @cached_property
    def sample(self) -> np.ndarray:
        """In the order of their values, so that sorting a table cannot settle a near tie another way."""
        kept = np.flatnonzero(~self.set_aside)
        rows = kept[sample_rows(len(kept), SAMPLE, self.study.seed)]
        return rows[np.lexsort(self.X[rows].T)]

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
    def plane(self) -> Plane:
        return plane(self.X[self.sample], self.encoder.numbers)

    @cached_property
    def tsne_map(self) -> np.ndarray:
        first, which = self.distinct
        if len(first) < FEWEST_MAPPED:
            raise Unsuitable(f"t-SNE needs at least {FEWEST_MAPPED} different rows.")
        order = first.argsort()
        return tsne(self.X[self.sample[first[order]]], seed=self.study.seed)[order.argsort()][which]

    @cached_property
    def space(self) -> Space:
        """The sample, as the models see it. Random starts are fixed, or the seed would settle near ties."""
        rows, embedding = self.X[self.sample], self.study.settings["embedding"]
        if embedding == "none":
            # A value rounded to a step varies by a twelfth of its square (Sheppard's correction).
            floors = np.median(self._steps, axis=0) ** 2 / 12
            floors[self._levels] = (LEVEL_BLUR * np.ptp(rows[:, self._levels], axis=0)) ** 2
        else:
            rows = self.tsne_map if embedding == "tsne" else self.pca.transform(rows)
            floors = np.zeros(rows.shape[1])
        variances = rows.var(axis=0)
        return Space(rows, floors + LEAST_VARIANCE * np.median(variances[variances > 0]), 0)

    @cached_property
    def resamples(self) -> list[tuple[np.ndarray, Space]]:
        """Random parts of the sample, as positions in it and as rows. They are the same for every seed."""
        whole, rng = self.space, np.random.default_rng(0)
        size = min(round(RESAMPLED_SHARE * len(whole.X)), RESAMPLED_ROWS)
        parts = [rng.permutation(len(whole.X))[:size] for _ in range(RESAMPLES)]
        return [(rows, Space(whole.X[rows], whole.floors, n)) for n, rows in enumerate(parts, 1)]

    @cached_property
    def many(self) -> int | None:
        """The k beyond the usual ones at which k-means is tidiest, unless that is at either end."""
        most = min(MOST_K, len(self.distinct[0]) // 2, len(self.sample) // FEWEST_MEMBERS)
        if most <= USUAL_MOST_K:
            return None
        scores = {}
        for k in range(USUAL_MOST_K, most + 1):
            # The simplified silhouette (Hruschka and others, 2004) needs only distances to the centres.
            own, other = np.sort(self.space.kmeans(k, 0).transform(self.space.X), axis=1)[:, :2].T
            scores[k] = np.mean(1 - own / other.clip(1e-300))
        best = max(scores, key=scores.__getitem__)
        return best if USUAL_MOST_K < best < most else None

    @cached_property
    def shown(self) -> np.ndarray:
        """Positions in the sample of the rows that are drawn, in the table's order."""
        return self.sample.argsort()[sample_rows(len(self.sample), JUDGED, self.study.seed)]

    @cached_property
    def judged(self) -> np.ndarray:
        """The same rows, which also look for gaps, in the sample's order."""
        return np.sort(self.shown)

    @cached_property
    def distances(self) -> np.ndarray:
        rows = self.X[self.sample[self.judged]]
        return euclidean_distances(rows - rows.mean(axis=0))

    @cached_property
    def landscape(self) -> Landscape:
        """In the table's own columns, since t-SNE tears gaps in smooth data.

        The gaps between rounded values, or between the levels of one category, are blurred away.
        Faint levels are left out, and of a date only its place in time counts, since the
        calendar has gaps of its own.
        """
        rows, rng = self.X[self.sample[self.judged]], np.random.default_rng(0)
        steps, levels = self._steps.copy(), self._levels
        steps[:, levels] = 0
        rows = unrounded(rows, steps[self.judged], rng)
        rows[:, levels] += rng.normal(0, LEVEL_BLUR, rows[:, levels].shape) * np.ptp(rows[:, levels], axis=0)
        unused = calendar_parts(self.encoder)
        variances = self.X[self.sample].var(axis=0)
        if variances[levels].sum() < FAINT_LEVELS * variances.sum():
            unused = np.union1d(unused, np.flatnonzero(levels))
        rows = np.delete(rows, unused, axis=1)
        if rows.shape[1] > WIDEST:
            rows = PCA(min(WIDEST, len(rows)), random_state=0).fit_transform(rows)
        return Landscape(rows)

    @cached_property
    def _levels(self) -> np.ndarray:
        """Which prepared columns stand for levels of a category."""
        levels = np.zeros(self.X.shape[1], bool)
        levels[self.preparer.output_indices_.get("levels", slice(0))] = True
        if isinstance(self.scaler, ColumnScaler):
            levels[: self.scaler.n_features_in_] = self.scaler.minor_
        return levels

    @cached_property
    def _steps(self) -> np.ndarray:
        """How finely each cell of the sample was measured. On a log scale, small values are the coarsest."""
        rows = self.X[self.sample]
        steps = np.tile(resolution(rows) * (np.ptp(rows, axis=0) > 0), (len(rows), 1))
        for column in np.flatnonzero(getattr(self.scaler, "logged_", [])):
            values, which = np.unique(rows[:, column], return_inverse=True)
            if len(values) > 1:
                own = self.scaler.inverse_transform(rows[:, : self.scaler.n_features_in_])
                step, moved = resolution(own[:, [column]])[0], own.copy()
                moved[:, column] += step
                steps[:, column] = self.scaler.transform(moved)[:, column] - values[which]
        return steps

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__}


def pose_clustering(table: Table, study: Study, key: str) -> ClusteringProblem:
    problem = ClusteringProblem(**vars(pose_matrix(table, study, key, donors=True)))
    if problem.wild:
        rows, values = counted(len(problem.wild), "row"), wild_values(table, problem.wild)
        if problem.set_aside.any():
            text = f"Set aside as cluster -1, for a value far beyond all others: {rows}. Check {values}."
        else:
            text = f"Values far beyond all others count as merely extreme, in {rows}: {values}."
        return replace(problem, notes=[*problem.notes, Note(text, "caveat", reveals_rows=True)])
    return problem
