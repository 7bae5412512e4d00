"""A table as one matrix of numbers, for the tasks that look at distances between rows."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.core.notes import Note, Remedy
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Problem
from mllab.core.wording import counted, listed
from mllab.estimators.donors import DonorImputer
from mllab.estimators.encoding import DATE_PARTS, ColumnEncoder
from mllab.estimators.scaling import ColumnScaler
from mllab.tasks.preparation import encoder_for, preparer

PLAIN_SCALINGS = ("standard", "minmax", "none")  # these treat every column alike, whatever it holds
SCALING = Param("scaling", "Scaling", "auto", choices=("auto", *PLAIN_SCALINGS, "log", "robust"))
LEVEL_WEIGHT = 0.5  # two levels then lie 0.7 standard deviations apart: too little to be a gap by itself
FEWEST_IN_ONE_UNIT = 8  # fewer columns may look alike by chance
LIKE_SPREADS = 3  # numbered columns whose spreads differ more than this may be in different units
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
    wild: dict[int, str]  # positions of the rows that hold a wild value, and its column

    @property
    def scaler(self) -> Any:
        """The fitted last step for numbers and dates, if they are scaled."""
        steps = self.preparer.named_transformers_.get("numbers")
        return steps[-1] if isinstance(steps, Pipeline) else None

    def in_own_units(self, prepared: np.ndarray) -> np.ndarray:
        """The number columns of prepared rows, unscaled."""
        if self.scaler is not None:
            prepared = self.scaler.inverse_transform(prepared[:, : self.scaler.n_features_in_])
        return prepared[:, : len(self.encoder.numbers)]


def pose_matrix(table: Table, study: Study, key: str, donors: bool = False) -> MatrixProblem:
    """Every row is used. A missing category is a level, and with `donors` a similar row fills each gap."""
    frame = table.frame[list(study.features)]
    if len(frame) < FEWEST_ROWS:
        raise InputError(f"The table has {counted(len(frame), 'row')}. Give at least {FEWEST_ROWS}.")
    encoder = encoder_for(table, study.features)
    refuse_huge(frame, encoder.numbers)
    encoded, gaps = encoder.transform(frame), frame[encoder.numbers + encoder.dates].isna().sum()
    steps, stand_in = _preparer(table, encoder, encoded, study, donors and gaps.any())
    X = np.ascontiguousarray(steps.fit_transform(encoded), dtype=float)
    if not np.ptp(X, axis=0).any():
        raise InputError("All rows are the same in the chosen columns. Choose a column whose values differ.")
    labels = None if study.target is None else table.frame[study.target]
    notes: list[Note] = []
    problem = MatrixProblem(key, study, np.arange(len(frame)), notes, X, encoder, steps, labels, {})
    if isinstance(scaler := problem.scaler, ColumnScaler):
        sources = encoder.sources()
        notes += _scaling_notes(scaler, sources)
        cells = np.nonzero(scaler.wild(encoded[:, : scaler.n_features_in_].astype(float)))
        problem.wild.update((int(row), sources[column]) for row, column in zip(*cells, strict=True))
    if gaps.any():
        missing, names = counted(int(gaps.sum()), "missing cell"), listed(list(gaps.index[gaps > 0]))
        notes.append(Note(f"{stand_in} stands in for {missing} of {names}."))
    if empty := int(frame.isna().all(axis=1).sum()):
        text = f"No chosen column has a value in {counted(empty, 'row')}, placed as an average row."
        notes.append(Note(text, "caveat"))
    if encoder.levels:
        text = f"Each level of {listed(list(encoder.levels))} became a column of 0 and 1."
        if weight := _weigh_levels(problem):
            text += f" They are multiplied by {weight:.2g}, so that they do not drown the measurements."
        notes.append(Note(text))
    return problem


def refuse_huge(frame: pd.DataFrame, numbers: list[str]) -> None:
    if huge := [name for name in numbers if frame[name].astype(float).abs().max() > LARGEST_VALUE]:
        raise InputError(f"The values of {listed(huge)} are too large to compare. Rescale or leave them out.")


def calendar_parts(encoder: ColumnEncoder) -> np.ndarray:
    """Positions of each date's month, day, weekday and hour among the encoded columns."""
    parts = np.arange(len(encoder.dates) * len(DATE_PARTS))
    return len(encoder.numbers) + parts[parts % len(DATE_PARTS) > 0]


