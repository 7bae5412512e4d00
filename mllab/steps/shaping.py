"""A table while its steps are taken, and the checks that every step needs."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.notes import Note
from mllab.core.table import Kind, Step, Table
from mllab.core.wording import listed, quoted

LONGEST_NAME = 100  # a link can name a column, and should not be able to put a page of text on the screen


class Shaping:
    """Columns keep every row until the end, so a row's number means the same to every step."""

    def __init__(self, base: Table) -> None:
        self.base = base
        self.kinds, self.schema = dict(base.kinds), dict(base.schema)
        self.changed: dict[str, pd.Series] = {}
        self.notes: list[Note] = []
        self.kept = np.ones(len(base.frame), bool)

    def values(self, name: Any, kind: Kind | None = None) -> pd.Series:
        if not isinstance(name, str) or name not in self.kinds:
            raise InputError(
                f"There is no column {quoted(name)}. Choose from {listed(list(self.kinds), 12)}."
            )
        if kind and self.kinds[name] != kind:
            raise InputError(f"{quoted(name)} is not a {kind} column. Change its kind first.")
        return self.changed[name] if name in self.changed else self.base.frame[name]

    def levels(self, values: pd.Series, given: Sequence[Any]) -> list[str]:
        """Steps name levels as text. Some may be absent, as a rare one is from next month's file."""
        known, names = [str(level) for level in values.cat.categories], list(dict.fromkeys(map(str, given)))
        if absent := sorted(set(names).difference(known)):
            text = f"{quoted(values.name)} has no level {listed(absent)}"
            if len(absent) == len(names):
                raise InputError(f"{text}. Choose from {listed(known, 12)}.")
            self.notes.append(Note(f"{text}, which a step names.", "reading", reveals_rows=True))
        return names

    def name_for(self, step: Step, usual: str) -> str:
        """The name that the step gives its column, or else one that is free."""
        if step.get("name") is None:
            return free_name(usual, self.kinds)
        if (name := label(step["name"], "A column's name")) in self.kinds:
            raise InputError(f"There is a column {quoted(name)} already. Choose another name.")
        return name

    def add(self, values: Any, made: Step) -> None:
        """`made` goes into the schema, from where new rows get the column too."""
        name, column = made["name"], pd.Series(values, self.base.frame.index)
        self.changed[name] = column
        self.kinds[name] = "category" if column.dtype == "category" else "number"
        self.schema[name] = {"kind": self.kinds[name], "named": True, "made": made}


def free_name(usual: str, taken: Any) -> str:
    name = stem = usual[: LONGEST_NAME - 5].strip()
    copy = 1
    while name in taken:
        copy += 1
        name = f"{stem} {copy}"
    return name


def label(given: Any, what: str) -> str:
    if not isinstance(given, str) or not 0 < len(given.strip()) <= LONGEST_NAME:
        raise InputError(f"{what} must be a text of 1 to {LONGEST_NAME} characters.")
    return given.strip()


def number(given: Any) -> float:
    if isinstance(given, Real) and not isinstance(given, bool) and abs(given) < 1e308:  # type: ignore[operator]
        return float(given)
    raise InputError(f"{quoted(given)} is not a number.")


def items(step: Step, key: str, fewest: int = 1, most: float = math.inf) -> list[Any]:
    given = step.get(key)
    if not isinstance(given, list | tuple | range | np.ndarray) or not fewest <= len(given) <= most:
        if most == math.inf:
            count = f"{fewest} or more"
        else:
            count = f"{fewest} to {most}" if most > fewest else str(fewest)
        raise InputError(f"It needs {quoted(key)}, a list of {count}.")
    return given.tolist() if isinstance(given, np.ndarray) else list(given)


def check_rows(shaping: Shaping, count: Any) -> None:
    """A step that points at rows would point at the wrong ones in another table."""
    if count != len(shaping.kept):
        raise InputError(f"It was made for a table of {count} rows, and this one has {len(shaping.kept):,}.")
