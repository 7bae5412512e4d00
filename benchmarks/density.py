"""The bandwidth search against GridSearchCV over KernelDensity, and every density of a large table."""

import threading
import time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity
from threadpoolctl import threadpool_limits

import mllab
from benchmarks.scale import watch_memory
from mllab.estimators.kde import Kde
from mllab.views.view import sections


def large_table(compare: Any) -> None:
    """100,000 rows by 20, with one cell in a hundred missing. Memory includes the workers'."""
    frame, peak = pd.DataFrame(make_blobs(100_000, 20, centers=6, cluster_std=3, random_state=0)[0]), [0]
    frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.01)
    threading.Thread(target=watch_memory, args=(peak,), daemon=True).start()
    start = time.perf_counter()
    results = compare(frame)
    sections(results, lambda view: view.in_report)
    seconds, board = time.perf_counter() - start, results.leaderboard
    print(f"100,000 rows by 20: {len(results.finished)} models in {seconds:.1f} s, {peak[0] / 2**30:.2f} GB")
    print(
        f"  {results.answer}\n ", ", ".join(f"{id} {spent:.1f} s" for id, spent in board["seconds"].items())
    )


def race(rows: int, columns: int) -> None:
    X = make_blobs(2 * rows, columns, centers=4, random_state=0)[0]
    learn, test = np.split(X / X.std(axis=0), 2)
    peer = GridSearchCV(KernelDensity(), {"bandwidth": np.geomspace(0.01, 1, 20)}, cv=5)
    found = {}
    for name, model in {"mllab": Kde(), "GridSearchCV": peer}.items():
        with threadpool_limits(1):
            start = time.process_time()
            model.fit(learn)
            found[name] = time.process_time() - start, model.score_samples(test).mean()
    print(f"{rows:,} rows by {columns}: {found['GridSearchCV'][0] / found['mllab'][0]:.0f} times as fast")
    for name, (seconds, score) in found.items():
        print(f"  {name:<13}{seconds:6.2f} s   log-likelihood of new rows {score:.4f}")


if __name__ == "__main__":
    large_table(mllab.compare_densities)
    for rows, columns in ((1000, 1), (5000, 1), (5000, 2)):
        race(rows, columns)
