"""Trees that were saved with scikit-learn 1.9, in the layout of 1.10, which can also split on categories."""

import io
import json
from typing import Any

import numpy as np
from sklearn.tree._tree import NODE_DTYPE, TREE_LEAF

NO_CATEGORIES = -1  # the count of them in a column of numbers
OLD_NODE_BYTES = 64
LEAF, NUMERIC = -1, 0  # kinds of split
# Added to an estimator that holds trees. With these values it takes every column for numbers.
NEW_ATTRIBUTES = dict.fromkeys(
    ("is_categorical_", "_categorical_encoder", "_preprocessor", "_categorical_counts")
)


class OldTree:
    """A tree in a skops schema. It cannot be built as it is, so it is upgraded in the file."""

    def __init__(self, node: dict[str, Any]) -> None:
        self._arguments = node["__reduce__"]["args"]["content"]
        self._nodes = node["content"]["content"]["nodes"]["file"]
        self._columns = int(json.loads(self._arguments[0]["content"]))

    @staticmethod
    def is_one(node: dict[str, Any]) -> bool:
        return node["__loader__"] == "TreeNode" and len(node["__reduce__"]["args"]["content"]) == 3

    @property
    def further_bytes(self) -> int:
        """For its columns' counts of categories."""
        return 8 * abs(self._columns)

    def upgrade(self, files: dict[str, bytes]) -> None:
        """Changes its node in the schema, and the `files` of arrays."""
        old = np.load(io.BytesIO(files[self._nodes]), allow_pickle=False)
        if old.ndim != 1 or old.itemsize < OLD_NODE_BYTES:  # smaller ones would outgrow the bound on size
            raise ValueError("These are no tree's nodes.")
        nodes = np.zeros(len(old), NODE_DTYPE)
        for field in old.dtype.names:
            nodes[field] = old[field]
        nodes["split_kind"] = np.where(nodes["left_child"] == TREE_LEAF, LEAF, NUMERIC)
        counts = f"{self._columns} columns.npy"
        files |= {self._nodes: _npy(nodes), counts: _npy(np.full(self._columns, NO_CATEGORIES))}
        self._arguments.append(self._arguments[1] | {"file": counts, "__id__": None})


def _npy(array: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), array)
    return file.getvalue()
