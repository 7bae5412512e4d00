"""What a worker does with one model on one fold."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import product
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache
from scipy import sparse
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from mllab.core.catalogue import Model
from mllab.core.study import OWN_MODEL, Entry
from mllab.core.trial import Unsuitable, fingerprint
from mllab.estimators.best_of import BestOf
from mllab.estimators.inner import fit_on, output
from mllab.estimators.logarithm import LogTarget
from mllab.estimators.wrappers import OnSample, training_sample
from mllab.tasks.preparation import (
    MOST_INDICATORS,
    SCALERS,
    TOPICS,
    TREE_RECIPES,
    category_positions,
    preparer,
)
from mllab.tasks.supervised.as_fitted import steps_of
from mllab.tasks.supervised.classifiers import CLASSIFIERS
from mllab.tasks.supervised.effort import is_thorough
from mllab.tasks.supervised.families import Shape
from mllab.tasks.supervised.log_target import transformed
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.regressors import REGRESSORS
from mllab.tasks.supervised.shortcuts import FIT, shortcut_taken
from mllab.tasks.task import model_of

PREPARED_BYTES = 200 * 2**20  # as much again as an idle worker takes
KEPT_MODELS = 6  # as many as a blend usually has members
TRAINING_ROWS_SCORED = 1250  # over all folds: enough for a training score to within a few per cent
FEWEST_SCORED = 250  # in each fold
INDICATOR_CELLS = 200_000  # so many add about a tenth of a second to a forest
BATCH = 20_000  # rows predicted at a time, since some models widen them a lot


@dataclass(frozen=True, eq=False)
class Prepared:
    """One fold under one recipe."""

    preparer: Any
    X: Any
    y: np.ndarray
    inner: np.ndarray
    X_scored: Any  # the training rows that are `seen`, then the fold's test rows
    seen: np.ndarray

    @property
    def X_test(self) -> Any:
        return self.X_scored[len(self.seen) :]

    @cached_property
    def finite(self) -> bool:
        return all(np.isfinite(rows.sum()) for rows in (self.X, self.X_scored))

    @property
    def size(self) -> int:
        arrays = [self.X, self.X_scored, self.y, self.inner]
        return sum(a.nbytes if isinstance(a, np.ndarray) else 2 * a.data.nbytes for a in arrays) + 50_000


_prepared: WeakKeyDictionary[SupervisedProblem, LRUCache[Any, Prepared]] = WeakKeyDictionary()
_fitted: WeakKeyDictionary[SupervisedProblem, LRUCache[str, Any]] = WeakKeyDictionary()


def catalogued(problem: SupervisedProblem, entry: Entry) -> Model:
    return model_of(CLASSIFIERS if problem.labels else REGRESSORS, entry)


def _indicator_count(problem: SupervisedProblem) -> int:
    return sum(len(own) for own in problem.encoder.levels.values() if len(own) <= MOST_INDICATORS)


def _recipe(problem: SupervisedProblem, asked: str) -> str:
    """The recipe that this table needs, so that models whose needs differ on other tables can share it."""
    encoder = problem.encoder
    if asked == "sparse" and not encoder.texts:
        return "scaled"
    cells = len(problem.y) * _indicator_count(problem)
    if asked in TREE_RECIPES and not cells:
        return "trees"
    if asked == "forest":
        # A tree takes one split to single out a level from 0/1 columns, and two from codes. With many rows
        # it can afford two, and is several times quicker.
        return "indicators" if cells <= INDICATOR_CELLS else "trees"
    return asked


def unfitted_preparer(problem: SupervisedProblem, recipe: str) -> Any:
    kind = {0: "continuous", 2: "binary"}.get(len(problem.labels), "multiclass")
    return preparer(
        problem.encoder, _recipe(problem, recipe), problem.study.scaling, problem.study.seed, kind
    )


def prepare(problem: SupervisedProblem, recipe: str, fold: int | None, share: float = 1.0) -> Prepared:
    """Every model with this recipe shares the result. A `share` thins the rows, for learning curves."""
    recipe = _recipe(problem, recipe)
    cache = _prepared.setdefault(problem, LRUCache(PREPARED_BYTES, getsizeof=lambda kept: kept.size))
    if (found := cache.get((recipe, fold, share))) is None:
        seed, train = problem.study.seed, problem.folds.train(fold)
        if share < 1:
            train = np.sort(np.random.default_rng(seed).permutation(train)[: round(share * len(train))])
        y, steps = problem.y[train], unfitted_preparer(problem, recipe)
        if problem.X.nbytes > PREPARED_BYTES / 2:  # it cannot stay beside the new one, so it goes first
            cache.clear()
        X = _fitted_in_place(steps, problem.X[train], y)
        X_test = X[:0] if fold is None else steps.transform(problem.X[problem.folds.test(fold)])
        inner = problem.folds.inner(train, seed, y if problem.labels else None)
        seen = training_sample(inner, seed)[
            : max(FEWEST_SCORED, TRAINING_ROWS_SCORED // max(problem.folds.count, 1))
        ]
        stack = partial(sparse.vstack, format="csr") if sparse.issparse(X) else np.vstack
        found = Prepared(steps, X, y, inner, stack([X[seen], X_test]), seen)
        if found.size < PREPARED_BYTES:
            cache[recipe, fold, share] = found
    return found


def _fitted_in_place(preparer: Any, X: np.ndarray, y: np.ndarray) -> Any:
    """Its output for rows that it may overwrite, which spares two copies of them. Later rows it may not."""

    def copying(transformers: list[Any], copy: bool) -> None:
        for _, part, _ in transformers:
            for _, step in getattr(part, "steps", ()):
                if hasattr(step, "copy"):
                    step.copy = copy

    copying(preparer.transformers, False)
    with config_context(skip_parameter_validation=True):
        prepared = preparer.fit_transform(X, y)
    copying([*preparer.transformers, *preparer.transformers_], True)
    return prepared


def candidates(model: Model, entry: Entry, seed: int) -> list[dict[str, Any]]:
    """The entry's own parameters, then the first of a seeded order of others."""
    if not entry.search:
        return [entry.params]
    searched = {param.name: param.search for param in model.params if param.search}
    others = [
        entry.params | dict(zip(searched, values, strict=True)) for values in product(*searched.values())
    ]
    order = np.random.default_rng(seed).permutation(len(others))
    return [entry.params, *[others[n] for n in order if others[n] != entry.params][: entry.search]]


