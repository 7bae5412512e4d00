"""A fitted model with all that it needs to answer new rows."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.pipeline import Pipeline

from mllab.core.docstrings import documented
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
    """A fitted model for new rows, from `mllab.load` or `results.predictor`. No row is lost or reordered.

    Attributes
    ----------
    task, name : str
        Such as "regression" and "Ridge".
    inputs : list of str
        The columns that new rows need.

    Examples
    --------
    >>> predictor = regression.predictor()
    >>> predicted = predictor.predict(penguins)
    """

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
        """The model, for use with scikit-learn.

        Returns
        -------
        sklearn.pipeline.Pipeline
            Fitted. It takes the raw DataFrame, and finds its columns by name.

        Examples
        --------
        >>> predicted = predictor.pipeline().predict(pd.read_csv(penguins))
        """
        steps = getattr(self.estimator, "steps", [("model", self.estimator)])
        return Pipeline([("read", RowReader(with_ranges(self.schema, self.ranges), self.features)), *steps])

    def read(self, rows: Any, **options: Any) -> Table:
        return read_like(rows, with_ranges(self.schema, self.ranges), self.features, **options)

    @documented
    def predict(self, rows: Any) -> np.ndarray:
        """The model's answer for each row.

        Parameters
        ----------
        {rows}

        Returns
        -------
        ndarray
            Numbers, labels, clusters, coordinates or log densities, by the task.

        Examples
        --------
        >>> len(predictor.predict(penguins))
        344
        """
        found = self._output(self.read(rows).frame)
        return self.estimator[-1].decide(found) if self.task == "classification" else found

    @documented
    def predict_proba(self, rows: Any) -> pd.DataFrame:
        """A classifier's probabilities.

        Parameters
        ----------
        {rows}

        Returns
        -------
        DataFrame
            A column for each class.

        Examples
        --------
        >>> list(classification.predictor().predict_proba(penguins))
        ['female', 'male']
        """
        self._needs("classification", "probabilities")
        frame = self.read(rows).frame
        return pd.DataFrame(self._output(frame), frame.index, self.estimator[-1].labels)

    @documented
    def predict_interval(self, rows: Any, level: float = LEVEL) -> pd.DataFrame:
        """A regressor's predictions, with conformal intervals from its held-out errors.

        Parameters
        ----------
        {rows} {level}

        Returns
        -------
        DataFrame
            The columns `prediction`, `low` and `high`.

        Examples
        --------
        >>> intervals = predictor.predict_interval(penguins, level=0.8)
        """
        self._needs("regression", "intervals")
        frame = self.read(rows).frame
        predicted = self._output(frame)
        assert self.spread is not None
        low, high = conformal.interval(self.spread, predicted, level)
        return pd.DataFrame({"prediction": predicted, "low": low, "high": high}, frame.index)

    @documented
    def annotate(
        self,
        rows: Any,
        level: float | None = None,
        *,
        encoding: str | None = None,
        sheet: str | int | None = None,
        separator: str | None = None,
        header: bool | None = None,
        skip_rows: int | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
        missing: Any = None,
    ) -> tuple[pd.DataFrame, list[str]]:
        """The rows as given, with the answers and a column of warnings.

        Parameters
        ----------
        {rows}
        level : float, optional
            Of a regressor's intervals. By default 0.9, if it had enough held-out rows for that.
        {encoding} {sheet} {separator} {header} {skip_rows} {decimal} {date_order} {missing}

        Returns
        -------
        answered : DataFrame
            `warning` flags unseen levels, missing cells and values outside the training range.
        notes : list of str
            How the rows were read.

        Examples
        --------
        >>> answered, notes = predictor.annotate(penguins)
        """
        layout = {"sheet": sheet, "separator": separator, "header": header, "skip_rows": skip_rows}
        cells = {"encoding": encoding, "decimal": decimal, "date_order": date_order, "missing": missing}
        table = self.read(rows, **layout, **cells)
        if level is None and self.spread and conformal.enough(self.spread, LEVEL):
            level = LEVEL
        added = pd.DataFrame(self._answers(table.frame, level) | {"warning": self._warnings(table)})
        return beside(table.frame if table.written is None else table.written, added), list(table.notes)

    def save(self, path: str | PathLike[str]) -> None:
        """Write it for `mllab.load` and `mllab predict`.

        Parameters
        ----------
        path : str or path
            The file to write.

        Returns
        -------
        None

        Examples
        --------
        >>> predictor.save("model.mllab")
        """
        from mllab.export.model_file import dump

        Path(path).write_bytes(dump(self))

    def _needs(self, task: str, what: str) -> None:
        if self.task != task:
            raise InputError(f"Only a {task} model gives {what}, and this is a {self.task} model.")

    def _output(self, frame: pd.DataFrame) -> np.ndarray:
        if not len(frame):
            raise InputError("There are no rows to predict.")
        self._refuse_beyond(frame, ABSURD)
        method = getattr(self.estimator, METHODS.get(self.task, "predict"))
        try:
            found = _in_batches(method, frame)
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
        found = np.full(len(table.frame), "", object)
        for name in self.features:
            values = table.frame[name]
            if name in self.ranges:
                odd, why = ~values.between(*self.ranges[name]), "is outside the training range"
            elif "levels" in self.schema[name]:
                odd, why = ~values.isin(self.schema[name]["levels"]), "has a level not seen in training"
            else:
                continue
            found[(odd & values.notna()).to_numpy()] += f"; {name} {why}"
            found[values.isna().to_numpy()] += f"; {name} is missing"
        return np.array([warning[2:] for warning in found], object)


def _in_batches(method: Callable[[pd.DataFrame], Any], frame: pd.DataFrame) -> np.ndarray:
    if len(frame) <= BATCH:
        return np.asarray(method(frame))
    batches = (delayed(method)(frame.iloc[start : start + BATCH]) for start in range(0, len(frame), BATCH))
    # scikit-learn empties and refills the warning filters, which all threads share. One that finds them
    # empty warns of it, so the threads get filters of their own, and a record in place of the screen.
    with warnings.catch_warnings(action="ignore", record=True):
        return np.concatenate(Parallel(-1, backend="threading")(batches))


def training_ranges(frame: pd.DataFrame) -> dict[str, list[Any]]:
    ends = {
        name: (values.min(), values.max()) for name, values in frame.items() if values.dtype.kind in "iufM"
    }
    return {
        str(name): [end.isoformat() if isinstance(end, pd.Timestamp) else float(end) for end in pair]
        for name, pair in ends.items()
        if pd.notna(pair[0])
    }
