"""Which rows each model learns from, and which it is tested on."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from sklearn.model_selection import KFold, StratifiedKFold

from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.core.notes import Note
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.wording import counted, listed, quoted
from mllab.estimators.inner import deal, make_inner_folds
from mllab.tasks.copies import copy_groups
from mllab.tasks.periods import first_days

SETTINGS = (
    Param(
        "split",
        "How rows are split",
        "auto",
        choices=("auto", "shuffled", "unshuffled", "holdout", "leave_one_out"),
    ),
    Param("folds", "Folds", 5, 2, 100),
    Param("holdout", "Share of rows in a single holdout", 0.25, 0.05, 0.5),
)
MOST_LEFT_OUT = 1000  # each costs a fit of every model
NEVER_TESTED = -1


@dataclass(frozen=True, eq=False)
class Folds:
    test_fold: np.ndarray  # for each row, the fold that tests it
    units: np.ndarray  # rows of one unit are never parted; when `ordered`, units count up in time
    notes: list[Note]
    time: str | None = None  # the column by which each fold is later than its training rows
    group: str | None = None  # the column whose values are never both in a fold and in its training rows
    finer: tuple[str, ...] = ()  # in an automatic split, the parts of a `time` in years, such as a month

    @property
    def ordered(self) -> bool:
        return self.time is not None

    @property
    def count(self) -> int:
        return int(self.test_fold.max()) + 1

    @property
    def tested(self) -> np.ndarray:
        return np.flatnonzero(self.test_fold != NEVER_TESTED)

    @property
    def fullest_first(self) -> list[int]:
        """By time, the latest fold learns from most rows, so its models are the most like the final ones."""
        return sorted(range(self.count), reverse=self.ordered)

    def test(self, fold: int) -> np.ndarray:
        return np.flatnonzero(self.test_fold == fold)

    def train(self, fold: int | None) -> np.ndarray:
        """The training rows of a fold; of no fold, all rows."""
        if fold is None:
            return np.arange(len(self.units))
        return np.flatnonzero(self.test_fold < fold if self.ordered else self.test_fold != fold)

    def inner(self, rows: np.ndarray, seed: int, classes: np.ndarray | None = None) -> np.ndarray:
        """Folds inside some training rows, by the same rules."""
        return make_inner_folds(self.units[rows], seed, classes, self.ordered)


def make_folds(
    table: Table,
    study: Study,
    rows: np.ndarray,
    classes: np.ndarray | None = None,
    finer: tuple[str, ...] = (),
) -> Folds:
    """Split the table's `rows` (positions) as the study asks, stratified if `classes` are given."""
    return split_rows(table, study, rows, pd.factorize(copy_groups(table)[rows])[0], classes, finer)


def split_rows(
    table: Table,
    study: Study,
    rows: np.ndarray,
    copies: np.ndarray,
    classes: np.ndarray | None,
    finer: tuple[str, ...],
) -> Folds:
    """The same, given the rows' `copies`. An automatic split that has found no time or group is shuffled."""
    notes = []
    if repeats := len(rows) - copies.max() - 1:
        notes.append(Note(f"Copies of a row stay in one fold with it: {counted(repeats, 'row')} found."))
    if study.time:
        return _by_time(table, study, rows, notes, finer)
    units = copies
    if study.group:
        # Rows with no group may well share one, so they stay together too.
        units = _joined(copies, pd.factorize(table.frame[study.group].iloc[rows], use_na_sentinel=False)[0])
    available, split, wanted = units.max() + 1, study.settings["split"], study.settings["folds"]
    split = "shuffled" if split == "auto" else split
    if available < 2:
        cause = f"{quoted(study.group)} makes a single group" if study.group else "All rows are copies of one"
        raise InputError(f"{cause}, so nothing is left to test on. Use more varied rows or another split.")
    if split == "leave_one_out":
        if available > MOST_LEFT_OUT:
            raise InputError(
                f"Leave-one-out takes at most {MOST_LEFT_OUT:,} rows or groups. Use folds instead."
            )
        test_fold, method = units, f"leave-one-out ({available:,} fits per model)"
    elif split == "holdout":
        test_fold = _holdout(units, study.settings["holdout"], study.seed, classes)
        method = f"a single holdout of {counted(int((test_fold == 0).sum()), 'row')}"
    else:
        test_fold = _k_fold(units, min(wanted, available), split == "shuffled", study.seed, classes)
        count = test_fold.max() + 1
        method = f"{count} {split}{'' if classes is None else ', stratified'} folds"
        if count < wanted:
            method += f" (there is too little data for {wanted})"
    together = f", keeping each {quoted(study.group)} in one fold" if study.group else ""
    notes.insert(0, Note(f"Scored on held-out rows: {method}{together}."))
    return Folds(test_fold, units, notes, group=study.group)