def unfitted_model(problem: SupervisedProblem, entry: Entry, final: bool = False) -> Any:
    if entry.model == OWN_MODEL:
        own = clone(entry.estimator)
        if is_classifier(own) != bool(problem.labels):
            raise Unsuitable(f"It is not a scikit-learn {'classifier' if problem.labels else 'regressor'}.")
        if problem.labels and not hasattr(own, "predict_proba"):
            return BestOf([own])
        return transformed(problem, catalogued(problem, entry), own)
    model, encoder, seed = catalogued(problem, entry), problem.encoder, problem.study.seed
    if model.no_negatives and problem.y.min() < 0:
        raise Unsuitable("It cannot predict a target that goes below zero.")
    rows, columns = problem.X.shape
    categories, text = category_positions(encoder), bool(encoder.texts)
    columns, shortcut = columns + TOPICS * len(encoder.texts), shortcut_taken(model, entry, rows)
    shape = Shape(
        rows=rows,
        columns=columns,
        classes=len(problem.labels),
        categories=categories,
        terms=np.inf if text else columns + _indicator_count(problem),
        text=text,
        seed=seed,
        final=final,
        shortcut=bool(shortcut),
        full=entry.params.get(FIT.name) == "full",
        thorough=is_thorough(problem.study.settings),
        scaled=problem.study.scaling in SCALERS,
        extrapolates=bool(problem.folds.time or problem.folds.group),
    )
    built = [
        model.build(shape, **{name: value for name, value in params.items() if name != FIT.name})
        for params in candidates(model, entry, seed)
    ]
    estimator = BestOf(built, in_order=False) if entry.search else built[0]
    if shape.extrapolates:
        for part in (estimator, *built):
            part.set_params(**{name: True for name in part.get_params() if name.endswith("extrapolates")})
    if shortcut and shortcut.sample:
        estimator = OnSample(estimator, shortcut.sample, seed)
    return transformed(problem, model, estimator)


