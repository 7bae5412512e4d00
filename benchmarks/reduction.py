"""t-SNE against scikit-learn and openTSNE at their defaults, and every map of a large table.

The peers' four fits take most of the time, so they run two at a time, and each is timed on one thread.
"""

import contextlib
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import openTSNE
import pandas as pd
import psutil
from joblib import Parallel, delayed
from sklearn.datasets import load_digits, make_classification
from sklearn.manifold import TSNE, trustworthiness
from threadpoolctl import threadpool_limits

import mllab
from mllab.tasks.matrix import sample_rows
from mllab.views.view import sections

PEERS: dict[str, Callable[[np.ndarray], Any]] = {
    "scikit-learn": lambda X: TSNE(random_state=0).fit_transform(X),
    "openTSNE": lambda X: openTSNE.TSNE(random_state=0).fit(X),
}


def groups(rows: int) -> np.ndarray:
    return make_classification(rows, 20, n_informative=10, n_classes=5, random_state=0)[0]


def run_peer(name: str, X: np.ndarray) -> tuple[float, np.ndarray]:
    with threadpool_limits(1):
        start = time.perf_counter()
        points = np.array(PEERS[name](X))
    return time.perf_counter() - start, points


def trust(X: np.ndarray, points: np.ndarray) -> float:
    rows = sample_rows(len(X), 5000, 0)  # it needs several arrays of rows by rows
    return trustworthiness(X[rows], points[rows])


def race(title: str, X: np.ndarray) -> None:
    start = time.perf_counter()  # the whole call: reading, fitting and scoring
    points = mllab.compare_embeddings(pd.DataFrame(X), models=["tsne"], scaling="none").embedding().to_numpy()
    ours = time.perf_counter() - start
    found = dict(zip(PEERS, Parallel(2)(delayed(run_peer)(name, X) for name in PEERS), strict=True))
    ratio = min(seconds for seconds, _ in found.values()) / ours
    print(f"{title}: {ratio:.1f} times as fast as the faster peer")
    for name, (seconds, drawn) in {"mllab": (ours, points), **found}.items():
        print(f"  {name:<13}{seconds:6.2f} s   trustworthiness {trust(X, drawn):.4f}")


def large_table() -> None:
    frame, peak = pd.DataFrame(groups(100_000)), 0

    def note_memory(_: float) -> None:
        nonlocal peak
        with contextlib.suppress(psutil.Error):
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))

    start = time.perf_counter()
    results = mllab.compare_embeddings(frame, progress=note_memory)
    sections(results, lambda view: view.in_report)
    seconds = time.perf_counter() - start
    print(f"100,000 rows by 20: {len(results.finished)} maps in {seconds:.1f} s, {peak / 2**30:.2f} GB")


if __name__ == "__main__":
    large_table()  # first, so that it starts the workers and its memory holds nothing of the peers
    race("Digits, 1,797 rows", load_digits().data)
    race("2,000 rows", groups(2000))
    race("10,000 rows", groups(10_000))
