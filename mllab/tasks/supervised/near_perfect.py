"""Names the columns behind a score so good that the target may have got into them."""

from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from mllab.core.notes import Note
from mllab.core.study import Study
from mllab.core.wording import listed
from mllab.tasks.supervised.leaks import without
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.quick import MOST_ROWS, TREES, quick_columns, quick_target

# Of either metric. Plain accuracy would be near perfect whenever one class is.
NEAR_PERFECT, METRICS = 0.99, ("r2", "balanced_accuracy")
MOST_NAMED, MOST_OF_IT = 3, 0.8  # columns are named until they hold this share, and fit on a button

_sources: WeakKeyDictionary[SupervisedProblem, list[str]] = WeakKeyDictionary()


def near_perfect_notes(problem: SupervisedProblem, study: Study, board: pd.DataFrame) -> list[Note]:
    if problem.leaks or not (board.filter(METRICS) >= NEAR_PERFECT).any(axis=None):
        return []
    if problem not in _sources:
        _sources[problem] = _find_sources(problem)
    names = _sources[problem]
    text = (
        f"The score is close to perfect, and rests most on {listed(names)}. Check that "
        f"{'this is' if len(names) == 1 else 'these are'} known when a prediction is wanted."
    )
    return [Note(text, "caveat", remedy=without(study.features, names))]


def _find_sources(problem: SupervisedProblem) -> list[str]:
    """By a small forest's importances. What it cannot explain is put down to the texts, if there are any."""
    rows = np.random.default_rng(0).permutation(len(problem.y))[:MOST_ROWS]
    y, texts = quick_target(problem, rows), problem.encoder.texts
    X, names = quick_columns(problem, rows, y)
    if not names:
        return list(texts or problem.features)
    forest, half = ExtraTreesRegressor(TREES, random_state=0), len(rows) // 2
    if texts and forest.fit(X[:half], y[:half].squeeze()).score(X[half:], y[half:]) < MOST_OF_IT:
        return list(texts)
    shares = pd.Series(forest.fit(X, y.squeeze()).feature_importances_).groupby(names).sum()
    shares = shares.nlargest(MOST_NAMED)
    return list(shares.index[shares.cumsum() - shares < MOST_OF_IT])
