"""Planning and judging clusterings."""

from typing import Any, Literal

import numpy as np
import pandas as pd

from mllab.core.catalogue import Metric, Param, by_id
from mllab.core.errors import InputError
from mllab.core.notes import Answer, Note
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Trial, overall
from mllab.core.wording import counted, figure, quoted
from mllab.tasks.clustering import fitting
from mllab.tasks.clustering.agreement import LABEL_METRICS, agreement
from mllab.tasks.clustering.choosing import STABLE
from mllab.tasks.clustering.gaps import NOISE
from mllab.tasks.clustering.models import MIXTURE_ROWS, MODELS, SAMPLE
from mllab.tasks.clustering.problem import JUDGED, ClusteringProblem, pose_clustering
from mllab.tasks.matrix import SCALING
from mllab.tasks.task import Outcomes, Task, Verdict

METRICS = by_id(
    Metric(
        "quality",
        "Quality",
        "From 0 to 1: whether the clusters' borders lie where the rows thin out, and how "
        "compact they are. It is lowered if they are unstable, lopsided or tiny.",
    ),
    Metric(
        "separation",
        "Density gap",
        "How many pairs of rows are parted by a real gap, less those parted where there is none. It suits "
        "any shape. Two equal clusters reach at most 0.5, and three 0.67; 0 means that no gap was found.",
    ),
    Metric(
        "silhouette",
        "Silhouette",
        "How much nearer rows are to their own cluster than to the next, up to 1. It favours round ones.",
    ),
    Metric("davies_bouldin", "Davies-Bouldin", "Clusters' spread against the distance between them.", False),
    Metric(
        "stability",
        "Stability",
        "Agreement with clusterings of random parts of the rows: 1 is always the same.",
    ),
    *LABEL_METRICS,
)
Structure = Literal["separated", "touching", "cloud"]
STRUCTURES: dict[Structure, str] = {
    "separated": "They are separated: clear gaps part them all.",
    "touching": "They touch, with no clear gap between them.",
    "cloud": "They are cuts through one cloud: the rows do not thin out between them.",
}
K = Param("k", "Number of clusters (k)", None, 2, 1000)
SIZES_LISTED = 12


def has_clusters(outcomes: Outcomes) -> bool:
    return any(own[0].status == "ok" and own[0].values["found_gap"] for own in outcomes.values())


def structure(values: dict[str, Any], real: bool) -> Structure:
    """Of one model's clusters. `real` is whether any model found that the rows thin out somewhere."""
    if values.get("apart", values["groups"]) > max(values["labels"].max(), 1):
        return "separated"
    return "touching" if real else "cloud"


