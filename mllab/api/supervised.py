"""Supervised results in full: with sweeps over rows and parameters, and tuning."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from mllab.api.comparison import Comparison
from mllab.api.explaining import ExplainedResults
from mllab.charts import insight
from mllab.charts.style import GREY, Chart, title
from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.export.plain_script import plain_script
from mllab.tasks.supervised import fitting
from mllab.tasks.supervised.scoring import plain_score
from mllab.tasks.supervised.tuning import tuned_choices

SHARES = (0.1, 0.2, 0.4, 0.7, 1.0)


class SupervisedResults(ExplainedResults):
    def sweepable(self, model: str | None = None) -> dict[str, Param]:
        """The parameters of a model that can be swept and tuned."""
        return {param.name: param for param in self.task.model(self.entry(model)).params if param.search}

    def learning_curve(self, model: str | None = None) -> pd.DataFrame:
        """Training and held-out score by the number of training rows."""
        entry, rows = self._single(model), len(self.problem.folds.train(0))
        shares = {
            round(share * rows): share
            for share in SHARES
            if share == 1 or share * rows >= 4 + 5 * len(self.problem.labels)
        }
        return self._sweep({rows: (entry, share) for rows, share in shares.items()}).rename_axis(
            "training rows"
        )

    def parameter_curve(
        self, parameter: str, model: str | None = None, values: Sequence[Any] | None = None
    ) -> pd.DataFrame:
        """Training and held-out score by the value of one parameter."""
        entry = self._single(model)
        params = {param.name: param for param in self.task.model(entry).params}
        if parameter not in params or (values is None and not params[parameter].search):
            known = ", ".join(self.sweepable(entry.id)) or "none"
            raise InputError(
                f"{self.labels[entry.id]} has no usual values for {parameter!r}. It has them for: {known}."
            )
        param = params[parameter]
        checked = [
            param.check(value, self.labels[entry.id])
            for value in (param.search if values is None else values)
        ]
        tried = {
            value: (replace(entry, params=entry.params | {parameter: value}, search=0), 1.0)
            for value in checked
        }
        return self._sweep(tried).rename_axis(parameter)

    def learning_chart(self, model: str | None = None) -> Chart:
        return self._draw_sweep(
            self.learning_curve(model), model, "Learning curve", "Training rows", log=False
        )

    def parameter_chart(
        self, parameter: str, model: str | None = None, values: Sequence[Any] | None = None
    ) -> Chart:
        curve = self.parameter_curve(parameter, model, values)
        wide = curve.index.dtype.kind in "if" and 0 < 30 * curve.index.min() < curve.index.max()
        return self._draw_sweep(curve, model, f"Score by {parameter}", parameter, wide)

    def tune(self, seconds: float = 30, models: Sequence[str] | None = None) -> Self:
        """These results with a tuned row added for each leading model, within a time budget."""
        return self.start_tuning(seconds, models).wait()

    def start_tuning(self, seconds: float, models: Sequence[str] | None = None) -> Comparison:
        """The budget becomes a number of candidates, which the study records, so it can be reproduced."""
        took = self.leaderboard.loc[self.finished, "seconds"].to_dict()
        ids = self.leading(models) if models else None
        choices = tuned_choices(self.problem, self.study, took, self.compute, seconds, ids)
        return Comparison(
            self.table, self.task.design(self.table, **choices), max(seconds, 300), earlier=self
        )

    @property
    def tuned_parameters(self) -> pd.DataFrame:
        """What each tuned model chose in each fold. An empty cell was left to the model's own default."""
        rows = [
            {
                "model": id,
                "fold": fold + 1,
                **{name: outcome.values["chosen"][name] for name in self.sweepable(id)},
            }
            for id in self.finished
            for fold, outcome in enumerate(self.outcomes.get(id, ()))
            if "chosen" in outcome.values
        ]
        return pd.DataFrame(rows)

    def sklearn_script(self, model: str | None = None, data_file: str = "table.csv") -> tuple[str, str]:
        """A script that scores one model without mllab, and the cleaned table that it reads, as CSV."""
        folds = range(self.problem.folds.count)
        weights = [{entry.id: weight for entry, weight in self.members(model, fold)} for fold in folds]
        return plain_script(self.study, self.problem, self.labels[self.entry(model).id], weights, data_file)

    def _single(self, model: str | None) -> Entry:
        entry = self.entry(
            model or next((id for id in self.finished if id not in self.of_kind(("blend",))), None)
        )
        if entry.model == "blend":
            raise InputError("A blend has no curve of its own. Choose one of its members.")
        return entry

    def _sweep(self, points: dict[Any, tuple[Entry, float]]) -> pd.DataFrame:
        folds, metric = self.first_folds(1000, most=10), self.task.metrics[str(self.study.rank_by)]
        trials = [
            Trial(fitting.sweep, entry, {"fold": fold, "share": share})
            for entry, share in points.values()
            for fold in folds
        ]
        found, rows = iter(self.compute(trials)), []
        truth = self.problem.y[np.concatenate([self.problem.folds.test(fold) for fold in folds])]
        for _ in points:
            some = [next(found) for _ in folds]
            if not all(some):  # such as a learning rate at which it diverges
                rows.append([np.nan, np.nan])
                continue
            train_truth, train, test = (
                np.concatenate([one[name] for one in some]) for name in ("train_truth", "train", "test")
            )
            rows.append(
                [
                    plain_score(self.problem, self.study, metric, *pair)
                    for pair in ((train_truth, train), (truth, test))
                ]
            )
        return pd.DataFrame(rows, list(points), ["training", "held_out"])

    def _draw_sweep(self, curve: pd.DataFrame, model: str | None, name: str, axis: str, log: bool) -> Chart:
        label, metric = self.labels[self._single(model).id], self.task.metrics[str(self.study.rank_by)]
        frame = curve.set_axis(["Training rows", "Held-out rows"], axis=1).rename_axis("x").reset_index()
        frame = frame.melt("x", var_name="series", value_name="y")
        colours = {"Training rows": GREY, "Held-out rows": self.colours[label]}
        subtitle = f"{label}. {'Higher' if metric.higher_is_better else 'Lower'} is better."
        if unfit := list(curve.index[curve["held_out"].isna()]):
            subtitle += f" No fit at {', '.join(map(str, unfit))}."
        return insight.lines(frame, title(name, subtitle), axis, metric.label, colours, log)
