"""Choosing a model's number of clusters, by the same score that then ranks the models."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from sklearn.metrics import adjusted_rand_score

from mllab.core.study import Entry
from mllab.core.trial import Unsuitable
from mllab.tasks.clustering.agreement import noise_apart
from mllab.tasks.clustering.gaps import NOISE, Gaps, large_enough
from mllab.tasks.clustering.models import MODELS, Cut, Cutter
from mllab.tasks.clustering.problem import MOST_K, USUAL_MOST_K, ClusteringProblem
from mllab.tasks.clustering.space import Space

DISSOLVED, STABLE = 0.5, 0.8  # after Hennig's bounds for a cluster that has dissolved, and for a stable one
GAP_WEIGHT = 0.7  # enough that rings, whose silhouette is near 0, beat the tidy pieces they can be cut into
BALANCED = 0.45  # the share of pairs that two clusters of 2 to 1 part. Splitting off a few rows is less use
SMALLEST_SHARES = (0.01, 0.04, 0.12)  # of the rows, tried as HDBSCAN's smallest cluster
FEWEST_DISTINCT = 4


@dataclass(eq=False)
class Candidate:
    setting: int
    cut: Cut
    gaps: Gaps
    silhouette: float
    tidiness: float  # the silhouette, less for noise and for lopsided clusters
    usable: float  # the share of its clusters that are not tiny
    stability: float | None = None  # measured only while it could win

    @property
    def count(self) -> int:
        return len(set(self.cut.labels.tolist()) - {NOISE})

    @property
    def quality(self) -> float:
        quality = (GAP_WEIGHT * self.gaps.separation + (1 - GAP_WEIGHT) * self.tidiness) * self.usable
        if self.stability is not None and self.stability < STABLE:
            quality *= float(np.interp(self.stability, [0, DISSOLVED, STABLE], [0, 0.1, 1]))
        return float(max(quality, 0))


def cutter(space: Space, entry: Entry) -> Cutter:
    model = MODELS[entry.model]
    if "neighbour_graph" not in model.can:
        return model.build(space, **entry.params)
    # Copies of a row would be each other's only neighbours, and every such heap an island.
    distinct, which = space.distinct
    if len(distinct.X) < FEWEST_DISTINCT:
        raise Unsuitable(f"It needs at least {FEWEST_DISTINCT} different rows.")
    cut = model.build(distinct, **entry.params)
    return lambda setting: Cut(cut(min(setting, len(distinct.X) - 1)).labels[which])


def search(problem: ClusteringProblem, entry: Entry, k: int | None) -> tuple[Candidate, list[Candidate]]:
    """The best candidate, and all that were tried. With `k`, the number of clusters is given."""
    cut, rows, stability = cutter(problem.space, entry), len(problem.distinct[0]), _stability(problem, entry)

    def candidate(setting: int) -> Candidate:
        return _judged(problem, setting, cut(setting), k is not None)

    def best(among: list[Candidate]) -> Candidate:
        while (first := max(among, key=lambda one: one.quality)).stability is None:
            first.stability = stability(first)
        return first

    if "own_k" in MODELS[entry.model].can:
        tried = [candidate(size) for size in _smallest_sizes(problem, entry.params["smallest"])]
        if not (found := [one for one in tried if one.count > 1]):
            raise Unsuitable("It found no dense regions apart from one another.")
        return best([one for one in found if one.count == k] or found), tried
    if k is not None:
        only = candidate(min(k, rows))
        only.gaps = replace(only.gaps, real=only.gaps.real or only.gaps.if_all_real > 0)
        return best([only]), [only]
    most = max(2, min(MOST_K, rows // 2, max(len(problem.sample) // 5, 3)))
    settings = {*range(2, min(USUAL_MOST_K, most) + 1), min(problem.many or 2, most)}
    by_k = {setting: candidate(setting) for setting in sorted(settings)}
    while True:
        # More segments of one cloud than the usual few would be of no use to anyone.
        tried = [one for one in _peaks_credited(by_k) if one.setting <= USUAL_MOST_K or one.gaps.real]
        first = best(tried)
        by_k[first.setting].stability = first.stability
        beside = [n for n in (first.setting - 1, first.setting + 1) if 2 <= n <= most and n not in by_k]
        if not beside or not first.gaps.real:
            return first, tried
        by_k |= {setting: candidate(setting) for setting in beside}


def _peaks_credited(by_k: dict[int, Candidate]) -> list[Candidate]:
    """Where the silhouette peaks and most borders are attested, two kinds of evidence agree, and all count.

    Groups that touch have a few borders with no dip, which would otherwise outweigh the many that have one.
    """
    tried = dict(sorted(by_k.items()))
    for least in (2, USUAL_MOST_K):  # dozens of clusters may lie in a few far tidier bunches
        if among := [one for one in tried.values() if one.setting >= least]:
            peak = max(among, key=lambda one: one.tidiness)
            if peak.setting > least and peak.gaps.if_all_real:
                tried[peak.setting] = replace(
                    peak, gaps=replace(peak.gaps, separation=peak.gaps.if_all_real, real=True)
                )
    return list(tried.values())


def _smallest_sizes(problem: ClusteringProblem, given: int | None) -> list[int]:
    rows = len(problem.distinct[0])
    sizes = [max(5, round(rows * share)) for share in SMALLEST_SHARES]
    if given:
        sizes = [max(2, round(given * len(problem.sample) / len(problem.X)))]
    return sorted({min(size, max(rows // 2, 2)) for size in sizes})


def _judged(problem: ClusteringProblem, setting: int, cut: Cut, k_is_given: bool) -> Candidate:
    labels = cut.labels[problem.judged]
    gaps, widths = problem.landscape.judge(labels, k_is_given), silhouettes(problem.distances, labels)
    if np.isnan(widths).all():
        return Candidate(setting, cut, gaps, np.nan, 0.0, 0.0)
    sizes = np.unique(labels[labels != NOISE], return_counts=True)[1]
    parted = 1 - ((sizes / sizes.sum()) ** 2).sum()
    tidiness = np.nan_to_num(widths).mean() * min(parted / BALANCED, 1)  # a noise row earns nothing
    usable = max(large_enough(sizes, len(labels)).sum(), 1) / len(sizes)
    return Candidate(setting, cut, gaps, float(np.nanmean(widths)), tidiness, usable)


def silhouettes(distances: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's; NaN for noise, and for all rows unless there are several clusters."""
    placed, widths = labels != NOISE, np.full(len(labels), np.nan)
    kinds, own, sizes = np.unique(labels[placed], return_inverse=True, return_counts=True)
    if 1 < len(kinds) < placed.sum():
        # One matrix product is several times faster than scikit-learn's sums row by row.
        means = (distances @ (labels[:, None] == kinds).astype(float))[placed] / sizes
        cells = range(len(own)), own
        within = means[cells] * sizes[own] / (sizes[own] - 1).clip(1)
        means[cells] = np.inf
        nearest = means.min(axis=1)
        widths[placed] = np.where(
            sizes[own] > 1, (nearest - within) / np.maximum(nearest, within).clip(1e-300), 0
        )
    return widths


def _stability(problem: ClusteringProblem, entry: Entry) -> Callable[[Candidate], float]:
    """How well clusterings of random parts of the rows agree with that of them all."""

    @cache
    def cutters() -> list[Cutter]:
        return [cutter(part, entry) for _, part in problem.resamples]

    def stability(whole: Candidate) -> float:
        parts, setting = [rows for rows, _ in problem.resamples], whole.setting
        if "own_k" in MODELS[entry.model].can:
            setting = max(2, round(setting * len(parts[0]) / len(problem.sample)))
        if min(len(np.unique(problem.distinct[1][rows])) for rows in parts) < max(FEWEST_DISTINCT, setting):
            return np.nan
        agreement = [
            adjusted_rand_score(noise_apart(cut(setting).labels), noise_apart(whole.cut.labels[rows]))
            for rows, cut in zip(parts, cutters(), strict=True)
        ]
        return float(np.mean(agreement))

    return stability