def _preparer(
    table: Table, encoder: ColumnEncoder, encoded: np.ndarray, study: Study, donors: bool
) -> tuple[ColumnTransformer, str]:
    """Unfitted, with the words for what fills its gaps."""
    plain = study.scaling in PLAIN_SCALINGS
    steps = preparer(encoder, "scaled", study.scaling if plain else "standard", study.seed)
    imputer, stand_in = None, "The column's mean"
    if not plain and (encoder.numbers or encoder.dates):
        numbers = encoded[:, : len(encoder.numbers)].astype(float)
        scaler = ColumnScaler(
            study.scaling,
            _in_one_unit(table, encoder.numbers, numbers) if study.scaling == "auto" else (),
            tuple(calendar_parts(encoder).tolist()),
            LEVEL_WEIGHT * math.sqrt(2),  # as far apart as two levels, which differ in two columns
        )
        steps.set_params(numbers__standardscaler=scaler)
        imputer, stand_in = SimpleImputer(strategy="median", keep_empty_features=True), "The column's median"
    if donors:
        imputer, stand_in = DonorImputer(), "The most similar row's value"
    if imputer is not None:
        steps.set_params(**{"numbers" if study.scaling == "none" else "numbers__simpleimputer": imputer})
    return steps, stand_in


def _in_one_unit(table: Table, names: list[str], numbers: np.ndarray) -> tuple[int, ...]:
    """Positions of the pixels, or of many columns that share their bounds, or a name and a size."""
    if pixels := set(pixel_columns(list(table.kinds))) & set(names):
        return tuple(position for position, name in enumerate(names) if name in pixels)
    if len(names) < FEWEST_IN_ONE_UNIT:
        return ()
    frame = pd.DataFrame(numbers)
    low, high, spread = frame.min(), frame.max(), frame.std()
    graded = ((frame > low) & (frame < high)).any()  # all columns of yes and no have the same bounds
    bounds = Counter(zip(low[graded], high[graded], strict=True)).most_common(1)
    for (least, most), count in bounds:
        if count >= max(len(names) / 2, FEWEST_IN_ONE_UNIT):
            return tuple(np.flatnonzero((low >= least) & (high <= most)).tolist())
    stems = pd.Series([re.sub(r"\d+", "#", name) for name in names])
    family = spread[stems == stems.mode()[0]]
    if len(family) >= FEWEST_IN_ONE_UNIT and family.max() < LIKE_SPREADS * family.quantile(0.25):
        return tuple(family.index.tolist())
    return ()


def _weigh_levels(problem: MatrixProblem) -> float | None:
    """Weighs the levels against the measurements, in the rows and in their preparer."""
    scaler, levels = problem.scaler, problem.preparer.output_indices_["levels"]
    if not isinstance(scaler, ColumnScaler) or not problem.X[:, levels].var(axis=0).any():
        return None
    measured = problem.X[:, : scaler.n_features_in_].var(axis=0)
    unit = 1 if scaler.minor_.all() else measured[~scaler.minor_].mean()
    weight = LEVEL_WEIGHT * math.sqrt(unit)
    if not scaler.minor_.all():  # however many the categories, they hold at most a third of the variance
        weight = min(weight, math.sqrt(measured.sum() / 2 / problem.X[:, levels].var(axis=0).sum()))
    problem.preparer.transformer_weights = {"levels": weight}
    problem.X[:, levels] *= weight
    return weight


def _scaling_notes(scaler: ColumnScaler, names: list[str]) -> list[Note]:
    logged, shared = [names[n] for n in np.flatnonzero(scaler.logged_)], [names[n] for n in scaler.one_unit]
    sentences = ["Scaling: each measured column is standardised, since their units may differ."]
    if scaler.method == "robust":
        sentences = ["Scaling: each measured column is centred on its median and scaled by its quartiles."]
    elif len(shared) == scaler.n_features_in_:
        sentences = [f"Scaling: none, since the {len(shared):,} number columns seem to be in one unit."]
    elif shared:
        sentences.append(f"{listed(shared, 3)} seem to be in one unit, so they share one scale.")
    if logged:
        reason = "they are very skewed" if scaler.method == "auto" else "they have no negative value"
        sentences.append(f"These are on a log scale, as {reason}: {listed(logged)}.")
    remedy = Remedy("Standardise every column", {"scaling": "standard"}) if logged or shared else None
    return [Note(" ".join(sentences), remedy=remedy)]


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
