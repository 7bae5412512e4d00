"""Comparing clusterings."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.core.errors import InputError
from mllab.core.trial import Trial
from mllab.core.wording import quoted
from mllab.results.base import Results
from mllab.tables import read_like
from mllab.tasks.clustering import TASK, fitting
from mllab.tasks.clustering.agreement import crossed
from mllab.tasks.clustering.describing import Portraits
from mllab.tasks.clustering.problem import ClusteringProblem
from mllab.tasks.clustering.task import has_clusters
from mllab.views.clustering import VIEWS

MOST_CONFUSED = 60


class ClusteringResults(Results[ClusteringProblem]):
    task = TASK
    views = VIEWS
    scored_on = "The clustered rows"

    @property
    def has_clusters(self) -> bool:
        """Whether any model found a real gap. If not, its clusters are mere segments of one cloud."""
        return has_clusters(self.outcomes)

    def clusters(self, model: str | None = None) -> pd.Series:
        """One for each row of the table, numbered from 0 by size. Noise is -1."""
        return pd.Series(self.values(model)["labels"].astype(int), self.table.frame.index, name="cluster")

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
        return [id for id in self.finished if "bic" in self.values(id)["curves"]]

    def probabilities(self, model: str | None = None) -> pd.DataFrame:
        """For a mixture (by default the best one), each row's chance of belonging to each cluster."""
        found = self._fitted(self.mixture(model))["chances"]
        return pd.DataFrame(found, self.table.frame.index)

    def descriptions(self, model: str | None = None) -> list[str]:
        """Each cluster in plain words."""
        return self.portraits(model).sentences()

    def profile(self, model: str | None = None) -> pd.DataFrame:
        """Each cluster's size, medians and commonest levels, in the data's own units."""
        return self.portraits(model).table()

    def confusion(self, model: str | None = None) -> pd.DataFrame:
        """Rows by label and cluster, with the best matching on the diagonal."""
        if self.problem.labels is None:
            raise InputError("Choose a column of labels to score the clusters against.")
        if not 0 < self.problem.labels.nunique() <= MOST_CONFUSED:
            raise InputError(
                f"{quoted(self.study.target)} needs from 1 to {MOST_CONFUSED} values to be shown so."
            )
        return crossed(self.values(model)["labels"], self.problem.labels)

    @property
    def swept(self) -> list[str]:
        """The models that tried several k."""
        return [
            id
            for id in self.finished
            if not self.can("own_k", id) and len(self.values(id)["curves"]["tried"]) > 1
        ]

    def portraits(self, model: str | None) -> Portraits:
        return Portraits(self.table, self.study.features, self.values(model)["labels"])

    def mixture(self, model: str | None) -> str:
        if (id := model or self.preferred(self.mixtures)) not in self.mixtures:
            raise InputError("That needs a Gaussian mixture, such as the model gmm.")
        return str(id)

    def _fitted(self, model: str | None) -> dict[str, Any]:
        trial = Trial(fitting.fitted, self.entry(model), {"setting": self.values(model)["setting"]})
        return self.compute([trial])[0]

    def values(self, model: str | None) -> dict[str, Any]:
        return self.outcomes[self.entry(model).id][0].values
