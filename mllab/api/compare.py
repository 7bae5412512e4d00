"""The five comparisons. Each loads its libraries only once the workers have begun to load theirs."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from mllab.core.importing import quick_imports

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults
    from mllab.results.clustering import ClusteringResults
    from mllab.results.density import DensityResults
    from mllab.results.reduction import ReductionResults
    from mllab.results.regression import RegressionResults


def compare_regressors(
    data: Any,
    target: Any = None,
    *,
    features: Sequence[Any] | None = None,
    models: Sequence[Any] | None = None,
    scaling: str = "standard",
    rank_by: str | None = None,
    seed: int = 0,
    folds: int = 5,
    group: Any = None,
    time: Any = None,
    **more: Any,
) -> "RegressionResults":
    """Score models that predict the number `target`, on the same held-out rows.

    `data` is a path, a DataFrame or a table. Each of `models` is an id, (id, parameters) or a
    scikit-learn estimator. `more` takes `split`, `holdout`, `time_limit` and `progress`.
    """
    columns: dict[str, Any] = {"target": target, "features": features, "group": group, "time": time}
    method: dict[str, Any] = {
        "models": models,
        "scaling": scaling,
        "rank_by": rank_by,
        "seed": seed,
        "folds": folds,
    }
    return compare("regression", data, **columns, **method, **more)


def compare_classifiers(
    data: Any,
    target: Any = None,
    *,
    features: Sequence[Any] | None = None,
    models: Sequence[Any] | None = None,
    scaling: str = "standard",
    rank_by: str | None = None,
    seed: int = 0,
    folds: int = 5,
    group: Any = None,
    time: Any = None,
    **more: Any,
) -> "ClassificationResults":
    """Score models that predict the label `target`, on the same held-out rows.

    The arguments are those of `compare_regressors`, and `more` also takes the `positive` class.
    """
    columns: dict[str, Any] = {"target": target, "features": features, "group": group, "time": time}
    method: dict[str, Any] = {
        "models": models,
        "scaling": scaling,
        "rank_by": rank_by,
        "seed": seed,
        "folds": folds,
    }
    return compare("classification", data, **columns, **method, **more)


def compare_clusterings(
    data: Any,
    *,
    k: int | None = None,
    labels: Any = None,
    features: Sequence[Any] | None = None,
    models: Sequence[Any] | None = None,
    scaling: str = "standard",
    rank_by: str | None = None,
    seed: int = 0,
    **more: Any,
) -> "ClusteringResults":
    """Rank ways of grouping the rows. With no `k`, each model chooses its own.

    `labels` is a column to score against, never a feature. `more` takes `embedding` ("pca" or "tsne"),
    `components`, `time_limit` and `progress`.
    """
    shared = {"features": features, "models": models, "scaling": scaling, "rank_by": rank_by, "seed": seed}
    return compare("clustering", data, **{"target": labels, "k": k, **shared, **more})


def compare_embeddings(
    data: Any,
    labels: Any = None,
    *,
    features: Sequence[Any] | None = None,
    models: Sequence[Any] | None = None,
    scaling: str = "standard",
    rank_by: str | None = None,
    seed: int = 0,
    **more: Any,
) -> "ReductionResults":
    """Map the rows in two dimensions in several ways, and score how faithful each map is.

    `data` is a path, a DataFrame or a table. The column `labels` colours the maps and is never a feature.
    Each of `models` is an id or (id, parameters). `more` takes `neighbours`, `time_limit` and `progress`.
    """
    choices = {"target": labels, "features": features, "models": models, "rank_by": rank_by, **more}
    return compare("reduction", data, scaling=scaling, seed=seed, **choices)


def compare_densities(
    data: Any,
    *,
    features: Sequence[Any] | None = None,
    models: Sequence[Any] | None = None,
    scaling: str = "standard",
    rank_by: str | None = None,
    seed: int = 0,
    folds: int = 5,
    labels: Any = None,
    **more: Any,
) -> "DensityResults":
    """Rank density models by the log-likelihood of held-out rows, in the data's own units.

    `labels` is a category to split the charts by, never a feature. `more` takes `group`, `time`,
    `split`, `holdout`, `time_limit` and `progress`.
    """
    shared = {"features": features, "models": models, "scaling": scaling, "rank_by": rank_by, "seed": seed}
    return compare("density", data, **{"target": labels, "folds": folds, **shared, **more})


def compare(
    task: str,
    data: Any,
    *,
    time_limit: float | None = None,
    progress: Callable[[float], None] | None = None,
    **choices: Any,
) -> Any:
    """Read, design, run and wait. `choices` are those of `Task.design`."""
    from mllab.engine.executors import executor

    executor()
    with quick_imports():
        from mllab.results import results_type
        from mllab.results.comparison import Comparison
        from mllab.tables import read_table

        kind = results_type(task)
    table = read_table(data)
    return Comparison.start(kind, table, kind.task.design(table, **choices), time_limit).wait(progress)
