"""The rows and columns whose density is wanted."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.notes import Note
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Problem
from mllab.core.wording import counted, listed, quoted
from mllab.estimators.encoding import DATE_PARTS, ColumnEncoder
from mllab.estimators.heaps import LEAST_SHARE, SURE, TALLER
from mllab.tasks import folds
from mllab.tasks.copies import copy_groups
from mllab.tasks.matrix import pixel_columns, refuse_huge
from mllab.tasks.preparation import encoder_for

FEWEST_ROWS = 5
MOST_GROUPS = 10
LATITUDE = re.compile(r"(?<![a-z])lat(itud[a-z]*)?(?![a-z])|latitud|breite|纬度|緯度", re.IGNORECASE)
LONGITUDE = re.compile(
    r"(?<![a-z])(lon|lng|long)(?![a-z])|longitud|länge|laenge|经度|經度|経度", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class DensityProblem(Problem):
    encoder: ColumnEncoder
    X: np.ndarray
    folds: folds.Folds
    places: bool  # the only numbers are a latitude and then a longitude
    pixels: bool  # most of the numbers are the pixels of a picture
    groups: dict[str, np.ndarray]  # positions in X, by level of the study's target

    @property
    def columns(self) -> list[str]:
        """The columns measured on a continuous scale. A date counts in days."""
        return [*self.encoder.numbers, *self.encoder.dates]

    @property
    def numeric(self) -> list[int]:
        """Where they are in X."""
        first = len(self.encoder.numbers)
        return [*range(first), *(first + n * len(DATE_PARTS) for n in range(len(self.encoder.dates)))]


def pose_density(table: Table, study: Study, key: str) -> DensityProblem:
    encoder = encoder_for(table, study.features)
    notes: list[Note] = []
    if encoder.texts:
        notes.append(
            Note(f"Not used, because free text has no density: {listed(encoder.texts)}.", "left_out")
        )
    encoder.texts = []
    columns = [*encoder.numbers, *encoder.dates]
    if flat := [name for name in columns if table.frame[name].nunique() < 2]:
        notes.append(Note(f"Not used, because a single value has no density: {listed(flat)}.", "left_out"))
        columns = [name for name in columns if name not in flat]
        encoder.numbers = [name for name in encoder.numbers if name not in flat]
        encoder.dates = [name for name in encoder.dates if name not in flat]
    if not columns:
        raise InputError("A density needs a column of numbers or dates whose values differ. Choose one.")
    refuse_huge(table.frame, encoder.numbers)
    if places := _places(table.frame, encoder.numbers) if not encoder.dates else None:
        encoder.numbers = places
        notes.append(
            Note(f"{listed(places)} are places on the globe, so the KDEs use great-circle distance.")
        )
    seen = table.frame[columns].notna()
    rows = np.flatnonzero(seen.all(axis=1) if places else seen.any(axis=1))
    if lost := len(seen) - len(rows):
        lacking = "place" if places else "number"
        notes.append(Note(f"Set aside, having no {lacking}: {counted(lost, 'row')}.", "left_out"))
    rows, untimed = folds.timed_rows(table, study, rows)
    if len(rows) < FEWEST_ROWS:
        raise InputError(
            f"Only {counted(len(rows), 'row has', 'rows have')} a value. Give at least {FEWEST_ROWS}."
        )
    if gappy := int((~seen.iloc[rows].all(axis=1)).sum()):
        notes.append(Note(f"Scored on the cells they have, as some are missing: {counted(gappy, 'row')}."))
    if encoder.dates:
        notes.append(Note(f"Dates count in days: {listed(encoder.dates)}."))
    if encoder.levels:
        notes.append(
            Note(f"The density includes the chance of each level of {listed(list(encoder.levels))}.")
        )
    split = folds.split_rows(table, study, rows, _copies(table, rows), None, ())
    groups = groups_of(table.frame[study.target].iloc[rows]) if study.target else {}
    if study.target and (ungrouped := len(rows) - sum(map(len, groups.values()))):
        text = (
            f"The split by {quoted(study.target)} shows at most its {MOST_GROUPS} commonest values of "
            f"{FEWEST_ROWS} rows or more, which leaves out {counted(ungrouped, 'row')}."
        )
        notes.append(Note(text, "left_out"))
    pixels = 2 * len({*pixel_columns(list(table.kinds))} & {*columns}) > len(columns)
    X = encoder.transform(table.frame.iloc[rows])
    return DensityProblem(
        key, study, rows, [*split.notes, *notes, *untimed], encoder, X, split, bool(places), pixels, groups
    )


def _copies(table: Table, rows: np.ndarray) -> np.ndarray:
    """In a narrow table the rows of a heap look like copies. Kept in one fold, no model could learn it."""
    copies = pd.factorize(copy_groups(table)[rows])[0]
    counts = np.bincount(copies)
    heaped = counts > max(TALLER * np.median(counts), LEAST_SHARE * len(rows), SURE)
    return pd.factorize(np.where(heaped[copies], len(rows) + np.arange(len(rows)), copies))[0]


def groups_of(values: pd.Series) -> dict[str, np.ndarray]:
    counts = values.value_counts().head(MOST_GROUPS)
    levels = counts.index[counts >= FEWEST_ROWS].sort_values()
    return {str(level): np.flatnonzero(values.isin([level])) for level in levels}


def _places(frame: pd.DataFrame, numbers: list[str]) -> list[str] | None:
    if len(numbers) == 2:
        for north, east in (numbers, numbers[::-1]):
            named = LATITUDE.search(north) and LONGITUDE.search(east)
            if named and frame[north].abs().max() <= 90 and frame[east].dropna().between(-180, 360).all():
                return [north, east]
    return None
