"""Measures whether shuffled folds flatter the score, because rows depend on each other."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import ExtraTreesRegressor

from mllab.core.errors import InputError
from mllab.core.notes import Note, Remedy
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.wording import quoted
from mllab.estimators.inner import deal
from mllab.tasks.folds import Folds, split_rows
from mllab.tasks.structure import Candidate, candidates
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.quick import MOST_ROWS, TREES, quick_columns, quick_target

FEWEST_ROWS = 30  # on fewer, the folds of either split are too small to compare
MOST_TRIED = 2  # times, and as many subjects: each delays the first scores
FLATTERS = 1.1**2  # in squared error: an RMSE a tenth too low is more than the gap between good models
SIGNIFICANCE = 0.01  # stricter than usual, since several columns are tried
PLAINLY_FLATTERS = 2  # twice the squared error needs no test, which a single late shock would fail
BLOCKS = 15  # long enough to hold what neighbours share, and enough of them for a t-test


@dataclass(frozen=True)
class Dependence:
    candidate: Candidate
    flattery: float  # squared error on later rows or unseen subjects, over that on shuffled rows
    flatters: bool

    @property
    def how(self) -> str:
        return how_scored(**{self.candidate.by: self.candidate.column})

    def choices(self, study: Study) -> dict[str, Any]:
        """What a study must change to split by this column. An unseen subject's name predicts nothing."""
        if self.candidate.by == "time":
            return {"time": self.candidate.column}
        features = [name for name in study.features if name != self.candidate.column]
        return {"group": self.candidate.column, "features": features}

    def applied(self, study: Study) -> Study:
        choices = self.choices(study)
        return replace(study, features=tuple(choices.pop("features", study.features)), **choices)


def how_scored(time: str | None = None, group: str | None = None) -> str:
    return f"forward in time by {quoted(time)}" if time else f"on unseen values of {quoted(group)}"


def find_dependence(table: Table, problem: SupervisedProblem) -> list[Dependence]:
    """What was tried on a problem with shuffled folds, the split to prefer first."""
    target = str(problem.study.target)
    if problem.folds.units.max() + 1 < FEWEST_ROWS:
        return []
    possible = [
        c
        for c in candidates(table, problem.rows, target)
        if (c.column,) != problem.study.features or c.by == "time"
    ]
    tried = [c for by in ("time", "group") for c in [c for c in possible if c.by == by][:MOST_TRIED]]
    found = [one for candidate in tried if (one := _measure(table, problem, candidate))]

    def preference(one: Dependence) -> tuple[bool, int]:
        # A panel is forecast, unless the target is a fact about its subjects, which time cannot hide.
        if one.candidate.by == "time":
            return not one.flatters, 1 if one.candidate.certain else 3
        subjects = table.frame[one.candidate.column].iloc[problem.rows].to_numpy()
        fixed = (pd.Series(problem.y).groupby(subjects).nunique() == 1).mean() > 0.9
        return not one.flatters, 0 if fixed else 2

    return sorted(found, key=preference)


def notes_on(found: list[Dependence], study: Study) -> list[Note]:
    """Each offers another reading of the table."""
    notes, rest = [], found
    if found and found[0].flatters:
        first, *rest = found
        column = quoted(first.candidate.column)
        alike = f"Rows {'close in' if first.candidate.by == 'time' else 'with the same'} {column} are alike"
        if study.settings["split"] == "auto":
            wanted = (
                "fill gaps in the same period"
                if first.candidate.by == "time"
                else "predict more rows of the same ones"
            )
            text = f"{alike}, so models are scored {first.how}. Shuffle the rows only to {wanted}."
            notes.append(Note(text, "caveat", remedy=Remedy("Shuffle the rows", {"split": "shuffled"})))
        else:
            text = f"{alike}, so shuffled folds flatter these scores."
            notes.append(Note(text, "caveat", remedy=Remedy(f"Score {first.how}", {"split": "auto"})))
    for by in {"time", "group"} - {one.candidate.by for one in found[: len(notes)]}:
        other = next((o for o in rest if o.candidate.by == by and (o.flatters or o.candidate.certain)), None)
        if other:
            verdict = "is also stricter than" if other.flatters else "is about the same as"
            text = f"In a quick trial, scoring {other.how} {verdict} shuffling the rows."
            notes.append(Note(text, remedy=Remedy(f"Score {other.how}", other.choices(study))))
    return sorted(notes, key=lambda note: (note.kind, note))


