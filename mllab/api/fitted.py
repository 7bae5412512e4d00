"""Supervised models fitted on all rows: predicting with them, and reading them."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.api.held_out import HeldOutResults
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.estimators.wrappers import Blend, Labelled
from mllab.export.conformal import error_spread
from mllab.export.predictor import Predictor
from mllab.tasks.supervised import interpretation
from mllab.tasks.supervised.fitting import fitted_pipeline
from mllab.tasks.supervised.rules import tree_rules

TERMS_WRITTEN = 12


class FittedResults(HeldOutResults):
    @property
    def linear_kinds(self) -> tuple[str, ...]:
        return tuple(id for id, model in self.task.models.items() if "coefficients" in model.can)

    def members(self, model: str | None = None, fold: int | None = None) -> list[tuple[Entry, float]]:
        """What a model is made of, with weights: a blend's members in a fold or in the end, or itself."""
        entry = self.entry(model)
        if entry.model != "blend":
            return [(entry, 1.0)]
        weights = self.scores.final_weights if fold is None else self.scores.fold_weights[fold]
        return [
            (self.study.entry(id), weight)
            for id, weight in sorted(weights.items(), key=lambda pair: -pair[1])
        ]

    def estimator(self, model: str | None = None, threshold: float | None = None) -> Pipeline:
        members = self.members(model)
        fitted = [
            found["pipeline"]
            for found in self.compute([Trial(fitted_pipeline, entry) for entry, _ in members])
        ]
        if self.entry(model).model == "blend":
            steps = [
                (
                    "model",
                    Blend(fitted, [weight for _, weight in members], self.problem.limits()).adopt(
                        fitted, self.problem.classes
                    ),
                )
            ]
        else:
            steps = list(fitted[0].steps)
        if threshold is not None and not (len(self.problem.labels) == 2 and 0 <= threshold <= 1):
            raise InputError("A threshold is a probability from 0 to 1, for a target with two classes.")
        if self.problem.labels:
            coded, positive = steps[-1][1], self.problem.positive(self.study.positive) or 0
            steps[-1] = ("model", Labelled(coded, self.problem.labels, positive, threshold).adopt(coded))
        return Pipeline([("encode", self.problem.encoder), *steps])

    def predictor(self, model: str | None = None, threshold: float | None = None) -> Predictor:
        spread = None if self.problem.labels else error_spread(self.scores.truth, self.output(model))
        return self._predictor(model, self.estimator(model, threshold), spread)

    def predict(self, rows: Any, model: str | None = None, threshold: float | None = None) -> np.ndarray:
        """For a path, a DataFrame or a dict: numbers in the target's units, or the file's own labels."""
        return self.predictor(model, threshold).predict(rows)

    def coefficients(self, model: str | None = None) -> pd.DataFrame:
        """A linear model's intercept and coefficients in the data's own units, from all rows."""
        pipeline = self._readable(model, self.linear_kinds, "coefficients")
        positive = self.problem.positive(self.study.positive)
        return interpretation.coefficients(self.problem.encoder, pipeline, self.problem.labels, positive)

    def equation(self, model: str | None = None) -> str:
        """A line for the target, or for each class. Of many terms, the first few are written."""
        model = model or next(iter(self.of_kind(self.linear_kinds)), None)
        table, kind, labels = self.coefficients(model), self.entry(model).model, self.problem.labels
        if labels:
            names = labels if len(labels) > 2 else [labels[self.problem.positive(self.study.positive) or 0]]
            sides = [
                f"{'log-odds' if kind == 'logistic' and len(labels) == 2 else 'score'} of {name}"
                for name in names
            ]
        else:
            sides = [f"log({self.target})" if kind == "glm" else self.target]
        lines = []
        for side, (_, values) in zip(sides, table.items(), strict=True):
            terms = [(name, value) for name, value in values.iloc[1:].items() if value]
            written = "".join(
                f" {'+−'[value < 0]} {abs(value):.6g} × [{name}]" for name, value in terms[:TERMS_WRITTEN]
            )
            more = f" + {len(terms) - TERMS_WRITTEN:,} more terms" * (len(terms) > TERMS_WRITTEN)
            lines.append(f"{side} = {values.iloc[0]:.6g}{written}{more}")
        return "\n".join(lines)

    def rules(self, model: str | None = None, depth: int = 100) -> pd.DataFrame:
        """A decision tree's rules, from all rows, up to `depth` questions long."""
        pipeline = self._readable(model, ("decision_tree",), "rules")
        return tree_rules(self.problem.encoder, pipeline, self.problem.labels, depth)

    def _readable(self, model: str | None, kinds: tuple[str, ...], what: str) -> Pipeline:
        entry = self.entry(model or next(iter(self.of_kind(kinds)), None))
        if entry.model not in kinds:
            known = ", ".join(kind for kind in kinds if kind in self.task.models)
            raise InputError(f"{self.labels[entry.id]} has no {what}. These models do: {known}.")
        return self.compute([Trial(fitted_pipeline, entry)])[0]["pipeline"]
