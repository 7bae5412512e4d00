"""What a supervised model leans on, found by questioning it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from mllab.api.fitted import FittedResults
from mllab.charts import insight
from mllab.charts.style import Chart, thinned, title
from mllab.core.errors import InputError
from mllab.core.trial import Trial
from mllab.core.wording import quoted
from mllab.tasks.supervised import inspection
from mllab.tasks.supervised.scoring import plain_score
from mllab.tasks.task import column

MOST_SHUFFLED, MOST_BARS, MOST_LINES = 100, 25, 8
PREDICTIONS, CELLS = 20_000, 2e7  # what one view may ask of a model


class ExplainedResults(FittedResults):
    def ask(
        self, model: str | None, function: Callable[..., Any], questions: list[dict[str, Any]]
    ) -> list[np.ndarray]:
        """A model's output for each question, which names a fold. A blend's members answer side by side."""
        members = [self.members(model, question["fold"]) for question in questions]
        trials = [
            Trial(function, entry, asked)
            for asked, some in zip(questions, members, strict=True)
            for entry, _ in some
        ]
        answers = iter(self.compute(trials))
        return [np.sum([weight * next(answers)["output"] for _, weight in some], axis=0) for some in members]

    def first_folds(self, rows: int, most: int = 5) -> list[int]:
        """As few folds as hold this many test rows."""
        folds = self.problem.folds
        sizes = np.cumsum(np.bincount(folds.test_fold[folds.tested]))
        return list(range(min(most, folds.count, int(np.searchsorted(sizes, rows)) + 1)))

    def importance(self, model: str | None = None) -> pd.Series:
        """How much RMSE or log loss rises on held-out rows when each column is shuffled, largest first.

        Of more than 100 columns, those that follow the target least are not measured, and are NaN.
        """
        problem, names, folds = self.problem, self._likeliest_features(), self.first_folds(400)
        if np.bincount(problem.folds.test_fold[problem.folds.tested]).max() < 2:
            raise InputError("A single held-out row cannot be shuffled. Compare again with folds.")
        budget = min(PREDICTIONS, CELLS / problem.X.shape[1]) / len(names) / len(folds)
        rows = [test[thinned(len(test), max(40, int(budget)))] for test in map(problem.folds.test, folds)]
        repeats = int(np.clip(budget / len(rows[0]), 1, 5))
        questions = [{"fold": f, "rows": rows[f], "columns": names, "repeats": repeats} for f in folds]
        found = self.ask(model, inspection.shuffle_columns, questions)
        copies = np.concatenate([np.stack(np.split(one, 1 + len(names) * repeats)) for one in found], axis=1)
        metric, truth = next(iter(self.task.metrics.values())), problem.y[np.concatenate(rows)]
        losses = np.array([plain_score(problem, self.study, metric, truth, copy) for copy in copies])
        rises = pd.Series(losses[1:].reshape(-1, repeats).mean(axis=1) - losses[0], names, name="importance")
        return rises.reindex(self.study.features).sort_values(ascending=False).rename_axis("column")

    def importance_chart(self, model: str | None = None) -> Chart:
        rises, label = self.importance(model), self.labels[self.entry(model).id]
        subtitle = f"{label}, held-out rows" + f". The top {MOST_BARS} of {len(rises):,}" * (
            len(rises) > MOST_BARS
        )
        subtitle += f"; the {MOST_SHUFFLED} closest to the target were tried" * bool(rises.isna().any())
        measure = next(iter(self.task.metrics.values())).in_a_sentence
        return insight.importance(rises.head(MOST_BARS).reset_index(), measure, subtitle, self.colours[label])

    def dependence(self, by: str, model: str | None = None) -> pd.DataFrame:
        """Partial dependence: the mean prediction for held-out rows when a column is set to each value."""
        name = column(self.table, by)
        if name not in self.study.features or self.table.kinds[name] == "text":
            raise InputError(
                f"{quoted(name)} is text or no feature, so it has no such curve. Choose another."
            )
        grid, test = (
            _typical_values(self.table.frame[name].iloc[self.problem.rows].dropna()),
            self.problem.folds.test(0),
        )
        rows = self.table.frame.iloc[self.problem.rows[test[thinned(len(test), 200)]]]
        varied = pd.concat([rows] * len(grid)).assign(**{name: np.repeat(grid, len(rows))})
        found = self.ask(model, inspection.probe, [{"fold": 0, "X": self.problem.encoder.transform(varied)}])[
            0
        ]
        means = found.reshape(len(grid), len(rows), -1).mean(axis=1)
        return pd.DataFrame(means, pd.Index(grid, name=name), self.problem.labels or [self.target])

    def dependence_chart(self, by: str, model: str | None = None) -> Chart:
        means, label = self.dependence(by, model), self.labels[self.entry(model).id]
        if (positive := self.problem.positive(self.study.positive)) is not None:
            means = means.iloc[:, [positive]]
        means = means[means.mean().nlargest(MOST_LINES).index].rename(columns=str)
        frame = pd.concat(
            pd.DataFrame({"series": name, "x": means.index, "y": y.to_numpy()}) for name, y in means.items()
        )
        single = means.columns[0] if means.shape[1] == 1 else None
        axis = (
            f"Probability of {single or 'each class'}" if self.problem.labels else f"Predicted {self.target}"
        )
        heading = title(f"How {by} moves the prediction", f"{label}, averaged over held-out rows")
        return insight.lines(frame, heading, by, axis, single and {single: self.colours[label]})

    def _likeliest_features(self) -> list[str]:
        if len(self.study.features) <= MOST_SHUFFLED:
            return list(self.study.features)
        encoder, train = self.problem.encoder, self.problem.folds.train(0)[:2000]
        numbers = pd.DataFrame(
            self.problem.X[train, : len(encoder.numbers)].astype(float), columns=encoder.numbers
        )
        with np.errstate(all="ignore"):
            closeness = numbers.corrwith(pd.Series(self.problem.y[train])).abs().fillna(0)
        return list(closeness.reindex(self.study.features, fill_value=1).nlargest(MOST_SHUFFLED).index)


def _typical_values(values: pd.Series) -> np.ndarray:
    if values.dtype.kind not in "iufM":
        return np.array(sorted(map(str, values.value_counts().head(20).index)), object)
    return np.unique(values.quantile(np.linspace(0.02, 0.98, 25), interpolation="nearest").to_numpy())
