"""Comparing maps of a table's rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.analysis import pca
from mllab.analysis.contrast import contrast
from mllab.analysis.exploring import matching_rows, nearest_to
from mllab.analysis.rows import ROW_COUNT
from mllab.core.catalogue import Param, resolve
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.sampling import sample_rows
from mllab.core.study import Entry
from mllab.core.table import Table
from mllab.core.trial import Outcome, Trial, fingerprint
from mllab.core.wording import counted, quoted
from mllab.export.predictor import Predictor
from mllab.results.base import Results
from mllab.tasks.matrix import FEWEST_ROWS, MatrixProblem
from mllab.tasks.reduction import TASK
from mllab.tasks.reduction.methods import SWEPT, largest_setting
from mllab.tasks.reduction.trials import embed, fit_pipeline, placing_pipeline, scored_rows
from mllab.tasks.task import as_list

NOISE = Param("noise", "Noise", 0.0, 0.0, 1e15)


@documented
class ReductionResults(Results[MatrixProblem]):
    """What `compare_embeddings` returns. Print it, or display it in a notebook.

    Its examples call it `reduction` or `results`.

    Attributes
    ----------
    {answer} {leaderboard} {best} {notes}
    variance, loadings : DataFrame
        With PCA: each component's share of the variance, and each column's weight in it.

    Examples
    --------
    >>> penguins = mllab.sample_file("penguins")
    >>> reduction = mllab.compare_embeddings(penguins, labels="species", models=["pca"])
    """

    task = TASK
    scored_on = "The mapped rows"

    variance = cached_property(pca.variance)
    loadings = cached_property(pca.loadings)
    component_count = pca.component_count
    components = pca.components
    denoised = pca.denoised
    reconstruction_errors = pca.reconstruction_errors

    @property
    def has_pca(self) -> bool:
        return bool(self.able_to("loadings"))

    def values(self, model: str | None = None) -> dict[str, Any]:
        return self.outcomes[self.entry(model).id][0].values

    @property
    def mapped(self) -> list[str]:
        """The models that have finished, in the order in which they run, so that no map moves about."""
        planned = [trial.entry.id for trial in self.task.plan(self.problem, self.study)]
        return [id for id in planned if id in self.finished]

    def mapped_rows(self, model: str | None = None) -> np.ndarray:
        """The positions of the rows on a model's map."""
        return sample_rows(len(self.problem.rows), len(self.values(model)["points"]), self.study.seed)

    @property
    def scored_rows(self) -> np.ndarray:
        return scored_rows(self.problem)

    @documented
    def embedding(self, model: str | None = None) -> pd.DataFrame:
        """A map's coordinates.

        Parameters
        ----------
        {model}

        Returns
        -------
        DataFrame
            Indexed like the table, for each row that the model mapped.

        Examples
        --------
        >>> list(reduction.embedding())
        ['x', 'y']
        """
        rows = self.mapped_rows(model)
        return pd.DataFrame(self.values(model)["points"], self.table.frame.index[rows], ["x", "y"], copy=True)

    @documented
    def faithfulness(self, model: str | None = None) -> pd.Series:
        """Each scored row's own trustworthiness: 1 if its neighbours on the map are its true ones.

        Parameters
        ----------
        {model}

        Returns
        -------
        Series
            Indexed like the table.

        Examples
        --------
        >>> misplaced = reduction.faithfulness().nsmallest(5)
        """
        index = self.table.frame.index[self.scored_rows]
        return pd.Series(self.values(model)["faithfulness"], index, name="Faithfulness", copy=True)

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        return self.coordinates([self.entry(model).id])

    def coordinates(self, models: Sequence[str] | None = None) -> pd.DataFrame:
        """The whole table with its coordinates on several maps.

        Parameters
        ----------
        models : list of str, optional
            Their ids. By default all.

        Returns
        -------
        DataFrame
            With the columns ID_x and ID_y. Rows outside a map's sample have none.

        Examples
        --------
        >>> list(reduction.coordinates())[-2:]
        ['pca_x', 'pca_y']
        """
        maps = [
            self.embedding(id).set_axis(self.mapped_rows(id)).add_prefix(f"{id}_")
            for id in self.among_mapped(models)
        ]
        return self.with_columns(pd.concat(maps, axis=1).reindex(self.problem.rows), self.problem.rows)

    def estimator(self, model: str | None = None) -> Pipeline:
        """A fitted pipeline whose `transform` places rows of the typed table on the model's map."""
        entry = self.entry(model)
        if not self.can("new_rows", entry.id):
            able = ", ".join(id for id, method in self.task.models.items() if "new_rows" in method.can)
            raise InputError(f"{self.labels[entry.id]} cannot place new rows. Choose from: {able}.")
        if self.can("among_neighbours", entry.id):
            return placing_pipeline(self.problem, self.mapped_rows(entry.id), self.values(entry.id)["points"])
        return self.compute([Trial(fit_pipeline, entry)])[0]["pipeline"]

    def predictor(self, model: str | None = None) -> Predictor:
        return super().predictor(model or self.picked or self.preferred(self.able_to("new_rows")))

    def sweep(self, model: str = "tsne", values: Sequence[float] | None = None) -> Self:
        """The maps of one method at several perplexities, or at several numbers of neighbours.

        Parameters
        ----------
        model : str, default "tsne"
            A method that has such a parameter. It need not be on the leaderboard.
        values : list, optional
            By default three, from small to large, that suit the number of rows.

        Returns
        -------
        ReductionResults
            With a row for each value.

        Examples
        --------
        >>> maps = reduction.sweep("isomap", [10, 30])
        """
        entries = self.swept_entries(model, values, self.problem.rows)
        return self._further(self.table, [(entry.model, entry.params) for entry in entries])

    def swept_entries(self, model: str, values: Sequence[float] | None, rows: np.ndarray) -> list[Entry]:
        """A method at each of these values that gives the `rows` a map of its own; by default at three."""
        if model not in SWEPT:
            raise InputError(f"{model!r} has no parameter to vary. Choose from: {', '.join(SWEPT)}.")
        method, param = self.task.models[model], SWEPT[model]
        own = next((entry.params for entry in self.study.entries if entry.model == model), {})
        # So many rows hold more different ones than any setting can use.
        few = rows[sample_rows(len(rows), 20 * int(param.high), self.study.seed)]
        most = largest_setting(param, len(np.unique(self.problem.X[few], axis=0)))
        values = [] if values is None else as_list(values)
        if not values:
            fitting = param.search[-1] <= most
            values = list(param.search) if fitting else np.geomspace(min(2, most), most, 3).round().tolist()
        distinct = dict.fromkeys(min(param.check(value, method.label), most) for value in values)
        return [
            Entry(model, model, resolve(method.params, {**own, param.name: value}, method.label))
            for value in distinct
        ]

    def map_of(self, rows: np.ndarray, entry: Entry) -> dict[str, Any]:
        """The values of a map of the rows at these sorted positions, on their own."""
        if len(rows) < FEWEST_ROWS:
            raise InputError(f"A map needs at least {FEWEST_ROWS} rows. Select more.")
        arguments = {"rows": rows.tolist()} if len(rows) < len(self.problem.rows) else {}
        return self.compute([Trial(embed, entry, arguments)])[0]

    @documented
    def embedding_of(self, rows: Sequence[int] | np.ndarray, model: str | None = None) -> pd.DataFrame:
        """A fresh map of some rows on their own.

        Parameters
        ----------
        rows : sequence of int
            Their positions in the table, from 0.
        {model}

        Returns
        -------
        DataFrame
            x and y, indexed like the table.

        Examples
        --------
        >>> reduction.embedding_of(range(50)).shape
        (50, 2)
        """
        among = self._positions(rows)
        points = self.map_of(among, self.entry(model))["points"]
        mapped = among[sample_rows(len(among), len(points), self.study.seed)]
        return pd.DataFrame(points, self.table.frame.index[mapped], ["x", "y"], copy=True)

    @documented
    def neighbours(self, row: int | str, count: int = 10) -> pd.DataFrame:
        """The rows nearest to one in the table's prepared columns, whatever a map shows.

        Parameters
        ----------
        row : int or str
            Its position from 0, or its name.
        count : int, default 10
            How many.

        Returns
        -------
        DataFrame
            Those rows of the table with their `distance`, nearest first.

        Examples
        --------
        >>> len(reduction.neighbours(0, count=3))
        3
        """
        found = matching_rows(self.table, row) if isinstance(row, str) else self._positions([row])
        if len(found) != 1:
            raise InputError(f"{counted(len(found), 'row matches', 'rows match')} {quoted(row)}. Name one.")
        rows, distances = nearest_to(self.problem.X, found[0], ROW_COUNT.check(count, "Neighbours"))
        return self.with_columns(pd.DataFrame({"distance": distances}), rows, first=True)

    def _positions(self, rows: Sequence[int] | np.ndarray) -> np.ndarray:
        # A mask of True and False would pass for the positions 1 and 0.
        if np.asarray(rows).dtype == bool or not np.isin(rows, self.problem.rows).all():
            raise InputError(f"Rows are given by their positions, from 0 to {len(self.problem.rows) - 1:,}.")
        return np.unique(rows).astype(int)

    def with_noise(self, noise: float) -> Self:
        """PCA fitted afresh, after adding seeded Gaussian noise to the number features.

        Parameters
        ----------
        noise : float
            Its standard deviation, in the columns' own units.

        Returns
        -------
        ReductionResults

        Examples
        --------
        >>> cleaned = reduction.with_noise(2.0).denoised(share=0.5)
        """
        frame, names = self.table.frame.copy(), self.problem.encoder.numbers
        random = np.random.default_rng(self.study.seed)
        frame[names] += random.normal(0, NOISE.check(noise, "PCA"), (len(frame), len(names)))
        digest = fingerprint(self.table.digest, names, noise, self.study.seed)
        return self._further(replace(self.table, frame=frame, digest=digest), ["pca"])

    def contrast(self, rows: Sequence[int] | np.ndarray, among: np.ndarray | None = None) -> pd.DataFrame:
        """The columns that set some rows apart from the rest.

        Parameters
        ----------
        rows : list of int
            Their positions in the table.
        among : array of int, optional
            The positions of all the rows to consider. By default the whole table.

        Returns
        -------
        DataFrame
            A row for each column, strongest first.

        Examples
        --------
        >>> first_fifty = reduction.contrast(range(50))
        """
        among = self.problem.rows if among is None else self._positions(among)
        chosen = np.isin(among, self._positions(rows))
        if chosen.all() or not chosen.any():
            raise InputError("Select some rows, but not all, to see what sets them apart.")
        return contrast(self.table, among, chosen, self.study.target)

    def among_mapped(self, models: Iterable[str] | None) -> list[str]:
        return [self.entry(id).id for id in as_list(models or self.mapped)] or [self.entry().id]

    def _further(self, table: Table, models: Sequence[Any]) -> Self:
        study = self.task.design(table, **{**self.study.choices(), "models": models})
        problem = self.problem if table is self.table else self.task.problem(table, study)
        trials = self.task.plan(problem, study)
        found = zip(trials, self.compute(trials, problem), strict=True)
        return type(self)(table, study, problem, {t.entry.id: [Outcome("ok", values=v)] for t, v in found})
