"""Weights for a blend, from errors on rows that the members had not learnt from."""

import numpy as np
from scipy.optimize import nnls

ROUNDS = 20
FEW_ROWS = 20
PRIOR_ROWS = 300  # what the catalogue's trust is worth
SMALLEST_WEIGHT = 0.04  # a member worth less than this is not worth fitting and running


def blend_weights(errors: dict[str, np.ndarray], trust: dict[str, float], seed: int) -> dict[str, float]:
    """Shares that minimise squared error (the Brier score, for classes), averaged over resamples.

    The averaging spreads weight over members that the rows cannot tell apart. Few rows are a poor guide,
    so the shares then lean towards the `trust` that the catalogue has in each member.
    """
    rows = len(next(iter(errors.values())))
    step = max(1, rows // 20_000)
    stacked = np.stack([found[::step].reshape(len(found[::step]), -1) for found in errors.values()], axis=1)
    stacked = stacked.astype(float) / (np.sqrt(np.mean(stacked**2, axis=(0, 2), dtype=float)).min() or 1)
    products = stacked @ stacked.transpose(0, 2, 1)
    draws = np.random.default_rng(seed).exponential(size=(ROUNDS, len(products)))
    weights = np.mean(
        [_least_error(gram) for gram in np.tensordot(draws / len(products), products, 1)], axis=0
    )
    # A trusted member that is far behind gains little, unless the rows are too few to say even that.
    behind = np.mean(stacked**2, axis=(0, 2))
    behind = np.maximum(behind / max(np.median(behind), 1), 1) if rows < FEW_ROWS else behind + 1e-9
    prior = np.array([trust[id] for id in errors]) / behind**4
    weights = rows * weights + PRIOR_ROWS * prior / max(prior.sum(), 1)
    weights /= weights.sum()
    weights[weights < min(SMALLEST_WEIGHT, weights.max())] = 0
    return {id: float(weight / weights.sum()) for id, weight in zip(errors, weights, strict=True) if weight}


def _least_error(gram: np.ndarray) -> np.ndarray:
    """The shares w, none negative and summing to one, with the least w' gram w."""
    scale = np.sqrt(np.diag(gram)) + 1e-9  # so that one wild member does not drown the others in rounding
    values, vectors = np.linalg.eigh(gram / np.outer(scale, scale))
    root = np.sqrt(np.maximum(values, 1e-10))[:, None] * vectors.T
    weights = nnls(np.vstack([root, 1 / scale]), np.append(np.zeros(len(gram)), 1), maxiter=1000)[0] / scale
    return weights / weights.sum()
