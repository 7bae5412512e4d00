"""Weights for a blend, from errors on rows that the members had not learnt from."""

from collections.abc import Collection

import numpy as np
from scipy.optimize import nnls
from scipy.special import softmax

from mllab.estimators.inner import ENOUGH_TO_JUDGE

ROUNDS = 20  # resamples; with more, the weights move by less than the smallest that is kept
PRIOR_ROWS = 30  # imagined rows on which members err independently, which evens out alike ones
SMALLEST_WEIGHT = 0.04  # a member worth less than this is not worth fitting and running
MOST_CELLS = 200_000  # errors of one member, over rows and classes; more would only cost memory
WILDEST = 1e6  # times the best member's error: any further is no worse, and its square might overflow


def thinning(rows: int, classes: int) -> slice:
    """The rows that are enough to weigh members on."""
    return slice(None, None, -(-rows * max(classes, 10) // MOST_CELLS))


def blend_weights(errors: dict[str, np.ndarray], seed: int) -> dict[str, float]:
    """A mean of stacking and pseudo-BMA+ (Yao et al. 2018), each over a Bayesian bootstrap of the rows.

    Stacking finds members whose errors cancel, but overfits on few rows. Pseudo-BMA+ weighs each by its
    own likelihood, which is even on few rows and leaves nothing for a member that is far behind. On many
    rows it backs one member alone, so it has half of the say at most, and less as the rows grow.
    """
    stacked = np.stack([found.reshape(len(found), -1) for found in errors.values()], axis=1).astype(float)
    rows, _, classes = stacked.shape
    draws = np.random.default_rng(seed).dirichlet(np.ones(rows), ROUNDS)
    sizes = np.abs(stacked).mean(axis=(0, 2))
    scaled = np.clip(stacked / (sizes.min() or sizes.max() / WILDEST or 1), -WILDEST, WILDEST)
    grams = np.tensordot(draws, scaled @ scaled.transpose(0, 2, 1), 1)
    if classes > 1:  # the true class alone has a negative error: its probability less one
        likelihood = draws @ np.log(np.maximum(1 + stacked.min(axis=2), 1 / WILDEST))
    else:
        likelihood = -np.log(np.einsum("kii->ki", grams) + WILDEST**-3) / 2
    grams *= 1 + np.eye(len(errors)) * PRIOR_ROWS / rows
    stacking, alone = np.mean([*map(_least_error, grams)], axis=0), softmax(rows * likelihood, axis=1)
    weights = stacking + (alone.mean(axis=0) - stacking) * min(0.5, ENOUGH_TO_JUDGE / rows)
    weights[weights < min(SMALLEST_WEIGHT, weights.max())] = 0
    return {id: float(weight / weights.sum()) for id, weight in zip(errors, weights, strict=True) if weight}


def with_standby(
    weights: dict[str, float], errors: dict[str, np.ndarray], bounded: Collection[str]
) -> dict[str, float]:
    """The weights with a member that cannot extrapolate, to answer for a row on which all others are wild.

    A fold needs one because such a row may lie among its test rows alone.
    """
    sizes = {id: float(np.abs(found).mean()) for id, found in errors.items()}
    standby = min((id for id in sizes if id in bounded), key=sizes.__getitem__, default=None)
    if standby is None or any(id in bounded for id in weights) or not min(sizes.values()):
        return weights
    share = SMALLEST_WEIGHT * min(sizes.values()) / sizes[standby]  # it adds at most 4% to the error
    return {id: weight * (1 - share) for id, weight in weights.items()} | {standby: share}


def _least_error(gram: np.ndarray) -> np.ndarray:
    """The shares w, none negative and summing to one, with the least w' gram w."""
    scale = np.sqrt(np.diag(gram)) + 1e-9  # so that one wild member does not drown the others in rounding
    values, vectors = np.linalg.eigh(gram / np.outer(scale, scale))
    root = np.sqrt(np.maximum(values, 1e-10))[:, None] * vectors.T
    weights = nnls(np.vstack([root, 1 / scale]), np.append(np.zeros(len(gram)), 1), maxiter=1000)[0] / scale
    return weights / weights.sum()
