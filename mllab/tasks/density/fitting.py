"""The trials: what the workers do."""

from typing import Any

import numpy as np
from sklearn.decomposition import PCA

from mllab.core.sampling import sample_rows
from mllab.core.study import Entry
from mllab.core.trial import Unsuitable
from mllab.estimators.density import Density, fill_gaps
from mllab.estimators.joint import JointDensity
from mllab.estimators.kde import Kde
from mllab.estimators.margins import Margins
from mllab.tasks.density.models import MODELS
from mllab.tasks.density.problem import DensityProblem

CURVE_POINTS, HEAT_SIDE = 400, 48
FIRST_DRAW = 40  # new rows that come with every comparison


def _scaling(problem: DensityProblem) -> str:
    return "none" if problem.pixels and problem.study.scaling == "auto" else problem.study.scaling


def _joint(problem: DensityProblem, entry: Entry, rows: Any = slice(None)) -> JointDensity:
    study, levels = problem.study, [len(own) for own in problem.encoder.levels.values()]
    model = MODELS[entry.model].build(_scaling(problem), problem.places, study.seed, **entry.params)
    if problem.pixels:  # a picture's blank pixels are part of its shape, and no heap apart from it
        model.set_params(margins=Margins(draws_only=True))
    if len(problem.X[rows]) < 2:
        raise Unsuitable("A fold has fewer than 2 rows to learn from.")
    joint = JointDensity(model, problem.numeric, levels, problem.places)
    return joint.fit(problem.X[rows], units=problem.folds.units[rows])


def score(problem: DensityProblem, entry: Entry, fold: int) -> dict[str, Any]:
    joint = _joint(problem, entry, problem.folds.train(fold))
    return {"log_density": joint.score_samples(problem.X[problem.folds.test(fold)])}


def fitted(problem: DensityProblem, entry: Entry) -> dict[str, Any]:
    return {"joint": _joint(problem, entry)}


def overview(problem: DensityProblem, entry: Entry) -> dict[str, Any]:
    """The model of all rows, as the first views show it."""
    joint = _joint(problem, entry)
    model, rng = joint.model_, np.random.default_rng(problem.study.seed)
    found = {"used": model.used_, "search": model.search_}
    found["drawn"] = joint.with_categories(model.sample(FIRST_DRAW, rng), rng)
    if isinstance(model, Kde):
        found["widths"] = model.widths(model.used_)
        found["reference"] = model.reference_
    if model.margins_ is not None:
        found["cells"] = model.margins_.cells_.tolist()
        found["logged"] = np.flatnonzero(model.margins_.logged_).tolist()
        found["heaps"] = [
            [*map(list, model.margins_.heaps_.shares(n).items())] for n in range(len(problem.numeric))
        ]
    return found | {"picture": picture(problem, model, first_columns(problem))}


def split(
    problem: DensityProblem, entry: Entry, groups: list[list[int]], columns: list[int]
) -> dict[str, Any]:
    """A picture of each group, from a model of its rows alone."""
    models = (_joint(problem, entry, np.array(rows)).model_ for rows in groups)
    return {"pictures": np.array([picture(problem, model, columns) for model in models])}


def through_pca(problem: DensityProblem, entry: Entry, components: int) -> dict[str, Any]:
    """A model of the leading principal components, and the way back from them."""
    study, rng = problem.study, np.random.default_rng(problem.study.seed)
    rows = sample_rows(len(problem.X), Density.most_rows, study.seed)
    numbers = fill_gaps(problem.X[rows][:, problem.numeric], rng)
    spreads = {"standard": numbers.std(axis=0), "minmax": np.ptp(numbers, axis=0)}
    spreads["auto"] = spreads["standard"]
    scale = spreads.get(_scaling(problem), np.ones(numbers.shape[1]))
    scale = np.where(scale > 0, scale, 1)
    pca = PCA(components, random_state=study.seed)
    reduced = pca.fit_transform(numbers / scale)
    model = MODELS[entry.model].build("none", False, study.seed, **entry.params)
    model.set_params(margins=None).fit(reduced, units=problem.folds.units[rows])
    return {"model": model, "axes": pca.components_ * scale, "mean": pca.mean_ * scale}


def first_columns(problem: DensityProblem) -> list[int]:
    """The columns drawn first: the only one, or the two with most values."""
    few = problem.X[:2000, problem.numeric]
    variety = [-min(len(np.unique(column)), 50) for column in few.T]
    return sorted(np.argsort(variety, kind="stable")[:2].tolist())


def axis(problem: DensityProblem, column: int, points: int) -> np.ndarray:
    """Evenly spaced values that cover a column, but for any wild ones."""
    values = problem.X[:, problem.numeric[column]]
    least, low, high, most = np.nanquantile(values, [0, 0.02, 0.98, 1])
    if high > low:
        least, most = max(least, 2 * low - high), min(most, 2 * high - low)
    margin = 0.12 * (most - least)
    ends = np.array([least - margin, most + margin])
    if problem.places:
        ends = ends.clip(*((-90, 90) if column == 0 else (0, 360) if most > 180 else (-180, 180)))
    return np.linspace(ends[0], ends[1], points)


def picture(problem: DensityProblem, model: Density, columns: list[int]) -> np.ndarray:
    """The density along one column or over two, with the other columns integrated out and heaps left out."""
    axes = [axis(problem, column, CURVE_POINTS if len(columns) == 1 else HEAT_SIDE) for column in columns]
    grid = np.meshgrid(*axes, indexing="ij")
    rows = np.full((grid[0].size, len(problem.numeric)), np.nan)
    rows[:, columns] = np.column_stack([along.ravel() for along in grid])
    return np.exp(model.score_samples(rows, heaps=False)).reshape(grid[0].shape)
