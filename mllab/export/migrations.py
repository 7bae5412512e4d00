"""Brings a model saved in an earlier format up to the present one: manifest, class names, attributes."""

import inspect
from collections.abc import Callable
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.ensemble._forest import BaseForest
from sklearn.tree import BaseDecisionTree

from mllab.export import class_changes, old_trees
from mllab.export.object_graph import class_name, objects_in
from mllab.store.migrations import upgrade_choices

FORMAT = 2

Manifest = dict[str, Any]


def _to_format_2(manifest: Manifest) -> None:
    """Format 2 differs in its classes. A new field of `Predictor` that has a default needs no step."""
    manifest["predictor"]["choices"] = upgrade_choices(manifest["predictor"]["choices"])


# By format, what turns the manifest of the format before into it, in place.
MANIFEST_STEPS: dict[int, Callable[[Manifest], None]] = {2: _to_format_2}


def upgrade_manifest(manifest: Manifest) -> None:
    """Its `format` stays as it was, since the estimator beside it is still in that format."""
    for step in _formats_after(manifest["format"]):
        MANIFEST_STEPS[step](manifest)


def present_name(name: str, saved_format: int) -> str:
    """The dotted name that a saved class goes by now."""
    for step in _formats_after(saved_format):
        renamed = class_changes.RENAMED.get(step, {})
        module, _, attribute = name.rpartition(".")
        name = renamed.get(name, f"{renamed.get(module, module)}.{attribute}")
    return name


def upgrade_estimator(estimator: Any, saved_format: int) -> None:
    """Upgrade the attributes of ours and scikit-learn's in a freshly loaded estimator, innermost first."""
    for instance in objects_in(estimator):
        if not (class_name(type(instance)).startswith("mllab.") or isinstance(instance, BaseEstimator)):
            continue
        if isinstance(instance, BaseDecisionTree | BaseForest) and hasattr(instance, "n_outputs_"):
            vars(instance).update(old_trees.NEW_ATTRIBUTES | vars(instance))
        for step in _formats_after(saved_format):
            upgrades = class_changes.UPGRADED.get(step, {})
            for ancestor in reversed(type(instance).__mro__):
                if upgrade := upgrades.get(class_name(ancestor)):
                    upgrade(vars(instance))
        for name, parameter in inspect.signature(type(instance)).parameters.items():
            if parameter.default is not parameter.empty and not hasattr(instance, name):
                vars(instance)[name] = parameter.default


def _formats_after(saved_format: int) -> range:
    return range(saved_format + 1, FORMAT + 1)
