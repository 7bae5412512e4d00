"""Why classes take a sigmoid: logistic regression beside a straight line, on one column."""

from __future__ import annotations

from typing import TYPE_CHECKING

import altair as alt
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mllab.analysis.lessons import complete_rows, telling_numbers
from mllab.charts.style import FREE, GREY, Chart, colour_scale, legend, plain, sample_of, title
from mllab.core.blocks import Text
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.wording import figure, percentage, quoted
from mllab.views.blocks import plot
from mllab.views.controls import choice
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

MOST_DOTS, BANDS = 500, 12
CURVES = ["Sigmoid (logistic regression)", "Straight line (least squares)"]


def numbers_for_class(results: ClassificationResults) -> list[str]:
    return telling_numbers(results, results.problem.y == results.focus)


class _Fits:
    """Both fits of the class against one column, which is standardised for them."""

    def __init__(self, results: ClassificationResults, by: str | None) -> None:
        columns = [by] if by else numbers_for_class(results)[:1]
        rows, points = complete_rows(results, columns, 1)
        self.by, self.label = columns[0], results.classes[results.focus]
        self.x, self.y = points[:, 0], (results.problem.y[rows] == results.focus).astype(float)
        if not np.ptp(self.y):
            raise InputError(
                f"The rows that have {quoted(self.by)} are all of one class. Choose another column."
            )
        centre, spread = self.x.mean(), self.x.std()
        standard = (self.x - centre) / spread
        logistic = LogisticRegression(alpha=0, tol=1e-8, max_iter=200).fit(standard[:, None], self.y)
        self.slope = logistic.coef_[0, 0] / spread
        self.intercept = logistic.intercept_[0] - self.slope * centre
        self._rise = np.mean(standard * self.y) / spread

    def sigmoid(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(expit(self.intercept + self.slope * x))

    def line(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(self.y.mean() + self._rise * (x - self.x.mean()))


def sigmoid_chart(results: ClassificationResults, by: str | None = None) -> Chart:
    fits = _Fits(results, by)
    grid = np.linspace(fits.x.min(), fits.x.max(), 200)
    curves = pd.concat(
        pd.DataFrame({"curve": name, "x": grid, "y": curve(grid)})
        for name, curve in zip(CURVES, (fits.sigmoid, fits.line), strict=True)
    )
    rows = pd.DataFrame({"x": fits.x, "y": fits.y})
    bands = rows.groupby(np.ceil(rows["x"].rank(pct=True) * min(BANDS, len(rows) // 5 or 1))).mean()
    chance = plain(f"Probability of {fits.label}")
    place = (
        alt.X("x:Q", title=plain(fits.by), scale=FREE),
        alt.Y("y:Q", title=chance, axis=alt.Axis(format="%")),
    )
    tips = [
        alt.Tooltip("x:Q", title=plain(fits.by), format=",.4~r"),
        alt.Tooltip("y:Q", title=chance, format=".1%"),
    ]
    colour = alt.Color("curve:N", scale=colour_scale(CURVES), legend=legend())
    dots = rows.iloc[sample_rows(len(rows), MOST_DOTS)]
    layers = [
        alt.Chart(dots).mark_circle(color=GREY, size=24, opacity=0.4).encode(*place, tooltip=tips),
        alt.Chart(curves).mark_line(strokeWidth=2.5).encode(*place, colour, tooltip=tips),
        alt.Chart(bands).mark_point(color=GREY, size=90, opacity=1).encode(*place, tooltip=tips),
    ]
    shown = sample_of(len(dots), len(results.problem.y), "rows")
    subtitle = f"Fitted on {fits.by} alone. Dots: {shown}. Rings: the real share in each band of rows."
    return alt.layer(*layers, title=title("A sigmoid and a straight line", subtitle), height=460)


def _blocks(results: ClassificationResults, chosen: Chosen) -> Blocks:
    fits = _Fits(results, chosen["by"])
    yield plot(sigmoid_chart(results, chosen["by"]))
    score = f"{fits.intercept:.6g} {'−' if fits.slope < 0 else '+'} {abs(fits.slope):.6g} × [{fits.by}]"
    yield Text(f"probability of {fits.label} = 1 / (1 + exp(−({score})))", "code")
    outside = float(np.mean(np.abs(fits.line(fits.x) - 0.5) > 0.5))
    said = "The straight line stays between 0% and 100% on these rows, but would not beyond them."
    if outside:
        said = (
            f"The straight line gives {percentage(outside)} of the rows a probability below 0% or above 100%."
        )
    said += " The sigmoid stays between them everywhere."
    if fits.slope and fits.x.min() <= (even := -fits.intercept / fits.slope) <= fits.x.max():
        said += f" It passes 50% where {quoted(fits.by)} is {figure(even, 4)}."
    yield Text(said)


SIGMOID = View(
    "sigmoid",
    "Sigmoid",
    "Explain",
    _blocks,
    lambda results, chosen: [choice("by", "Column", numbers_for_class(results))],
    numbers_for_class,
    charts={"sigmoid": sigmoid_chart},
)
