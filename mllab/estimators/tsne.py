"""t-SNE whose repulsion is a convolution on a coarse grid (the particle-mesh method).

Points are complex numbers in single precision, so a step is a few passes over small arrays.
"""

from functools import lru_cache

import numpy as np
from scipy import fft, sparse
from scipy.spatial import KDTree
from sklearn.base import TransformerMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

from mllab.estimators.base import Finished
from mllab.estimators.nearest import nearest_rows

Schedule = tuple[tuple[float, int, float], ...]
# Exaggeration, steps and grid spacing. Groups form on a coarse grid; only the last steps need a fine one.
SCHEDULE = ((12, 60, 1.0), (1, 200, 1.0), (1, 100, 0.5))
REFINING = ((1, 80, 1.0), (1, 60, 0.5))  # from a sketch, as faithful as openTSNE's 750 steps
SKETCH_ROWS = 10_000  # enough to settle the layout, in about a second
MOST_COLUMNS = 50  # principal components of a large, wide table, as van der Maaten advises
PLACING_PERPLEXITY, PLACING_STEPS = 5, 20  # openTSNE's perplexity for new rows
CACHED_ROWS = 2000  # whose links fit in the processor's cache
MOMENTUM, LONGEST_STEP = 0.8, 5  # as in openTSNE
WEAKEST_LINK = 0.2  # of a typical one. Weaker links are two thirds of the work and hardly move a point
MOST_EXACT_ROWS = 300  # up to here, all pairs cost less than the grid
FEWEST_CELLS, MOST_CELLS = 40, 1000  # along one side of the grid


def largest_perplexity(rows: int) -> float:
    return max(1.0, (rows - 1) / 3)


def tsne(X: np.ndarray, perplexity: float = 30, seed: int = 0) -> np.ndarray:
    """A map of the rows in two dimensions. The same seed gives the same map."""
    count, X = len(X), X - X.mean(axis=0)
    X = X / (np.abs(X).max() or 1)
    perplexity = min(perplexity, largest_perplexity(count))
    if count <= 2 * SKETCH_ROWS:
        points = _descend(_start(X, seed), _affinities(X, perplexity, seed), SCHEDULE)
        return points.view(np.float32).reshape(count, 2).astype(float)
    if X.shape[1] > MOST_COLUMNS:
        X = X @ randomized_svd(X, MOST_COLUMNS, random_state=seed)[2].T
    # The layout is settled on a sample. Every row starts by its nearest there, with the area grown to suit.
    rng = np.random.default_rng(seed)
    few = rng.permutation(count)[:SKETCH_ROWS]
    sketch = tsne(X[few], perplexity, seed) @ [1, 1j]
    nearest = NearestNeighbors(n_neighbors=1).fit(X[few].astype(np.float32))
    nearest = nearest.kneighbors(X.astype(np.float32), return_distance=False)[:, 0]
    start = (sketch[nearest] + rng.normal(0, 0.3, (count, 2)) @ [1, 1j]) * np.sqrt(count / SKETCH_ROWS)
    order = KDTree(np.column_stack([start.real, start.imag])).indices  # neighbours then share the cache
    points = np.empty(count, np.complex64)
    points[order] = _descend(
        start[order].astype(np.complex64), _affinities(X[order], perplexity, seed), REFINING
    )
    return points.view(np.float32).reshape(count, 2).astype(float)


def _descend(points: np.ndarray, links: sparse.csr_array, schedule: Schedule) -> np.ndarray:
    """Gradient descent with the gains of van der Maaten and Hinton, and the rate of Belkina and others."""
    count, degrees, partners = len(points), np.diff(links.indptr), links.indices.astype(np.intp)
    pulls, ones = links.astype(np.complex64), np.ones(count, np.complex64)
    pulls_back = pulls.T  # shares its data: each link is stored once, and pulls both its ends
    step, gains = np.zeros(2 * count, np.float32), np.ones(2 * count, np.float32)
    for exaggeration, steps, spacing in schedule:
        for _ in range(steps):
            for rows in gen_batches(count, CACHED_ROWS):
                own = slice(links.indptr[rows.start], links.indptr[rows.stop])
                gaps = np.repeat(points[rows], degrees[rows]) - points.take(partners[own])
                np.multiply(gaps, links.data[own] / (1 + gaps.real**2 + gaps.imag**2), out=pulls.data[own])
            push = _exact_repulsion(points) if count <= MOST_EXACT_ROWS else _grid_repulsion(points, spacing)
            gradient = (exaggeration * (pulls @ ones - pulls_back @ ones) - push).view(np.float32)
            gains = np.where(step * gradient < 0, gains + 0.2, gains * 0.8 + 0.01)
            step = MOMENTUM * step - count / exaggeration * gains * gradient
            points += step.clip(-LONGEST_STEP, LONGEST_STEP, out=step).view(np.complex64)
            points -= points.mean()
    return points


def _affinities(X: np.ndarray, perplexity: float, seed: int) -> sparse.csr_array:
    """The upper triangle of the joint probabilities, over each row's nearest neighbours."""
    count, k = len(X), min(int(3 * perplexity), len(X) - 1)
    shares, neighbours = nearest_rows(X, k, seed)
    for rows in gen_batches(count, CACHED_ROWS):
        shares[rows] = _shares(shares[rows], perplexity)
    shares[shares < WEAKEST_LINK / perplexity / 4] = 0  # saves memory, and hardly adds to its other half
    rows, places = (own.astype(np.int32) for own in np.nonzero(shares))
    others = neighbours[rows, places]
    ends = np.minimum(rows, others), np.maximum(rows, others)  # the two directions of a link add up
    joint = sparse.csr_array((shares[rows, places], ends), (count, count))
    joint.data[joint.data < WEAKEST_LINK / perplexity] = 0
    joint.eliminate_zeros()
    return joint / (2 * joint.sum())


