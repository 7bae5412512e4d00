"""Whether the rows really thin out between clusters.

Any method will cut a smooth cloud into pieces, and silhouette rewards round pieces. So each pair of
clusters is asked another question: are there fewer rows where they meet than inside the sparser one?
Evidence is counted in standard errors. Its thresholds allow for the many clusterings that are tried;
benchmarks/clustering.py measures how often they are right.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import KDTree
from scipy.special import digamma, gammaln
from sklearn.metrics.pairwise import euclidean_distances

NOISE = -1
SURE = 4.1  # enough to say that the table has clusters at all
LIKELY = 2.5  # enough to part two Gaussian-looking clusters of a table that has some
ATTESTED = 3.0  # for most borders at once. Cuts through clouds, rings and moons stay under 2.5
FEWEST_POOLED = 3  # borders; fewer have no majority to speak of
REAL_WORTH = 0.8  # of a pair of rows that a sure gap parts
LIKELY_WORTH = 0.3  # the share of that for a likely gap
EMPTY = 0.1  # of the count inside, as between Gaussians five standard deviations apart
MOST_ALL_PAIRS = 10  # clusters; with more, only neighbours are looked at closely
HINT = 1.2  # a smaller fall is not worth a second look
SHALLOWEST = 0.25  # of the count inside: a lesser fall is no gap, however many rows attest it
FEWEST_MEMBERS = 6  # fewer rows prove nothing, and count with their nearest cluster


@dataclass(frozen=True)
class Gaps:
    separation: float = 0.0
    real: bool = False  # whether the rows thin out between any of the clusters
    groups: int = 1  # into how many parts the sure gaps divide the rows
    apart: int = 1  # and into how many the gaps that are also nearly empty
    if_all_real: float = 0.0  # the separation if every border counted; 0 unless most of them are attested


def large_enough(sizes: np.ndarray, rows: int) -> np.ndarray:
    return sizes >= np.clip(rows // 8, 3, FEWEST_MEMBERS)


class Landscape:
    """How many rows lie near each row, at many scales. It judges any number of clusterings."""

    def __init__(self, X: np.ndarray) -> None:
        self._X, count = X - np.median(X, axis=0), len(X)
        self._distances = distances = euclidean_distances(self._X).astype(np.float32)
        ranks = np.geomspace(min(FEWEST_MEMBERS, max(count // 4, 1)), count // 2, 9).astype(int)
        nearest = np.sort(distances[:: max(1, count // 300)], axis=1)[:, ranks]
        # Radii that suit the usual rows, and some more for sparse clusters beside dense ones.
        wider = np.quantile(nearest[:, 1:5:2], [0.85, 0.96], axis=0)
        self._radii = np.unique(np.append(np.median(nearest, axis=0), wider))
        shell = np.searchsorted(self._radii, distances)
        row, other = np.nonzero(shell < len(self._radii))
        places = shell[row, other] * count + row, other
        self._shells = sparse.csr_array(
            (np.ones(len(row), np.float32), places), (len(self._radii) * count, count)
        )

    def judge(self, labels: np.ndarray, k_is_given: bool = False) -> Gaps:
        kinds, sizes = np.unique(labels[labels != NOISE], return_counts=True)
        enough = large_enough(sizes, len(labels))
        kinds, shares = kinds[enough], sizes[enough] / len(labels)
        if len(kinds) < 2:
            return Gaps()
        # Noise rows stay in the landscape, or leaving them out would itself dig the gap.
        placed = np.flatnonzero(np.isin(labels, kinds))
        if len(placed) < len(labels):
            labels = labels[placed[self._distances[:, placed].argmin(axis=1)]]
        fall, by_likelihood, islands, empty = self._borders(labels[:, None] == kinds)
        sure, borders = (fall >= SURE) | islands, np.maximum(fall, by_likelihood)
        real = _weakest_route(sure | (by_likelihood >= LIKELY))
        if not real[np.triu_indices(len(real), 1)].all():  # among arbitrary borders, some look likely by luck
            real = _weakest_route(sure)
        evidence = _weakest_route(np.maximum(borders, SURE * islands))
        strength = evidence**2 / (evidence**2 + SURE**2)
        # Strength only settles close calls: small clusters have less of it, and are no less real.
        full = REAL_WORTH + (1 - REAL_WORTH) * strength
        earned = full * np.interp(evidence, [LIKELY, SURE], [LIKELY_WORTH, 1])
        worth = np.maximum(earned * real, strength) if k_is_given else np.where(real, earned, -1)
        np.fill_diagonal(worth, 0)
        np.fill_diagonal(full, 0)
        separation, groups = max(float(shares @ worth @ shares), 0), _parts(fall >= SURE)
        return Gaps(
            separation if groups > 1 or k_is_given else 0.0,
            groups > 1 and separation > 0,
            groups,
            _parts(sure & empty),
            float(shares @ full @ shares) if _mostly_attested(borders) else 0.0,
        )

    def _borders(self, member: np.ndarray) -> tuple[np.ndarray, ...]:
        """By pair: evidence from counts and from likelihood, and whether they are islands or far apart."""
        fall, islands, empty = self._in_balls(member)
        by_likelihood, unsettled = np.zeros(fall.shape), (fall < 2 * SURE) | ~empty
        np.fill_diagonal(unsettled, False)
        # Seen from the side, an unbroken arc has a gap too.
        blob = np.array([unsettled[a].any() and _is_blob(self._X[own]) for a, own in enumerate(member.T)])
        unsettled &= blob & blob[:, None]
        # Blobs with a third between them can be joined only through it.
        beyond = unsettled & ~_adjacent(self._X, member) & ((fall >= 2 * SURE) | (len(fall) > MOST_ALL_PAIRS))
        fall[beyond], empty[beyond], unsettled[beyond] = fall[beyond].clip(2 * SURE), True, False
        for a, b in zip(*np.nonzero(np.triu(unsettled)), strict=True):
            along, gain, bare = _along_axis(self._X[member[:, a]], self._X[member[:, b]])
            # Two Gaussians may add one standard error to a dip, and never stand in for one.
            fall[a, b] = fall[b, a] = max(fall[a, b], along, min(along + 1, gain - 1))
            by_likelihood[a, b] = by_likelihood[b, a] = gain
            empty[a, b] = empty[b, a] = empty[a, b] or bare
        return fall, by_likelihood, islands, empty

    def _in_balls(self, member: np.ndarray) -> tuple[np.ndarray, ...]:
        """Counts rows in balls, which follow any shape. Each pair gets the radius that shows most.

        Also says which pairs lie further apart than the smaller is wide, if it is a fair share of the rows,
        and which have next to no row on their border.
        """
        near = (self._shells @ member.astype(np.float32)).reshape(-1, *member.shape).cumsum(axis=0) - member
        # The upper quartile is the count in a cluster's core, where the maximum would be luck.
        inside = np.array([np.quantile(near[:, own, a], 0.75, axis=1) for a, own in enumerate(member.T)])
        # A ball on the border holds as many rows of one cluster as of the other.
        border = np.array(
            [
                2 * np.minimum(near[:, own], near[:, own, a, None]).max(axis=1).T
                for a, own in enumerate(member.T)
            ]
        )
        inside, border = np.minimum(inside[:, None], inside), np.maximum(border, border.swapaxes(0, 1))
        # A chain of rows breaks at one spot by chance far more easily than a long front does.
        within = (
            np.array([self._distances[own].min(axis=0) for own in member.T])[..., None] <= 2 * self._radii
        )
        front = np.array([within[:, own].sum(axis=1) for own in member.T])
        balls = (np.minimum(front, front.swapaxes(0, 1)) / (inside + FEWEST_MEMBERS)).clip(0.5, 2)
        smaller = np.minimum.outer(*[member.sum(axis=0)] * 2)
        # An island's ball holds nearly all of it and nothing else. Under 4% of the rows, that can be a tail.
        islands = ((border == 0) & (inside >= 0.85 * (smaller[..., None] - 1))).any(axis=2)
        luck = 0.5 * np.log2(max(len(member) / 300, 1))  # more rows, more places for a chance break
        fall = ((_fall(inside, border) * np.sqrt(balls)).max(axis=2) - luck).clip(0)
        islands &= smaller >= len(member) / 25
        empty = ((border <= EMPTY * inside) & (_fall(inside, border) >= SURE)).any(axis=2)
        return fall, islands, empty | islands


def _adjacent(X: np.ndarray, member: np.ndarray) -> np.ndarray:
    """The pairs of clusters with no third centre between theirs (Gabriel's graph)."""
    between = euclidean_distances(member.T @ X / member.sum(axis=0)[:, None], squared=True)
    return (between[:, None] + between >= between[..., None] * (1 - 1e-9)).all(axis=2)


def _fall(inside: np.ndarray, border: np.ndarray) -> np.ndarray:
    """From one count to another, in standard errors. That of the root of a count is a half."""
    return np.sqrt(2) * (np.sqrt(inside) - np.sqrt(border)) * (border < (1 - SHALLOWEST) * inside)


def _along_axis(first: np.ndarray, second: np.ndarray) -> tuple[float, float, bool]:
    """Along the line that best parts two blobs, a gap shows with far fewer rows.

    Returns the evidence from counts, that from fitting two Gaussians, and whether the border is nearly empty.
    """
    both, is_first = np.vstack([first, second]), np.arange(len(first) + len(second)) < len(first)
    along = _held_out_discriminant(both - both.mean(axis=0), is_first - is_first.mean())
    sides = np.sort(along[is_first]), np.sort(along[~is_first])
    high, low = (side[len(side) // 2] for side in sides)
    if high <= low:
        return 0, 0, False
    # Windows from a fifth to a half of the way between the medians: any wider, and they would overlap.
    reach, places = (high - low) * np.array([[0.1], [0.15], [0.2], [0.25]]), np.linspace(low, high, 41)
    near = np.sum(
        [side.searchsorted(places + reach) - side.searchsorted(places - reach) for side in sides], axis=0
    )
    misplaced = sides[0].searchsorted(places) - sides[1].searchsorted(places)
    border = np.abs(np.arange(len(places)) - np.flatnonzero(misplaced == misplaced.min()).mean()) <= 2
    inside, between = np.minimum(near[:, 0], near[:, -1]), near[:, border].mean(axis=1)
    fall = float(_fall(inside, between).max())
    # Each column gave the clustering one more way to find a gap by luck.
    gain = _two_gaussians_gain(*sides) - 0.15 * min(both.shape[1], len(both) / 2) if fall > HINT else 0
    return fall, float(np.sqrt(2 * max(gain, 0))), bool(between[0] <= EMPTY * inside[0])


def _two_gaussians_gain(first: np.ndarray, second: np.ndarray) -> float:
    """The log-likelihood that two Gaussians gain over one mode, whether that is pointed or flat-topped."""
    both, parts = np.concatenate([first, second]), []
    for own in (first, second):
        spread = own.std() + 1e-12
        parts.append(np.log(len(own) / len(both) / spread) - ((both - own.mean()) / spread) ** 2 / 2)
    two = np.logaddexp(*parts).sum() - len(both) * np.log(2 * np.pi) / 2
    power = np.array([2, 4, 10])  # of generalised normal distributions
    offsets = np.abs(both - np.linspace(both.mean(), (both.min() + both.max()) / 2, 4)[:, None])
    scale = (power * (offsets[..., None] ** power).mean(axis=1).min(axis=0)) ** (1 / power)
    return float(two - len(both) * (np.log(power / (2 * scale)) - gammaln(1 / power) - 1 / power).max())


def _held_out_discriminant(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Ridge regression, leaving each row out: with many columns, a plain fit parts any two sets of rows."""
    left, values, _ = np.linalg.svd(X, full_matrices=False)
    squares = values[:, None] ** 2
    # The penalties run from next to none to three times a typical column's variance.
    kept = squares / (squares + squares.mean() * np.array([1e-3, 0.03, 0.3, 3]) + 1e-300)
    leverage = left**2 @ kept + 1 / len(y)
    held_out = (left @ (kept * (left.T @ y)[:, None]) - leverage * y[:, None]) / (1 - leverage + 1e-12)
    return held_out[:, ((held_out - y[:, None]) ** 2).sum(axis=0).argmin()]


def _is_blob(rows: np.ndarray) -> bool:
    """Whether, along its two longest axes, a cluster is neither bent nor much more hollow than a Gaussian."""
    count = len(rows)
    if rows.shape[1] < 2 or count < 2 * FEWEST_MEMBERS:
        return True
    left, lengths, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    if (lengths[:2] ** 2).sum() < 0.6 * (lengths**2).sum():  # it is no curve or sheet
        return True
    white = left[:, :2] * np.sqrt(count)
    first, second = white.T
    square = first**2 - 1 - first * (first**3).mean()
    bent = (square @ second) ** 2 / (count * square @ square + 1e-300)
    # Kozachenko and Leonenko's estimate of entropy, which is greatest for a Gaussian.
    third_nearest = KDTree(white).query(white, [4])[0]
    entropy = digamma(count) - digamma(3) + np.log(np.pi * third_nearest**2 + 1e-300).mean()
    # A moon is bent by 0.8 and a ring hollow by 1.9, a Gaussian by 0; the rest allows for few rows.
    return bool(bent < 0.15 + 6 / count and np.log(2 * np.pi * np.e) - entropy < 0.3 + 1.5 / np.sqrt(count))


def _parts(gap: np.ndarray) -> int:
    return int(connected_components(~gap, directed=False)[0])


def _mostly_attested(evidence: np.ndarray) -> bool:
    """Whether most of the weakest borders that link up all the clusters have some evidence for them."""
    links = minimum_spanning_tree(np.triu(evidence + 1, 1)).data - 1
    return len(links) >= FEWEST_POOLED and bool(np.quantile(links, 0.5, method="lower") >= ATTESTED)


def _weakest_route(gap: np.ndarray) -> np.ndarray:
    """Two clusters are only as far apart as the widest gap on the easiest way between them."""
    for via in range(len(gap)):
        gap = np.minimum(gap, np.maximum(gap[:, via, None], gap[via]))
    return gap
