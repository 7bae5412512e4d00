"""The tables that ship in data/."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mllab.core.errors import InputError
from mllab.home import APP_HOME


@dataclass(frozen=True)
class Sample:
    id: str
    title: str
    about: str
    credit: str
    tasks: dict[str, dict[str, Any]]  # the choices that show it off, best task first

    @property
    def path(self) -> Path:
        return APP_HOME / "data" / f"{self.id}.csv"


@cache
def samples() -> dict[str, Sample]:
    listed = json.loads((APP_HOME / "data" / "samples.json").read_text("utf-8"))
    return {id: Sample(id, **fields) for id, fields in listed.items()}


def sample_file(name: str) -> Path:
    """The path of a table that ships with mllab, to try things on.

    Parameters
    ----------
    name : str
        Such as "penguins", "diabetes", "wine", "digits" or "moons".

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> mllab.read_table(mllab.sample_file("penguins")).frame.shape
    (344, 7)
    """
    if name not in samples():
        raise InputError(f"There is no sample {name!r}. Choose from: {', '.join(samples())}.")
    return samples()[name].path
