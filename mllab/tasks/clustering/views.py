"""Where rows and bells lie on a flat map."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

from mllab.core.study import Entry
from mllab.estimators.clusterer import Clusterer
from mllab.tasks.clustering.problem import ClusteringProblem


@dataclass(frozen=True, eq=False)
class Plane:
    axes: np.ndarray  # two directions among the prepared columns
    scale: np.ndarray  # with `shift`, back to the columns' own units where the axes are columns
    shift: np.ndarray
    names: tuple[str, str]
    about: str


def plane(problem: ClusteringProblem) -> Plane:
    """The table's own two columns if it has no more, or else its first two principal components."""
    X, numbers = problem.X[problem.sample], problem.encoder.numbers
    scale, shift = np.ones(2), np.zeros(2)
    if X.shape[1] > 2 or len(numbers) < X.shape[1]:
        axes = PCA(min(2, X.shape[1]), random_state=0).fit(X).components_
        return Plane(
            np.resize(axes, (2, X.shape[1])),
            scale,
            shift,
            ("PC 1", "PC 2"),
            "The first two principal components.",
        )
    if problem.study.scaling != "none":
        ends = problem.preparer.named_transformers_["numbers"][-1].inverse_transform(
            np.eye(2, 1, -1).repeat(len(numbers), 1)
        )
        scale, shift = np.resize(ends[1] - ends[0], 2), np.resize(ends[0], 2)
    names = numbers[0], numbers[-1]
    return Plane(
        np.resize(np.eye(len(numbers)), (2, len(numbers))),
        scale,
        shift,
        names,
        f"{names[0]} across, {names[1]} up.",
    )


def tsne_map(problem: ClusteringProblem, entry: Entry) -> dict[str, Any]:
    return {"map": problem.tsne_map[problem.judged]}


def bells(problem: ClusteringProblem, mixture: GaussianMixture, clusterer: Clusterer) -> dict[str, Any]:
    """A mixture's components on the map, in the order of its clusters, and how sure it is of each row."""
    count, size = mixture.means_.shape
    shapes = mixture.covariances_
    if mixture.covariance_type in ("diag", "spherical"):
        shapes = shapes.reshape(count, 1, -1) * np.eye(size)
    embedding = problem.study.settings["embedding"]
    axes, shift = np.eye(2) if embedding == "tsne" else plane(problem).axes, 0
    if embedding == "pca":
        axes, shift = axes @ problem.pca.components_.T, axes @ problem.pca.mean_
    order = clusterer.numbers[:count].argsort()
    return {
        "means": (mixture.means_ @ axes.T + shift)[order],
        "shapes": np.broadcast_to(axes @ shapes @ axes.T, (count, 2, 2))[order],
        "sure": mixture.predict_proba(problem.space[problem.judged]).max(axis=1).astype(np.float32),
    }
