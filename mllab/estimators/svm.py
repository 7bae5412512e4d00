"""Support vector machines for tables too large for libsvm to be quick.

The kernel is expanded on a sample of landmark rows (Nyström's method), and the primal problem is solved by
Keerthi and DeCoste's finite Newton method, with the squared losses of LinearSVR and LinearSVC.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from sklearn.base import ClassifierMixin, RegressorMixin, clone
from sklearn.utils import gen_batches

from mllab.estimators.base import Supervised
from mllab.estimators.best_of import BestOf, try_out
from mllab.estimators.calibration import by_class, calibrate, calibrated, uncalibrated
from mllab.estimators.distances import kernel_matrix, usual_gamma
from mllab.estimators.inner import clearly_lower, fit_on, output, row_losses, total_loss
from mllab.estimators.wrappers import Composite

PATH_OF_C = (0.1, 1.0, 10.0, 100.0, 1000.0)
GAMMA_STEP = 4  # which halves or doubles the kernel's width
NEWTON_STEPS = 20  # a safeguard: it takes about five
CONVERGED = 1.05  # if half of the landmarks come this close, all the rows would gain about as little
ENOUGH = 1.02  # and if this close, twice as many would gain about half of that
FEWEST_LANDMARKS = 250  # not worth halving
PROJECTION_ERROR = 1.15  # how far a learning curve of 500 or so rows can be off
SETTLED = 0.003  # a step that lowers the objective by less than this share is the last


class _Newton:
    """Minimises w'Pw / 2C plus each output's squared distance from its row's interval.

    Only rows outside their interval count, so the sums of products are mended as rows come and go.
    """

    def __init__(self, basis: np.ndarray, penalty: np.ndarray, gram: np.ndarray, counted: np.ndarray):
        self.basis, self.penalty, self.gram, self.counted = basis, penalty, gram.copy(), counted
        self.weights, self.outputs = np.zeros(basis.shape[1]), np.zeros(len(basis))

    def solve(self, low: np.ndarray, high: np.ndarray, C: float) -> np.ndarray:
        def objective(weights: np.ndarray, outputs: np.ndarray) -> np.ndarray:
            misses = outputs - outputs.clip(low, high)
            return np.vecdot(weights @ self.penalty, weights) / (2 * C) + np.vecdot(misses, misses)

        # Landmarks that are nearly alike would make the system singular to within rounding.
        ridge = self.penalty / (2 * C)
        ridge[np.diag_indices_from(ridge)] += 1e-13 * len(self.basis) * np.trace(self.penalty)
        lowest = objective(self.weights, self.outputs)
        for _ in range(NEWTON_STEPS):
            goal = self.outputs.clip(low, high)
            outside = goal != self.outputs
            come, gone = self.basis[outside & ~self.counted], self.basis[self.counted & ~outside]
            self.gram += come.T @ come
            self.gram -= gone.T @ gone
            self.counted = outside
            factor = cho_factor((self.gram + ridge).T, overwrite_a=True, check_finite=False)
            step = cho_solve(factor, (goal * outside) @ self.basis, check_finite=False) - self.weights
            change = self.basis @ step
            sizes = 0.5 ** np.arange(6)
            values = objective(self.weights + np.outer(sizes, step), self.outputs + np.outer(sizes, change))
            before, lowest, size = lowest, values.min(), sizes[np.argmin(values)]
            self.weights, self.outputs = self.weights + size * step, self.outputs + size * change
            if lowest >= (1 - SETTLED) * before:
                break
        return self.weights


class _Expansion(NamedTuple):
    """One kernel between the landmarks and the rows, with an intercept in the first place."""

    gamma: float
    basis: np.ndarray
    penalty: np.ndarray
    gram: np.ndarray  # of the rows to learn from

    def halved(self) -> _Expansion:
        return _Expansion(
            self.gamma, self.basis[:, ::2].copy(), self.penalty[::2, ::2].copy(), self.gram[::2, ::2]
        )


class _Setting(NamedTuple):
    loss: float
    expansion: _Expansion
    C: float
    calibration: np.ndarray | None
    held_out: np.ndarray | None
    solvers: list[_Newton]


class _LandmarkSvm(Supervised):
    """`C` and `gamma`, where None, are chosen on inner fold 0. Classes are told one from the rest."""

    def __init__(
        self,
        kernel: str = "rbf",
        C: float | None = None,
        gamma: float | None = None,
        degree: int = 3,
        epsilon: float = 0.1,
        landmarks: int = 600,
        seed: int = 0,
    ):
        self.kernel = kernel
        self.C = C
        self.gamma = gamma
        self.degree = degree
        self.epsilon = epsilon
        self.landmarks = landmarks
        self.seed = seed

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        drawn = np.unique(np.random.default_rng(self.seed).permutation(X)[: self.landmarks], axis=0)
        check, freedoms = (folds == 0) & folds.any(), [self.C] if self.C else PATH_OF_C
        X, y, check = (part[np.argsort(check, kind="stable")] for part in (X, y, check))
        low, high = self._intervals(y)
        path = partial(self._path, y, low, high, check)

        def tried(gamma: float) -> _Setting:
            return path(self._expanded(X, len(X) - check.sum(), gamma), freedoms)

        # Half of the landmarks take a quarter of the time, and on a noisy table they are enough.
        by_halves = check.any() and len(drawn) > FEWEST_LANDMARKS
        self.landmarks_, usual = drawn[::2] if by_halves else drawn, self.gamma or usual_gamma(X)
        best = tried(usual)
        for step in (1 / GAMMA_STEP, GAMMA_STEP) if check.any() and not self.gamma else ():
            if (other := tried(usual * step)).loss < best.loss:
                best = other
                break
        # How much worse half of the landmarks would do.
        self.halving_ = self._ratio(path(best.expansion.halved(), [best.C]), best) if check.any() else 1.0
        if by_halves and self.halving_ > ENOUGH:
            self.landmarks_, half = drawn, best
            best = tried(half.expansion.gamma)
            self.halving_ = self._ratio(half, best)
        self.gamma_, self.C_ = best.expansion.gamma, best.C
        self.calibration_, self.held_out_ = best.calibration, best.held_out
        ends = zip(best.solvers, low, high, strict=True)
        self.weights_ = np.column_stack([solver.solve(least, most, best.C) for solver, least, most in ends])
        return self

    def _ratio(self, first: _Setting, second: _Setting) -> float:
        """Of their RMSE or log loss."""
        return (first.loss / second.loss) ** (0.5 if self.classes_ is None else 1)

    def _intervals(self, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where each row's output costs nothing, for each machine."""
        if self.classes_ is None:
            self.centre_, self.spread_ = float(np.mean(y)), float(np.std(y)) or 1.0
            standard = (y[None] - self.centre_) / self.spread_
            return standard - self.epsilon, standard + self.epsilon
        own = y == self.classes_[-1:, None] if len(self.classes_) == 2 else y == self.classes_[:, None]
        return np.where(own, 1.0, -np.inf), np.where(own, np.inf, -1.0)

    def _expanded(self, X: np.ndarray, learning: int, gamma: float) -> _Expansion:
        """The first `learning` rows are those to learn from."""
        basis, penalty = self._basis(X, gamma), self._basis(self.landmarks_, gamma)[:, 1:]
        return _Expansion(gamma, basis, np.pad(penalty, (1, 0)), basis[:learning].T @ basis[:learning])

    def _path(
        self,
        y: np.ndarray,
        low: np.ndarray,
        high: np.ndarray,
        check: np.ndarray,
        expansion: _Expansion,
        freedoms: Sequence[float],
    ) -> _Setting:
        """For one kernel, raises C for as long as the loss on the rows to `check` falls."""
        solvers = [_Newton(expansion.basis, expansion.penalty, expansion.gram, ~check) for _ in low]
        calibration = None if self.classes_ is None else uncalibrated(len(self.classes_))
        best = _Setting(np.inf, expansion, self.C or 1.0, calibration, None, solvers)
        low, high = np.where(check, -np.inf, low), np.where(check, np.inf, high)
        for C in freedoms if check.any() else ():
            for solver, least, most in zip(solvers, low, high, strict=True):
                solver.solve(least, most, C)
            scores = np.column_stack([solver.outputs[check] for solver in solvers])
            if self.classes_ is not None:
                calibration = calibrate(by_class(scores), np.searchsorted(self.classes_, y[check]))
            found = self._from_scores(scores, calibration)
            if (loss := total_loss(y[check], found, self.classes_) + 1e-300) >= best.loss:
                break
            best = _Setting(loss, expansion, C, calibration, found, solvers)
        return best

    def _basis(self, X: np.ndarray, gamma: float) -> np.ndarray:
        """Ones for the intercept, then the kernel to each landmark."""
        rows = np.pad(self.landmarks_, ((1, 0), (0, 0)))  # a column to overwrite spares a copy of them all
        basis = kernel_matrix(X, rows, self.kernel, gamma, self.degree)
        basis[:, 0] = 1
        return basis

    def _from_scores(self, scores: np.ndarray, calibration: np.ndarray | None) -> np.ndarray:
        if self.classes_ is None:
            return scores[:, 0] * self.spread_ + self.centre_
        return calibrated(calibration, by_class(scores))

    def _output(self, X: np.ndarray) -> np.ndarray:
        scores = [self._basis(X[batch], self.gamma_) @ self.weights_ for batch in gen_batches(len(X), 2000)]
        return self._from_scores(np.concatenate(scores), self.calibration_)


