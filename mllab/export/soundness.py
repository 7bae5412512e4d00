"""Checks every array in a loaded estimator that native code indexes with, before anything is predicted.

skops vouches for the classes in a file, not for their contents, and one wrong index crashes the process.
K-d and ball trees need no check, as they are not among the classes that may be loaded.
"""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, MiniBatchKMeans
from sklearn.ensemble._gb import BaseGradientBoosting
from sklearn.ensemble._hist_gradient_boosting.gradient_boosting import BaseHistGradientBoosting
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.neighbors._base import NeighborsBase
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm._base import BaseLibSVM
from sklearn.tree import BaseDecisionTree
from sklearn.tree._tree import TREE_LEAF, Tree

from mllab.export import lightgbm_text
from mllab.export.object_graph import objects_in


class Unsound(ValueError):
    """The estimator holds something that no fit could have given."""


def check_estimator(estimator: Any) -> None:
    """Raises Unsound. Parts are checked before what holds them, so a check may use its object's parts."""
    for part in objects_in(estimator):
        try:
            sound = _keeps_its_methods(part) and all(
                check(part) for kinds, check in CHECKS if isinstance(part, kinds)
            )
        except Exception as error:
            raise Unsound(type(part).__name__) from error
        if not sound:
            raise Unsound(type(part).__name__)


def _keeps_its_methods(part: Any) -> bool:
    """An attribute with a method's name could turn off the checks that the class makes of its input."""
    return not any(callable(vars(kind).get(name)) for name in _state(part) for kind in type(part).__mro__)


def _state(part: Any) -> dict[str, Any]:
    return getattr(part, "__dict__", {})


def _within(indices: Any, stop: int) -> bool:
    indices = np.asarray(indices)
    return indices.size == 0 or (indices.dtype.kind in "iu" and indices.min() >= 0 and indices.max() < stop)


def _branches(parents: np.ndarray, left: np.ndarray, right: np.ndarray, count: int) -> bool:
    """Each node but the root has one parent, which comes before it, so every walk ends at a leaf."""
    children = np.concatenate([left, right])
    return (
        count > 0
        and np.array_equal(np.sort(children), np.arange(1, count))
        and bool((children > np.tile(parents, 2)).all())
    )


def _tree(tree: Tree) -> bool:
    if not 0 < tree.node_count == tree.capacity:
        return False
    splits = np.flatnonzero(tree.children_left != TREE_LEAF)
    return (
        _branches(splits, tree.children_left[splits], tree.children_right[splits], tree.node_count)
        and np.count_nonzero(tree.children_right != TREE_LEAF) == len(splits)
        and _within(tree.feature[splits], tree.n_features)
        and tree.n_classes.min() > 0
        and tree.compute_node_depths().max() <= tree.max_depth + 1 <= tree.node_count
    )


def _decision_tree(model: Any) -> bool:
    return not hasattr(model, "tree_") or model.tree_.n_features == model.n_features_in_


def _gradient_boosting(model: Any) -> bool:
    if not hasattr(model, "estimators_"):
        return True
    members, columns = model.estimators_, model.n_features_in_
    return (
        all(member.tree_.n_features == columns for member in members.flat)
        and members.shape[1] == model._raw_predict_init(np.zeros((1, columns))).shape[1]
    )


def _histogram_boosting(model: Any) -> bool:
    """With categories it holds a function, and so cannot have been saved."""
    if not hasattr(model, "_predictors"):
        return True
    if model._preprocessor is not None or model._bin_mapper.is_categorical_.any():
        return False
    for nodes in (predictor.nodes for round in model._predictors for predictor in round):
        splits = np.flatnonzero(nodes["is_leaf"] == 0)
        if not (
            _branches(splits, nodes["left"][splits], nodes["right"][splits], len(nodes))
            and _within(nodes["feature_idx"][splits], model.n_features_in_)
            and not nodes["is_categorical"].any()
        ):
            return False
    return not getattr(model, "_in_fit", False)


