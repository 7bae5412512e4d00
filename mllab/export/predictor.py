"""A fitted model with all that it needs to answer new rows."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline

from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.core.wording import quoted
from mllab.export import conformal
from mllab.export.spreadsheet import beside
from mllab.steps import inputs
from mllab.tables.new_rows import read_like, with_ranges

BATCH = 10_000  # rows predicted at a time, which bounds memory
LEVEL = 0.9  # of the intervals that come unasked
ABSURD = 1e12  # times the training values: no slip of units goes further, and its powers soon overflow
METHODS = {"classification": "predict_proba", "reduction": "transform", "density": "score_samples"}


class RowReader(TransformerMixin, BaseEstimator):
    """Finds the features by name in a raw DataFrame, and reads them as they were read in training."""

    def __init__(self, schema: dict[str, Any], features: list[str]):
        self.schema = schema
        self.features = features

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def transform(self, X: Any) -> pd.DataFrame:
        return read_like(X, self.schema, self.features).frame


@dataclass(frozen=True, eq=False)
class Predictor:
    """`rows` are a path, a DataFrame, a table, or a dict for one row. None is lost or reordered."""

    task: str
    model: str  # its id among the `choices`
    name: str
    choices: dict[str, Any]  # of the study, from which it can be fitted again
    reading: dict[str, Any]  # the options with which the training file was read
    schema: dict[str, Any]
    ranges: dict[str, list[Any]]  # of the numbers and dates in training
    spread: conformal.Spread | None
    estimator: Any  # takes the typed frame

    @property
    def features(self) -> list[str]:
        return self.choices["features"]

    @property
    def inputs(self) -> list[str]:
        """The columns that new rows need: the features, with sources in place of those that steps made."""
        return inputs(self.schema, self.features)

    def pipeline(self) -> Pipeline:
        steps = getattr(self.estimator, "steps", [("model", self.estimator)])
        return Pipeline([("read", RowReader(with_ranges(self.schema, self.ranges), self.features)), *steps])

    def read(self, rows: Any, **options: Any) -> Table:
        return read_like(rows, with_ranges(self.schema, self.ranges), self.features, **options)

    def predict(self, rows: Any) -> np.ndarray:
        """Numbers, labels, clusters, coordinates or log densities, by the task."""
        found = self._output(self.read(rows).frame)
        return self.estimator[-1].decide(found) if self.task == "classification" else found

    def predict_proba(self, rows: Any) -> pd.DataFrame:
        self._needs("classification", "probabilities")
        frame = self.read(rows).frame
        return pd.DataFrame(self._output(frame), frame.index, self.estimator[-1].labels)

    def predict_interval(self, rows: Any, level: float = LEVEL) -> pd.DataFrame:
        self._needs("regression", "intervals")
        frame = self.read(rows).frame
        return pd.DataFrame(self._answers(frame, level), frame.index).set_axis(
            ["prediction", "low", "high"], axis=1
        )

    def annotate(
        self, rows: Any, level: float | None = None, **options: Any
    ) -> tuple[pd.DataFrame, list[str]]:
        """The rows as given, with the answers and a column of warnings; and notes on the reading."""
        table = self.read(rows, **options)
        if level is None and self.spread and conformal.enough(self.spread, LEVEL):
            level = LEVEL
        added = pd.DataFrame(self._answers(table.frame, level) | {"warning": self._warnings(table)})
        return beside(table.frame if table.written is None else table.written, added), list(table.notes)

    def save(self, path: str | PathLike[str]) -> None:
        from mllab.export.model_file import dump

        Path(path).write_bytes(dump(self))

    def _needs(self, task: str, what: str) -> None:
        if self.task != task:
            raise InputError(f"Only a {task} model gives {what}, and this is a {self.task} model.")

    def _output(self, frame: pd.DataFrame) -> np.ndarray:
        if not len(frame):
            raise InputError("There are no rows to predict.")
        self._refuse_beyond(frame, ABSURD)
        method = delayed(getattr(self.estimator, METHODS.get(self.task, "predict")))
        batches = [method(frame.iloc[start : start + BATCH]) for start in range(0, len(frame), BATCH)]
        try:
            found = np.concatenate(Parallel(-1 if len(batches) > 1 else 1, backend="threading")(batches))
            return found if self.task == "density" else np.asarray_chkfinite(found)
        except ValueError:  # an exponential overflows long before a value is absurd
            self._refuse_beyond(frame, 1)
            raise

    def _refuse_beyond(self, frame: pd.DataFrame, times: float) -> None:
        """Names the number that is the most times larger than its column's were in training."""
        sizes = {
            name: max(map(abs, ends)) or 1
            for name, ends in self.ranges.items()
            if not isinstance(ends[0], str)
        }
        ratios = {
            name: frame[name].astype(float).abs() / size for name, size in sizes.items() if name in frame
        }
        far = {name: ratio.max() for name, ratio in ratios.items() if ratio.max() > times}
        if far:
            name = max(far, key=far.__getitem__)
            raise InputError(
                f"In row {ratios[name].argmax() + 1:,}, {quoted(name)} is too far beyond the training rows "
                "to compute with. Correct it or leave it empty."
            )

    def _answers(self, frame: pd.DataFrame, level: float | None) -> dict[str, Any]:
        found = self._output(frame)
        if self.task == "classification":
            chances = {
                f"probability of {label}": found[:, n] for n, label in enumerate(self.estimator[-1].labels)
            }
            return {"prediction": self.estimator[-1].decide(found), **chances}
        if self.task == "reduction":
            return {f"component {n + 1}": values for n, values in enumerate(found.T)}
        if self.spread and level is not None:
            (low, high), name = conformal.interval(self.spread, found, level), f"{level * 100:g}%"
            return {"prediction": found, f"low {name}": low, f"high {name}": high}
        return {{"clustering": "cluster", "density": "log density"}.get(self.task, "prediction"): found}

    def _warnings(self, table: Table) -> np.ndarray:
        warnings = np.full(len(table.frame), "", object)
        for name in self.features:
            values = table.frame[name]
            if name in self.ranges:
                odd, why = ~values.between(*self.ranges[name]), "is outside the training range"
            elif "levels" in self.schema[name]:
                odd, why = ~values.isin(self.schema[name]["levels"]), "has a level not seen in training"
            else:
                continue
            warnings[(odd & values.notna()).to_numpy()] += f"; {name} {why}"
            warnings[values.isna().to_numpy()] += f"; {name} is missing"
        return np.array([warning[2:] for warning in warnings], object)


def training_ranges(frame: pd.DataFrame) -> dict[str, list[Any]]:
    ends = {
        name: (values.min(), values.max()) for name, values in frame.items() if values.dtype.kind in "iufM"
    }
    return {
        str(name): [end.isoformat() if isinstance(end, pd.Timestamp) else float(end) for end in pair]
        for name, pair in ends.items()
        if pd.notna(pair[0])
    }