def _shares(squared: np.ndarray, perplexity: float) -> np.ndarray:
    """Gaussian weights on each row's neighbours, as wide as gives them this perplexity."""
    excess = squared - squared.min(axis=1, keepdims=True)
    excess = (excess / excess.mean(axis=1, keepdims=True).clip(1e-30)).astype(np.float32)
    log_precision = np.zeros((len(squared), 1), np.float32)
    for halving in range(14):  # bisection, for all rows at once
        energy = np.minimum(excess * np.exp(log_precision), 60)  # arithmetic next to zero is slow
        shares = np.exp(-energy)
        total = shares.sum(axis=1, keepdims=True)
        shares /= total
        entropy = np.log(total) + (shares * energy).sum(axis=1, keepdims=True)
        log_precision += np.sign(entropy - np.log(perplexity)) * 2.0 ** (4 - halving)
    return shares


class TsnePlacer(TransformerMixin, Finished):
    """Places new rows on a finished map, which stays as it is. A row of the map gets its own place.

    A row starts at its nearest row's place and moves to where its neighbours' pulls balance. Far points
    hardly pull, so a row between two groups joins one of them, and does not land in the gap.
    """

    def __init__(self, rows: np.ndarray, points: np.ndarray):
        self.rows = rows
        self.points = points

    def transform(self, X: np.ndarray) -> np.ndarray:
        X = np.asarray(X, float)
        search = NearestNeighbors(n_neighbors=min(3 * PLACING_PERPLEXITY, len(self.rows)), algorithm="brute")
        distances, nearest = search.fit(self.rows).kneighbors(X)
        shares, around = _shares(distances**2, PLACING_PERPLEXITY), self.points[nearest]
        places = around[:, 0]
        for _ in range(PLACING_STEPS):
            pulls = shares / (1 + ((around - places[:, None]) ** 2).sum(axis=2))
            places = (pulls[..., None] * around).sum(axis=1) / pulls.sum(axis=1, keepdims=True)
        known = np.isclose(X, self.rows[nearest[:, 0]], rtol=1e-9, atol=1e-12).all(axis=1)
        return np.where(known[:, None], around[:, 0], places)


def _start(X: np.ndarray, seed: int) -> np.ndarray:
    """A tiny PCA map keeps the overall layout. The jitter parts equal rows and lifts a line off itself."""
    left, sizes, _ = randomized_svd(X, 2, random_state=seed)
    points = np.random.default_rng(seed).normal(scale=0.01, size=(len(X), 2))
    points[:, : len(sizes)] += left * sizes / (sizes[0] or 1) * len(X) ** 0.5
    return (0.01 * points @ [1, 1j]).astype(np.complex64)


def _exact_repulsion(points: np.ndarray) -> np.ndarray:
    gaps = points[:, None] - points
    kernel = 1 / (1 + gaps.real**2 + gaps.imag**2)
    np.fill_diagonal(kernel, 0)
    return (gaps * kernel**2).sum(axis=1) / kernel.sum()


def _grid_repulsion(points: np.ndarray, spacing: float) -> np.ndarray:
    """Each point is shared among the corners of its cell, and reads the force back from them."""
    x, y = points.real - points.real.min(), points.imag - points.imag.min()
    span = max(float(x.max()), float(y.max()), 1e-6)
    # Spacings come from a ladder, so that one set of kernels serves many steps.
    spacing = float(2 ** (np.ceil(2 * np.log2(np.clip(spacing, span / MOST_CELLS, span / FEWEST_CELLS))) / 2))
    side = fft.next_fast_len(int(span / spacing) + 3, real=True)
    (x, column), (y, line) = np.modf(x / spacing), np.modf(y / spacing)
    corners = (column * side + line).astype(np.intp) + np.array([[0], [1], [side], [side + 1]])
    weights = np.stack([(1 - x) * (1 - y), (1 - x) * y, x * (1 - y), x * y])
    mass = np.bincount(corners.ravel(), weights.ravel(), side**2).astype(np.float32).reshape(side, side)
    # Padded to twice the size, so that no force wraps around; the padding itself is never transformed.
    spectrum = fft.fft(fft.rfft(mass, 2 * side), 2 * side, axis=0)
    force_kernels, sum_kernel = _kernels(side, spacing)
    force_x, force_y = fft.irfft(fft.ifft(spectrum * force_kernels, axis=1)[:, :side])[:, :, :side]
    # The sum over all pairs (by Parseval's theorem), less what each point's corners add among themselves.
    a, b = 2 * x * (1 - x), 2 * y * (1 - y)
    own = (1 - a) * (1 - b) + (a + b - 2 * a * b) / (1 + spacing**2) + a * b / (1 + 2 * spacing**2)
    total = ((spectrum.real**2 + spectrum.imag**2) * sum_kernel).sum() - own.sum()
    return ((force_x + 1j * force_y).take(corners) * weights).sum(axis=0) / total


@lru_cache(2)
def _kernels(side: int, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    frequencies = fft.fftfreq(2 * side)
    y = (frequencies * 2 * side * spacing).astype(np.float32)
    x = y[:, None]
    kernel = 1 / (1 + x**2 + y**2)
    forces = fft.rfft2(np.stack([x * kernel**2, y * kernel**2]))
    forces /= (np.sinc(frequencies)[:, None] * np.sinc(frequencies[: side + 1])) ** 2  # undoes some blur
    sums = fft.rfft2(kernel).real / kernel.size
    sums[:, 1:-1] *= 2  # a real transform holds half of the spectrum
    return forces, sums
