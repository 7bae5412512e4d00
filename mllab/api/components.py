"""What PCA found: its components, and the table rebuilt from some of them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.api.results import Results
from mllab.charts import components as charts
from mllab.charts.style import Chart, thinned, title
from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.tasks.feature_names import prepared_names
from mllab.tasks.matrix import MatrixProblem
from mllab.tasks.task import column

COUNT = Param("count", "Components", None, 1, 1_000_000)
SHARE = Param("share", "Share of the variance", 0.9, 0.0, 1.0)
MOST_LOADINGS, MOST_RAYS = 25, 8


class ComponentResults(Results[MatrixProblem]):
    """Wherever `count` or `share` chooses components, the default keeps 90% of the variance."""

    @property
    def has_pca(self) -> bool:
        return any(self.study.entry(id).model == "pca" for id in self.finished)

    def values(self, model: str | None = None) -> dict[str, Any]:
        return self.outcomes[self.entry(model).id][0].values

    @cached_property
    def variance(self) -> pd.DataFrame:
        """By number of components: that one's share, the total so far, and the error of the rebuilt cells."""
        shares = self._pca["shares"]
        lost = (1 - shares.cumsum()).round(12).clip(0)
        error = np.sqrt(lost * self.problem.X.var(axis=0).mean())
        index = pd.RangeIndex(1, len(shares) + 1, name="component")
        return pd.DataFrame({"share": shares, "cumulative": 1 - lost, "error": error}, index)

    def component_count(self, count: int | None = None, share: float | None = None) -> int:
        """`count`, or the fewest components that hold `share` of the variance; at most all there are."""
        if count is not None and share is not None:
            raise InputError("Choose components by count or by share of the variance, not both.")
        needed = 1 + int((self.variance["cumulative"] < SHARE.check(share, "PCA")).sum())
        return min(COUNT.check(count, "PCA") or needed, len(self.variance))

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """The weight of each prepared column in each component. A component's squares add up to 1."""
        axes = self._pca["axes"]
        names = prepared_names(self.problem.encoder, self.problem.preparer, ": ")
        return pd.DataFrame(axes.T, names, [f"PC{n + 1}" for n in range(len(axes))])

    def components(self, count: int | None = None, share: float | None = None) -> pd.DataFrame:
        """Every row's coordinates on the first components, indexed like the table."""
        weights = self.loadings.iloc[:, : self.component_count(count, share)]
        return pd.DataFrame(self._centred() @ weights.to_numpy(), self.table.frame.index, weights.columns)

    def denoised(self, count: int | None = None, share: float | None = None) -> pd.DataFrame:
        """The table with its number features rebuilt from the first components, in their own units."""
        names = self.problem.encoder.numbers
        if not names:
            raise InputError("Only columns of numbers can be rebuilt, and none was used. Add one.")
        kept = self.components(count, share).to_numpy()
        rebuilt = kept @ self._pca["axes"][: kept.shape[1]] + self.problem.X.mean(axis=0)
        steps = self.problem.preparer.named_transformers_["numbers"]
        if isinstance(steps, Pipeline):  # numbers come first, and the scaler is their last step
            rebuilt = steps[-1].inverse_transform(rebuilt[:, : steps[-1].n_features_in_])
        frame = self.table.frame
        cleaned = pd.DataFrame(rebuilt[:, : len(names)], frame.index, names)
        return pd.concat([frame.drop(columns=names), cleaned], axis=1)[frame.columns]

    def reconstruction_errors(self, count: int | None = None, share: float | None = None) -> pd.DataFrame:
        """For each number feature, the typical change (RMSE) in its own units, and the variance kept."""
        given = self.table.frame[self.problem.encoder.numbers].astype(float)
        squares = ((self.denoised(count, share)[given.columns] - given) ** 2).mean()
        kept = 1 - squares / given.var(ddof=0).replace(0, np.nan)
        return pd.DataFrame({"rmse": squares**0.5, "kept": kept}).rename_axis("column").sort_values("kept")

    def scree_chart(self, count: int | None = None, share: float | None = None) -> Chart:
        return charts.scree(self._by_count("share"), self.component_count(count, share))

    def variance_chart(self, count: int | None = None, share: float | None = None) -> Chart:
        heading = title("Variance kept", "By the first components together.")
        frame = self._by_count("cumulative").rename(columns={"cumulative": "value"})
        return charts.by_count(
            frame, self.component_count(count, share), "Share of the variance", ".1%", heading
        )

    def reconstruction_chart(self, count: int | None = None, share: float | None = None) -> Chart:
        units = "the table's own units" if self.study.scaling == "none" else "scaled units"
        heading = title("Reconstruction error", f"A typical cell's change, in {units}.")
        frame = self._by_count("error").rename(columns={"error": "value"})
        return charts.by_count(frame, self.component_count(count, share), "Error (RMSE)", ".3~r", heading)

    def loadings_chart(self, components: Sequence[int] = range(1, 6)) -> Chart:
        weights = self._weights([n for n in components if n <= len(self.variance)])
        subtitle = "How much each column counts in each component."
        if len(weights) > MOST_LOADINGS:
            subtitle += f" The {MOST_LOADINGS} strongest of {len(weights):,}."
        return charts.loadings(_strongest(weights, MOST_LOADINGS), subtitle)

    def biplot_chart(self, across: int = 1, up: int = 2, colour: str | None = None) -> Chart:
        if across == up:
            raise InputError("Choose two different components.")
        weights, rows = self._weights([across, up]), thinned(len(self.problem.X))
        names = [f"PC{n} ({self.variance.at[n, 'share']:.1%} of the variance)" for n in (across, up)]
        points = pd.DataFrame(self._centred(rows) @ weights.to_numpy(), rows + 1, names)
        subtitle = "A column grows along its ray."
        subtitle += f" The {MOST_RAYS} longest rays are drawn." * (len(weights) > MOST_RAYS)
        subtitle += f" A sample of {len(rows):,} rows." * (len(rows) < len(self.problem.X))
        return charts.biplot(points, _strongest(weights, MOST_RAYS), self._colour(colour, rows), subtitle)

    @cached_property
    def _pca(self) -> dict[str, Any]:
        if not self.has_pca:
            raise InputError("This needs PCA. Add it to the models, and compare again.")
        return self.values(next(id for id in self.finished if self.study.entry(id).model == "pca"))

    def _centred(self, rows: Any = slice(None)) -> np.ndarray:
        return self.problem.X[rows] - self.problem.X.mean(axis=0)

    def _by_count(self, name: str) -> pd.DataFrame:
        return self.variance[name].rename_axis("count").reset_index()

    def _weights(self, components: Sequence[int]) -> pd.DataFrame:
        existing = Param("component", "Component", None, 1, len(self.variance))
        return self.loadings.iloc[:, [existing.check(n, "PCA") - 1 for n in components]]

    def _colour(self, name: str | None, rows: np.ndarray) -> pd.Series | None:
        name = self.study.target if name is None else column(self.table, name)
        return None if name is None else self.table.frame[name].iloc[rows]


def _strongest(weights: pd.DataFrame, most: int) -> pd.DataFrame:
    return weights.iloc[np.sort(np.argsort(-(weights**2).sum(axis=1).to_numpy())[:most])]
