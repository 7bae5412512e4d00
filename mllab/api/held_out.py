"""The held-out predictions of regressors and classifiers."""

from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd

from mllab.api.results import Results
from mllab.charts import errors
from mllab.charts.style import Chart
from mllab.core.wording import figure
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.scoring import Scores
from mllab.tasks.supervised.task import SupervisedTask, SupervisedVerdict
from mllab.tasks.task import column

MOST_PARTS = 12  # bars in a chart of error by column


class HeldOutResults(Results[SupervisedProblem]):
    task: ClassVar[SupervisedTask]
    error_name: str  # what the mean of `_row_errors` is called

    @property
    def scores(self) -> Scores:
        return cast(SupervisedVerdict, self.verdict).scores

    @property
    def corrected_score(self) -> float:
        """The best model's score, allowing for the luck of having been picked."""
        return cast(SupervisedVerdict, self.verdict).corrected

    @property
    def target(self) -> str:
        return str(self.study.target)

    @property
    def leaks(self) -> list[str]:
        """The features that are suspected of giving the target away."""
        return list(dict.fromkeys(name for leak in self.problem.leaks for name in leak.columns))

    def without_leaks(self) -> Self:
        return self.revise(features=[name for name in self.study.features if name not in self.leaks])

    @property
    def tested_rows(self) -> np.ndarray:
        """Positions in the table of the rows that have held-out predictions."""
        return self.problem.rows[self.problem.folds.tested]

    def output(self, model: str | None = None) -> np.ndarray:
        """A model's held-out predictions or probabilities, for `tested_rows`."""
        return self.scores.outputs[self.entry(model).id]

    def held_out(self, model: str | None = None) -> pd.DataFrame:
        """Each tested row's number, fold, true value and prediction, indexed like the table."""
        folds = self.problem.folds
        known = {"row": self.tested_rows + 1, "fold": folds.test_fold[folds.tested] + 1}
        return pd.DataFrame(
            known | self._answers(self.output(model)), self.table.frame.index[self.tested_rows]
        )

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        return self.with_columns(self.held_out(model).drop(columns="actual"), self.tested_rows)

    def worst_rows(self, model: str | None = None, count: int = 50) -> pd.DataFrame:
        """The held-out rows that a model got most wrong."""
        order = np.argsort(-self._wrongness(self.output(model)), kind="stable")[:count]
        return self.with_columns(self.held_out(model).iloc[order], self.tested_rows[order], first=True)

    def error_by_column_chart(self, by: str, model: str | None = None) -> Chart:
        values = self.table.frame[column(self.table, by)].iloc[self.tested_rows]
        rows = pd.DataFrame({"part": _parts(values), "error": self._row_errors(self.output(model))})
        frame = rows.groupby("part", observed=True)["error"].agg(error="mean", rows="size").reset_index()
        label = self.labels[self.entry(model).id]
        return errors.by_column(frame.astype({"part": str}), by, self.error_name, self.colours[label], label)

    def _answers(self, output: np.ndarray) -> dict[str, Any]:
        raise NotImplementedError

    def _row_errors(self, output: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _wrongness(self, output: np.ndarray) -> np.ndarray:
        return self._row_errors(output)


def _parts(values: pd.Series) -> pd.Categorical:
    """Ranges of about equal size for numbers and dates; otherwise the commonest values."""
    if values.dtype.kind in "iufM" and values.nunique() > MOST_PARTS:
        ranges = pd.qcut(values, MOST_PARTS - 4, labels=False, duplicates="drop")
        show = (
            (lambda end: f"{end:%Y-%m-%d %H:%M}".removesuffix(" 00:00"))
            if values.dtype.kind == "M"
            else lambda end: figure(end, 4)
        )
        ends = values.groupby(ranges.to_numpy()).agg(["min", "max"])
        names = {part: f"{show(low)} to {show(high)}" for part, low, high in ends.itertuples()}
        parts, order = ranges.map(names), list(names.values())
    else:
        order = [str(value) for value in values.value_counts().head(MOST_PARTS).sort_index().index]
        parts = values.astype("str").where(values.astype("str").isin(order) | values.isna(), "(others)")
    return pd.Categorical(parts.fillna("(missing)"), list(dict.fromkeys([*order, "(others)", "(missing)"])))
