"""Opening saved models."""

from os import PathLike
from pathlib import Path
from typing import Any

from mllab.core.errors import InputError
from mllab.export import model_file
from mllab.export.predictor import Predictor

Saved = str | PathLike[str] | bytes


def load(saved: Saved) -> Predictor:
    """A model that `results.save` wrote. No code from the file is run."""
    return model_file.parse(_content(saved), Predictor)


def refit(saved: Saved, data: Any) -> Predictor:
    """Fit a saved model afresh on its training table, with the libraries installed now."""
    from mllab.api.compare import compare
    from mllab.tables import read_table

    manifest = model_file.read_manifest(_content(saved))
    about, threshold = manifest["predictor"], manifest["threshold"]
    models = about["choices"]["models"]
    if not (own := [model for model in models if model["id"] == about["model"]]):
        raise InputError("This was your own estimator. Compare it again in Python, and save that.")
    choices = about["choices"] | {"models": models if own[0]["model"] == "blend" else own}
    results = compare(about["task"], read_table(data, **about["reading"]), **choices)
    return results.predictor(about["model"], **({} if threshold is None else {"threshold": threshold}))


def _content(saved: Saved) -> bytes:
    try:
        return saved if isinstance(saved, bytes) else Path(saved).read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot open the saved model {saved!s}: {error.strerror}. Check the path."
        ) from error
