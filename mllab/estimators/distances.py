"""Squared distances and kernels between rows, each by one matrix product.

scikit-learn's take seven passes over the matrix, which is most of what a support vector machine spends.
"""

import numpy as np


def as_asking(X: np.ndarray) -> np.ndarray:
    """Laid out so that the product with `as_found` of other rows gives the squared distances."""
    return np.column_stack([X, (X**2).sum(axis=1), np.ones(len(X), X.dtype)])


def as_found(X: np.ndarray) -> np.ndarray:
    return np.column_stack([-2 * X, np.ones(len(X), X.dtype), (X**2).sum(axis=1)])


def usual_gamma(X: np.ndarray) -> float:
    """What scikit-learn's support vector machines call "scale"."""
    return 1 / (X.shape[1] * X.var() or 1)


def kernel_matrix(X: np.ndarray, rows: np.ndarray, kernel: str, gamma: float, degree: int) -> np.ndarray:
    """For the kernel "rbf" or "poly", a line for each of X and a column for each of `rows`."""
    if kernel == "poly":
        return (X @ (gamma * rows.T) + 1) ** degree
    exponents = as_asking(X) @ (-gamma * as_found(rows).T)
    return np.exp(np.minimum(exponents, 0, out=exponents), out=exponents)
