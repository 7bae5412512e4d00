"""Opening saved models."""

from os import PathLike
from pathlib import Path
from typing import Any

from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.export import model_file
from mllab.export.predictor import Predictor

Saved = str | PathLike[str] | bytes


@documented
def load(saved: Saved) -> Predictor:
    """Open a saved model. No code from the file is run.

    The model must give the answers that were recorded with it, on eight made-up rows. If a newer library
    makes it give others, it is refused, and `refit` mends it.

    Parameters
    ----------
    {saved}

    Returns
    -------
    Predictor

    Examples
    --------
    >>> regression.save("model.mllab")
    >>> predicted = mllab.load("model.mllab").predict(penguins)
    """
    return model_file.parse(_content(saved), Predictor)


@documented
def refit(saved: Saved, data: Any) -> Predictor:
    """Fit a saved model afresh, with its recorded choices and the libraries installed now.

    Parameters
    ----------
    {saved}
    data : path, bytes, file object or DataFrame
        Its training table, or a newer one with the same columns. It is read with the recorded options.

    Returns
    -------
    Predictor

    Examples
    --------
    >>> regression.save("model.mllab")
    >>> mllab.refit("model.mllab", penguins).save("new.mllab")
    """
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
    if not isinstance(saved, str | PathLike | bytes):
        raise InputError(f"A {type(saved).__name__} is no saved model. Pass its path or its bytes.")
    try:
        return saved if isinstance(saved, bytes) else Path(saved).read_bytes()
    except OSError as error:
        raise InputError(
            f"Cannot open the saved model {saved!s}: {error.strerror}. Check the path."
        ) from error
