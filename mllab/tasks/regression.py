"""Regression: predict a number."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Trial
from mllab.core.wording import figure, listed, percentage, quoted
from mllab.tasks.supervised import unscored
from mllab.tasks.supervised.log_target import TARGET_TRANSFORM, log_notes
from mllab.tasks.supervised.metrics import REGRESSION_METRICS
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.regressors import REGRESSORS
from mllab.tasks.supervised.task import SupervisedTask, Target
from mllab.tasks.task import Outcomes, Verdict


class Regression(SupervisedTask):
    id = "regression"
    title = "Regression"
    models = REGRESSORS
    metrics = REGRESSION_METRICS
    settings = (TARGET_TRANSFORM, *SupervisedTask.settings)
    fewest_rows = 2  # a line goes through them

    def pose(self, table: Table, study: Study, key: str) -> SupervisedProblem:
        problem = super().pose(table, study, key)
        return replace(problem, notes=[*problem.notes, *log_notes(problem)])

    def plan(self, problem: SupervisedProblem, study: Study) -> list[Trial]:
        return super().plan(problem, study) if problem.folds.count else unscored.plan(self, study)

    def judge(self, problem: SupervisedProblem, study: Study, outcomes: Outcomes) -> Verdict:
        if not problem.folds.count:
            return unscored.judge(self, problem, study, outcomes)
        return super().judge(problem, study, outcomes)

    def targets(self, table: Table) -> list[str]:
        return [name for name in table.kinds if table.frame[name].dtype.kind in "iuf"]

    def default_target(self, table: Table) -> str | None:
        usable = [name for name in self.targets(table) if name not in table.unusable]
        usable.sort(key=lambda name: "made" not in table.schema[name])  # adding a column changes no default
        fewest = 3 if len(table.frame) > 3 else 2  # two values suggest classes, unless rows are as few
        varied = (name for name in reversed(usable) if table.frame[name].nunique() >= fewest)
        return next(varied, usable[-1] if usable else None)

    def read_target(self, values: pd.Series) -> Target:
        name = quoted(values.name)
        if values.dtype.kind not in "iuf":
            examples = listed(list(values.dropna().unique()[:3]))
            raise InputError(
                f"Regression predicts numbers, but {name} holds values such as {examples}. "
                "Use classification, choose another target, or change the column's kind to number."
            )
        if values.nunique() < 2:
            raise InputError(f"{name} has the same value in every row, so there is nothing to predict.")
        return Target(np.ones(len(values), bool), values.to_numpy(float), [], [])

    def in_plain_terms(self, best: pd.Series, baseline: pd.Series) -> str:
        off = f"It is off by {figure(best['mae'])} on average"
        return (
            f"{off} and explains {percentage(best['r2'])} of the variance." if best["r2"] > 0 else f"{off}."
        )


TASK = Regression()
