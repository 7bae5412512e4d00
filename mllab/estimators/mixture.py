"""Gaussian mixtures whose components cannot collapse onto rounded or repeated values.

scikit-learn's adds one constant to every variance, which is either too little for that or a bias.
"""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans

from mllab.estimators.density import NARROWEST, Density
from mllab.estimators.margins import Margins

MOST_COMPONENTS = 20
SEARCHED_CELLS = 60_000
Parts = tuple[np.ndarray, np.ndarray, np.ndarray]  # weights, means, covariances


class Mixture(Density):
    """With no number of `components`, BIC chooses it. It fits in units of the narrowest allowed component."""

    def __init__(
        self,
        components: int | None = None,
        diagonal: bool = False,
        seed: int = 0,
        margins: Margins | None = None,
    ):
        self.components = components
        self.diagonal = diagonal
        self.seed = seed
        self.margins = margins

    def _fit(self, X: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> None:
        unit, columns = self.steps_ * NARROWEST, X.shape[1]
        Z = (X - self.centre_) / unit
        # Copies of a row are no further evidence for another component.
        distinct = Z[~pd.DataFrame(X).assign(unit=units).duplicated().to_numpy()]
        few = distinct[: max(2000, SEARCHED_CELLS // columns)]
        most = len(np.unique(few, axis=0))
        if self.components:
            parts = self._started(few, min(self.components, most))[0]
        else:
            parts = self._search(few, min(MOST_COMPONENTS, most, len(few) // self._enough(columns)) or 1)
        self.used_ = len(parts[0])
        # The final fit runs to convergence if that takes no more than about a tenth of a second.
        work = self.used_ * columns * (len(Z) + columns**2 / 10)
        parts = self._improved(Z, parts, 1e-11, int(np.clip(1e7 / work, 3, 200)))[0]
        self.weights_, self.means_ = parts[0], self.centre_ + parts[1] * unit
        self.covariances_ = parts[2] * (unit**2 if self.diagonal else np.outer(unit, unit))

    def _enough(self, columns: int) -> int:
        """Rows from which a component's shape can be told."""
        return 5 if self.diagonal else 2 * columns + 3

    def _search(self, Z: np.ndarray, most: int) -> Parts:
        rows, columns = Z.shape
        each = 1 + columns + (columns if self.diagonal else columns * (columns + 1) // 2)
        fits, bic, aic = [], [], []
        for count in range(1, most + 1):
            parts, mean = self._started(Z, count)
            deviance = float(-2 * rows * (mean - np.log(self.steps_ * NARROWEST).sum()))
            fits.append(parts)
            bic.append(deviance + (count * each - 1) * float(np.log(rows)))
            aic.append(deviance + (count * each - 1) * 2)
            if count - np.argmin(bic) > (3 if columns <= 10 else 2):
                break
        self.search_ = {"tried": list(range(1, len(fits) + 1)), "BIC": bic, "AIC": aic}
        return fits[np.argmin(bic)]

    def _started(self, Z: np.ndarray, count: int) -> tuple[Parts, float]:
        scaled = Z * self.steps_ / self.spread_
        labels = KMeans(count, n_init=2, max_iter=20, random_state=self.seed).fit_predict(scaled)
        return self._improved(Z, self._estimated(Z, np.eye(count)[:, labels]), 1e-4 * Z.shape[1] ** 1.5, 40)

    def _improved(self, Z: np.ndarray, parts: Parts, tolerance: float, rounds: int) -> tuple[Parts, float]:
        """Expectation-maximisation. Returns the mean log-likelihood too."""
        last = -np.inf
        for _ in range(rounds):
            joint = _log_joint(Z, parts)
            top = joint.max(axis=0)
            shares = np.exp(np.maximum(joint - top, -100))
            total = shares.sum(axis=0)
            mean = float((top + np.log(total)).mean())
            parts = self._estimated(Z, shares / total)
            if abs(mean - last) < tolerance:
                break
            last = mean
        return parts, mean

    def _estimated(self, Z: np.ndarray, shares: np.ndarray) -> Parts:
        sizes = shares.sum(axis=1) + 1e-10
        means, covariances = shares @ Z / sizes[:, None], []
        usual = (self.spread_ / (self.steps_ * NARROWEST * len(sizes))) ** 2
        for share, size, mean in zip(shares, sizes, means, strict=True):
            # A component with too few rows borrows the rest from a plain, round shape.
            borrowed, centred = max(self._enough(len(mean)) - size, 0), Z - mean
            if self.diagonal:
                covariances.append(np.maximum((share @ centred**2 + borrowed * usual) / (size + borrowed), 1))
            else:
                scatter = (centred.T * share) @ centred + np.diag(borrowed * usual)
                lengths, axes = np.linalg.eigh(scatter / (size + borrowed))
                covariances.append(axes * np.maximum(lengths, max(1, 1e-13 * lengths[-1])) @ axes.T)
        return sizes / sizes.sum(), means, np.array(covariances)

    def _score(self, X: np.ndarray) -> np.ndarray:
        found, seen = np.zeros(len(X)), ~np.isnan(X)
        patterns = pd.DataFrame(np.packbits(seen, axis=1))
        for rows in patterns.groupby(list(patterns.columns)).indices.values():
            has = seen[rows[0]]
            shapes = self.covariances_[:, has] if self.diagonal else self.covariances_[:, has][:, :, has]
            joint = _log_joint(X[rows][:, has], (self.weights_, self.means_[:, has], shapes))
            found[rows] = np.logaddexp.reduce(joint)
        return found

    def _draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        chosen = rng.choice(len(self.weights_), count, p=self.weights_)
        drawn = rng.normal(size=(count, self.means_.shape[1]))
        for part, shape in enumerate(self.covariances_):
            own = drawn[chosen == part]
            drawn[chosen == part] = (
                own * np.sqrt(shape) if self.diagonal else own @ np.linalg.cholesky(shape).T
            )
        return drawn + self.means_[chosen]


def _log_joint(X: np.ndarray, parts: Parts) -> np.ndarray:
    """The log of weight times density, with a row for each component."""
    weights, means, covariances = parts
    if diagonal := covariances.ndim == 2:
        whiteners = sides = 1 / np.sqrt(covariances)
    else:
        whiteners = np.linalg.inv(np.linalg.cholesky(covariances)).astype(float)
        sides = np.diagonal(whiteners, axis1=1, axis2=2)
    squared = np.empty((len(weights), len(X)))
    for part, (mean, whitener) in enumerate(zip(means, whiteners, strict=True)):
        white = (X - mean) * whitener if diagonal else (X - mean) @ whitener.T
        squared[part] = np.einsum("ij,ij->i", white, white)
    peaks = np.log(weights) + np.log(sides).sum(axis=1) - X.shape[1] / 2 * np.log(2 * np.pi)
    return peaks[:, None] - squared / 2
