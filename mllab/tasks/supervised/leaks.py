"""Columns that give the target away, and so would not be known when a prediction is wanted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mllab.core.notes import Note, Remedy
from mllab.core.wording import listed, quoted
from mllab.tasks.supervised.problem import Leak, SupervisedProblem

FEWEST_ROWS, MOST_ROWS = 30, 4000
MOST_TERMS = 3
SUSPECTS = 40  # columns that are looked at closely


def find_leaks(problem: SupervisedProblem, features: Sequence[str]) -> list[Leak]:
    encoder, target = problem.encoder, quoted(problem.study.target)
    distinct = np.unique(problem.folds.units, return_index=True)[1]
    # Copies would vouch for each other, but a few large groups are too few rows to go by.
    pool = len(problem.y) if problem.study.group or problem.study.time else distinct
    rows = np.random.default_rng(0).permutation(pool)[:MOST_ROWS]
    if len(rows) < FEWEST_ROWS:
        return []
    sources = encoder.sources()[: problem.X.shape[1] - len(encoder.texts)]
    X, y = problem.X[rows, : len(sources)].astype(float), problem.y[rows]
    classify = bool(problem.labels)
    alone = list(
        dict.fromkeys(
            sources[n]
            for n in _suspects(X, y, encoder.levels, sources)
            if sources[n] != problem.folds.time
            and _gives_away(X[:, n], y, classify, sources[n] in encoder.levels)
        )
    )
    leaks = [
        _leak(features, (name,), f"{quoted(name)} alone gives {target} almost exactly.") for name in alone
    ]
    numbers = [
        n for n, name in enumerate(encoder.numbers) if name not in alone and np.isnan(X[:, n]).mean() < 0.2
    ]
    if not classify and (terms := _formula(X[:, numbers], y)):
        names = tuple(sources[numbers[n]] for n in terms)
        leaks.append(_leak(features, names, f"{target} can be calculated exactly from {listed(names)}."))
    return leaks


def _leak(features: Sequence[str], columns: tuple[str, ...], how: str) -> Leak:
    rest = [name for name in features if name not in columns]
    remedy = Remedy(f"Compare without {listed(columns)}", {"features": rest}) if rest else None
    return Leak(columns, Note(f"Suspected leak: {how}", "leak", remedy=remedy))


def _suspects(X: np.ndarray, y: np.ndarray, levels: dict[str, list[str]], sources: list[str]) -> list[int]:
    """Every column of a narrow table; of a wide one, the categories and what follows the target best."""
    if X.shape[1] <= 3 * SUSPECTS:
        return list(range(X.shape[1]))
    closest = np.argsort(-np.abs(_unit(y[:, None])[:, 0] @ _unit(np.nan_to_num(X))))[:SUSPECTS]
    return sorted({*closest.tolist(), *(n for n, name in enumerate(sources) if name in levels)})


def _gives_away(values: np.ndarray, y: np.ndarray, classify: bool, unordered: bool) -> bool:
    """Whether rows that are neighbours in this one column all but share their target."""
    order = np.argsort(values, kind="stable")
    ordered, first, second = values[order], y[order][:-1], y[order][1:]
    pairs = (ordered[:-1] == ordered[1:]) if unordered else np.ones(len(first), bool)
    if pairs.mean() < 0.5:
        return False
    if not classify:
        # The second test is for long tails, in which even neighbours lie far apart.
        ranks = pd.Series(y).rank().to_numpy()[order]
        return any(np.mean(np.diff(v)[pairs] ** 2) < 0.002 * np.var(v) for v in (y[order], ranks))
    shares = np.bincount(y) / len(y)
    changes = (first != second)[pairs].sum() - (0 if unordered else np.count_nonzero(shares) - 1)
    by_chance = pairs.sum() * (1 - shares @ shares)
    return bool(by_chance >= 10 and changes <= 0.02 * by_chance)


def _formula(X: np.ndarray, y: np.ndarray) -> list[int]:
    """A few columns of which the target is a weighted sum, or a product."""
    complete = ~np.isnan(X).any(axis=1)
    X, y = X[complete], y[complete]
    if len(y) < FEWEST_ROWS or not X.size:
        return []
    positive = np.flatnonzero((X > 0).all(axis=0))
    if (terms := _sum_of_few(X, y)) or not (y > 0).all() or not len(positive):
        return terms
    return positive[_sum_of_few(np.log(X[:, positive]), np.log(y))].tolist()


def _sum_of_few(X: np.ndarray, y: np.ndarray) -> list[int]:
    columns, goal = _unit(X), _unit(y[:, None])[:, 0]
    # Greedy choice finds the terms among some decoys, which are then weeded out.
    terms: list[int] = []
    rest, left = columns.copy(), goal.copy()
    while len(terms) < min(3 * MOST_TERMS, X.shape[1], len(y) // 6) and left @ left > 1e-6:
        terms.append(int(np.argmax((left @ rest) ** 2 / (np.sum(rest**2, axis=0) + 1e-12))))
        direction = _unit(rest[:, terms[-1:]])[:, 0]
        left -= direction * (direction @ left)
        rest -= np.outer(direction, direction @ rest)
    if left @ left > 1e-6 or not terms:
        return []
    weights = np.linalg.lstsq(columns[:, terms], goal)[0]
    needed = sorted(term for term, weight in zip(terms, weights, strict=True) if abs(weight) > 1e-3)
    return needed if len(needed) <= 2 * MOST_TERMS else []


def _unit(X: np.ndarray) -> np.ndarray:
    centred = X - X.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
