"""What the workers do: draw and score one map, or fit a method that places new rows."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from mllab.core.sampling import sample_rows
from mllab.core.study import Entry
from mllab.core.trial import Unsuitable
from mllab.estimators.tsne import TsnePlacer
from mllab.tasks.matrix import MatrixProblem
from mllab.tasks.reduction.methods import ALL_PAIRS_ROWS, METHODS, Map
from mllab.tasks.reduction.quality import quality

FEWEST_DISTINCT = 5


def mapped_rows(problem: MatrixProblem, entry: Entry) -> np.ndarray:
    count = len(problem.X)
    return sample_rows(count, METHODS[entry.model].row_limit or count, problem.study.seed)


def scored_rows(problem: MatrixProblem) -> np.ndarray:
    """The same for every method, and on every map."""
    return sample_rows(len(problem.X), ALL_PAIRS_ROWS, problem.study.seed)


def embed(problem: MatrixProblem, entry: Entry, rows: list[int] | None = None) -> dict[str, Any]:
    """With `rows` (sorted positions), a map of those rows on their own."""
    if rows is not None:
        problem = replace(problem, X=problem.X[rows])
    start = time.perf_counter()
    drawn, _ = _fit(problem, entry)
    seconds, scored = time.perf_counter() - start, scored_rows(problem)
    points = drawn.points[np.searchsorted(mapped_rows(problem, entry), scored)]
    return {
        "points": drawn.points,
        "used": drawn.used,
        "notes": drawn.notes,
        "seconds": seconds,
        **drawn.extras,
        **quality(problem.X[scored], points, problem.study.settings["neighbours"]),
    }


def placing_pipeline(problem: MatrixProblem, rows: np.ndarray, points: np.ndarray) -> Pipeline:
    """Places new rows among these rows' points. It needs no fitting."""
    centre = StandardScaler(with_std=False)
    X, first = np.unique(centre.fit_transform(problem.X[rows]), axis=0, return_index=True)
    return Pipeline([*_preparation(problem, centre), ("reduce", TsnePlacer(X, points[first]))])


def _preparation(problem: MatrixProblem, centre: StandardScaler) -> list[tuple[str, Any]]:
    return [("encode", problem.encoder), ("prepare", problem.preparer), ("centre", centre)]


def fit_pipeline(problem: MatrixProblem, entry: Entry) -> dict[str, Any]:
    drawn, centre = _fit(problem, entry)
    steps = [*_preparation(problem, centre), ("reduce", drawn.estimator)]
    if (count := len(drawn.estimator.get_feature_names_out())) > 2:
        steps.append(("keep", ColumnTransformer([("map", "passthrough", [0, 1])]).fit(np.zeros((1, count)))))
    return {"pipeline": Pipeline(steps)}


def _fit(problem: MatrixProblem, entry: Entry) -> tuple[Map, StandardScaler]:
    method, centre = METHODS[entry.model], StandardScaler(with_std=False)
    # Far from zero, as timestamps are, distances would be lost in rounding.
    X = centre.fit_transform(problem.X[mapped_rows(problem, entry)])
    if not np.ptp(X, axis=0).any():
        raise Unsuitable("All the rows of its sample are the same.")
    places: Any = slice(None)
    if "neighbour_graph" in method.can:  # a row's copies would use up all its neighbours
        _, first, copies = np.unique(X, axis=0, return_index=True, return_inverse=True)
        if len(first) < FEWEST_DISTINCT:
            raise Unsuitable(f"It needs {FEWEST_DISTINCT} different rows, and there are {len(first)}.")
        X, places = X[np.sort(first)], np.searchsorted(np.sort(first), first[copies])
    drawn = method.build(X, problem.study.seed, **entry.params)
    if not np.isfinite(drawn.points).all() or not np.ptp(drawn.points, axis=0).any():
        raise Unsuitable("With these parameters it cannot tell the rows apart. Try others.")
    return replace(drawn, points=drawn.points[places]), centre