class Clustering(Task[ClusteringProblem]):
    id = "clustering"
    title = "Clustering"
    models = MODELS
    metrics = METRICS
    scaling = SCALING
    settings = (
        K,
        Param("embedding", "First map the rows with", "none", choices=("none", "pca", "tsne")),
        Param("components", "Components, if PCA", None, 1, 1000),
    )

    def pose(self, table: Table, study: Study, key: str) -> ClusteringProblem:
        return pose_clustering(table, study, key)

    def plan(self, problem: ClusteringProblem, study: Study) -> list[Trial]:
        if study.target is None and study.rank_by in by_id(*LABEL_METRICS):
            raise InputError(
                f"Ranking by {study.rank_by} needs a column of labels to score against. Choose one."
            )
        return [
            Trial(fitting.cluster, entry) for entry in sorted(study.entries, key=lambda e: self.model(e).cost)
        ]

    def judge(self, problem: ClusteringProblem, study: Study, outcomes: Outcomes) -> Verdict:
        rows: dict[str, dict[str, Any]] = {}
        real, wanted = has_clusters(outcomes), _wanted(problem)
        for entry in study.entries:
            state = overall(outcomes[entry.id])
            row = rows[entry.id] = {"status": state.status, "reason": state.reason}
            if state.status == "ok":
                values = outcomes[entry.id][0].values
                row |= values["scores"] | _sizes(values["labels"]) | {"seconds": state.seconds}
                row |= {} if problem.labels is None else agreement(values["labels"], problem.labels)
                own_k = "own_k" in self.model(entry).can
                if own_k and wanted not in (None, row["clusters"]) and len(study.entries) > 1:
                    row["quality"] = row["separation"] = np.nan
                elif not wanted and not real:
                    row["separation"] = 0.0
        board = self.leaderboard(study, rows)
        notes = [*_method_notes(problem, study), *self._model_notes(problem, study, outcomes, board)]
        if not (board["status"] == "ok").any():
            return Verdict(board, None, Answer("No model has a result.", "no_result"), notes)
        best = board["status"].eq("ok").idxmax()
        answer = self._answer(problem, study, board.loc[best], outcomes[best][0].values, real)
        return Verdict(board, best, answer, notes)

    def _answer(
        self, problem: ClusteringProblem, study: Study, best: pd.Series, values: dict[str, Any], real: bool
    ) -> Answer:
        metric, count = self.metrics[str(study.rank_by)], int(best["clusters"])
        kind, apart = structure(values, real), values.get("apart", values["groups"])
        found = counted(count, "segment" if kind == "cloud" else "cluster")
        sentences = [
            f"{best['name']} is best, with {found}: {metric.in_a_sentence} {figure(best[metric.id], 2)}."
        ]
        if kind == "touching" and apart > 1:
            sentences.append(f"Clear gaps part them into {apart} groups; within those, the clusters touch.")
        else:
            sentences.append(STRUCTURES[kind])
        if best["stability"] < STABLE:
            sentences.append("They are not stable: another sample of the rows would be cut differently.")
        elif kind != "separated" and best["stability"] >= STABLE:
            sentences.append("They are stable: other samples of the rows are cut alike.")
        if aside := int(problem.set_aside.sum()):
            sentences.append(f"{counted(aside, 'row is', 'rows are')} set aside for a wild value.")
        if (noise := best["noise"] - aside / len(problem.X)) > 1e-9:
            sentences.append(f"It leaves {noise:.1%} of the rows out as noise.")
        if not np.isnan(best["matched_accuracy"]):
            sentences.append(f"They match {quoted(study.target)} in {best['matched_accuracy']:.0%} of rows.")
        return Answer(" ".join(sentences))

    def _model_notes(
        self, problem: ClusteringProblem, study: Study, outcomes: Outcomes, board: pd.DataFrame
    ) -> list[Note]:
        notes = []
        for entry in study.entries:
            row, most = board.loc[entry.id], max(len(problem.distinct[0]) // 4, 1)
            if entry.params.get("neighbours", 0) > most:
                notes.append(Note(f"{row['name']} used {counted(most, 'neighbour')}, as the table is small."))
            if "own_k" in self.model(entry).can and row["status"] == "ok":
                size = outcomes[entry.id][0].values["setting"] * len(problem.X) / len(problem.sample)
                text = (
                    f"{row['name']} sought clusters of at least {size:,.0f} rows. Noise is cluster {NOISE}: "
                    "it is left out of silhouette and Davies-Bouldin, and earns nothing in the other scores."
                )
                notes.append(Note(text))
                if np.isnan(row["separation"]):
                    found = f"{row['name']} found {row['clusters']:.0f} clusters, not {study.settings['k']}"
                    notes.append(Note(f"{found}, so it is unranked.", "left_out"))
        return notes


def _method_notes(problem: ClusteringProblem, study: Study) -> list[Note]:
    notes, given = [], study.settings["k"]
    if not given:
        notes.append(Note("Each model's number of clusters is its best by quality. No label is consulted."))
    elif given != _wanted(problem):
        text = f"k = {_wanted(problem)} was used, not {given}: there are only that many different rows."
        notes.append(Note(text, "caveat"))
    if (embedding := study.settings["embedding"]) != "none":
        axes = "the components that hold 90% of the variance, at most 50"
        if kept := study.settings["components"]:
            axes = counted(min(kept, *problem.X.shape), "component")
        space = "a t-SNE map" if embedding == "tsne" else f"PCA ({axes})"
        text = f"The clusters were found after {space}, and are scored in the table's own columns."
        notes.append(Note(text))
    if len(problem.X) > SAMPLE:
        text = (
            f"k is chosen on a seeded sample of {SAMPLE:,} rows. Agglomerative, spectral, HDBSCAN and t-SNE "
            "see only those, and every other row joins its nearest among them. k-means is then fitted to all "
            f"rows, and mixtures to at most {MIXTURE_ROWS:,}. Every row gets a cluster."
        )
        notes.append(Note(text, "shortcut"))
    if len(problem.X) > JUDGED:
        text = f"The density gap and silhouette are measured on a seeded sample of {JUDGED:,} rows."
        notes.append(Note(text))
    if problem.labels is not None and (gaps := int(problem.labels.isna().sum())):
        text = f"Clustered, but with no {quoted(study.target)} to score against: {counted(gaps, 'row')}."
        notes.append(Note(text, "left_out"))
    return notes


def _wanted(problem: ClusteringProblem) -> int | None:
    given = problem.study.settings["k"]
    return given and min(given, len(problem.distinct[0]))


def _sizes(labels: np.ndarray) -> dict[str, Any]:
    sizes = np.bincount(labels[labels != NOISE])
    listed = " / ".join(f"{size:,}" for size in sizes[:SIZES_LISTED])
    if len(sizes) > SIZES_LISTED:
        listed += " …"
    return {"clusters": len(sizes), "sizes": listed, "noise": float(np.mean(labels == NOISE))}
