"""The trials: giving every row a cluster, and scoring the result."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import davies_bouldin_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from mllab.core.sampling import sample_rows
from mllab.core.study import Entry
from mllab.estimators.clusterer import Clusterer
from mllab.tasks.clustering import on_map
from mllab.tasks.clustering.choosing import Candidate, cutter, search
from mllab.tasks.clustering.gaps import NOISE
from mllab.tasks.clustering.models import MIXTURE_ROWS, Cut
from mllab.tasks.clustering.problem import ClusteringProblem


def _rounded(quality: float) -> float:
    """To two digits. A finer difference is a few rows on a border, and the simpler model should win."""
    return float(f"{quality:.2g}")


def _clusterer(problem: ClusteringProblem, cut: Cut, setting: int) -> tuple[Clusterer, np.ndarray]:
    """A rule for any row, and the cluster of each in the table. Cluster 0 is the largest."""
    X, embedding, rule = problem.X, problem.study.settings["embedding"], cut.rule
    kept = np.flatnonzero(~problem.set_aside)
    sampled = len(kept) > len(problem.sample)
    if rule is None or embedding == "tsne":
        rule = KNeighborsClassifier(1, algorithm="brute").fit(X[problem.sample], cut.labels)
        labels = rule.predict(X) if sampled else np.zeros(len(X), int)
        labels[problem.sample] = cut.labels
    else:
        space = problem.pca.transform(X) if embedding == "pca" else X
        if sampled and isinstance(rule, GaussianMixture):
            rule.set_params(warm_start=True, max_iter=20).fit(
                space[kept[sample_rows(len(kept), MIXTURE_ROWS, problem.study.seed)]]
            )
        elif sampled:
            rule = clone(rule).set_params(init=rule.cluster_centers_, n_init=1).fit(space[kept])
        labels = rule.predict(space)
        rule = make_pipeline(problem.pca, rule) if embedding == "pca" else rule
    labels[problem.set_aside] = NOISE
    sizes = np.bincount(labels[labels != NOISE], minlength=setting if cut.rule else 0)
    numbers = np.append(np.argsort(np.argsort(-sizes, kind="stable")), NOISE)
    fences = None
    if problem.set_aside.any():  # a wild value is clipped to its fence, give or take rounding
        fences = problem.scaler.transform(problem.scaler.fences_) + np.array([[1e-9], [-1e-9]])
    return Clusterer(rule, numbers, fences), numbers[labels]


def _curves(problem: ClusteringProblem, tried: list[Candidate]) -> dict[str, list[float | None]]:
    X = problem.space.X

    def inertia(labels: np.ndarray) -> float:
        return sum(
            X[labels == own].var(axis=0).sum() * (labels == own).sum() for own in set(labels) - {NOISE}
        )

    curves: dict[str, list[float]] = {
        "tried": [one.setting for one in tried],
        "quality": [_rounded(one.quality) for one in tried],
        "separation": [one.gaps.separation for one in tried],
        "silhouette": [one.silhouette for one in tried],
        "inertia": [inertia(one.cut.labels) for one in tried],
    }
    if isinstance(tried[0].cut.rule, GaussianMixture):
        curves["bic"] = [one.cut.rule.bic(X) for one in tried]
    return {name: [None if np.isnan(v) else float(v) for v in values] for name, values in curves.items()}


def cluster(problem: ClusteringProblem, entry: Entry, k: int | None = None) -> dict[str, Any]:
    """With `k`, that many clusters in place of the study's choice."""
    chosen, tried = search(problem, entry, k or problem.study.settings["k"])
    values = {"setting": chosen.setting, "curves": _curves(problem, tried)}
    values |= {"groups": chosen.gaps.groups, "apart": chosen.gaps.apart}
    values["found_gap"] = any(one.gaps.real for one in tried)
    clusterer, labels = _clusterer(problem, chosen.cut, chosen.setting)
    placed = labels != NOISE
    several = 1 < labels.max() + 1 < placed.sum()
    scores = {
        "quality": _rounded(chosen.quality),
        "separation": chosen.gaps.separation,
        "silhouette": chosen.silhouette,
        "davies_bouldin": davies_bouldin_score(problem.X[placed], labels[placed]) if several else np.nan,
        "stability": np.nan if chosen.stability is None else chosen.stability,
    }
    values["scores"] = {name: float(score) for name, score in scores.items() if np.isfinite(score)}
    if isinstance(chosen.cut.rule, GaussianMixture):
        values |= on_map.components(problem, chosen.cut.rule, clusterer)
    if problem.study.settings["embedding"] == "tsne":
        values |= on_map.tsne_map(problem, entry)
    return values | {"labels": labels.astype(np.int16)}


def fitted(problem: ClusteringProblem, entry: Entry, setting: int) -> dict[str, Any]:
    """The same fit again, at the setting that was chosen."""
    cut = cutter(problem.space, entry)(setting)
    clusterer = _clusterer(problem, cut, setting)[0]
    if not isinstance(cut.rule, GaussianMixture):
        return {"clusterer": clusterer}
    if problem.study.settings["embedding"] == "tsne":
        # As with clusters, a row takes after its nearest on the map.
        nearest = clusterer.rule.kneighbors(problem.X, return_distance=False)[:, 0]
        chances = cut.rule.predict_proba(problem.space.X)[nearest]
    else:
        chances = clusterer.rule.predict_proba(problem.X)
    return {"clusterer": clusterer, "chances": chances[:, clusterer.numbers[:-1].argsort()]}


def tree(problem: ClusteringProblem, entry: Entry, linkage: str) -> dict[str, Any]:
    """The merges of the sample's rows, as SciPy writes them."""
    return {"merges": problem.space.tree(linkage)}
