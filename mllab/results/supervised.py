"""What regressors and classifiers have in common."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.analysis import contributions, curves, dependence, importance, mistakes, rows, segments, terms
from mllab.analysis.classes import THRESHOLD
from mllab.core.catalogue import Param
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.study import Entry, Study
from mllab.core.trial import Trial
from mllab.estimators.averaging import blended
from mllab.estimators.wrappers import Blend, Labelled
from mllab.export.conformal import error_spread
from mllab.export.plain_script import plain_script
from mllab.export.predictor import Predictor
from mllab.results.base import Results
from mllab.results.comparison import TIME_LIMIT, Comparison
from mllab.tasks.supervised.fitting import fitted_pipeline
from mllab.tasks.supervised.inspection import shuffle_columns
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.scoring import Scores
from mllab.tasks.supervised.task import SupervisedTask, SupervisedVerdict
from mllab.tasks.supervised.tuning import BUDGET, tuned_choices
from mllab.tasks.supervised.unscored import NO_SCORE
from mllab.views.state import Threshold

NOTICEABLE = 0.3  # seconds for one fit; a quicker model is as well fitted when it is asked for


class SupervisedResults(Results[SupervisedProblem]):
    task: ClassVar[SupervisedTask]

    held_out = mistakes.held_out
    worst_rows = mistakes.worst_rows
    importance = importance.importance
    dependence = dependence.dependence
    explain = contributions.explain
    similar_rows = rows.similar_rows
    segment_scores = segments.segment_scores
    coefficients = terms.coefficients
    equation = terms.equation
    rules = terms.rules
    fitted_parameters = terms.fitted_parameters
    terms = terms.terms
    learning_curve = curves.learning_curve
    parameter_curve = curves.parameter_curve

    @property
    def scored(self) -> bool:
        """False for a regression on two or three rows, which is only fitted."""
        return self.problem.folds.count > 0

    def _require_scores(self) -> None:
        """Raises InputError unless some rows were held out."""
        if not self.scored:
            raise InputError(f"No row was held out. {NO_SCORE}")

    @property
    def scores(self) -> Scores:
        self._require_scores()
        return cast(SupervisedVerdict, self.verdict).scores

    @property
    def corrected_score(self) -> float:
        """The best model's score, allowing for the luck of having been picked."""
        self._require_scores()
        return cast(SupervisedVerdict, self.verdict).corrected

    @property
    def target(self) -> str:
        return str(self.study.target)

    @property
    def leaks(self) -> list[str]:
        """The features that are suspected of giving the target away."""
        return list(dict.fromkeys(name for leak in self.problem.leaks for name in leak.columns))

    def without_leaks(self) -> Self:
        """The comparison again, without the features in `leaks`.

        Returns
        -------
        results
            New ones, of the same class.

        Examples
        --------
        >>> honest = results.without_leaks()
        """
        return self.revise(features=[name for name in self.study.features if name not in self.leaks])

    @property
    def tested_rows(self) -> np.ndarray:
        """Positions in the table of the rows that have held-out predictions."""
        return self.problem.rows[self.problem.folds.tested]

    def output(self, model: str | None = None) -> np.ndarray:
        """A model's held-out predictions or probabilities, for `tested_rows`."""
        return self.scores.outputs[self.entry(model).id]

    @property
    def settled(self) -> Study:
        return self.problem.settled(self.study)

    @property
    def thresholds(self) -> dict[str, Threshold]:
        """By model: those that a person has set, for a target of two classes."""
        names = [str(label) for label in self.problem.labels]
        if len(names) != 2:
            return {}
        positive = names[self.problem.positive(self.study.positive) or 0]
        named = {id: one._replace(label=one.label or positive) for id, one in self.state.thresholds.items()}
        return {id: one for id, one in named.items() if one.label in names}

    def decided(self, model: str | None = None) -> np.ndarray:
        """A model's held-out predictions: numbers, or positions among the classes."""
        return self.output(model)

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        if not self.scored:
            fitted = self.outcomes[self.entry(model).id][0].values["train"]
            return self.with_columns(pd.DataFrame({"fitted": fitted}), self.problem.rows)
        return self.with_columns(self.held_out(model).drop(columns="actual"), self.tested_rows)

    def members(self, model: str | None = None, fold: int | None = None) -> list[tuple[Entry, float]]:
        """What a model is made of, with weights: a blend's members in a fold or in the end, or itself."""
        entry = self.entry(model)
        if not self.can("blend", entry.id):
            return [(entry, 1.0)]
        weights = self.scores.final_weights if fold is None else self.scores.fold_weights[fold]
        return [(self.study.entry(id), weights[id]) for id in sorted(weights, key=lambda id: -weights[id])]

    @property
    def single_models(self) -> list[str]:
        """The finished models other than blends, best first."""
        return [id for id in self.finished if not self.can("blend", id)]

    def ask(
        self, model: str | None, function: Callable[..., Any], questions: list[dict[str, Any]]
    ) -> list[np.ndarray]:
        """A model's output for each question, which names a fold. A blend's members answer side by side."""
        members = [self.members(model, question["fold"]) for question in questions]
        answers = iter(self.compute(self._asking(model, function, questions)))
        found = [[next(answers)["output"] for _ in some] for some in members]
        if not self.can("blend", self.entry(model).id):
            return [outputs[0] for outputs in found]
        return [
            blended(outputs, [weight for _, weight in some], self.problem.limits(question["fold"]))
            for outputs, some, question in zip(found, members, questions, strict=True)
        ]

    def _asking(
        self, model: str | None, function: Callable[..., Any], questions: list[dict[str, Any]]
    ) -> list[Trial]:
        return [
            Trial(function, entry, asked)
            for asked in questions
            for entry, _ in self.members(model, asked["fold"])
        ]

    def _final_fits(self, model: str | None) -> list[Trial]:
        """The slowest first, so that the cores end together."""
        entries, seconds = [entry for entry, _ in self.members(model)], self.leaderboard.get("seconds", {})
        return [
            Trial(fitted_pipeline, one) for one in sorted(entries, key=lambda one: -seconds.get(one.id, 0))
        ]

    def likely_trials(self) -> list[list[Trial]]:
        """What explaining a row and predicting wait for: the columns' importance, and the final fit."""
        if not (self.scored and self.finished):
            return []
        if self.leaderboard.at[self.entry().id, "seconds"] < NOTICEABLE * self.problem.folds.count:
            return []
        batches = [self._final_fits(None)]
        with contextlib.suppress(InputError):
            batches.insert(0, self._asking(None, shuffle_columns, importance.shuffles(self)))
        return batches

    def few_folds(self, rows: int, most: int = 5) -> list[int]:
        """As few folds as hold this many test rows, for views to question their models."""
        self._require_scores()
        folds = self.problem.folds.fullest_first[:most]
        sizes = np.cumsum([len(self.problem.folds.test(fold)) for fold in folds])
        return folds[: np.searchsorted(sizes, rows) + 1]

    def estimator(self, model: str | None = None, threshold: float | None = None) -> Pipeline:
        """A model fitted on all rows, as a scikit-learn pipeline that takes the typed frame."""
        entry, labels = self.entry(model), self.problem.labels
        if threshold is not None:
            if len(labels) != 2:
                raise InputError("A threshold is for a classifier of two classes.")
            threshold = THRESHOLD.check(threshold, self.name(model))
        members = self.members(entry.id)
        trials = self._final_fits(entry.id)
        found = dict(zip((trial.entry.id for trial in trials), self.compute(trials), strict=True))
        fitted = [found[member.id]["pipeline"] for member, _ in members]
        steps = list(fitted[0].steps)
        if self.can("blend", entry.id):
            blend = Blend(fitted, [weight for _, weight in members], self.problem.limits())
            steps = [("model", blend.adopt(fitted, self.problem.classes))]
        if labels:
            named = self.study.positive
            if threshold is None and entry.id in self.thresholds:
                named, threshold = self.thresholds[entry.id]
            coded, code = steps[-1][1], self.problem.positive(named) or 0
            steps[-1] = ("model", Labelled(coded, labels, code, threshold).adopt(coded, labels))
        return Pipeline([("encode", self.problem.encoder), *steps])

    @documented
    def predictor(self, model: str | None = None, threshold: float | None = None) -> Predictor:
        """A model fitted on all rows, ready for new ones.

        Parameters
        ----------
        {model} {threshold}

        Returns
        -------
        Predictor
            The same as `mllab.load` returns.

        Examples
        --------
        >>> answered, notes = results.predictor().annotate(penguins)
        """
        spread = None
        if self.scored and not self.problem.labels:
            spread = error_spread(self.problem.y, self.output(model), self.problem.folds)
        return self._predictor(model, self.estimator(model, threshold), spread)

    @documented
    def predict(self, rows: Any, model: str | None = None, threshold: float | None = None) -> np.ndarray:
        """Predict new rows, with a model fitted on all rows. None is lost or reordered.

        Parameters
        ----------
        {rows} {model} {threshold}

        Returns
        -------
        ndarray
            Numbers in the target's units, or the table's own labels.

        Examples
        --------
        >>> len(results.predict(penguins))
        344
        """
        return self.predictor(model, threshold).predict(rows)

    def sweepable(self, model: str | None = None) -> dict[str, Param]:
        """The parameters of a model that can be swept and tuned."""
        return {param.name: param for param in self.task.model(self.entry(model)).params if param.search}

    def tune(self, seconds: float = 30, models: Sequence[str] | None = None) -> Self:
        """Search for better parameters within a time budget, inside each fold's training rows.

        The budget becomes a number of parameter sets, drawn in a seeded order. The study records that
        number, so `script` repeats the search exactly.

        Parameters
        ----------
        seconds : float, default 30
            The budget.
        models : list of str, optional
            Ids to tune. By default the three best that have parameters to search.

        Returns
        -------
        results
            These with a tuned row added for each model. Its `tuned_parameters` has what each fold chose.

        Examples
        --------
        >>> tuned = results.tune(20)  # doctest: +SKIP
        """
        return self.start_tuning(seconds, models).wait()

    def start_tuning(self, seconds: float, models: Sequence[str] | None = None) -> Comparison:
        """Like `tune`, but it returns once the search is planned."""
        self._require_scores()
        seconds = BUDGET.check(seconds, "Tuning")
        took = self.leaderboard.loc[self.finished, "seconds"].to_dict()
        ids = self.leading(models) if models else None
        choices = tuned_choices(self.problem, self.study, took, self.compute, seconds, ids)
        return self.start_revised(max(seconds, TIME_LIMIT.default), **choices)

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

    @documented
    def sklearn_script(self, model: str | None = None, data_file: str = "table.csv") -> tuple[str, str]:
        """A script that scores one model with no import of mllab.

        Parameters
        ----------
        {model}
        data_file : str, default "table.csv"
            The name under which the script looks for its table.

        Returns
        -------
        script, table : str
            The code, and the cleaned table that it reads, as CSV.

        Examples
        --------
        >>> script, table = results.sklearn_script()
        """
        self._require_scores()
        folds = range(self.problem.folds.count)
        weights = [{entry.id: weight for entry, weight in self.members(model, fold)} for fold in folds]
        return plain_script(self.study, self.problem, self.labels[self.entry(model).id], weights, data_file)
