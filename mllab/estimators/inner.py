"""Folds inside the training rows, on which a model makes its own choices.

An estimator whose `fit` takes `inner_folds` (a fold number for each row) leaves `held_out_`: its output
for the rows of fold 0, from a fit that did not learn from them. Blends are weighed on those.
One that `extrapolates` will be tested on later rows or other subjects, and asks for more evidence.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

INNER_FOLDS = 6  # a sixth held back costs a fit little, and a sixth of 600 rows is enough to judge by
ENOUGH_TO_JUDGE = 100  # held-out rows on which one choice can be told from another
ENOUGH_APART = 1000  # the same where folds are subjects or periods, of which a hundred rows hold only a few
RUNS_OF_ROWS = 10  # the usual number in the method of batch means
MOST_TO_JUDGE = 3000  # however rare the errors are, since each further fold costs a fit of every choice


def deal(units: np.ndarray, count: int, seed: int | None, classes: np.ndarray | None = None) -> np.ndarray:
    """A fold for each row: units stay whole, and folds get like shares of the rows and of each class.

    With no seed, each fold is a run of neighbouring units.
    """
    _, first, unit_of_row, sizes = np.unique(
        units, return_index=True, return_inverse=True, return_counts=True
    )
    strata = np.zeros(len(sizes), int)
    if classes is not None:  # a unit counts as its rarest class, which most needs spreading
        rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))[classes]
        strata = rarity[first]
        np.minimum.at(strata, unit_of_row, rarity)
    fold = np.empty(len(sizes), int)
    if seed is None:
        for stratum in np.unique(strata):
            members = np.flatnonzero(strata == stratum)
            fold[members] = np.arange(len(members)) * count // len(members)
    else:
        size_band = np.log2(sizes).astype(int)
        order = np.random.default_rng(seed).permutation(len(sizes)).argsort()
        key = 64 * strata + 63 - size_band  # as a small integer, which NumPy sorts in one pass
        order = order[key.astype(np.min_scalar_type(key.max()))[order].argsort(kind="stable")]
        fold[order] = np.arange(len(sizes)) % count
    return fold[unit_of_row]


def make_inner_folds(
    units: np.ndarray, seed: int, classes: np.ndarray | None, ordered: bool = False
) -> np.ndarray:
    """Units stay whole. If they are `ordered` in time, fold 0 is the latest."""
    count = max(INNER_FOLDS, len(units) // 4000)  # more rows than that in a fold tell nothing new
    if not ordered:
        return deal(units, count, seed, classes)
    return (len(units) - np.searchsorted(np.sort(units), units, side="right")) * count // len(units)


def folds_or_default(inner_folds: np.ndarray | None, y: np.ndarray, classify: bool) -> np.ndarray:
    if inner_folds is not None:
        return np.asarray(inner_folds)
    return deal(np.arange(len(y)), INNER_FOLDS, 0, np.unique(y, return_inverse=True)[1] if classify else None)


def inner_splits(
    folds: np.ndarray, enough: float = ENOUGH_TO_JUDGE
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """(learn, check) positions, from fold 0 on, until `enough` rows have been checked."""
    checked = 0
    for fold in np.unique(folds):
        if checked >= enough or (folds == fold).all():
            return
        check = np.flatnonzero(folds == fold)
        checked += len(check)
        yield np.flatnonzero(folds != fold), check


def rows_to_judge(
    y: np.ndarray, classes: np.ndarray | None, losses: np.ndarray | None = None, extrapolates: bool = False
) -> float:
    """How many rows a choice needs, given the `losses` on some. If few go wrong, only those few tell.

    A class that was a toss-up costs log 2. Squared errors are counted by Kish's effective sample size, which
    is a third of the rows if the errors are normal. So are the targets' own squares, as the few rows that
    make up a long tail may not be among those checked. Half of the usual evidence will do.
    """

    def kish(squares: np.ndarray) -> float:
        relative = squares / (squares.max() or 1)
        return float(3 * relative.mean() ** 2 / (np.mean(relative**2) or 1))

    if classes is None:
        shares = [kish(((y - y.mean()) / (np.ptp(y) or 1)) ** 2), *([] if losses is None else [kish(losses)])]
    else:
        shares = [1.0 if losses is None else losses.mean() / np.log(2)]
    fewest = ENOUGH_APART if extrapolates else ENOUGH_TO_JUDGE
    return float(np.clip(ENOUGH_TO_JUDGE / 2 / max(min(shares), 1e-9), fewest, MOST_TO_JUDGE))


def output(model: Any, X: Any, classes: np.ndarray | None = None) -> np.ndarray:
    """Predictions, or a probability for each of `classes`, even those that the model never saw."""
    if classes is None:
        return np.asarray(model.predict(X), float).ravel()
    probabilities = np.zeros((X.shape[0], len(classes)))
    probabilities[:, np.searchsorted(classes, model.classes_)] = model.predict_proba(X)
    # A class that was given no chance at all would make the log loss infinite.
    probabilities = np.maximum(probabilities, 1e-6)
    return probabilities / probabilities.sum(axis=1, keepdims=True)


def fit_on(model: Any, X: Any, y: np.ndarray, inner_folds: np.ndarray) -> Any:
    """Fit any estimator, handing it the inner folds if it takes them."""
    keyword = inner_folds_keyword(model)
    return model.fit(X, y, **({keyword: np.unique(inner_folds, return_inverse=True)[1]} if keyword else {}))


def inner_folds_keyword(model: Any) -> str | None:
    route = ""
    while isinstance(model, Pipeline):
        route, model = f"{route}{model.steps[-1][0]}__", model[-1]
    return f"{route}inner_folds" if has_fit_parameter(model, "inner_folds") else None


def classes_of(model: Any, y: np.ndarray) -> np.ndarray | None:
    return np.unique(y) if is_classifier(model) else None


def row_losses(y: np.ndarray, predicted: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Squared errors, or log losses for classes."""
    if classes is None:
        return (y - predicted) ** 2
    return -np.log(predicted[np.arange(len(y)), np.searchsorted(classes, y)])


def total_loss(y: np.ndarray, predicted: np.ndarray, classes: np.ndarray | None) -> float:
    return float(row_losses(y, predicted, classes).sum())


def clearly_lower(losses: np.ndarray, than: np.ndarray) -> bool:
    """Whether the rows' losses are lower by more than the standard error of the difference.

    This is Breiman's one-standard-error rule. A default is left only then, or the choice would follow noise.
    Neighbouring rows may be of one subject or time, so the means of runs of them must pass too.
    """
    gains = than - losses
    runs = np.array([run.mean() for run in np.array_split(gains, min(RUNS_OF_ROWS, len(gains)))])
    return all(found.mean() * np.sqrt(len(found) - 1) > found.std() for found in (gains, runs))
