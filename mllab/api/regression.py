"""Comparing regressors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mllab.api.supervised import SupervisedResults
from mllab.charts import errors, insight
from mllab.charts.style import MOST_POINTS, Chart, thinned, title
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.tasks.regression import TASK
from mllab.tasks.supervised import inspection


class RegressionResults(SupervisedResults):
    task = TASK
    row_charts = ("predictions", "residuals")
    error_name = "Average error"

    def predictions_chart(self, models: Sequence[str] | None = None) -> Chart:
        return self._points(models, residuals=False)

    def residuals_chart(self, models: Sequence[str] | None = None) -> Chart:
        return self._points(models, residuals=True)

    def predict_interval(self, rows: Any, level: float = 0.9, model: str | None = None) -> pd.DataFrame:
        """Each row's prediction, and a conformal interval that holds the true value this often."""
        return self.predictor(model).predict_interval(rows, level)

    @property
    def only_feature(self) -> str | None:
        """The feature, if there is just one and curves can be drawn along it."""
        first, *others = self.study.features
        return first if not others and self.table.frame[first].dtype.kind in "iufM" else None

    def curves_chart(self, models: Sequence[str] | None = None) -> Chart:
        if not (name := self.only_feature):
            raise InputError("Fitted curves need a single feature that is a number or a date.")
        x, ids = self.table.frame[name].iloc[self.problem.rows], self.leading(models, len(self.finished))
        grid = pd.Series([x.min(), x.max()]).quantile(np.linspace(0, 1, min(200, MOST_POINTS // len(ids))))
        question = {"fold": None, "X": self.problem.encoder.transform(grid.to_frame(name))}
        curves = [
            pd.DataFrame(
                {"model": self.labels[id], "x": grid, "y": self.ask(id, inspection.probe, [question])[0]}
            )
            for id in ids
        ]
        points = pd.DataFrame({"x": x, "y": self.problem.y}).iloc[thinned(len(x), 400)]
        return insight.fitted_curves(points, pd.concat(curves), name, self.target, self.colours)

    def path_chart(self, model: str = "lasso") -> Chart:
        """How the coefficients of "ridge" or "lasso" shrink as the penalty grows."""
        if model not in ("ridge", "lasso"):
            raise InputError("Only ridge and lasso have a path.")
        [found] = self.compute([Trial(inspection.penalty_path, Entry(model, model))])
        frame = pd.DataFrame(found["path"].T, columns=found["names"]).assign(**{" x": found["alphas"]})
        frame = frame.melt(" x", var_name="series", value_name="y").rename(columns={" x": "x"})
        heading = title(f"{model.title()} path", "The largest coefficients, fitted on training rows")
        return insight.lines(
            frame, heading, "Penalty (alpha)", f"{self.target} per standard deviation", log=True
        )

    def descents(self, steps: int = 200) -> tuple[pd.DataFrame, float]:
        """Gradient descent's cost by step, rate and scaling; and the cost of the normal equation's answer."""
        [found] = self.compute(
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

    def descent_chart(self) -> Chart:
        frame, least = self.descents()
        start = frame["cost"].iloc[0]
        frame = frame.assign(
            model=np.where(frame["scaled"], "With scaling", "Without scaling"),
            rate=frame["rate"].map("{:g}".format),
            cost=frame["cost"].clip(start * 1e-9, start * 1e6),
        )
        return insight.descents(frame, max(least, start * 1e-9), start * 30)

    def _points(self, models: Sequence[str] | None, residuals: bool) -> Chart:
        ids, truth = self.leading(models), self.scores.truth
        shown = thinned(len(truth), min(1000, MOST_POINTS // len(ids)))
        known = {"row": self.tested_rows[shown] + 1, "actual": truth[shown]}
        frames = [
            pd.DataFrame({"model": self.labels[id], **known, "predicted": self.output(id)[shown]})
            for id in ids
        ]
        subtitle = "Held-out rows" + f", a sample of {len(shown):,}" * (len(shown) < len(truth))
        return errors.predictions(pd.concat(frames), self.target, residuals, subtitle, self.colours)

    def _answers(self, output: np.ndarray) -> dict[str, Any]:
        return {"actual": self.scores.truth, "predicted": output, "error": self.scores.truth - output}

    def _row_errors(self, output: np.ndarray) -> np.ndarray:
        return np.abs(self.scores.truth - output)
