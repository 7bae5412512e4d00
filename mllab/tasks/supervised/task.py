"""Posing, planning and judging, as regression and classification both do them."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Trial
from mllab.core.wording import counted, figure, listed, quoted
from mllab.estimators import boosting
from mllab.tasks import folds
from mllab.tasks.preparation import encoder_for
from mllab.tasks.supervised import fitting
from mllab.tasks.supervised.leaks import find_leaks
from mllab.tasks.supervised.metrics import SummedMetric, near_zero
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.scoring import BASELINE, Scores, fitted_entries
from mllab.tasks.supervised.shortcuts import shortcut_taken
from mllab.tasks.supervised.uncertainty import after_picking
from mllab.tasks.task import Outcomes, Task, Verdict

FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Target:
    usable: np.ndarray  # a mask over the values given
    y: np.ndarray
    labels: list[Any]
    notes: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class SupervisedVerdict(Verdict):
    scores: Scores
    corrected: float  # the best score, less the luck of having been picked


class SupervisedTask(Task[SupervisedProblem]):
    metrics: ClassVar[dict[str, SummedMetric]]  # type: ignore[assignment]
    settings = folds.SETTINGS
    supervised = takes_folds = True

    @abstractmethod
    def read_target(self, values: pd.Series) -> Target: ...

    @abstractmethod
    def in_plain_terms(self, best: pd.Series, baseline: pd.Series) -> str: ...

    def pose(self, table: Table, study: Study, key: str) -> SupervisedProblem:
        values, name = table.frame[study.target], quoted(study.target)
        rows = np.flatnonzero(values.notna())
        notes = [f"Set aside, having no {name}: {counted(len(values) - len(rows), 'row')}."] * (
            len(rows) < len(values)
        )
        rows, untimed = folds.timed_rows(table, study, rows)
        if len(rows) < FEWEST_ROWS:
            raise InputError(
                f"Only {counted(len(rows), 'row has', 'rows have')} a {name}. "
                f"At least {FEWEST_ROWS} are needed."
            )
        target = self.read_target(values.iloc[rows])
        rows = rows[target.usable]
        split = folds.make_folds(table, study, rows, target.y if target.labels else None)
        encoder = encoder_for(table, study.features)
        X = encoder.transform(table.frame if len(rows) == len(values) else table.frame.iloc[rows])
        notes = [*notes, *untimed, *target.notes, *split.notes]
        problem = SupervisedProblem(key, study, rows, notes, encoder, X, target.y, target.labels, split)
        leaks = find_leaks(problem)
        return replace(problem, leaks=leaks, notes=[*(leak.note for leak in leaks), *notes])

    def plan(self, problem: SupervisedProblem, study: Study) -> list[Trial]:
        problem.positive(study.positive)  # a wrong choice is refused before any work
        if study.rank_by == "mape" and near_zero(problem.y[problem.folds.tested]):
            raise InputError("MAPE means nothing here, as some targets are at or near zero. Rank by mae.")
        entries = sorted(fitted_entries(study), key=lambda entry: self.model(entry).cost * (1 + entry.search))
        pairs = [(entry, fold) for entry in entries for fold in range(problem.folds.count)]
        if problem.X.size * 8 * problem.folds.count > fitting.PREPARED_BYTES:
            # Not all folds can stay prepared, so after the first scores each is used up before the next.
            pairs.sort(
                key=lambda pair: (
                    self.model(pair[0]).cost > 1,
                    self.model(pair[0]).recipe == "trees",
                    pair[1],
                )
            )
        return [Trial(fitting.score, entry, {"fold": fold}) for entry, fold in pairs]

    def judge(self, problem: SupervisedProblem, study: Study, outcomes: Outcomes) -> SupervisedVerdict:
        scores, metric = (
            Scores(problem, study, outcomes, list(self.metrics.values())),
            self.metrics[str(study.rank_by)],
        )
        board = self.leaderboard(study, {entry.id: scores.row(entry) for entry in study.entries})
        ranked = list(board.index[board[metric.id].notna()])
        notes = self._notes(problem, study, scores)
        if not ranked:
            return SupervisedVerdict(
                board, None, "No model has a score.", notes, scores=scores, corrected=np.nan
            )
        tied = [id in ranked and scores.as_good(id, ranked[0], metric) for id in board.index]
        board.insert(2 + len(self.metrics), "tied_with_best", tied)
        corrected = after_picking([scores.of(id)[metric.id] for id in ranked], metric)
        board.insert(len(board.columns) - 1, "corrected_for_picking", pd.Series({ranked[0]: corrected}))
        answer = self._answer(board, study, scores, metric)
        if len(ranked) > 1:
            picked = f"Allowing for the luck of being picked from {len(ranked)} models"
            notes.insert(0, f"{picked}, the winner's {metric.in_a_sentence} is {figure(corrected, 4)}.")
        return SupervisedVerdict(board, ranked[0], answer, notes, scores=scores, corrected=corrected)

    def _answer(self, board: pd.DataFrame, study: Study, scores: Scores, metric: SummedMetric) -> str:
        best = board.iloc[0]
        score = f"{metric.in_a_sentence} {figure(best[metric.id])}"
        if BASELINE.id not in scores.outputs:
            return f"{best['name']} is best, with {score}."
        winner, baseline = scores.of(best.name)[metric.id], scores.of(BASELINE.id)[metric.id]
        gain = abs(winner.value - baseline.value)
        if study.entry(best.name).model == "baseline":
            return f"Nothing beats the baseline, which guesses without looking at any column and has {score}."
        if not scores.beats_baseline(best.name, metric):
            return (
                f"Nothing clearly beats the baseline: {best['name']} has {score}, and guessing without "
                f"looking at any column has {figure(baseline.value)}."
            )
        margin = (
            f"{figure(gain)} above"
            if metric.higher_is_better
            else f"{int(100 * gain / baseline.value)}% below"
        )
        sentences = [
            f"{best['name']} is best: {score}, {margin} the baseline's {figure(baseline.value)}.",
            self.in_plain_terms(best, pd.Series(scores.row(BASELINE))),
        ]
        order = {id: rank for rank, id in enumerate(self.models) if id != "baseline"}
        rank = {entry.id: order.get(entry.model, len(order)) for entry in study.entries}
        simplest = min(board.index[board["tied_with_best"]], key=rank.__getitem__)
        if rank[simplest] < rank[best.name]:
            sentences.append(f"{board.at[simplest, 'name']} is simpler and cannot be told from it.")
        return " ".join(sentences)

    def _notes(self, problem: SupervisedProblem, study: Study, scores: Scores) -> list[str]:
        notes, labels, rows = [], self.labels(study), len(problem.y)
        if (positive := problem.positive(study.positive)) is not None:
            notes.append(
                f"The positive class, for precision, recall and F1, is {quoted(problem.labels[positive])}."
            )
        elif problem.labels:
            notes.append(
                "Precision, recall, F1 and ROC AUC are means over the classes, each counting the same."
            )
        elif near_zero(problem.y[problem.folds.tested]):
            notes.append(
                "MAPE is withheld: some targets are at or near zero, where a percentage means nothing."
            )
        for entry in study.entries:
            if shortcut := shortcut_taken(self.model(entry), entry, rows):
                notes.append(f"{labels[entry.id]} {shortcut.does}; it is scored on every held-out row.")
        if boosting.lightgbm is None and any("boosting" in entry.model for entry in study.entries):
            notes.append(
                "LightGBM cannot load on this computer, so scikit-learn's slower boosting stands in."
            )
        if len(unseen := set(range(len(problem.labels))) - set(problem.y[problem.folds.tested].tolist())):
            notes.append(
                f"No held-out row has the class {listed([problem.labels[code] for code in unseen])}."
            )
        return notes
