"""Comparing densities."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.pipeline import Pipeline

from mllab.analysis.distribution import wildness
from mllab.analysis.rows import ROW_COUNT
from mllab.core.catalogue import Param
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.estimators.joint import JointDensity
from mllab.results.base import Results
from mllab.tables import read_like
from mllab.tasks.density import TASK, fitting
from mllab.tasks.density.problem import DensityProblem
from mllab.tasks.density.task import held_out
from mllab.tasks.task import SEED

COUNT = Param("n", "Rows to draw", fitting.FIRST_DRAW, 0, 10_000_000)


@documented
class DensityResults(Results[DensityProblem]):
    """What `compare_densities` returns. Print it, or display it in a notebook.

    Its examples call it `density` or `results`.

    Attributes
    ----------
    {answer} {leaderboard} {best} {notes}

    Examples
    --------
    >>> penguins = mllab.sample_file("penguins")
    >>> density = mllab.compare_densities(penguins, features=["body_mass_g"], models=["gmm"])
    """

    task = TASK

    def setting(self, model: str | None = None) -> tuple[Param, float, list[float]]:
        """A model's bins, bandwidth or components: the parameter, its final value and the values tried."""
        entry = self.entry(model)
        if not (params := self.task.model(entry).params):
            raise InputError(f"{self.labels[entry.id]} has nothing to set.")
        found = self.overview(entry.id)
        return params[0], found["used"], found["search"].get("tried", [])

    def estimator(self, model: str | None = None) -> Pipeline:
        """Fitted on all rows. Its `score_samples` takes the typed frame and gives log densities."""
        return Pipeline([("encode", self.problem.encoder), ("density", self.joint(self.entry(model)))])

    @documented
    def log_density(self, rows: Any, model: str | None = None) -> np.ndarray:
        """How likely rows are, in the columns' own units, under a model fitted on all rows.

        Parameters
        ----------
        rows : dict, DataFrame, path or array
            Columns match by name; a plain array has them in the order of the features.
        {model}

        Returns
        -------
        ndarray
            The log density of the cells that each row has. A row with none gives NaN.

        Examples
        --------
        >>> usual, odd = density.log_density([4000, 9000])
        """
        columns = list(dict.fromkeys(self.problem.encoder.sources()))
        if isinstance(rows, pd.Series) and len(columns) == 1 and columns[0] not in rows.index:
            rows = rows.to_frame(columns[0])
        elif isinstance(rows, np.ndarray | list | tuple | float | int) and _is_array_of_numbers(rows):
            rows = self._named(np.asarray(rows), [name for name in self.study.features if name in columns])
        return self.estimator(model).score_samples(read_like(rows, self.table.schema, columns).frame)

    def _named(self, values: np.ndarray, columns: list[str]) -> pd.DataFrame:
        values = values.reshape(-1, 1) if values.ndim < 2 and len(columns) == 1 else np.atleast_2d(values)
        if values.shape[1:] != (len(columns),):
            raise InputError(
                f"Each row needs {len(columns)} values, one for each column used. Or pass a DataFrame."
            )
        return pd.DataFrame(values, columns=columns)

    @documented
    def sample(
        self, n: int, model: str | None = None, components: int | None = None, seed: int | None = None
    ) -> pd.DataFrame:
        """Draw new rows like the table's.

        Parameters
        ----------
        n : int
            How many.
        {model}
        components : int, optional
            Draw from a model of this many principal components, as suits pictures.
        seed : int, optional
            By default the comparison's.

        Returns
        -------
        DataFrame
            With the features' own names, kinds and units.

        Examples
        --------
        >>> len(density.sample(5, seed=1))
        5
        """
        entry, count = self.entry(model), COUNT.check(n, "Sample")
        if (count, components, seed) == (fitting.FIRST_DRAW, None, None):
            return self._as_rows(self.overview(entry.id)["drawn"])
        rng = np.random.default_rng(self.study.seed if seed is None else SEED.check(seed, "Sample"))
        joint = self.joint(entry)
        if components is None:
            numbers = joint.model_.sample(count, rng)
        else:
            kept = Param("components", "", None, 1, self.most_components).check(components, "Sample")
            if self.can("kernel", entry.id):  # a bandwidth for the table's columns means nothing for these
                entry = replace(entry, params={**entry.params, "bandwidth": None})
            found = self.computed(fitting.through_pca, entry, components=kept)
            numbers = found["model"].sample(count, rng) @ found["axes"] + found["mean"]
            if joint.model_.margins_ is not None:
                numbers = joint.model_.margins_.tidied(numbers, heaps=True)
        return self._as_rows(joint.with_categories(numbers, rng))

    @property
    def most_components(self) -> int:
        return min(len(self.problem.columns), len(self.problem.X) - 1)

    def _as_rows(self, drawn: np.ndarray) -> pd.DataFrame:
        encoder = self.problem.encoder
        frame = pd.DataFrame(drawn, columns=[*self.problem.columns, *encoder.levels])
        for name in encoder.numbers:
            whole = self.table.frame[name].dtype.kind in "iu" and not (frame[name] % 1).any()
            if whole and not (frame[name].abs() > 2**62).any():
                frame[name] = frame[name].astype("int64")
        for name in encoder.dates:
            frame[name] = pd.to_datetime((frame[name] * 86_400).clip(-6e10, 2.5e11).astype("int64"), unit="s")
        for name, levels in encoder.levels.items():
            own = self.table.frame[name].dropna().drop_duplicates()
            order = {str(level): position for position, level in enumerate(own)}
            positions = np.array([order[level] for level in levels])
            frame[name] = own.iloc[positions[frame[name].astype(int)]].array
        return frame[[name for name in self.study.features if name in frame]]

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        return self._scored_rows(model, np.arange(len(self.problem.folds.tested)), first=False)

    @documented
    def outliers(self, model: str | None = None, count: int = 50) -> pd.DataFrame:
        """The rows with a wild value, furthest out first; then the least likely, by held-out log density.

        Parameters
        ----------
        {model}
        count : int, default 50
            How many.

        Returns
        -------
        DataFrame
            `row` and `log_density`, then their own cells.

        Examples
        --------
        >>> oddest = density.outliers(count=5)
        """
        picked = self.outlying(model)[: ROW_COUNT.check(count, "Outliers")]
        return self._scored_rows(model, picked, first=True)

    def outlying(self, model: str | None) -> np.ndarray:
        """The order of `outliers`, among the tested rows. Two like mistakes would make each other likely."""
        numbers = self.problem.X[self.problem.folds.tested][:, self.problem.numeric]
        wild, id = wildness(numbers).max(axis=1), self.entry(model).id
        # A missing cell or one on a heap counts as a typical one, or the units would decide who is unlikely.
        spreads = np.nanstd(self.problem.X[:, self.problem.numeric], axis=0).clip(1e-300)
        typical, found = -stats.norm(0, spreads).entropy(), held_out(self.problem, self.outcomes[id])
        found += np.isnan(numbers) @ typical
        overview = self.overview(id)
        for n, heaps in enumerate(overview.get("heaps", [])):
            for value, _ in heaps:
                cell = overview["cells"][n]
                found[np.abs(numbers[:, n] - value) < cell / 2] += typical[n] + np.log(cell)
        return np.lexsort([found, -np.where(wild > 1, wild, 0)])

    def _scored_rows(self, model: str | None, picked: np.ndarray, first: bool) -> pd.DataFrame:
        found = held_out(self.problem, self.outcomes[self.entry(model).id])
        rows = self.problem.rows[self.problem.folds.tested][picked]
        added = {"row": self.table.row_numbers(rows)} if first else {}
        return self.with_columns(pd.DataFrame(added | {"log_density": found[picked]}), rows, first)

    def overview(self, id: str) -> dict[str, Any]:
        return self.outcomes[id][self.problem.folds.count].values

    def joint(self, entry: Entry) -> JointDensity:
        return self.computed(fitting.fitted, entry)["joint"]

    def computed(
        self, function: Callable[..., dict[str, Any]], entry: Entry, **arguments: Any
    ) -> dict[str, Any]:
        return self.compute([Trial(function, entry, arguments)])[0]


def _is_array_of_numbers(rows: Any) -> bool:
    try:
        return np.asarray(rows).dtype.kind in "iuf"
    except ValueError:
        raise InputError("The rows differ in length. Give each one value for each column used.") from None
