"""A typed table, and what was decided while reading it."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from mllab.core.notes import Note

Kind = Literal["number", "category", "date", "text", "id"]
Step = dict[str, Any]  # JSON data; see `mllab.steps`


@dataclass(frozen=True)
class Offer:
    """Another way to read the same file, one click away."""

    note: str
    action: str
    options: dict[str, Any]  # the full keyword arguments for `read_table`


@dataclass(frozen=True, eq=False)
class Table:
    """What `read_table` returns, and every comparison takes.

    Attributes
    ----------
    frame : DataFrame
        The typed rows.
    kinds : dict
        For each column: "number", "category", "date", "text" or "id".
    notes : list of str
        What was guessed or set aside.
    unusable : dict
        Why a column is no feature by default.
    offers : list
        Other ways to read the file, each with a `note` and the `options` for `read_table`.

    Examples
    --------
    >>> mllab.read_table(mllab.sample_file("penguins")).kinds["species"]
    'category'
    """

    frame: pd.DataFrame
    kinds: dict[str, Kind]
    notes: list[Note]
    name: str
    digest: str  # changes whenever a cell, a name or a kind does
    unusable: dict[str, str] = field(default_factory=dict)  # column -> why it is no feature
    options: dict[str, Any] = field(default_factory=dict)  # what `read_table` was given, but for steps
    offers: list[Offer] = field(default_factory=list)
    schema: dict[str, dict[str, Any]] = field(default_factory=dict)  # how to read new rows alike
    detected: dict[str, Any] = field(default_factory=dict)  # format, encoding, separator, header, sheet, ...
    source: bytes | pd.DataFrame | None = field(default=None, repr=False)  # kept to read it another way
    written: pd.DataFrame | None = field(default=None, repr=False)  # from `read_like`: the cells as given
    base: Table | None = field(default=None, repr=False)  # as it was read, if it has steps
    steps: list[Step] = field(default_factory=list, repr=False)
    left_out: list[int] = field(default_factory=list, repr=False)  # how many rows, by each step
    kept: np.ndarray | None = field(default=None, repr=False)  # positions in `base`, if not all

    @property
    def reading(self) -> dict[str, Any]:
        """The keyword arguments with which `read_table` makes this table from its file."""
        return self.options | {"steps": self.steps} if self.steps else self.options

    def row_numbers(self, positions: Any) -> np.ndarray:
        """From 1, as before any step, so that a row keeps its number when others are left out."""
        positions = np.asarray(positions, int)
        return (positions if self.kept is None else self.kept[positions]) + 1


def why_unusable(values: Any, kind: Kind) -> str | None:
    if kind == "number" and values[0] < values[-1]:  # spares most columns the full pass
        return None
    absent = pd.isna(values)
    if absent.all():
        return "it is empty"
    if kind == "id":
        return "it is an id"
    present = values[~absent] if absent.any() else values
    # One label and blanks is a tick box, which does tell rows apart.
    ticked = kind == "category" and absent.mean() > 0.05
    return "it is constant" if not ticked and (present == present[0]).all() else None
