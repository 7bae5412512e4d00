"""A table as one matrix of numbers, for the tasks that look at distances between rows."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer

from mllab.core.errors import InputError
from mllab.core.notes import Note
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Problem
from mllab.core.wording import counted, listed
from mllab.estimators.encoding import ColumnEncoder
from mllab.tasks.preparation import encoder_for, preparer

FEWEST_ROWS = 3
LARGEST_VALUE = 1e100  # sums of squares of larger ones overflow
NUMBERED = re.compile(r"(\D*)(\d+)(?:\D(\d+))?")
COMMON_SIDES = (16, 28, 32, 48, 64, 96)


@dataclass(frozen=True, eq=False)
class MatrixProblem(Problem):
    X: np.ndarray  # dense float64: `preparer.transform(encoder.transform(rows))`
    encoder: ColumnEncoder
    preparer: ColumnTransformer
    labels: pd.Series | None  # the study's target for these rows; it may have gaps


def pose_matrix(table: Table, study: Study, key: str, stand_in: str = "The column's mean") -> MatrixProblem:
    """Every row is used: a missing number becomes its column's mean, and a missing category a level."""
    frame = table.frame[list(study.features)]
    if len(frame) < FEWEST_ROWS:
        raise InputError(f"The table has {counted(len(frame), 'row')}. Give at least {FEWEST_ROWS}.")
    encoder = encoder_for(table, study.features)
    if huge := [name for name in encoder.numbers if frame[name].abs().astype(float).max() > LARGEST_VALUE]:
        raise InputError(f"The values of {listed(huge)} are too large to compare. Rescale or leave them out.")
    steps = preparer(encoder, "scaled", study.scaling, study.seed)
    X = np.ascontiguousarray(steps.fit_transform(encoder.transform(frame)), dtype=float)
    if not np.ptp(X, axis=0).any():
        raise InputError("All rows are the same in the chosen columns. Choose a column whose values differ.")
    notes: list[Note] = []
    gaps = frame[encoder.numbers + encoder.dates].isna().sum()
    if gaps.any():
        cells, names = counted(int(gaps.sum()), "missing cell"), listed(list(gaps.index[gaps > 0]))
        notes.append(Note(f"{stand_in} stands in for {cells} of {names}."))
    if empty := int(frame.isna().all(axis=1).sum()):
        text = f"No chosen column has a value in {counted(empty, 'row')}, placed as an average row."
        notes.append(Note(text, "caveat"))
    if encoder.levels:
        notes.append(Note(f"Each level of {listed(list(encoder.levels))} became a column of 0 and 1."))
    labels = None if study.target is None else table.frame[study.target]
    return MatrixProblem(key, study, np.arange(len(frame)), notes, X, encoder, steps, labels)


def sample_rows(count: int, most: int, seed: int) -> np.ndarray:
    """Sorted positions of a seeded sample. Of two samples with one seed, the larger holds the smaller."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def image_shape(columns: Sequence[str]) -> tuple[int, int] | None:
    """Height and width, if these columns hold the pixels of a picture. Other columns may be among them."""
    return _picture(columns)[1]


def pixel_columns(columns: Sequence[str]) -> list[str]:
    """The columns of that picture, row by row; none if there is no picture."""
    return _picture(columns)[0]


def _picture(columns: Sequence[str]) -> tuple[list[str], tuple[int, int] | None]:
    """Names such as pixel_3_4 and 3x4 give the shape; pixel17 and the like are taken to fill a square."""
    families: dict[tuple[str, int], dict[tuple[int, ...], str]] = defaultdict(dict)
    for name in columns:
        if match := NUMBERED.fullmatch(name):
            place = tuple(int(number) for number in match.groups()[1:] if number)
            families[match[1], len(place)][place] = name
    for (stem, axes), family in families.items():
        side = math.isqrt(len(family))
        height, width = (len({place[n] for place in family}) for n in (0, 1)) if axes == 2 else (side, side)
        says_so = re.search("pix|px|像素", stem, re.IGNORECASE) or (axes == 2 and not stem)
        if height * width == len(family) and min(height, width) >= 4 and (says_so or width in COMMON_SIDES):
            return [family[place] for place in sorted(family)], (height, width)
    return [], None
