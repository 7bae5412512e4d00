"""The two members of a saved model's zip, unpacked within a bound that follows from the file's size."""

import io
import json
import zipfile
from collections.abc import Callable
from typing import Any

from mllab.core.zips import parsed_size, read_member
from mllab.export.old_trees import OldTree

MANIFEST, ESTIMATOR, SCHEMA = "mllab.json", "model.skops", "schema.json"
MOST_BYTES = 2**31
# A forest for 300 classes, the emptiest of real models, unpacks to some 40 times its size; zeros, to 230.
MOST_RATIO = 64
ALWAYS_ALLOWED = 64 * 2**20


class TooLarge(ValueError):
    """The file would unpack to more than any model of its size does."""


class Archive:
    """Every size is counted from its header, before the memory is taken."""

    def __init__(self, content: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(content))
        self._allowed = min(max(ALWAYS_ALLOWED, MOST_RATIO * len(content)), MOST_BYTES)

    def manifest(self) -> Any:
        return self._json(self._read(self._zip, MANIFEST))

    def estimator(self, rename: Callable[[str], str]) -> bytes:
        """The skops file, with trees up to date and each class under the dotted name that `rename` gives."""
        inner = zipfile.ZipFile(io.BytesIO(self._read(self._zip, ESTIMATOR)))
        self._check(sum(member.file_size for member in inner.infolist()))
        files: dict[tuple[Any, str], bool] = {}  # by each node that reads one: whether it is a sparse matrix
        old_trees: list[OldTree] = []

        def visit(node: dict[str, Any]) -> dict[str, Any]:
            if isinstance(node.get("__loader__"), str):
                name = rename(f"{node['__module__']}.{node['__class__']}")
                node["__module__"], _, node["__class__"] = name.rpartition(".")
                if "file" in node:
                    reader = node.get("__id__") or object()
                    files[reader, node["file"]] = node["__loader__"] == "SparseMatrixNode"
                if OldTree.is_one(node):
                    old_trees.append(OldTree(node))
            return node

        schema = self._json(self._read(inner, SCHEMA), visit)
        size = sum(self._unpacked(inner, name, sparse) for (_, name), sparse in files.items())
        self._check(size + sum(tree.further_bytes for tree in old_trees))
        arrays = {name: self._read(inner, name) for name in {name for _, name in files}}
        for tree in old_trees:
            tree.upgrade(arrays)
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as renamed:
            renamed.writestr(SCHEMA, json.dumps(schema))
            while arrays:
                renamed.writestr(*arrays.popitem())
        return buffer.getvalue()

    def _unpacked(self, inner: zipfile.ZipFile, name: str, sparse: bool) -> int:
        if not sparse:
            return inner.getinfo(name).file_size
        with zipfile.ZipFile(io.BytesIO(self._read(inner, name))) as matrix:  # a third zip, inside the second
            return sum(member.file_size for member in matrix.infolist())

    def _read(self, archive: zipfile.ZipFile, name: str) -> bytes:
        self._check(archive.getinfo(name).file_size)
        return read_member(archive, name)

    def _json(self, text: bytes, visit: Callable[[dict[str, Any]], Any] | None = None) -> Any:
        self._check(parsed_size(text))
        return json.loads(text, object_hook=visit)

    def _check(self, size: int) -> None:
        if size > self._allowed:
            raise TooLarge


def pack(manifest: dict[str, Any], estimator: bytes) -> bytes:
    """Compressed, unless it would shrink so much that it could not be opened again."""
    for method in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
            archive.writestr(MANIFEST, json.dumps(manifest, ensure_ascii=False))
            archive.writestr(ESTIMATOR, estimator)
        try:
            packed = Archive(buffer.getvalue())
            packed.manifest()
            packed.estimator(rename=str)
        except TooLarge:
            continue
        return buffer.getvalue()
    raise TooLarge
