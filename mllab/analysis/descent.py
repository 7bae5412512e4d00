"""Gradient descent's cost, step by step."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.tasks.supervised import inspection

if TYPE_CHECKING:
    from mllab.results.regression import RegressionResults


def descents(results: RegressionResults, steps: int = 200) -> tuple[pd.DataFrame, float]:
    """Gradient descent's cost by step, rate and scaling; and the cost of the normal equation's answer."""
    [found] = results.compute(
        [Trial(inspection.descents, Entry("descent", "gradient_descent"), {"steps": steps})]
    )
    frames = []
    for (scaling, rate), costs in found["costs"].items():
        settled = costs[-1] - found["least"] <= 0.001 * found["least"] + 1e-9 * costs[0]
        fate = "diverged" if costs[-1] > costs[0] else "converged" if settled else "still descending"
        run = {
            "scaled": scaling != "none",
            "rate": rate,
            "step": range(len(costs)),
            "cost": costs,
            "fate": fate,
        }
        frames.append(pd.DataFrame(run))
    return pd.concat(frames), found["least"]
