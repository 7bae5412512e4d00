"""A flat picture of prepared rows."""

from dataclasses import dataclass

import numpy as np
from sklearn.decomposition import PCA


@dataclass(frozen=True, eq=False)
class Plane:
    axes: np.ndarray  # two directions among the prepared columns
    names: tuple[str, str]
    own_columns: bool  # if not, the axes are principal components


def plane(X: np.ndarray, numbers: list[str]) -> Plane:
    """The table's own two columns if it has no more, or else its first two principal components."""
    if X.shape[1] > 2 or len(numbers) < X.shape[1]:
        axes = PCA(min(2, X.shape[1]), random_state=0).fit(X).components_
        return Plane(
            np.resize(axes, (2, X.shape[1])), ("Principal component 1", "Principal component 2"), False
        )
    return Plane(np.resize(np.eye(len(numbers)), (2, len(numbers))), (numbers[0], numbers[-1]), True)
