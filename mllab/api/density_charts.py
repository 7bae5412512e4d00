"""Pictures of fitted densities."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.api.results import Results
from mllab.charts import density
from mllab.charts.search import search_curves
from mllab.charts.style import Chart, thinned, title
from mllab.core.catalogue import Param, resolve
from mllab.core.errors import InputError
from mllab.core.study import Entry
from mllab.core.trial import Trial
from mllab.core.wording import listed, quoted
from mllab.estimators.joint import JointDensity
from mllab.tasks.density import TASK, fitting
from mllab.tasks.density.problem import FEWEST_ROWS, DensityProblem, groups_of
from mllab.tasks.task import column

MOST_DOTS = 600


class DensityCharts(Results[DensityProblem]):
    task = TASK

    @property
    def first_columns(self) -> list[str]:
        return [self.problem.columns[position] for position in fitting.first_columns(self.problem)]

    @property
    def contrasting(self) -> list[str]:
        """The best model, and the plainest of the other kinds."""
        ids = dict.fromkeys([*self.finished[:1], "kde", "histogram", "gmm", *self.finished])
        return [id for id in ids if id in self.finished][:3]

    def setting(self, model: str | None = None) -> tuple[Param, float, list[float]]:
        """A model's bins, bandwidth or components: the parameter, its final value and the values tried."""
        entry = self.entry(model)
        if not (params := self.task.model(entry).params):
            raise InputError(f"{self.labels[entry.id]} has nothing to set.")
        found = self._overview(entry.id)
        return params[0], found["used"], found["search"].get("tried", [])

    def density_chart(
        self, columns: Sequence[str] | None = None, models: Sequence[str] | None = None, **params: Any
    ) -> Chart:
        """Curves for one column, heat maps for two. `params` draw the models with another setting."""
        positions, pictures = self._positions(columns), {}
        for entry in map(self.entry, self.leading(models or self.contrasting)):
            if params:
                entry = replace(
                    entry, params=resolve(self.task.model(entry).params, params, self.labels[entry.id])
                )
            if params or positions != self._positions(None):
                picture = fitting.picture(self.problem, self._joint(entry).model_, positions)
            else:
                picture = self._overview(entry.id)["picture"]
            pictures[self.labels[entry.id]] = picture
        rows = dict.fromkeys(pictures, np.arange(len(self.problem.X)))
        return self._drawn(pictures, positions, rows, "The final models; the marks are training rows.")

    def split_chart(
        self, by: str | None = None, columns: Sequence[str] | None = None, model: str | None = None
    ) -> Chart:
        """A model fitted to each level of the column `by` on its own."""
        if (by := by or self.study.target) is None:
            raise InputError("Choose a category to split by.")
        entry, positions = self.entry(model), self._positions(columns)
        groups = groups_of(self.table.frame[column(self.table, by)].iloc[self.problem.rows])
        if not groups:
            raise InputError(f"No value of {quoted(by)} has {FEWEST_ROWS} rows. Split by another column.")
        if (by, positions) == (self.study.target, self._positions(None)):
            found = self.outcomes[entry.id][-1].values
        else:
            members = [rows.tolist() for rows in groups.values()]
            found = self._computed(fitting.split, entry, groups=members, columns=positions)
        pictures = dict(zip(groups, found["pictures"], strict=True))
        return self._drawn(pictures, positions, groups, f"{self.labels[entry.id]}, fitted to each {by}.", by)

    def search_chart(self, model: str | None = None) -> Chart:
        """The scores by which a model chose its bins, bandwidth or components."""
        entry = self.entry(model)
        param, used, tried = self.setting(entry.id)
        if not tried:
            raise InputError(f"{param.label} was set by hand, so there was no search.")
        scores = {
            name: values for name, values in self._overview(entry.id)["search"].items() if name != "tried"
        }
        how = (
            "Training rows. The lowest BIC wins."
            if "BIC" in scores
            else "Each row scored by the others. The highest wins."
        )
        heading = title(f"{self.labels[entry.id]}: choosing the {param.label.lower()}", how)
        return search_curves(tried, scores, used, param.label, heading, log="BIC" not in scores)

    def components_chart(self) -> Chart:
        """AIC and BIC of the best mixture, when another kind of model has won."""
        mixtures = [id for id in self.finished if "components" in self.entry(id).params]
        if not mixtures or mixtures[0] == self.best:
            raise InputError(
                "No other mixture was compared. The search chart has a winning mixture's curves."
            )
        return self.search_chart(mixtures[0])

    def _positions(self, columns: Sequence[str] | None) -> list[int]:
        names = [columns] if isinstance(columns, str) else list(columns or self.first_columns)
        if len(names) > 2 or len({*names} & {*self.problem.columns}) < len(names):
            raise InputError(f"Choose one or two of {listed(self.problem.columns)}.")
        if self.problem.places and len(names) < 2:
            raise InputError("Places are drawn by both latitude and longitude. Choose both.")
        return sorted(map(self.problem.columns.index, names))

    def _drawn(
        self,
        pictures: dict[str, np.ndarray],
        positions: list[int],
        rows: dict[str, np.ndarray],
        subtitle: str,
        by: str | None = None,
    ) -> Chart:
        problem, side = self.problem, len(next(iter(pictures.values())))
        names = [problem.columns[position] for position in positions]
        axes = [
            density.Axis(name, fitting.axis(problem, position, side), name in problem.encoder.dates)
            for name, position in zip(names, positions, strict=True)
        ]
        values = problem.X[:, [problem.numeric[position] for position in positions]]
        heading = title(f"Density of {' and '.join(names)}", subtitle)
        if len(axes) == 1:
            rug = values[thinned(len(values), MOST_DOTS), 0]
            return density.curves(pictures, axes[0], rug, heading, None if by else self.colours, by)
        dots = {name: values[own[thinned(len(own), MOST_DOTS)]] for name, own in rows.items()}
        if problem.places:  # north is up
            pictures, axes = {name: picture.T for name, picture in pictures.items()}, axes[::-1]
            dots = {name: own[:, ::-1] for name, own in dots.items()}
        return density.heat_maps(pictures, axes[0], axes[1], dots, heading)

    def _overview(self, id: str) -> dict[str, Any]:
        return self.outcomes[id][self.problem.folds.count].values

    def _joint(self, entry: Entry) -> JointDensity:
        return self._computed(fitting.fitted, entry)["joint"]

    def _computed(
        self, function: Callable[..., dict[str, Any]], entry: Entry, **arguments: Any
    ) -> dict[str, Any]:
        return self.compute([Trial(function, entry, arguments)])[0]
