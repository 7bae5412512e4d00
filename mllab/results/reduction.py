"""Comparing maps of a table's rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.analysis import pca
from mllab.analysis.contrast import contrast
from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.core.trial import Outcome, Trial, fingerprint
from mllab.export.predictor import Predictor
from mllab.results.base import Results
from mllab.tasks.matrix import MatrixProblem
from mllab.tasks.reduction import TASK
from mllab.tasks.reduction.methods import SWEPT
from mllab.tasks.reduction.trials import fit_pipeline, mapped_rows, scored_rows
from mllab.views.reduction import VIEWS

NOISE = Param("noise", "Noise", 0.0, 0.0, 1e15)


class ReductionResults(Results[MatrixProblem]):
    """Wherever `count` or `share` chooses components, the default keeps 90% of the variance."""

    task = TASK
    views = VIEWS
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

    def embedding(self, model: str | None = None) -> pd.DataFrame:
        """Coordinates x and y for each row that the model mapped, indexed like the table."""
        rows = mapped_rows(self.problem, self.entry(model))
        return pd.DataFrame(self.values(model)["points"], self.table.frame.index[rows], ["x", "y"], copy=True)

    def faithfulness(self, model: str | None = None) -> pd.Series:
        """Each scored row's own trustworthiness: 1 if its neighbours on the map are its true ones."""
        index = self.table.frame.index[scored_rows(self.problem)]
        return pd.Series(self.values(model)["faithfulness"], index, name="Faithfulness", copy=True)

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        return self.coordinates([self.entry(model).id])

    def coordinates(self, models: Sequence[str] | None = None) -> pd.DataFrame:
        """The whole table with the coordinates on each map. Rows outside a map's sample have none."""
        maps = [
            self.embedding(id).set_axis(mapped_rows(self.problem, self.entry(id))).add_prefix(f"{id}_")
            for id in self.among_mapped(models)
        ]
        return self.with_columns(pd.concat(maps, axis=1).reindex(self.problem.rows), self.problem.rows)

    def estimator(self, model: str | None = None) -> Pipeline:
        """A fitted pipeline whose `transform` places rows of the typed table on the model's map."""
        entry = self.entry(model)
        if not self.can("new_rows", entry.id):
            able = ", ".join(id for id, method in self.task.models.items() if "new_rows" in method.can)
            raise InputError(f"{self.labels[entry.id]} cannot place new rows. Choose from: {able}.")
        return self.compute([Trial(fit_pipeline, entry)])[0]["pipeline"]

    def predictor(self, model: str | None = None) -> Predictor:
        """By default the best of the methods that can place new rows."""
        return super().predictor(model or self.picked or self.preferred(self.able_to("new_rows")))

    def sweep(self, model: str = "tsne", values: Sequence[float] | None = None) -> Self:
        """The maps of one method at several perplexities, or at several numbers of neighbours."""
        if model not in SWEPT:
            raise InputError(f"{model!r} has no parameter to vary. Choose from: {', '.join(SWEPT)}.")
        own, param = next((e.params for e in self.study.entries if e.model == model), {}), SWEPT[model]
        return self._further(self.table, [(model, {**own, param.name: v}) for v in values or param.search])

    def with_noise(self, noise: float) -> Self:
        """PCA fitted afresh, after adding seeded noise of this standard deviation to the number features."""
        frame, names = self.table.frame.copy(), self.problem.encoder.numbers
        random = np.random.default_rng(self.study.seed)
        frame[names] += random.normal(0, NOISE.check(noise, "PCA"), (len(frame), len(names)))
        digest = fingerprint(self.table.digest, names, noise, self.study.seed)
        return self._further(replace(self.table, frame=frame, digest=digest), ["pca"])

    def contrast(self, rows: Sequence[int] | np.ndarray, among: np.ndarray | None = None) -> pd.DataFrame:
        """The columns that set the rows at these positions apart from the rest, strongest first."""
        among = self.problem.rows if among is None else among
        chosen = np.isin(among, rows)
        if chosen.all() or not chosen.any():
            raise InputError("Select some rows, but not all, to see what sets them apart.")
        names = [name for name, kind in self.table.kinds.items() if kind not in ("id", "text")]
        return contrast(self.table.frame[names].iloc[among], chosen, self.study.target)

    def among_mapped(self, models: Sequence[str] | None) -> list[str]:
        return [self.entry(id).id for id in models or self.mapped] or [self.entry().id]

    def _further(self, table: Table, models: Sequence[Any]) -> Self:
        study = self.task.design(table, **{**self.study.choices(), "models": models})
        problem = self.problem if table is self.table else self.task.problem(table, study)
        trials = self.task.plan(problem, study)
        found = zip(trials, self.compute(trials, problem), strict=True)
        return type(self)(table, study, problem, {t.entry.id: [Outcome("ok", values=v)] for t, v in found})
