"""Trials that question a fitted model: what it leans on, and how it answers other rows."""

from typing import Any

import numpy as np
from sklearn.linear_model import lasso_path

from mllab.core.study import Entry
from mllab.estimators.descent import descend
from mllab.tasks.feature_names import prepared_names
from mllab.tasks.preparation import preparer
from mllab.tasks.supervised.fitting import catalogued, fit, outputs, prepare
from mllab.tasks.supervised.interpretation import innermost
from mllab.tasks.supervised.log_target import as_learnt
from mllab.tasks.supervised.problem import SupervisedProblem

PATH_ROWS = 20_000  # more would not move a line visibly
PATH_COLUMNS = 10  # lines that colours can tell apart


def probe(problem: SupervisedProblem, entry: Entry, fold: int | None, X: np.ndarray) -> dict[str, Any]:
    """Outputs for any encoded rows, from the model of one fold or of all rows."""
    model, data = fit(problem, entry, fold)
    return {"output": outputs(problem, model, data.preparer.transform(X))}


def shuffle_columns(
    problem: SupervisedProblem, entry: Entry, fold: int, rows: np.ndarray, columns: list[str], repeats: int
) -> dict[str, Any]:
    """Outputs for held-out rows as they are, then with each of the user's columns shuffled in turn."""
    model, data = fit(problem, entry, fold)
    X, sources, random = problem.X[rows], np.array(problem.encoder.sources()), np.random.default_rng(fold)
    copies = np.repeat(X[None], 1 + len(columns) * repeats, axis=0)
    for copy, name in zip(copies[1:], np.repeat(columns, repeats), strict=True):
        copy[:, sources == name] = random.permutation(X[:, sources == name])
    return {"output": outputs(problem, model, data.preparer.transform(np.concatenate(copies)))}


def regions(problem: SupervisedProblem, entry: Entry, grid: np.ndarray) -> dict[str, Any]:
    """The class at each point of a grid and, for an SVM, its margin and support vectors."""
    model, data = fit(problem, entry, None)
    points = data.preparer.transform(grid)
    found: dict[str, Any] = {"region": outputs(problem, model, points).argmax(axis=1)}
    if "margin" in catalogued(problem, entry).can:
        machine, before = innermost(model)
        if len(problem.labels) == 2:
            found["margin"] = np.abs(machine.decision_function(before(points))) < 1
        if hasattr(machine, "support_"):
            found["support"] = machine.support_
        else:  # the rows on or inside a margin, which alone shape the boundary
            scores = machine.decision_function(before(data.X)).reshape(len(data.y), -1)
            sides = np.where(data.y[:, None] == machine.classes_[-scores.shape[1] :], 1, -1)
            found["support"] = np.flatnonzero((sides * scores <= 1).any(axis=1))
    return found


def penalty_path(problem: SupervisedProblem, entry: Entry) -> dict[str, Any]:
    """The largest coefficients of ridge or lasso, per standard deviation, as the penalty grows."""
    data = prepare(problem, "scaled", None)
    rows = np.random.default_rng(0).permutation(len(data.y))[:PATH_ROWS]
    y = as_learnt(problem, data.y[rows])
    X, y = data.X[rows] - data.X[rows].mean(axis=0), y - y.mean()
    if "sparse" in catalogued(problem, entry).can:
        alphas, path, _ = lasso_path(X, y, alphas=40, max_iter=300, tol=1e-3)
    else:
        left, sizes, right = np.linalg.svd(X * np.sqrt(len(data.y) / len(y)), full_matrices=False)
        alphas = sizes[0] ** 2 * np.logspace(-5, 2, 40)
        pull = sizes * (y @ left) * np.sqrt(len(data.y) / len(y))
        path = right.T @ (pull[:, None] / (sizes[:, None] ** 2 + alphas))
    path = path * X.std(axis=0)[:, None]
    largest = np.argsort(-np.abs(path).max(axis=1))[:PATH_COLUMNS]
    names = prepared_names(problem.encoder, data.preparer)
    return {"alphas": alphas, "path": path[largest], "names": [names[n] for n in largest]}


def descents(problem: SupervisedProblem, entry: Entry, rates: list[float], steps: int) -> dict[str, Any]:
    """The cost by step at each learning rate, with and without scaling, and the least cost there is."""
    rows = np.random.default_rng(0).permutation(len(problem.y))[:PATH_ROWS]
    y = as_learnt(problem, problem.y[rows])
    costs: dict[tuple[str, float], np.ndarray] = {}
    for scaling in ("none", "standard"):
        X = preparer(problem.encoder, "scaled", scaling, 0, "continuous").fit_transform(problem.X[rows], y)
        costs |= {(scaling, rate): descend(X, y, rate, steps)[1] for rate in rates}
    design = np.column_stack([np.ones(len(y)), X])
    return {"costs": costs, "least": np.mean((design @ np.linalg.lstsq(design, y)[0] - y) ** 2) / 2}
