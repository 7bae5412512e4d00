"""The trials: choosing k, giving every row a cluster, and scoring the result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score, davies_bouldin_score, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from mllab.core.study import Entry
from mllab.core.trial import Unsuitable
from mllab.estimators.clusterer import Clusterer
from mllab.tasks.clustering import views
from mllab.tasks.clustering.agreement import noise_apart
from mllab.tasks.clustering.gaps import NOISE, Gaps
from mllab.tasks.clustering.models import MIXTURE_ROWS, MODELS, SAMPLE, Cut, Cutter
from mllab.tasks.clustering.problem import ClusteringProblem
from mllab.tasks.matrix import sample_rows

USUAL_MOST_K, MOST_K = 10, 40
RESAMPLES, RESAMPLED_ROWS = 5, 1000


@dataclass(frozen=True, eq=False)
class Candidate:
    setting: int
    cut: Cut
    gaps: Gaps
    silhouette: float

    @property
    def count(self) -> int:
        return len(set(self.cut.labels.tolist()) - {NOISE})


def _cutter(
    problem: ClusteringProblem, entry: Entry, rows: np.ndarray | slice = slice(None), shift: int = 0
) -> Cutter:
    model, X = MODELS[entry.model], problem.space[rows]
    if "neighbour_graph" not in model.can:
        return model.build(X, problem.study.seed + shift, **entry.params)
    # Copies of a row would be each other's only neighbours, and every such heap an island.
    distinct, which = np.unique(X, axis=0, return_inverse=True)
    if len(distinct) < 4:
        raise Unsuitable("It needs at least 4 different rows.")
    cut = model.build(distinct, problem.study.seed + shift, **entry.params)
    return lambda setting: Cut(cut(min(setting, len(distinct) - 1)).labels[which])


def _search(problem: ClusteringProblem, entry: Entry) -> tuple[Candidate, list[Candidate]]:
    cutter, given, rows = _cutter(problem, entry), problem.study.settings["k"], len(problem.distinct[0])

    def candidate(setting: int) -> Candidate:
        cut = cutter(setting)
        labels, landscape = cut.labels[problem.judged], problem.landscape
        return Candidate(
            setting, cut, landscape.judge(labels, bool(given)), _silhouette(problem.distances, labels)
        )

    if "own_k" in MODELS[entry.model].can:
        own = entry.params["smallest"]
        usual = [max(5, round(rows * share)) for share in (0.01, 0.04, 0.12)]
        sizes = [max(2, round(own * len(problem.sample) / len(problem.X)))] if own else usual
        tried = [candidate(size) for size in sorted({min(size, max(rows // 2, 2)) for size in sizes})]
        if not (found := [one for one in tried if one.count > 1]):
            raise Unsuitable("It found no dense regions apart from one another.")
        return _best([one for one in found if one.count == given] or found), tried
    if given:
        tried = [candidate(min(given, rows))]
        return tried[0], tried
    tried = [candidate(2)]
    for k in range(3, min(MOST_K, rows // 2, max(len(problem.sample) // 5, 3)) + 1):
        best = _best(tried)
        if k > USUAL_MOST_K and (best.gaps.separation <= 0 or k > best.setting + 3):
            break
        tried.append(candidate(k))
    return _best(tried), tried


def _best(tried: list[Candidate]) -> Candidate:
    """With no real gap at any setting, the tidiest way to cut the cloud."""
    if parted := [one for one in tried if one.gaps.separation > 0]:
        return max(parted, key=lambda one: one.gaps.separation)
    return max(tried, key=lambda one: np.nan_to_num(one.silhouette, nan=-1))


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    placed = labels != NOISE
    if not 1 < len(np.unique(labels[placed])) < placed.sum():
        return np.nan
    among = distances if placed.all() else distances[np.ix_(placed, placed)]
    return float(silhouette_score(among, labels[placed], metric="precomputed"))


def _clusterer(problem: ClusteringProblem, cut: Cut, setting: int) -> tuple[Clusterer, np.ndarray]:
    """A rule for any row, and the cluster of each in the table. Cluster 0 is the largest."""
    X, embedding, rule = problem.X, problem.study.settings["embedding"], cut.rule
    if rule is None or embedding == "tsne":
        rule = KNeighborsClassifier(1, algorithm="brute").fit(X[problem.sample], cut.labels)
        labels = rule.predict(X) if len(X) > SAMPLE else cut.labels
        labels[problem.sample] = cut.labels
    else:
        space = problem.pca.transform(X) if embedding == "pca" else X
        if len(X) > SAMPLE and isinstance(rule, GaussianMixture):
            rule.set_params(warm_start=True, max_iter=20).fit(
                space[sample_rows(len(X), MIXTURE_ROWS, problem.study.seed)]
            )
        elif len(X) > SAMPLE:
            rule = clone(rule).set_params(init=rule.cluster_centers_, n_init=1).fit(space)
        labels = rule.predict(space)
        rule = make_pipeline(problem.pca, rule) if embedding == "pca" else rule
    sizes = np.bincount(labels[labels != NOISE], minlength=setting if cut.rule else 0)
    numbers = np.append(np.argsort(np.argsort(-sizes, kind="stable")), NOISE)
    return Clusterer(rule, numbers), numbers[labels]


def _stability(problem: ClusteringProblem, entry: Entry, chosen: Candidate) -> float:
    """How well clusterings of random parts of the rows agree with that of them all."""
    total, rng, agreement = len(problem.sample), np.random.default_rng(problem.study.seed), []
    size = min(round(0.8 * total), RESAMPLED_ROWS)
    for shift in range(1, RESAMPLES + 1):
        rows = rng.permutation(total)[:size]
        setting = (
            max(2, round(chosen.setting * size / total))
            if "own_k" in MODELS[entry.model].can
            else chosen.setting
        )
        if len(np.unique(problem.distinct[1][rows])) < max(4, setting):
            return np.nan
        found = _cutter(problem, entry, rows, shift)(setting).labels
        agreement.append(adjusted_rand_score(noise_apart(found), noise_apart(chosen.cut.labels[rows])))
    return float(np.mean(agreement))


def _curves(problem: ClusteringProblem, tried: list[Candidate]) -> dict[str, list[float | None]]:
    X = problem.space

    def inertia(labels: np.ndarray) -> float:
        return sum(
            X[labels == own].var(axis=0).sum() * (labels == own).sum() for own in set(labels) - {NOISE}
        )

    curves: dict[str, list[float]] = {
        "tried": [one.setting for one in tried],
        "separation": [one.gaps.separation for one in tried],
        "silhouette": [one.silhouette for one in tried],
        "inertia": [inertia(one.cut.labels) for one in tried],
    }
    if isinstance(tried[0].cut.rule, GaussianMixture):
        curves["bic"] = [one.cut.rule.bic(X) for one in tried]
    return {name: [None if np.isnan(v) else float(v) for v in values] for name, values in curves.items()}


def cluster(problem: ClusteringProblem, entry: Entry) -> dict[str, Any]:
    chosen, tried = _search(problem, entry)
    values = {"setting": chosen.setting, "curves": _curves(problem, tried), "groups": chosen.gaps.groups}
    values["found_gap"] = any(one.gaps.real for one in tried)
    clusterer, labels = _clusterer(problem, chosen.cut, chosen.setting)
    placed = labels != NOISE
    several = 1 < labels.max() + 1 < placed.sum()
    scores = {
        "separation": max(chosen.gaps.separation, 0),
        "silhouette": _silhouette(problem.distances, labels[problem.sample[problem.judged]]),
        "davies_bouldin": davies_bouldin_score(problem.X[placed], labels[placed]) if several else np.nan,
        "stability": _stability(problem, entry, chosen),
    }
    values["scores"] = {name: float(score) for name, score in scores.items() if np.isfinite(score)}
    if isinstance(chosen.cut.rule, GaussianMixture):
        values |= views.bells(problem, chosen.cut.rule, clusterer)
    if problem.study.settings["embedding"] == "tsne":
        values |= views.tsne_map(problem, entry)
    return values | {"labels": labels.astype(np.int16)}


def fitted(problem: ClusteringProblem, entry: Entry, setting: int) -> dict[str, Any]:
    """The same fit again, at the setting that was chosen."""
    cut = _cutter(problem, entry)(setting)
    clusterer = _clusterer(problem, cut, setting)[0]
    if not isinstance(cut.rule, GaussianMixture):
        return {"clusterer": clusterer}
    if (
        problem.study.settings["embedding"] == "tsne"
    ):  # as with clusters, a row takes after its nearest on the map
        nearest = clusterer.rule.kneighbors(problem.X, return_distance=False)[:, 0]
        chances = cut.rule.predict_proba(problem.space)[nearest]
    else:
        chances = clusterer.rule.predict_proba(problem.X)
    return {"clusterer": clusterer, "chances": chances[:, clusterer.numbers[:-1].argsort()]}
