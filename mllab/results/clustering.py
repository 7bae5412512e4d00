"""Comparing clusterings."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.metrics import euclidean_distances
from sklearn.pipeline import Pipeline

from mllab.analysis.portraits import Portraits, cluster_name
from mllab.core.catalogue import Param
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.trial import Trial
from mllab.core.wording import quoted
from mllab.results.base import Results
from mllab.tables import read_like
from mllab.tasks.clustering import TASK, fitting
from mllab.tasks.clustering.agreement import crossed
from mllab.tasks.clustering.choosing import silhouettes
from mllab.tasks.clustering.problem import ClusteringProblem
from mllab.tasks.clustering.task import K, Structure, has_clusters, structure

MOST_CONFUSED = 60
LONGEST_NAME = 60


@documented
class ClusteringResults(Results[ClusteringProblem]):
    """What `compare_clusterings` returns. Print it, or display it in a notebook.

    Its examples call it `clustering` or `results`.

    Attributes
    ----------
    {answer} {leaderboard} {best} {notes}
    has_clusters : bool
        Whether any model found a real gap between rows.

    Examples
    --------
    >>> penguins = mllab.sample_file("penguins")
    >>> clustering = mllab.compare_clusterings(penguins, k=3, labels="species", models=["kmeans", "gmm"])
    """

    task = TASK
    scored_on = "The clustered rows"

    @property
    def has_clusters(self) -> bool:
        """Whether any model found a real gap. If not, its clusters are mere segments of one cloud."""
        return has_clusters(self.outcomes)

    @documented
    def structure(self, model: str | None = None) -> Structure:
        """Whether the clusters are separated, touch, or are cuts through one cloud.

        Parameters
        ----------
        {model}

        Returns
        -------
        str
            "separated", "touching" or "cloud".

        Examples
        --------
        >>> clustering.structure() in ("separated", "touching")
        True
        """
        return structure(self.values(model), self.has_clusters)

    @property
    def most_k(self) -> int:
        return min(len(self.problem.distinct[0]), int(K.high))

    @documented
    def with_k(self, k: int, model: str | None = None) -> Self:
        """These results with a model cut into another number of clusters.

        Parameters
        ----------
        k : int
            The number of clusters.
        {model}

        Returns
        -------
        ClusteringResults
            Its clusters, descriptions, charts and saved model follow `k`. The leaderboard and answer stay.

        Examples
        --------
        >>> clustering.with_k(4, "kmeans").clusters("kmeans").nunique()
        4
        """
        id = self.entry(model).id
        if self.can("own_k", id):
            raise InputError(f"{self.name(id)} finds its own number of clusters. Choose another model.")
        other = self.viewed(self.state)
        other.state.shared[f"k.{id}"] = Param("k", K.label, None, 2, self.most_k).check(k, self.name(id))
        return other

    def chosen_k(self, id: str) -> int | None:
        """The k that a person has set in place of the model's own. One from a link may be anything."""
        k = self.state.shared.get(f"k.{id}")
        fits = isinstance(k, int) and not self.can("own_k", id) and 2 <= k <= self.most_k
        return k if fits and k != self.outcomes[id][0].values["setting"] else None

    @documented
    def with_names(self, names: Mapping[int, str], model: str | None = None) -> Self:
        """These results with names for a model's clusters.

        Parameters
        ----------
        names : dict
            A name for some or all of the clusters, by number.
        {model}

        Returns
        -------
        ClusteringResults
            The names appear in its descriptions, charts and `row_table`.

        Examples
        --------
        >>> clustering.with_names({0: "Small"}).descriptions()[0][:5]
        'Small'
        """
        if not hasattr(names, "items"):
            raise InputError('Give the names by cluster, such as {0: "Savers"}.')
        other, last = self.viewed(self.state), int(self.values(model)["labels"].max())
        for number, name in names.items():
            checked = Param("cluster", "Cluster", None, 0, last).check(number, self.name(model))
            other.state.shared[self.name_key(checked, model)] = str(name)
        return other

    def name_key(self, number: int, model: str | None) -> str:
        return f"name.{self.entry(model).id}.{self.values(model)['setting']}.{number}"

    def given_name(self, number: int, model: str | None) -> str | None:
        name = self.state.shared.get(self.name_key(number, model))
        if not isinstance(name, str):  # one from a link may be anything
            return None
        return " ".join(name.split())[:LONGEST_NAME] or None

    def cluster_name(self, number: int, model: str | None = None) -> str:
        """The name that it was given, or else "Cluster 0" and so on. No two clusters share one."""
        if (name := self.given_name(number, model)) is None:
            return cluster_name(number)
        taken = any(self.given_name(other, model) == name for other in range(number))
        return f"{name} ({number})" if taken else name

    @documented
    def cluster_names(self, model: str | None = None) -> pd.Series:
        """The name of each row's cluster.

        Parameters
        ----------
        {model}

        Returns
        -------
        Series
            Indexed like the table. Clusters with no name are "Cluster 0" and so on.

        Examples
        --------
        >>> "Cluster 0" in set(clustering.cluster_names())
        True
        """
        clusters = self.clusters(model)
        names = {number: self.cluster_name(number, model) for number in clusters.unique()}
        return clusters.map(names).rename("cluster name")

    @documented
    def silhouettes(self, model: str | None = None) -> pd.Series:
        """How well each row sits in its cluster, from -1 to 1. Below 0, it is nearer to another.

        Parameters
        ----------
        {model}

        Returns
        -------
        Series
            For every row, or for a seeded sample of 2,000. Noise has none.

        Examples
        --------
        >>> bool(clustering.silhouettes().mean() > 0)
        True
        """
        rows = self.problem.sample[self.problem.shown]
        X = self.problem.X[rows]
        widths = silhouettes(euclidean_distances(X - X.mean(axis=0)), self.values(model)["labels"][rows])
        return pd.Series(widths, self.table.frame.index[rows], name="silhouette")

    @documented
    def clusters(self, model: str | None = None) -> pd.Series:
        """Each row's cluster.

        Parameters
        ----------
        {model}

        Returns
        -------
        Series
            Indexed like the table. Clusters are numbered from 0 by size, and noise is -1.

        Examples
        --------
        >>> sizes = clustering.clusters().value_counts()
        """
        return pd.Series(self.values(model)["labels"].astype(int), self.table.frame.index, name="cluster")

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        added = self.clusters(model).to_frame()
        if any(self.given_name(number, model) for number in added["cluster"].unique()):
            added["cluster name"] = self.cluster_names(model).to_numpy()
        return self.with_columns(added, self.problem.rows)

    def estimator(self, model: str | None = None) -> Pipeline:
        """Its `predict` takes the typed frame. With no centres to go by, a row joins its nearest."""
        preparation = [("encode", self.problem.encoder), ("prepare", self.problem.preparer)]
        return Pipeline([*preparation, ("cluster", self._fitted(model)["clusterer"])])

    @documented
    def predict(self, rows: Any, model: str | None = None) -> np.ndarray:
        """The clusters of new rows. With no centres to go by, a row joins its nearest row's.

        Parameters
        ----------
        {rows} {model}

        Returns
        -------
        ndarray
            Numbered as in `clusters`.

        Examples
        --------
        >>> len(clustering.predict(penguins))
        344
        """
        return self.estimator(model).predict(read_like(rows, self.table.schema, self.study.features).frame)

    @property
    def mixtures(self) -> list[str]:
        return self.able_to("mixture")

    @documented
    def probabilities(self, model: str | None = None) -> pd.DataFrame:
        """Each row's chance of belonging to each cluster, under a Gaussian mixture.

        Parameters
        ----------
        {model}

        Returns
        -------
        DataFrame
            Indexed like the table, with a column for each cluster.

        Examples
        --------
        >>> certainty = clustering.probabilities().max(axis=1)
        """
        found = self._fitted(self.mixture(model))["chances"]
        return pd.DataFrame(found, self.table.frame.index)

    @documented
    def descriptions(self, model: str | None = None) -> list[str]:
        """Each cluster in plain words: its size, and the columns that set it apart.

        Parameters
        ----------
        {model}

        Returns
        -------
        list of str

        Examples
        --------
        >>> largest = clustering.descriptions()[0]
        """
        return self.portraits(model).sentences()

    @documented
    def profile(self, model: str | None = None) -> pd.DataFrame:
        """A typical row of each cluster, in the table's own units.

        Parameters
        ----------
        {model}

        Returns
        -------
        DataFrame
            Each cluster's size, medians and commonest levels.

        Examples
        --------
        >>> typical = clustering.profile()
        """
        return self.portraits(model).table()

    @documented
    def confusion(self, model: str | None = None) -> pd.DataFrame:
        """The clusters against the `labels` that the comparison was given.

        Parameters
        ----------
        {model}

        Returns
        -------
        DataFrame
            Counts of rows by label and cluster, with the best matching on the diagonal.

        Examples
        --------
        >>> sorted(clustering.confusion().index)
        ['Adelie', 'Chinstrap', 'Gentoo']
        """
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
            if not self.can("own_k", id) and len(self.outcomes[id][0].values["curves"]["tried"]) > 1
        ]

    def portraits(self, model: str | None) -> Portraits:
        return Portraits(
            self.table,
            self.study.features,
            self.problem.rows,
            self.values(model)["labels"],
            partial(self.cluster_name, model=model),
        )

    def mixture(self, model: str | None) -> str:
        if (id := model or self.preferred(self.mixtures)) not in self.mixtures:
            raise InputError("That needs a Gaussian mixture, such as the model gmm.")
        return str(id)

    def _fitted(self, model: str | None) -> dict[str, Any]:
        trial = Trial(fitting.fitted, self.entry(model), {"setting": self.values(model)["setting"]})
        return self.compute([trial])[0]

    def values(self, model: str | None) -> dict[str, Any]:
        entry = self.entry(model)
        if k := self.chosen_k(entry.id):
            return self.compute([Trial(fitting.cluster, entry, {"k": k})])[0]
        return self.outcomes[entry.id][0].values
