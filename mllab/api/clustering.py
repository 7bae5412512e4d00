"""Comparing clusterings."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.api.results import Results
from mllab.charts import clusters as charts
from mllab.charts.maps import side_by_side
from mllab.charts.search import search_curves
from mllab.charts.style import Chart, title
from mllab.core.errors import InputError
from mllab.core.trial import Trial
from mllab.core.wording import quoted
from mllab.tables import read_like
from mllab.tasks.clustering import TASK, fitting, views
from mllab.tasks.clustering.agreement import crossed
from mllab.tasks.clustering.describing import Portraits, cluster_name
from mllab.tasks.clustering.problem import ClusteringProblem
from mllab.tasks.clustering.task import has_clusters

CURVES = {
    "separation": ("Separation", "The highest above 0 is chosen."),
    "silhouette": ("Silhouette", "Higher is tidier. It favours round clusters."),
    "inertia": ("Spread within clusters", "The elbow: look for where the fall levels off."),
    "bic": ("BIC", "Lower fits better. It counts bells, not gaps."),
}
MOST_CONFUSED = 60


class ClusteringResults(Results[ClusteringProblem]):
    task = TASK
    summary_charts = ("scores", "separation", "elbow", "silhouette", "bic", "profile", "confusion")
    row_charts = ("maps", "membership")
    scored_on = "The clustered rows"

    @property
    def has_clusters(self) -> bool:
        """Whether any model found a real gap. If not, its clusters are mere segments of one cloud."""
        return has_clusters(self.outcomes)

    def brief_leaderboard(self) -> pd.DataFrame:
        board, full = super().brief_leaderboard(), self.leaderboard
        for name in ("noise", "sizes", "clusters") if self.finished else ():
            board.insert(2, name, full[name].astype("Int64") if name == "clusters" else full[name])
        return board.rename(columns={"noise": "noise_share"})

    def clusters(self, model: str | None = None) -> pd.Series:
        """One for each row of the table, numbered from 0 by size. Noise is -1."""
        return pd.Series(self._values(model)["labels"].astype(int), self.table.frame.index, name="cluster")

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        return self.with_columns(self.clusters(model).to_frame(), self.problem.rows)

    def estimator(self, model: str | None = None) -> Pipeline:
        """Its `predict` takes the typed frame. With no centres to go by, a row joins its nearest."""
        steps = {
            "encode": self.problem.encoder,
            "prepare": self.problem.preparer,
            "cluster": self._fitted(model)["clusterer"],
        }
        return Pipeline(list(steps.items()))

    def predict(self, rows: Any, model: str | None = None) -> np.ndarray:
        return self.estimator(model).predict(read_like(rows, self.table.schema, self.study.features).frame)

    @property
    def mixtures(self) -> list[str]:
        return [id for id in self.finished if "bic" in self._values(id)["curves"]]

    def probabilities(self, model: str | None = None) -> pd.DataFrame:
        """For a mixture (by default the best one), each row's chance of belonging to each cluster."""
        found = self._fitted(self._mixture(model))["chances"]
        return pd.DataFrame(found, self.table.frame.index)

    def descriptions(self, model: str | None = None) -> list[str]:
        """Each cluster in plain words."""
        return self._portraits(model).sentences()

    def profile(self, model: str | None = None) -> pd.DataFrame:
        """Each cluster's size, medians and commonest levels, in the data's own units."""
        return self._portraits(model).table()

    def confusion(self, model: str | None = None) -> pd.DataFrame:
        """Rows by label and cluster, with the best matching on the diagonal."""
        if self.problem.labels is None:
            raise InputError("Choose a column of labels to score the clusters against.")
        if not 0 < self.problem.labels.nunique() <= MOST_CONFUSED:
            raise InputError(
                f"{quoted(self.study.target)} needs from 1 to {MOST_CONFUSED} values to be shown so."
            )
        return crossed(self._values(model)["labels"], self.problem.labels)

    def confusion_chart(self, model: str | None = None) -> Chart:
        counts = self.confusion(model).iloc[:, :MOST_CONFUSED].rename(columns=cluster_name)
        return charts.against_labels(counts, str(self.study.target), self._name(model))

    def profile_chart(self, model: str | None = None) -> Chart:
        return charts.profile(self._portraits(model).contrasts(), self._name(model))

    def maps_chart(
        self, models: Sequence[str] | None = None, layout: str | None = None, across: int = 3
    ) -> Chart:
        """The same rows, coloured by each model's clusters. `layout` is one of `layouts`."""
        if (layout := layout or self.layouts[0]) not in self.layouts:
            raise InputError(f"There is no layout {layout!r}. Choose from: {', '.join(self.layouts)}.")
        rows = self.problem.sample[self.problem.judged]
        if layout == "plain":
            points, subtitle = self.problem.X[rows] @ self._plane.axes.T, self._plane.about
        else:
            ready = layout == self.study.settings["embedding"]
            found = (
                self._values(None)
                if ready
                else self.compute([Trial(views.tsne_map, self.study.entries[0])])[0]
            )
            points, subtitle = found["map"], "A t-SNE map: near rows are alike, but its gaps prove nothing."
        colours = {self._name(id): self._coloured(id, rows) for id in self.leading(models, self.usual_maps)}
        if self.problem.labels is not None:
            colours["Your labels"] = self.problem.labels.iloc[rows]
        subtitle += f" A sample of {len(rows):,} rows." * (len(rows) < len(self.problem.X))
        return side_by_side(
            dict.fromkeys(colours, points),
            colours,
            rows + 1,
            "The clusters on a map",
            subtitle,
            columns=across,
        )

    @property
    def usual_maps(self) -> int:
        """With any labels, one row of three."""
        return 2 if self.study.target else 3

    @property
    def layouts(self) -> list[str]:
        on_tsne = self.study.settings["embedding"] == "tsne"
        return (
            ["tsne", "plain"] if on_tsne else ["plain", "tsne"] if self.problem.X.shape[1] > 2 else ["plain"]
        )

    def membership_chart(self, model: str | None = None) -> Chart:
        """A mixture's ellipses, and how sure it is of each row."""
        id = self._mixture(model)
        values, rows = self._values(id), self.problem.sample[self.problem.judged]
        means, shapes = values["means"], values["shapes"]
        if "map" in values:
            points, names = values["map"], ("t-SNE 1", "t-SNE 2")
        else:
            plane = self._plane
            points, means = (
                own * plane.scale + plane.shift for own in (self.problem.X[rows] @ plane.axes.T, means)
            )
            shapes, names = shapes * np.outer(plane.scale, plane.scale), plane.names
        frame = pd.DataFrame({"row": rows + 1, "x": points[:, 0], "y": points[:, 1], "sure": values["sure"]})
        return charts.membership(frame, self._coloured(id, rows), means, shapes, names, self._name(id))

    def separation_chart(self, model: str | None = None) -> Chart:
        return self._curve("separation", model)

    def silhouette_chart(self, model: str | None = None) -> Chart:
        return self._curve("silhouette", model)

    def elbow_chart(self, model: str | None = None) -> Chart:
        return self._curve("inertia", model)

    def bic_chart(self, model: str | None = None) -> Chart:
        return self._curve("bic", self._mixture(model))

    @property
    def swept(self) -> list[str]:
        """The models that tried several k."""
        return [
            id
            for id in self.finished
            if self.entry(id).model != "hdbscan" and len(self._values(id)["curves"]["tried"]) > 1
        ]

    def _curve(self, score: str, model: str | None) -> Chart:
        if (id := model or next(iter(self.swept), None)) not in self.swept:
            raise InputError("Only one k was tried. Leave k unset to have it chosen.")
        values, (name, advice) = self._values(id), CURVES[score]
        heading = title(f"{name}: {self._name(id)}", advice)
        curves = values["curves"]
        return search_curves(
            curves["tried"], {name: curves[score]}, values["setting"], "Clusters (k)", heading
        )

    @cached_property
    def _plane(self) -> views.Plane:
        return views.plane(self.problem)

    def _coloured(self, model: str | None, rows: np.ndarray) -> pd.Series:
        return (
            pd.Series(self._values(model)["labels"][rows], name="Cluster").astype(str).replace("-1", "noise")
        )

    def _portraits(self, model: str | None) -> Portraits:
        return Portraits(self.table, self.study.features, self._values(model)["labels"])

    def _mixture(self, model: str | None) -> str:
        if (id := model or next(iter(self.mixtures), None)) not in self.mixtures:
            raise InputError("That needs a Gaussian mixture, such as the model gmm.")
        return str(id)

    def _fitted(self, model: str | None) -> dict[str, Any]:
        trial = Trial(fitting.fitted, self.entry(model), {"setting": self._values(model)["setting"]})
        return self.compute([trial])[0]

    def _values(self, model: str | None) -> dict[str, Any]:
        return self.outcomes[self.entry(model).id][0].values

    def _name(self, model: str | None) -> str:
        return self.labels[self.entry(model).id]