def _svm(model: Any) -> bool:
    if not hasattr(model, "support_vectors_"):
        return True
    classifies = type(model)._impl in ("c_svc", "nu_svc")
    classes = len(model.classes_) if classifies else 2
    count, pairs = len(model.support_), classes * (classes - 1) // 2
    if model.kernel == "precomputed":
        vectors_fit = _within(model.support_, model.shape_fit_[0])
    else:
        vectors_fit = model.support_vectors_.shape == (count, model.n_features_in_)
    if model._sparse:  # libsvm is handed the coefficients' values alone
        vectors_fit &= (
            model.support_vectors_.format == "csr" and model._dual_coef_.data.size == (classes - 1) * count
        )
    return (
        vectors_fit
        and not callable(model.kernel)
        and "_impl" not in vars(model)
        and classes > 1
        and model._n_support.shape == (classes,)
        and _within(model._n_support, count + 1)
        and (not classifies or model._n_support.sum() == count)
        and model._dual_coef_.shape == (classes - 1, count)
        and model._intercept_.shape == (pairs,)
        and model._probA.shape == model._probB.shape
        and model._probA.shape in ((0,), (pairs,))
    )


def _neighbours(model: Any) -> bool:
    if not hasattr(model, "_fit_X"):
        return True
    rows, columns = model._fit_X.shape
    if hasattr(model, "classes_") and not model.outputs_2d_ and not _within(model._y, len(model.classes_)):
        return False
    weights = [*model.effective_metric_params_.values(), *(model.metric_params or {}).values()]
    return (
        (rows, columns) == (model.n_samples_fit_, model.n_features_in_)
        and rows == len(getattr(model, "_y", range(rows)))
        and all(set(np.shape(weight)) <= {columns} for weight in weights)
    )


def _k_means(model: Any) -> bool:
    if not hasattr(model, "cluster_centers_"):
        return True
    model._n_threads = min(model._n_threads, os.cpu_count() or 1)  # it was the other computer's
    clusters, columns = model.cluster_centers_.shape
    return clusters > 0 and columns == model.n_features_in_ and model._n_threads > 0


def _one_hot(encoder: Any) -> bool:
    """It builds a sparse matrix from these, unchecked."""
    if not hasattr(encoder, "categories_"):
        return True
    unmapped = [None] * len(encoder.categories_)
    mappings = encoder._default_to_infrequent_mappings if encoder._infrequent_enabled else unmapped
    drops = unmapped if encoder._drop_idx_after_grouping is None else encoder._drop_idx_after_grouping
    for levels, mapping, drop, width in zip(
        encoder.categories_, mappings, drops, encoder._n_features_outs, strict=True
    ):
        codes = width + (drop is not None)
        if not _within(np.arange(len(levels)) if mapping is None else mapping, codes):
            return False
        if codes > len(levels) or not (drop is None or _within(drop, codes)):
            return False
    return True


def _vocabulary(vectorizer: Any) -> bool:
    columns = getattr(vectorizer, "vocabulary_", {}).values()
    return sorted(columns) == list(range(len(columns)))


def _word_weights(weights: Any) -> bool:
    return not hasattr(weights, "idf_") or weights.idf_.shape == (weights.n_features_in_,)


def _sparse(matrix: Any) -> bool:
    if hasattr(matrix, "check_format"):  # the other formats are checked as they are built
        matrix.check_format(full_check=True)
    return True


def _random_state(random: Any) -> bool:
    state = random.get_state(legacy=False)["state"]
    return "pos" not in state or 0 <= state["pos"] <= len(state["key"])


def _text(text: str) -> bool:
    return not lightgbm_text.looks_like_model(text) or lightgbm_text.is_sound(text)


CHECKS: list[tuple[Any, Callable[[Any], bool]]] = [
    (Tree, _tree),
    (BaseDecisionTree, _decision_tree),
    (BaseGradientBoosting, _gradient_boosting),
    (BaseHistGradientBoosting, _histogram_boosting),
    (BaseLibSVM, _svm),
    (NeighborsBase, _neighbours),
    (KMeans | MiniBatchKMeans, _k_means),
    (OneHotEncoder, _one_hot),
    (CountVectorizer | DictVectorizer, _vocabulary),
    (TfidfTransformer, _word_weights),
    (sparse.spmatrix | sparse.sparray, _sparse),
    (np.random.RandomState, _random_state),
    (str, _text),
]
