"""Posing, planning and judging, as regression and classification both do them."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from mllab.core import openmp
from mllab.core.catalogue import Param, Shortcut
from mllab.core.errors import InputError
from mllab.core.notes import Answer, Note, Remedy
from mllab.core.shared_arrays import shared
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.threads import one_blas_thread
from mllab.core.trial import FollowUp, Trial
from mllab.core.wording import counted, listed, quoted
from mllab.steps.wording import notes_on_target
from mllab.tasks import folds
from mllab.tasks.preparation import TREE_RECIPES, encoder_for
from mllab.tasks.supervised import fitting
from mllab.tasks.supervised.answer import Finding, answer
from mllab.tasks.supervised.dependence import find_dependence, notes_on
from mllab.tasks.supervised.effort import EFFORT, is_thorough, thorough_models
from mllab.tasks.supervised.leaks import find_leaks, made_leaks
from mllab.tasks.supervised.metrics import HeldOutMetric
from mllab.tasks.supervised.near_perfect import near_perfect_notes
from mllab.tasks.supervised.outliers import outlier_notes
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.scoring import Scores, fitted_entries
from mllab.tasks.supervised.shortcuts import fit_in_full, shortcut_taken
from mllab.tasks.supervised.shuffled import shuffled_score, shuffled_trials
from mllab.tasks.supervised.uncertainty import after_picking, standard_error
from mllab.tasks.supervised.unscored import FEWEST_TO_SCORE, no_folds
from mllab.tasks.task import Outcomes, Task, Verdict

BLENDED_FOR = ("rmse", "r2", "log_loss")  # the metrics that a blend's weights aim at

FEW_HELD_OUT = 30  # the fewest on which the intervals' coverage has been measured
# More training rows than these hardly change a score. Fewer folds still test every row, in less time.
AMPLE_ROWS = 400_000


@dataclass(frozen=True, eq=False)
class Target:
    usable: np.ndarray  # a mask over the values given
    y: np.ndarray
    labels: list[Any]
    notes: list[Note]


@dataclass(frozen=True, eq=False, kw_only=True)
class SupervisedVerdict(Verdict):
    scores: Scores
    corrected: float  # the best score, less the luck of having been picked
    simplest: str | None = None  # of the models with no significant difference from the best
    shuffled: tuple[str, float] | None = None  # the winner and its score on the folds that "auto" replaced


class SupervisedTask(Task[SupervisedProblem]):
    metrics: ClassVar[dict[str, HeldOutMetric]]  # type: ignore[assignment]
    settings: ClassVar[tuple[Param, ...]] = (EFFORT, *folds.SETTINGS)
    supervised = takes_folds = True
    fewest_rows: ClassVar[int] = FEWEST_TO_SCORE

    @abstractmethod
    def read_target(self, values: pd.Series) -> Target: ...

    @abstractmethod
    def in_plain_terms(self, best: pd.Series, baseline: pd.Series) -> str: ...

    def settings_for(self, table: Table) -> Sequence[Param]:
        rows = len(table.frame)
        fewest = next((count for count in (2, 3, 4) if rows - rows / count >= AMPLE_ROWS), None)
        return [
            replace(one, default=fewest) if one.name == "folds" and fewest else one for one in self.settings
        ]

    def added_models(self, table: Table, settings: Mapping[str, Any]) -> list[str]:
        return thorough_models(self.models, len(table.frame)) if is_thorough(settings) else []

    @one_blas_thread()
    def pose(self, table: Table, study: Study, key: str) -> SupervisedProblem:
        problem, notes = self._pose(table, study, key), []
        if study.settings["split"] in ("auto", "shuffled") and not (study.time or study.group):
            found = find_dependence(table, problem)
            notes = notes_on(found, study)
            if study.settings["split"] == "auto" and found and found[0].flatters:
                stricter = self._pose(table, found[0].applied(study), key, found[0].candidate.finer)
                problem = replace(stricter, shuffled=problem)
        elif study.time or study.group:
            shuffle = Remedy("Shuffle the rows", {"time": None, "group": None, "split": "shuffled"})
            notes = [
                Note("Rows are split as you chose, so their dependence was not measured.", remedy=shuffle)
            ]
        leaks = made_leaks(table, study.target, study.features)
        known = {leak.columns for leak in leaks}
        leaks += [leak for leak in find_leaks(problem, study.features) if leak.columns not in known]
        notes += notes_on_target(table, str(study.target))
        notes = [*(leak.note for leak in leaks), *notes, *outlier_notes(table, problem)]
        return replace(problem, leaks=leaks, notes=[*notes, *problem.notes])

    def _pose(self, table: Table, study: Study, key: str, finer: tuple[str, ...] = ()) -> SupervisedProblem:
        values, name = table.frame[study.target], quoted(study.target)
        rows = np.flatnonzero(values.notna())
        notes = folds.set_aside(len(values) - len(rows), study.target)
        rows, untimed = folds.timed_rows(table, study, rows)
        if len(rows) < self.fewest_rows:
            raise InputError(
                f"Only {counted(len(rows), 'row has', 'rows have')} a {name}. "
                f"At least {self.fewest_rows} are needed."
            )
        target = self.read_target(values.iloc[rows])
        rows = rows[target.usable]
        if len(rows) < FEWEST_TO_SCORE and not target.labels:
            split = no_folds(len(rows))
        else:
            split = folds.make_folds(table, study, rows, target.y if target.labels else None, finer)
        encoder = encoder_for(table, study.features)
        X = encoder.transform(table.frame if len(rows) == len(values) else table.frame.iloc[rows])
        notes = [*notes, *untimed, *target.notes, *split.notes]
        return SupervisedProblem(key, study, rows, notes, encoder, shared(X), target.y, target.labels, split)

    def plan(self, problem: SupervisedProblem, study: Study) -> list[Trial]:
        metric = self.metrics[str(study.rank_by)]
        if why := metric.withheld(problem.y[problem.folds.tested], problem.positive(study.positive)):
            raise InputError(f"Cannot rank by {metric.label}: {why}. Rank by {next(iter(self.metrics))}.")
        entries = sorted(
            fitted_entries(study, self.model), key=lambda entry: self.model(entry).cost * (1 + entry.search)
        )
        pairs = [(entry, fold) for entry in entries for fold in range(problem.folds.count)]
        if problem.X.size * 8 * problem.folds.count > fitting.PREPARED_BYTES:
            # Not all folds can stay prepared, so after the first scores each is used up before the next.
            pairs.sort(
                key=lambda pair: (
                    self.model(pair[0]).cost > 1,
                    self.model(pair[0]).recipe in TREE_RECIPES,
                    pair[1],
                )
            )
        return [Trial(fitting.score, entry, {"fold": fold}) for entry, fold in pairs]

    def follow_up(self, problem: SupervisedProblem, study: Study) -> FollowUp | None:
        def winner_shuffled(outcomes: Outcomes) -> list[Trial]:
            verdict = self.judge(problem, study, outcomes)
            if not (best := verdict.best) or not isinstance(verdict, SupervisedVerdict):
                return []
            is_blend = "blend" in self.model(study.entry(best)).can
            return shuffled_trials(
                problem, study, best, verdict.scores.final_weights if is_blend else {best: 1.0}
            )

        return winner_shuffled if problem.shuffled else None

    @one_blas_thread()
    def judge(self, problem: SupervisedProblem, study: Study, outcomes: Outcomes) -> Verdict:
        scores = Scores(problem, study, outcomes, list(self.metrics.values()), self.model)
        metric = self.metrics[str(study.rank_by)]
        board = self.leaderboard(study, {entry.id: scores.row(entry) for entry in study.entries})
        shortcuts = self._shortcuts(problem, study)
        for id, shortcut in shortcuts.items():
            board.loc[id, "name"] = f"{board.at[id, 'name']} ({shortcut.tag})"
        ranked = list(board.index[board[metric.id].notna()])
        notes = [*self._metric_notes(problem, study), *self._model_notes(problem, study)]
        if not ranked:
            nothing = Answer("No model has a score.", "no_result")
            return SupervisedVerdict(board, None, nothing, notes, scores=scores, corrected=np.nan)
        tied = scores.as_good(ranked, metric)
        best = self._recommended(study, scores, tied, metric)
        board.insert(2 + len(self.metrics), "tied_with_best", board.index.isin(tied))
        corrected = after_picking([scores.of(id)[metric.id] for id in tied], metric)
        if metric.better(corrected, own := scores.of(best)[metric.id].value):
            corrected = own
        notes += near_perfect_notes(problem, study, board)
        board.insert(len(board.columns) - 1, "corrected_for_picking", pd.Series({best: corrected}))
        if len(ranked) > 1:
            picked = f"Allowing for the luck of being picked from {len(ranked)} models"
            notes.insert(
                0, Note(f"{picked}, the winner's {metric.in_a_sentence} is {metric.written(corrected)}.")
            )
        simplest = self._simplest(study, [best, *tied])
        shuffled = shuffled_score(problem, study, outcomes, metric)
        found = Finding(problem, scores, metric, board, best, simplest, shuffled, list(shortcuts))
        said = answer(found, self.in_plain_terms)
        return SupervisedVerdict(
            board, best, said, notes, scores=scores, corrected=corrected, simplest=simplest, shuffled=shuffled
        )

    def _recommended(self, study: Study, scores: Scores, tied: list[str], metric: HeldOutMetric) -> str:
        """The blend, if it is within one standard error of the top score.

        That score is partly luck, and the final blend is weighed on far more rows than the scored one.
        """
        blend = next((id for id in tied if "blend" in self.model(study.entry(id)).can), None)
        if blend is None or metric.id not in BLENDED_FOR or scores.is_baseline(tied[0]):
            return tied[0]
        if scores.beats_baseline(tied[0], metric) and not scores.beats_baseline(blend, metric):
            return tied[0]
        top, own = (scores.of(id)[metric.id] for id in (tied[0], blend))
        close = abs(top.value - own.value) <= standard_error(top.inside)
        return blend if close and len(scores.final_weights) > 1 else tied[0]

    def _shortcuts(self, problem: SupervisedProblem, study: Study) -> dict[str, Shortcut]:
        taken = {
            entry.id: shortcut_taken(self.model(entry), entry, len(problem.y)) for entry in study.entries
        }
        return {id: shortcut for id, shortcut in taken.items() if shortcut}

    def _simplest(self, study: Study, ids: list[str]) -> str:
        order = [id for id, model in self.models.items() if "baseline" not in model.can]
        places = {id: place for place, id in enumerate(order)}
        return min(ids, key=lambda id: places.get(study.entry(id).model, len(order)))

    def _metric_notes(self, problem: SupervisedProblem, study: Study) -> list[Note]:
        notes, truth, positive = [], problem.y[problem.folds.tested], problem.positive(study.positive)
        by_class = "Precision, recall, F1, average precision and ROC AUC"
        if positive is not None:
            notes.append(
                Note(f"{by_class} are about the positive class, {quoted(problem.labels[positive])}.")
            )
        elif problem.labels:
            notes.append(Note(f"{by_class} are means over the classes, each counting the same."))
        for metric in self.metrics.values():
            if why := metric.withheld(truth, positive):
                notes.append(Note(f"{metric.label} is withheld: {why}."))
        if unseen := [problem.labels[code] for code in np.setdiff1d(range(len(problem.labels)), truth)]:
            notes.append(Note(f"No held-out row has the class {listed(unseen)}.", "caveat"))
        if len(truth) < FEW_HELD_OUT:
            few = f"Only {counted(len(truth), 'row was', 'rows were')} held out"
            notes.append(Note(f"{few}, so other rows could well put another model first.", "caveat"))
        return notes

    def _model_notes(self, problem: SupervisedProblem, study: Study) -> list[Note]:
        notes, labels = [], self.labels(study)
        for id, shortcut in self._shortcuts(problem, study).items():
            text = f"{labels[id]} {shortcut.does}; it is scored on every held-out row."
            notes.append(Note(text, "shortcut", remedy=fit_in_full(study, [id])))
        on_lightgbm = [labels[entry.id] for entry in study.entries if "lightgbm" in self.model(entry).can]
        if on_lightgbm and not openmp.loads("lightgbm"):
            text = f"Slower models from scikit-learn stand in for {listed(on_lightgbm)}."
            notes.append(Note(f"{text} {openmp.why_it_cannot_load('LightGBM')}", "caveat"))
        return notes