def _k_fold(
    units: np.ndarray, count: int, shuffle: bool, seed: int, classes: np.ndarray | None
) -> np.ndarray:
    if units.max() + 1 < len(units) or (classes is not None and np.bincount(classes).max() < count):
        return pd.factorize(deal(units, count, seed if shuffle else None, classes), sort=True)[0]
    # With nothing to keep together, these are exactly scikit-learn's folds.
    kind = KFold if classes is None else StratifiedKFold
    test_fold = np.empty(len(units), int)
    splitter = kind(count, shuffle=shuffle, random_state=seed if shuffle else None)
    with warnings.catch_warnings(action="ignore"):  # a class with fewer rows than folds is expected
        for fold, (_, test) in enumerate(splitter.split(units, classes)):
            test_fold[test] = fold
    return test_fold


def _holdout(units: np.ndarray, share: float, seed: int, classes: np.ndarray | None) -> np.ndarray:
    parts = min(100, units.max() + 1)
    dealt = deal(units, parts, seed, classes)
    # Parts are picked at even steps, since neighbouring parts are dealt the same class.
    picked = np.linspace(0, parts, max(1, round(share * parts)), endpoint=False).astype(int)
    return np.where(np.isin(dealt, picked), 0, NEVER_TESTED)


def _by_time(
    table: Table, study: Study, rows: np.ndarray, notes: list[Note], finer: tuple[str, ...]
) -> Folds:
    name = str(study.time)
    moments = table.frame[name].iloc[rows]
    if study.group or study.settings["split"] == "leave_one_out":
        raise InputError("A split by time cannot also be by group or leave-one-out. Choose one of them.")
    if moments.dtype.kind not in "iufM":
        raise InputError(f"{quoted(name)} holds no dates or numbers, so it cannot order the rows in time.")
    if finer:
        moments = first_days(moments, [table.frame[part].iloc[rows] for part in finer])
    units = pd.factorize(moments, sort=True)[0]
    if units.max() < 1:
        raise InputError(f"{quoted(name)} holds a single moment, so no row is later than another.")
    earlier = (moments.rank(method="min").to_numpy() - 1) / len(rows)
    if study.settings["split"] == "holdout":
        period = earlier >= min(1 - study.settings["holdout"], earlier.max())
    else:
        period = np.maximum(np.floor(earlier * (study.settings["folds"] + 1)), units == units.max())
    test_fold = pd.factorize(period, sort=True)[0] - 1
    untested = int((test_fold < 0).sum())
    method = (
        f"Scored on held-out rows: {counted(test_fold.max() + 1, 'period')} of {listed([name, *finer])}, "
        f"each predicted from earlier rows only. The first {counted(untested, 'row')} only train."
    )
    return Folds(test_fold, units, [Note(method), *notes], time=name, finer=finer)


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The finest grouping that parts neither of two groupings."""
    size = first.max() + second.max() + 2
    links = coo_array((np.ones(len(first)), (first, first.max() + 1 + second)), shape=(size, size))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]


def timed_rows(table: Table, study: Study, rows: np.ndarray) -> tuple[np.ndarray, list[Note]]:
    """The rows that a split by time can place, with a note on the rest."""
    if not study.time:
        return rows, []
    placed = rows[table.frame[study.time].notna().to_numpy()[rows]]
    return placed, set_aside(len(rows) - len(placed), study.time)


def set_aside(rows: int, lacking: object) -> list[Note]:
    if not rows:
        return []
    return [Note(f"Set aside, having no {quoted(lacking)}: {counted(rows, 'row')}.", "left_out")]
