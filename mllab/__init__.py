"""Compare machine-learning models on your own table, honestly scored.

Start with `compare_regressors`, `compare_classifiers`, `compare_clusterings`, `compare_embeddings` or
`compare_densities`. Each takes a file or a DataFrame, and returns results to print, explore and export.

>>> penguins = mllab.sample_file("penguins")
>>> results = mllab.compare_regressors(penguins, "body_mass_g", models=["baseline", "ridge"])
>>> results.save("model.mllab")
>>> answered, notes = mllab.load("model.mllab").annotate(penguins)
"""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Names load on first use, so that `import mllab` and `mllab --help` do not wait for scikit-learn.
# Editors read the same names, with their types, from __init__.pyi.
_HOMES = {
    "InputError": "mllab.core.errors",
    "Table": "mllab.core.table",
    "read_table": "mllab.tables",
    "sample_file": "mllab.samples",
    "describe": "mllab.api.explore",
    "related": "mllab.api.explore",
    "compare_regressors": "mllab.api.compare",
    "compare_classifiers": "mllab.api.compare",
    "compare_clusterings": "mllab.api.compare",
    "compare_embeddings": "mllab.api.compare",
    "compare_densities": "mllab.api.compare",
    "load": "mllab.api.saved",
    "refit": "mllab.api.saved",
    "Predictor": "mllab.export.predictor",
    "RegressionResults": "mllab.results.regression",
    "ClassificationResults": "mllab.results.classification",
    "ClusteringResults": "mllab.results.clustering",
    "ReductionResults": "mllab.results.reduction",
    "DensityResults": "mllab.results.density",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mllab' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
