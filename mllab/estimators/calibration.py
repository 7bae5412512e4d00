"""Probabilities from a classifier's scores: Platt's scaling, for any number of classes."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax


def calibrated(calibration: np.ndarray | None, scores: np.ndarray) -> np.ndarray:
    if calibration is None:
        return scores
    return np.maximum(softmax(calibration[-1] * scores + calibration[:-1], axis=1), 1e-12)


def uncalibrated(classes: int) -> np.ndarray:
    """For when no row can be held out: the softmax of the scores as they are."""
    return np.append(np.zeros(classes), 1.0)


def by_class(scores: np.ndarray) -> np.ndarray:
    """Two classes share one score; this gives each a column."""
    scores = scores.reshape(len(scores), -1)
    return np.hstack([-scores / 2, scores / 2]) if scores.shape[1] == 1 else scores


def calibrate(scores: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """An offset for each class, then one slope."""
    rows, classes = scores.shape
    spread = float(np.std(scores - scores.mean(axis=1, keepdims=True))) or 1.0
    # Slightly soft targets keep the slope finite when the classes separate.
    wanted = (np.eye(classes)[truth] * rows + 1 / classes) / (rows + 1)

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(point[-1] * scores / spread + point[:-1], axis=1)
        excess = np.exp(logs) - wanted
        gradient = np.append(excess.sum(axis=0) + point[:-1], np.sum(excess * scores) / spread)
        return (point[:-1] @ point[:-1] / 2 - np.sum(wanted * logs)) / rows, gradient / rows

    start, bounds = np.append(np.zeros(classes), 1.0), [(None, None)] * classes + [(0, None)]
    found = minimize(loss, start, jac=True, bounds=bounds, tol=1e-6).x
    return np.append(found[:-1], found[-1] / spread)
