"""Saved models with something changed inside."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np

RELEASED = Path(__file__).parent.parent / "released/c430aaa/models"


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(files, method=zipfile.ZIP_STORED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


class Opened:
    """A saved model's estimator as the plain data in its file, where no library sees it being changed."""

    def __init__(self, content):
        self.outer = members(content)
        self.inner = members(self.outer["model.skops"])
        self.attributes = []  # (name, node) of everything that any object holds
        self.schema = json.loads(self.inner["schema.json"], object_hook=self._note)

    def _note(self, node):
        if node.get("__loader__") == "DictNode":
            self.attributes += node["content"].items()
        return node

    def change(self, name, how):
        """Pass the value of every attribute of this name through `how`."""
        nodes = [node for found, node in self.attributes if found == name]
        assert nodes
        for node in nodes:
            self.change_node(node, how)
        return self

    def change_node(self, node, how):
        del node["__id__"]  # or another attribute with the same value would change too
        if "file" in node:
            buffer = io.BytesIO()
            np.save(buffer, how(np.load(io.BytesIO(self.inner[node["file"]]))))
            node["file"] = f"changed {len(self.inner)}"
            self.inner[node["file"]] = buffer.getvalue()
        else:
            node["content"] = json.dumps(how(json.loads(node["content"])))

    def saved(self, method=zipfile.ZIP_STORED):
        inner = self.inner | {"schema.json": json.dumps(self.schema)}
        return zipped(self.outer | {"model.skops": zipped(inner, method)})
