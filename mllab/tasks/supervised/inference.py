"""A linear model's coefficients and, where it has no penalty, their classical standard errors."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import is_classifier
from sklearn.linear_model import LinearRegression, LogisticRegression, TweedieRegressor

from mllab.core.study import Entry
from mllab.core.trial import Unsuitable
from mllab.estimators.descent import GradientDescentRegressor
from mllab.estimators.logarithm import LogTarget
from mllab.tasks.supervised.fitting import fit
from mllab.tasks.supervised.interpretation import Terms, fitted_weights, innermost
from mllab.tasks.supervised.problem import SupervisedProblem

NEGLIGIBLE = 1e-5  # a GLM's default penalty, which only keeps its solver steady
MOST_WEIGHTS, BATCH = 2000, 10_000  # the work grows with the square of the first
DEPENDENT = 1e-9  # a direction this much weaker than the strongest is a column that repeats others
SETTLED = 0.25  # standard errors from the best fit, at most: further, and intervals would be off centre


@dataclass(frozen=True, eq=False)
class Uncertainty:
    errors: np.ndarray  # like the coefficients; NaN for one that the rows do not determine
    freedom: float  # of Student's t; infinite for a normal distribution
    contrasts: bool = False  # the errors are those of each class's difference from the first


def read_terms(problem: SupervisedProblem, entry: Entry) -> dict[str, Any]:
    """The terms of the model of all rows. `uncertainty` is None with a penalty, or says why there is none."""
    model, data = fit(problem, entry, None)
    last, before = innermost(model)
    terms, weights = Terms(problem.encoder, data.preparer, model), fitted_weights(last)
    (mean, spread), X = terms.moments(data.X), before(data.X)
    found: dict[str, Any] = {
        "names": terms.names,
        "coefficients": terms.coefficients(weights),
        "mean": mean,
        "spread": spread,
    }
    found["typical"] = float(np.std(X @ weights[:, 1:].T)) or np.inf  # how far the equation usually moves
    y = data.y
    if isinstance(model, LogTarget):
        found["logarithm"], y = (model.shift, model.factor_), np.log(y + model.shift)
    if not _has_no_penalty(last):
        return found | {"uncertainty": None}
    try:
        if weights.size > MOST_WEIGHTS:
            raise Unsuitable(f"it has more than {MOST_WEIGHTS:,} terms")
        return found | {"uncertainty": _uncertainty(last, terms, X, y, weights)}
    except Unsuitable as why:
        return found | {"uncertainty": str(why)}


def _has_no_penalty(model: Any) -> bool:
    model = getattr(model, "regressor_", getattr(model, "estimators_", [model])[0])
    if isinstance(model, LogisticRegression):
        return bool(model.alpha == 0 or np.inf == model.C)
    if isinstance(model, TweedieRegressor):
        return bool(model.alpha <= NEGLIGIBLE)
    return isinstance(model, LinearRegression | GradientDescentRegressor)


def _uncertainty(model: Any, terms: Terms, X: Any, y: np.ndarray, weights: np.ndarray) -> Uncertainty:
    scores = X @ weights[:, 1:].T + weights[:, 0]
    if not is_classifier(model):
        # Quasi-likelihood (Wedderburn 1974): the dispersion is Pearson's, so amounts may be in any unit.
        mean, slope, deviation = scores, np.ones_like(scores), np.ones_like(scores)
        if hasattr(model, "regressor_"):
            mean = slope = np.exp(scores)
            deviation = mean ** (model.regressor_.power / 2)
        roots, residuals = (slope / deviation)[:, :, None], (y[:, None] - mean) / deviation
        errors, freedom = _errors(terms, X, roots, residuals, float(np.mean((y[:, None] / deviation) ** 2)))
        return Uncertainty(errors, freedom)
    member = y[:, None] == model.classes_[-len(weights) :]
    separate = len(weights) == 1 or hasattr(model, "estimators_")  # two classes, or each against the rest
    chances = (expit(scores) if separate else softmax(scores, axis=1)).clip(1e-15, 1 - 1e-15)
    if np.abs(member - chances).max(axis=0).min() < 1e-3:
        raise Unsuitable("the columns separate the classes perfectly, so no finite coefficients are best")
    if separate:
        deviations = np.sqrt(chances * (1 - chances)).T[:, :, None]
        each = zip(deviations, (member - chances).T[:, :, None] / deviations, strict=True)
        return Uncertainty(np.vstack([_errors(terms, X, d[:, :, None], r)[0] for d, r in each]), np.inf)
    # A square root of each row's covariance of classes, less the first class, which is the reference.
    roots = np.sqrt(chances)[:, :, None] * (np.eye(len(weights))[:, 1:] - chances[:, None, 1:])
    errors = _errors(terms, X, roots, (member - chances) / np.sqrt(chances))[0]
    return Uncertainty(np.vstack([np.full(errors.shape[1], np.nan), errors]), np.inf, contrasts=True)


def _errors(
    terms: Terms, X: Any, roots: np.ndarray, residuals: np.ndarray, size: float | None = None
) -> tuple[np.ndarray, float]:
    """Standard errors from Fisher's information, and the degrees of freedom that are left.

    `roots` holds a matrix for each row, whose square is that row's information about its scores. With the
    target's mean square, `size`, the dispersion is estimated; without, it is 1.
    """
    lines, width = roots.shape[2], roots.shape[2] * (X.shape[1] + 1)
    triangle, step = np.zeros((width + 1, width + 1)), max(BATCH // roots.shape[1], 1)
    for start in range(0, X.shape[0], step):
        rows = slice(start, start + step)
        design = np.insert(X[rows].toarray() if sparse.issparse(X) else X[rows], 0, 1, axis=1)
        weighted = (roots[rows, :, :, None] * design[:, None, None, :]).reshape(-1, width)
        block = np.column_stack([weighted, residuals[rows].ravel()])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, block]), mode="r"))
    sizes = np.linalg.norm(triangle[:, :-1], axis=0)
    sizes[sizes == 0] = 1
    left, strengths, directions = np.linalg.svd(triangle[:-1, :-1] / sizes)
    known = strengths > DEPENDENT * strengths[0]
    freedom, dispersion = X.shape[0] - known.sum(), 1.0
    if size is not None:
        if freedom < 1:
            raise Unsuitable("it has as many terms as rows, so it passes through them all")
        dispersion = np.sum(residuals**2) / freedom
    # How far a step of Newton's method would still move it. In an exact fit, that is only rounding.
    remaining = np.abs(triangle[:-1, -1] @ left[:, known]).max()
    if remaining > SETTLED * np.sqrt(dispersion) and dispersion > DEPENDENT**2 * (size or 0):
        raise Unsuitable("its fit stopped short of the best one for all rows")
    moves = terms.coefficients((directions / sizes).reshape(-1, X.shape[1] + 1)).reshape(width, lines, -1)
    errors = np.sqrt(dispersion) * np.linalg.norm(moves[known] / strengths[known, None, None], axis=0)
    determined = np.linalg.norm(moves[~known], axis=0) <= 1e-6 * np.linalg.norm(moves, axis=0)
    return np.where(determined, errors, np.nan), float(freedom)
