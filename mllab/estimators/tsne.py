"""t-SNE whose repulsion is a convolution on a coarse grid (the particle-mesh method).

Points are complex numbers in single precision, so a step is a few passes over small arrays.
"""

from functools import lru_cache

import numpy as np
from scipy import fft, sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

# Exaggeration, steps and grid spacing. Groups form on a coarse grid; only the last steps need a fine one.
SCHEDULE = ((12, 60, 1.0), (1, 200, 1.0), (1, 100, 0.5))
MOMENTUM, LONGEST_STEP = 0.8, 5
WEAKEST_LINK = 0.2  # of a typical one. Weaker links are two thirds of the work and hardly move a point
MOST_EXACT_ROWS = 300
FEWEST_CELLS, MOST_CELLS = 40, 400  # along one side of the grid


def largest_perplexity(rows: int) -> float:
    return max(1.0, (rows - 1) / 3)


def tsne(X: np.ndarray, perplexity: float = 30, seed: int = 0) -> np.ndarray:
    """A map of the rows in two dimensions. The same seed gives the same map."""
    count, X = len(X), X - X.mean(axis=0)
    X = X / (np.abs(X).max() or 1)
    links = _affinities(X, min(perplexity, largest_perplexity(count)))
    degrees, partners = np.diff(links.indptr), links.indices.astype(np.intp)
    pulls, ones = links.astype(np.complex64), np.ones(count, np.complex64)
    pulls_back = pulls.T  # shares its data: each link is stored once, and pulls both its ends
    points = _start(X, seed)
    step, gains = np.zeros(2 * count, np.float32), np.ones(2 * count, np.float32)
    for exaggeration, steps, spacing in SCHEDULE:
        for _ in range(steps):
            gaps = np.repeat(points, degrees) - points.take(partners)
            np.multiply(gaps, links.data / (1 + gaps.real**2 + gaps.imag**2), out=pulls.data)
            push = _exact_repulsion(points) if count <= MOST_EXACT_ROWS else _grid_repulsion(points, spacing)
            gradient = (exaggeration * (pulls @ ones - pulls_back @ ones) - push).view(np.float32)
            gains = np.where(step * gradient < 0, gains + 0.2, gains * 0.8 + 0.01)
            step = MOMENTUM * step - count / exaggeration * gains * gradient
            points += step.clip(-LONGEST_STEP, LONGEST_STEP, out=step).view(np.complex64)
            points -= points.mean()
    return points.view(np.float32).reshape(count, 2).astype(float)


def _affinities(X: np.ndarray, perplexity: float) -> sparse.csr_array:
    """The upper triangle of the joint probabilities, over each row's nearest neighbours."""
    count, k = len(X), min(int(3 * perplexity), len(X) - 1)
    search = NearestNeighbors(n_neighbors=k, algorithm="brute" if X.shape[1] > 8 else "kd_tree")
    distances, neighbours = search.fit(X).kneighbors()
    excess = distances**2 - distances[:, :1] ** 2
    excess = (excess / excess.mean(axis=1, keepdims=True).clip(1e-300)).astype(np.float32)
    log_precision = np.zeros((count, 1), np.float32)
    for halving in range(14):  # bisection, for all rows at once
        energy = excess * np.exp(log_precision)
        shares = np.exp(-energy)
        total = shares.sum(axis=1, keepdims=True)
        shares /= total
        entropy = np.log(total) + (shares * energy).sum(axis=1, keepdims=True)
        log_precision += np.sign(entropy - np.log(perplexity)) * 2.0 ** (4 - halving)
    given = sparse.csr_array((shares.ravel(), neighbours.ravel(), np.arange(count + 1) * k), (count, count))
    joint = sparse.triu(given + given.T, format="csr")
    joint.data[joint.data < WEAKEST_LINK / perplexity] = 0
    joint.eliminate_zeros()
    return joint / (2 * joint.sum())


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
