"""Saved models: a zip of plain JSON and a skops file. Loading builds known classes and runs nothing else."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd

from mllab.core import openmp
from mllab.core.errors import InputError
from mllab.export import lightgbm_text, migrations
from mllab.export.migrations import FORMAT
from mllab.export.model_archive import MOST_BYTES, Archive, TooLarge, pack
from mllab.export.object_graph import objects_in
from mllab.export.soundness import Unsound, check_estimator
from mllab.export.versions import LIBRARIES, versions

KERNELS = ("ConstantKernel", "Matern", "Product", "RBF", "Sum", "WhiteKernel")
# Plain containers of data that skops does not know of itself.
TRUSTED = {
    "numpy.dtype",
    "sklearn._loss.link.LogLink",
    "sklearn._loss.link.IdentityLink",
    "sklearn._loss.link.Interval",
    "sklearn._loss.loss.HalfTweedieLoss",
    "sklearn._loss._loss.CyHalfTweedieLoss",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.gaussian_process._gpc._BinaryGaussianProcessClassifierLaplace",
    *(f"sklearn.gaussian_process.kernels.{name}" for name in KERNELS),
    "sklearn.model_selection._split.KFold",
    "sklearn.tree._tree.Tree",
}
DAMAGED = "This is not a saved mllab model, or the file is damaged. Save or download it again."
TOO_LARGE = "This file would unpack to far more than a saved model of its size does, so it was not loaded."


class _NoLightGbm(Exception):
    """The file is sound, but this computer cannot run it."""


def dump(predictor: Any) -> bytes:
    """A `Predictor` as the bytes of a file."""
    import skops.io

    model = skops.io.dumps(predictor.estimator)
    if strangers := _untrusted(skops.io.get_untrusted_types(data=model)):
        raise InputError(f"{predictor.name} cannot be saved safely: loading it would run {strangers[0]}.")
    try:
        check_estimator(predictor.estimator)
    except Unsound as part:
        raise InputError(f"{predictor.name} cannot be saved safely: its {part} cannot be checked.") from part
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
    try:
        return pack(manifest, model)
    except TooLarge:
        raise InputError(
            f"{predictor.name} is over the {MOST_BYTES / 2**30:g} GB that a saved model may take. Choose a "
            "smaller model, or one with fewer trees."
        ) from None


def read_manifest(content: bytes) -> dict[str, Any]:
    """As the present format has it, whichever format it was saved in."""
    with _refusing_damage():
        manifest = Archive(content).manifest()
        if (saved := manifest["format"]) > FORMAT:
            raise InputError(
                f"This model was saved by a newer mllab (format {saved}). Upgrade mllab to open it."
            )
        migrations.upgrade_manifest(manifest)
        if not (manifest["predictor"]["choices"]["features"] and isinstance(manifest["versions"], dict)):
            raise InputError(DAMAGED)
    return manifest


def parse[Built](content: bytes, build: Callable[..., Built]) -> Built:
    """`build` is `Predictor`, which saves itself through this module."""
    import skops.io

    manifest = read_manifest(content)
    with _refusing_damage():
        model = Archive(content).estimator(partial(migrations.present_name, saved_format=manifest["format"]))
        named = skops.io.get_untrusted_types(data=model)
        if strangers := _untrusted(named):
            raise InputError(
                f"This file asks to run {strangers[0]}, which no mllab model does. It was not loaded."
            )
    try:
        with warnings.catch_warnings(action="ignore"):  # of other versions, which the check below judges
            estimator = skops.io.loads(model, trusted=named)
            migrations.upgrade_estimator(estimator, manifest["format"])
            check_estimator(estimator)
            if _needs_lightgbm(estimator) and not openmp.loads("lightgbm"):
                raise _NoLightGbm
            predictor = build(**manifest["predictor"], estimator=estimator)
            np.testing.assert_allclose(_check_values(predictor), manifest["check"], rtol=1e-4, atol=1e-5)
    except _NoLightGbm:
        raise InputError(f"This model runs on LightGBM. {openmp.why_it_cannot_load('LightGBM')}") from None
    except Exception as error:
        raise InputError(_why_it_failed(manifest["versions"])) from error
    return predictor


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except TooLarge:
        raise InputError(TOO_LARGE) from None
    except Exception as error:
        raise InputError(DAMAGED) from error


def _needs_lightgbm(estimator: Any) -> bool:
    texts = (part for part in objects_in(estimator) if isinstance(part, str))
    return any(map(lightgbm_text.looks_like_model, texts))


def _why_it_failed(saved_with: dict[str, Any]) -> str:
    changed = [name for name in LIBRARIES if saved_with.get(name) != versions()[name]]
    if not changed:
        return DAMAGED
    library, then = changed[0], saved_with.get(changed[0])
    return (
        f"This model, saved with {library} {then}, is damaged or does not give the same answers with the "
        f"libraries installed now. Run `mllab refit` with its training file, or install {library}=={then}."
    )


def _untrusted(named: list[str]) -> list[str]:
    def ours(name: str) -> bool:
        module, _, attribute = name.rpartition(".")
        if not module.startswith("mllab.estimators."):
            return False
        found = getattr(import_module(module), attribute, None)
        return isinstance(found, type) and found.__module__ == module

    return [name for name in named if name not in TRUSTED and not ours(name)]


def _check_values(predictor: Any, count: int = 8) -> np.ndarray:
    """Its answers to some made-up rows, to tell whether it still works as it did when it was saved."""
    rows = {}
    for number, name in enumerate(predictor.features):
        options: Any = predictor.schema[name].get("levels") or predictor.ranges.get(name) or [""]
        if name in predictor.ranges and not isinstance(options[0], str):
            options = np.linspace(options[0], options[1], 7)
        rows[name] = [options[(row * (number % 5 + 1) + number) % len(options)] for row in range(count)]
    answer = predictor.predict_proba if predictor.task == "classification" else predictor.predict
    return np.asarray(answer(pd.DataFrame(rows)), float)
