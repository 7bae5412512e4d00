"""A typed table, and what was decided while reading it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import pandas as pd

from mllab.core.notes import Note

Kind = Literal["number", "category", "date", "text", "id"]


@dataclass(frozen=True)
class Offer:
    """Another way to read the same file, one click away."""

    note: str
    action: str
    options: dict[str, Any]  # the full keyword arguments for `read_table`


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    kinds: dict[str, Kind]
    notes: list[Note]
    name: str
    digest: str  # changes whenever a cell, a name or a kind does
    unusable: dict[str, str] = field(default_factory=dict)  # column -> why it is no feature
    options: dict[str, Any] = field(default_factory=dict)  # what `read_table` was given
    offers: list[Offer] = field(default_factory=list)
    schema: dict[str, dict[str, Any]] = field(default_factory=dict)  # how to read new rows alike
    detected: dict[str, Any] = field(default_factory=dict)  # format, encoding, separator, header, sheet, ...
    source: bytes | pd.DataFrame | None = field(default=None, repr=False)  # kept to read it another way
    written: pd.DataFrame | None = field(default=None, repr=False)  # from `read_like`: the cells as given