class LandmarkSvr(RegressorMixin, _LandmarkSvm):
    """Errors within `epsilon` standard deviations of the target cost nothing."""


class LandmarkSvc(ClassifierMixin, _LandmarkSvm):
    """Its probabilities come from Platt's scaling on inner fold 0."""


class LandmarksFirst(Composite):
    """Fits the `approximate` machine, and the `exact` one only where there are signs that it would do better.

    The signs are that the landmarks are too few to settle the error, and that the exact machine's learning
    curve is heading well below it. Then the exact one is kept, unless it is clearly worse on inner fold 0.
    """

    def __init__(self, approximate: Any, exact: Any):
        self.approximate = approximate
        self.exact = exact

    def fit(self, X: Any, y: Any, inner_folds: np.ndarray | None = None) -> Self:
        X, y, folds = self._training(X, y, inner_folds)
        self.estimator_ = fit_on(clone(self.approximate), X, y, folds)
        if self.estimator_.halving_ > CONVERGED:
            losses = row_losses(y[folds == 0], self.estimator_.held_out_, self.classes_)
            worthwhile = losses.sum() / CONVERGED ** (2 if self.classes_ is None else 1)
            if self._projected_loss(X, y, folds) < PROJECTION_ERROR * worthwhile:
                exact = BestOf([self.exact]).fit(X, y, folds)
                if not clearly_lower(losses, row_losses(y[folds == 0], exact.held_out_, self.classes_)):
                    self.estimator_ = exact
        self.held_out_ = self.estimator_.held_out_
        return self

    def _projected_loss(self, X: np.ndarray, y: np.ndarray, folds: np.ndarray) -> float:
        """Of the exact machine, by a power law through a ninth and a third of the rows."""
        learn = np.random.default_rng(0).permutation(np.flatnonzero(folds))
        try:
            ninth, third = (
                try_out(self.exact, X, y, folds, [(learn[::step], folds == 0)], self.classes_)[0].sum()
                for step in (9, 3)
            )
        except ValueError:  # so few rows hold one class only
            return np.inf
        return third * third / (ninth or 1)

    def _part(self) -> Any:
        return self.approximate

    def _output(self, X: Any) -> np.ndarray:
        return output(self.estimator_, X, self.classes_)
