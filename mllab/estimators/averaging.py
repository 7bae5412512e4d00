"""How a blend combines its members' outputs, when it is scored and when it predicts."""

from typing import Any

import numpy as np

WILD = 3  # lengths of the target's range: a trend may carry a prediction outside it, but hardly this far


def blended(outputs: list[np.ndarray], weights: list[float], limits: Any = None) -> np.ndarray:
    """A weighted mean. `limits` are a regression's least and greatest target in training.

    With them, a member that is wild on a row, as a line is on a mistyped cell, leaves that row to the
    others, and a target that was never negative stays so.
    """
    if limits is None:
        return np.asarray(
            sum(weight * found for weight, found in zip(weights, outputs, strict=True)) / sum(weights)
        )
    (low, high), found = limits, np.array(outputs)
    sane = (found >= low - WILD * (high - low)) & (found <= high + WILD * (high - low))
    mean = np.average(found, axis=0, weights=np.array(weights)[:, None] * (sane | ~sane.any(axis=0)))
    return np.maximum(mean, 0) if low >= 0 else mean