def fit(
    problem: SupervisedProblem, entry: Entry, fold: int | None, share: float = 1.0, keep: bool = True
) -> tuple[Any, Prepared]:
    model = unfitted_model(problem, entry, final=fold is None)
    data = prepare(problem, catalogued(problem, entry).recipe, fold, share)
    if problem.labels and data.y.min() == data.y.max():
        raise Unsuitable("The training rows of a fold hold one class only. Use more rows or another split.")
    # A user's estimator might scale or sort its input in place.
    X = data.X.copy() if entry.model == OWN_MODEL else data.X
    # Views question the first fold's models, which are worth keeping unless many classes make them large.
    kept = _fitted.setdefault(problem, LRUCache(KEPT_MODELS))
    key = fingerprint(entry.model, entry.params, entry.search, entry.estimator, fold, share)
    if keep and key in kept:
        return kept[key], data
    with _checked_once(entry, data):
        fit_on(model, X, data.y, data.inner)
    if keep and fold in problem.folds.fullest_first[:1] and share == 1 and len(problem.labels) <= 10:
        kept[key] = model
    return model, data


def _checked_once(entry: Entry, data: Prepared) -> AbstractContextManager[None]:
    """Parameters and rows were checked as they were made. A forest would check them again for each tree."""
    ours = entry.model != OWN_MODEL
    return config_context(skip_parameter_validation=ours, assume_finite=ours and data.finite)


def outputs(problem: SupervisedProblem, model: Any, X: Any) -> np.ndarray:
    batches = [
        output(model, X[start : start + BATCH].copy(), problem.classes)
        for start in range(0, X.shape[0], BATCH)
    ]
    found = np.concatenate(batches)
    if not np.isfinite(found).all():
        raise ValueError("It predicted values that are not numbers.")
    return found.astype(np.float32) if problem.labels else found


def score(problem: SupervisedProblem, entry: Entry, fold: int) -> dict[str, Any]:
    """Outputs for the fold's test rows and some of its training rows, and errors on its inner fold 0."""
    model, data = fit(problem, entry, fold)
    with _checked_once(entry, data):
        values = _test_and_train(problem, model, data) | {"ran": steps_of(model)}
        held_out = _inner_output(problem, model, data)
    if held_out is not None:
        values["inner_errors"] = errors(held_out, data.y[data.inner == 0])
    if entry.search:
        search = model
        while isinstance(search, LogTarget | OnSample):
            search = search.estimator_
        values["chosen"] = candidates(catalogued(problem, entry), entry, problem.study.seed)[search.chosen_]
    return values


def sweep(problem: SupervisedProblem, entry: Entry, fold: int, share: float) -> dict[str, Any]:
    """One point of a curve; nothing, if the model cannot be fitted there."""
    try:
        return _test_and_train(problem, *fit(problem, entry, fold, share))
    except ValueError, Unsuitable:
        return {}


def _test_and_train(problem: SupervisedProblem, model: Any, data: Prepared) -> dict[str, Any]:
    train, test = np.split(outputs(problem, model, data.X_scored), [len(data.seen)])
    return {"test": test, "train": train, "train_truth": data.y[data.seen]}


def errors(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    return found - (truth if found.ndim == 1 else np.eye(found.shape[1], dtype=np.float32)[truth])


def _inner_output(problem: SupervisedProblem, model: Any, data: Prepared) -> np.ndarray | None:
    """What the model says of inner fold 0 without having learnt from it, by a second fit if need be."""
    check = data.inner == 0
    last = model[-1] if isinstance(model, Pipeline) else model
    if (held_out := getattr(last, "held_out_", None)) is not None and check.sum() == len(held_out):
        if not problem.labels:
            return held_out
        filled = np.zeros((len(held_out), len(problem.labels)), np.float32)
        filled[:, model.classes_] = held_out
        return filled
    rehearsal = clone(model)
    try:
        fit_on(rehearsal, data.X[~check], data.y[~check], data.inner[~check])
        return outputs(problem, rehearsal, data.X[check])
    except ValueError:  # too few rows are left; the blend does without this model
        return None


def fitted_pipeline(problem: SupervisedProblem, entry: Entry) -> dict[str, Any]:
    """The model fitted on all rows, behind its preparation, and what ran."""
    model, data = fit(problem, entry, None)
    return {"pipeline": Pipeline([("prepare", data.preparer), ("model", model)]), "ran": steps_of(model)}
