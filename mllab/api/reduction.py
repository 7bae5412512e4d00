"""Comparing maps of a table's rows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.api.contrast import contrast
from mllab.api.pixels import PictureResults
from mllab.charts.maps import CHANCE_TO_PERFECT, brushed, side_by_side
from mllab.charts.shepard import shepard
from mllab.charts.style import MOST_POINTS, Chart
from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.core.table import Table
from mllab.core.trial import Outcome, Trial, fingerprint
from mllab.export.predictor import Predictor
from mllab.tasks.matrix import sample_rows
from mllab.tasks.reduction import TASK
from mllab.tasks.reduction.methods import ALL_PAIRS_ROWS, PLACE_NEW_ROWS, SWEPT
from mllab.tasks.reduction.task import written
from mllab.tasks.reduction.trials import fit_pipeline, mapped_rows, scored_rows

NOISE = Param("noise", "Noise", 0.0, 0.0, 1e15)
MOST_MARKS = 12_000  # in all panels together; with more, the brush lags
HOVER_COLUMNS = 8


class ReductionResults(PictureResults):
    task = TASK
    summary_charts = ("scores", "scree", "variance")
    row_charts = ("maps", "biplot", "loadings", "component_pictures")  # loadings name levels
    scored_on = "The mapped rows"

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
            for id in self._chosen(models)
        ]
        return self.with_columns(pd.concat(maps, axis=1).reindex(self.problem.rows), self.problem.rows)

    def estimator(self, model: str | None = None) -> Pipeline:
        """A fitted pipeline whose `transform` places rows of the typed table on the model's map."""
        entry = self.entry(model)
        if entry.model not in PLACE_NEW_ROWS:
            raise InputError(
                f"{self.labels[entry.id]} cannot place new rows. Choose from: {', '.join(PLACE_NEW_ROWS)}."
            )
        return self.compute([Trial(fit_pipeline, entry)])[0]["pipeline"]

    def predictor(self, model: str | None = None) -> Predictor:
        """By default the best of the methods that can place new rows."""
        return super().predictor(model or next(iter(self.of_kind(PLACE_NEW_ROWS)), None))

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

    def brushed(
        self, selection: Mapping[str, Any], models: Sequence[str] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Positions of the rows under the brush of `maps_chart(models)`, and of all rows on that map."""
        ids = self._chosen(models)
        panel, inside = brushed(selection, [self.values(id)["points"] for id in ids])
        rows = mapped_rows(self.problem, self.entry(ids[panel]))
        return rows[inside], rows

    def contrast(self, rows: Sequence[int] | np.ndarray, among: np.ndarray | None = None) -> pd.DataFrame:
        """The columns that set the rows at these positions apart from the rest, strongest first."""
        among = self.problem.rows if among is None else among
        chosen = np.isin(among, rows)
        if chosen.all() or not chosen.any():
            raise InputError("Select some rows, but not all, to see what sets them apart.")
        names = [name for name, kind in self.table.kinds.items() if kind not in ("id", "text")]
        return contrast(self.table.frame[names].iloc[among], chosen, self.study.target)

    def maps_chart(
        self,
        models: Sequence[str] | None = None,
        colour: str | None = None,
        faithfulness: bool = False,
        columns: int | None = None,
        width: int = 930,
    ) -> Chart:
        """Coloured by a column (by default the labels), or by how faithfully each row is placed."""
        ids, count = self._chosen(models), len(self.problem.rows)
        most = (
            ALL_PAIRS_ROWS if faithfulness else np.clip(MOST_MARKS // len(ids), ALL_PAIRS_ROWS, MOST_POINTS)
        )
        # Samples are nested, so every map has the rows of the smallest.
        rows = sample_rows(count, min(most, *(len(self.values(id)["points"]) for id in ids)), self.study.seed)
        headings, maps = self._headings(ids), {}
        for id in ids:
            places = np.searchsorted(mapped_rows(self.problem, self.entry(id)), rows)
            maps[headings[id]] = self.values(id)["points"][places]
        shade = self._colour(colour, rows)
        details = self.table.frame[self._hover_columns(None if faithfulness or shade is None else shade.name)]
        columns = columns or (2 if len(ids) == 4 else min(len(ids), 3))
        which = f"A seeded sample of {len(rows):,} of the" if len(rows) < count else "All"
        return side_by_side(
            maps,
            {headings[id]: self.faithfulness(id) for id in ids} if faithfulness else shade,
            rows + 1,
            "Maps of the rows",
            f"{which} {count:,} rows. Close points are similar rows.",
            min(width // columns, 640),
            columns,
            details.iloc[rows],
            CHANCE_TO_PERFECT if faithfulness else None,
        )

    def sweep_chart(self, model: str = "tsne", values: Sequence[float] | None = None, **looks: Any) -> Chart:
        return self.sweep(model, values).maps_chart(**looks)

    def distances_chart(self, models: Sequence[str] | None = None) -> Chart:
        ids, frames = self._chosen(models), []
        pairs = np.random.default_rng(0).choice(
            scored_rows(self.problem), (2, min(800, MOST_POINTS // len(ids)))
        )
        pairs = pairs[:, pairs[0] != pairs[1]]
        real = np.linalg.norm(np.subtract(*self.problem.X[pairs]), axis=1)
        for id in ids:
            ends = self.values(id)["points"][
                np.searchsorted(mapped_rows(self.problem, self.entry(id)), pairs)
            ]
            drawn = np.linalg.norm(np.subtract(*ends), axis=1)
            frames.append(
                pd.DataFrame({"model": self.labels[id], "real": real, "drawn": drawn / (drawn.max() or 1)})
            )
        return shepard(pd.concat(frames), self.colours)

    def brief_leaderboard(self) -> pd.DataFrame:
        """It also shows the parameters as they were used, and the rows of maps that took a sample."""
        board = self.leaderboard
        sampled = "rows" in board and (board["rows"] < len(self.problem.rows)).any()
        return super().brief_leaderboard().join(board.filter(["settings", *["rows"] * bool(sampled)]))

    def _chosen(self, models: Sequence[str] | None) -> list[str]:
        return [self.entry(id).id for id in models or self.mapped] or [self.entry().id]

    def _headings(self, ids: Sequence[str]) -> dict[str, str]:
        headings: dict[str, str] = {}
        for id in ids:
            parts = [self.task.model(self.entry(id)).label, written(self.values(id)["used"])]
            heading = (
                f"{', '.join(filter(None, parts))} · trust {self.leaderboard.at[id, 'trustworthiness']:.3f}"
            )
            headings[id] = f"{heading} [{id}]" if heading in headings.values() else heading
        return headings

    def _hover_columns(self, shown: Any) -> list[str]:
        """Whatever names a row comes first."""
        naming = [name for name, kind in self.table.kinds.items() if kind in ("id", "text")][:2]
        names = dict.fromkeys([*naming, self.study.target, *self.study.features])
        return [name for name in names if name is not None and name != shown][:HOVER_COLUMNS]

    def _further(self, table: Table, models: Sequence[Any]) -> Self:
        study = self.task.design(table, **{**self.study.choices(), "models": models})
        problem = self.problem if table is self.table else self.task.problem(table, study)
        trials = self.task.plan(problem, study)
        found = zip(trials, self.compute(trials, problem), strict=True)
        return type(self)(table, study, problem, {t.entry.id: [Outcome("ok", values=v)] for t, v in found})
