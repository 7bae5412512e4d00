"""Clusters against known labels. A noise row agrees with nothing, and a row with no label is passed over."""

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from mllab.core.catalogue import Metric
from mllab.tasks.clustering.gaps import NOISE

LABEL_METRICS = (
    Metric("ari", "ARI", "Agreement with the labels on which rows go together: 1 is perfect, 0 is chance."),
    Metric("nmi", "NMI", "The information that clusters and labels share, from 0 to 1."),
    Metric(
        "matched_accuracy", "Matched accuracy", "The share of rows right when each label takes one cluster."
    ),
    Metric("purity", "Purity", "The share of rows right when each cluster is given its commonest label."),
)
MOST_LABELS = 1000  # with more, it is a measurement or an id


def noise_apart(clusters: np.ndarray) -> np.ndarray:
    """Each noise row as a cluster of its own."""
    return np.where(clusters == NOISE, NOISE - np.arange(len(clusters)), clusters)


def crossed(clusters: np.ndarray, labels: pd.Series) -> pd.DataFrame:
    """Counts by label and cluster. Matched pairs come first, in the same order, on the diagonal."""
    codes, names = pd.factorize(labels, sort=True)
    counts = np.zeros((len(names), clusters.max() + 2), int)  # the last column is for noise
    np.add.at(counts, (codes[codes >= 0], clusters[codes >= 0]), 1)
    rows, columns = linear_sum_assignment(counts[:, :-1], maximize=True)
    table = pd.DataFrame(counts, [str(name) for name in names], [*range(clusters.max() + 1), NOISE])
    order = [
        list(dict.fromkeys([*first, *range(size)]))
        for first, size in zip((rows, columns), counts.shape, strict=True)
    ]
    table = table.iloc[order[0], order[1]]
    return table if counts[:, -1].any() else table.drop(columns=NOISE)


def agreement(clusters: np.ndarray, labels: pd.Series) -> dict[str, float]:
    codes, names = pd.factorize(labels)
    if not 0 < len(names) <= MOST_LABELS:
        return {}
    truth, found = codes[codes >= 0], noise_apart(clusters[codes >= 0])
    counts = crossed(clusters, labels).drop(columns=NOISE, errors="ignore").to_numpy()
    return {
        "ari": adjusted_rand_score(truth, found),
        "nmi": normalized_mutual_info_score(truth, found),
        "matched_accuracy": counts.trace() / len(truth),
        "purity": counts.max(axis=0).sum() / len(truth),
    }