def _measure(table: Table, problem: SupervisedProblem, candidate: Candidate) -> Dependence | None:
    """A small forest is scored on the stricter folds, and on the same folds with the rows shuffled.

    Both learn from equally many rows, so only what the rows have in common sets them apart.
    """
    random = np.random.default_rng(0)  # the choice of split should not hang on the study's seed
    values = table.frame[candidate.column].iloc[problem.rows]
    rows = _sample(problem.folds.units, values, candidate, random)
    settings = problem.study.settings | {"split": "shuffled", "folds": 5}
    by: dict[str, Any] = {candidate.by: candidate.column}
    study = replace(problem.study, settings=settings, seed=0, **by)
    try:
        folds = split_rows(
            table,
            study,
            problem.rows[rows],
            np.arange(len(rows)),
            problem.y[rows] if problem.labels else None,
        )
    except InputError:
        return None
    if problem.labels and not _learnable(folds, problem.y[rows]):
        return None
    # An ordinary category helps by its own levels. A subject is also recognised by its other columns.
    hidden = [] if candidate.certain or candidate.by == "time" else [candidate.column]
    y = quick_target(problem, rows)
    X, names = quick_columns(problem, rows, y, hidden)
    if not names:
        return None
    strict = _losses(X, y, folds)
    shuffled = _losses(X, y, replace(folds, test_fold=random.permutation(folds.test_fold)))
    both = ~np.isnan(strict + shuffled)
    units = np.argsort(np.argsort(folds.units[both], kind="stable")) if folds.ordered else folds.units[both]
    block = np.unique(deal(units, BLOCKS, None if folds.ordered else 0), return_inverse=True)[1]
    worse, better = (np.bincount(block, losses[both]) + 1e-12 for losses in (strict, shuffled))
    gaps = (worse - better) / (worse + better)  # bounded, so that no one block decides
    sure = gaps.mean() > stats.t.ppf(1 - SIGNIFICANCE, len(gaps) - 1) * gaps.std() / np.sqrt(
        max(len(gaps) - 1, 1)
    )
    flattery = float(worse.sum() / better.sum())
    plain = (candidate.certain or folds.ordered) and flattery > PLAINLY_FLATTERS
    return Dependence(candidate, flattery, bool(plain or (sure and flattery > FLATTERS)))


def _sample(
    copies: np.ndarray, values: pd.Series, candidate: Candidate, random: np.random.Generator
) -> np.ndarray:
    """Positions of rows that are no copies. Subjects are taken whole, or their rows would seldom meet."""
    rows = random.permutation(np.unique(copies, return_index=True)[1])
    rows = rows[values.notna().to_numpy()[rows]]
    if candidate.by == "group":
        codes = pd.factorize(values.iloc[rows])[0]
        turn = pd.Series(codes).groupby(codes).cumcount().to_numpy()
        each = MOST_ROWS // (4 * BLOCKS)  # rows of one subject at a time, so that each block gets several
        rows = rows[np.lexsort((codes, turn // each))]
    return np.sort(rows[:MOST_ROWS])


def _learnable(folds: Folds, y: np.ndarray) -> bool:
    """Whether each fold has classes to tell apart, and nearly all rows are of a class seen in training."""
    seen = [np.unique(y[folds.train(fold)]) for fold in range(folds.count)]
    known = np.concatenate([np.isin(y[folds.test(fold)], classes) for fold, classes in enumerate(seen)])
    return min(map(len, seen)) > 1 and known.mean() > 0.9


def _losses(X: np.ndarray, y: np.ndarray, folds: Folds) -> np.ndarray:
    losses = np.full(len(y), np.nan)
    for fold in range(folds.count):
        train, test = folds.train(fold), folds.test(fold)
        forest = ExtraTreesRegressor(TREES, min_samples_split=4, random_state=fold)
        found = forest.fit(X[train], y[train].squeeze()).predict(X[test])
        losses[test] = np.sum((found.reshape(len(test), -1) - y[test]) ** 2, axis=1)
    return losses
