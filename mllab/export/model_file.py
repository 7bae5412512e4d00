"""Saved models: a zip of plain JSON and a skops file. Loading builds known classes and runs nothing else."""

import io
import json
import warnings
import zipfile
from dataclasses import fields
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.export import migrations
from mllab.export.migrations import FORMAT
from mllab.export.predictor import Predictor
from mllab.export.versions import versions

MOST_BYTES = 2**31
# Plain containers of data that skops does not know of itself.
TRUSTED = {
    "numpy.dtype",
    "sklearn._loss.link.LogLink",
    "sklearn._loss.link.IdentityLink",
    "sklearn._loss.link.Interval",
    "sklearn._loss.loss.HalfTweedieLoss",
    "sklearn._loss._loss.CyHalfTweedieLoss",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.model_selection._split.KFold",
    "sklearn.tree._tree.Tree",
}
DAMAGED = "This is not a saved mllab model, or the file is damaged. Save or download it again."


def dump(predictor: Predictor) -> bytes:
    import skops.io

    model = skops.io.dumps(predictor.estimator)
    if strangers := _untrusted(model):
        raise InputError(f"{predictor.name} cannot be saved safely: loading it would run {strangers[0]}.")
    about = {
        field.name: getattr(predictor, field.name) for field in fields(predictor) if field.name != "estimator"
    }
    # A user's own estimator has no description as data, so it is not among the choices that are kept.
    about["choices"] = about["choices"] | {
        "models": [m for m in about["choices"]["models"] if isinstance(m, dict)]
    }
    manifest = {
        "format": FORMAT,
        "versions": versions(),
        "predictor": about,
        "threshold": getattr(predictor.pipeline()[-1], "threshold", None),
        "check": _check_values(predictor).tolist(),
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("mllab.json", json.dumps(manifest, ensure_ascii=False))
        archive.writestr("model.skops", model)
    return buffer.getvalue()


def read_manifest(content: bytes) -> dict[str, Any]:
    try:
        manifest = json.loads(_member(content, "mllab.json"))
        version, _ = int(manifest["format"]), manifest["predictor"]["choices"]["features"]
    except Exception as error:
        raise InputError(DAMAGED) from error
    if version > FORMAT:
        raise InputError(
            f"This model was saved by a newer mllab (format {version}). Upgrade mllab to open it."
        )
    try:
        migrations.upgrade_manifest(manifest)
    except Exception as error:
        raise InputError(DAMAGED) from error
    return manifest


def parse(content: bytes) -> Predictor:
    import skops.io

    manifest = read_manifest(content)
    try:
        model = _renamed(_member(content, "model.skops"), manifest["format"])
        named = skops.io.get_untrusted_types(data=model)
    except Exception as error:
        raise InputError(DAMAGED) from error
    try:
        if strangers := _untrusted(model, named):
            raise InputError(
                f"This file asks to run {strangers[0]}, which no mllab model does. It was not loaded."
            )
        with warnings.catch_warnings(action="ignore"):  # of other versions, which the check below judges
            estimator = skops.io.loads(model, trusted=named)
            migrations.upgrade_estimator(estimator, manifest["format"])
            predictor = Predictor(**manifest["predictor"], estimator=estimator)
            np.testing.assert_allclose(_check_values(predictor), manifest["check"], rtol=1e-4, atol=1e-5)
    except InputError:
        raise
    except Exception as error:
        then = manifest.get("versions", {}).get("scikit-learn")
        if manifest.get("versions") == versions():
            raise InputError(DAMAGED) from error
        raise InputError(
            f"This model, saved with scikit-learn {then}, does not give the same answers with the libraries "
            f"installed now. Run `mllab refit` with its training file, or install scikit-learn=={then}."
        ) from error
    return predictor


def _member(content: bytes, name: str) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if archive.getinfo(name).file_size > MOST_BYTES:
            raise ValueError("too large")
        return archive.read(name)


def _renamed(model: bytes, saved_format: int) -> bytes:
    def rename(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(node.get("__loader__"), str):
            name = migrations.present_name(f"{node['__module__']}.{node['__class__']}", saved_format)
            node["__module__"], _, node["__class__"] = name.rpartition(".")
        return node

    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(model)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            member = old.read(name)
            new.writestr(
                name, json.dumps(json.loads(member, object_hook=rename)) if name == "schema.json" else member
            )
    return buffer.getvalue()


def _untrusted(model: bytes, named: list[str] | None = None) -> list[str]:
    import skops.io

    def ours(name: str) -> bool:
        module, _, attribute = name.rpartition(".")
        if not module.startswith("mllab.estimators."):
            return False
        found = getattr(import_module(module), attribute, None)
        return isinstance(found, type) and found.__module__ == module

    named = skops.io.get_untrusted_types(data=model) if named is None else named
    return [name for name in named if name not in TRUSTED and not ours(name)]


def _check_values(predictor: Predictor, count: int = 8) -> np.ndarray:
    """Its answers to some made-up rows, to tell whether it still works as it did when it was saved."""
    rows = {}
    for number, name in enumerate(predictor.features):
        options: Any = predictor.schema[name].get("levels") or predictor.ranges.get(name) or [""]
        if name in predictor.ranges and not isinstance(options[0], str):
            options = np.linspace(options[0], options[1], 7)
        rows[name] = [options[(row * (number % 5 + 1) + number) % len(options)] for row in range(count)]
    answer = predictor.predict_proba if predictor.task == "classification" else predictor.predict
    return np.asarray(answer(pd.DataFrame(rows)), float)
