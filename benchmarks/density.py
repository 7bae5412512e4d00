"""New rows against real columns, and speed: `python -m benchmarks.density [real] [bandwidth] [large]`."""

import sys
import threading
import time
from typing import Any

import numpy as np
import pandas as pd
import psutil
from scipy.stats import ks_2samp
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KernelDensity
from threadpoolctl import threadpool_limits

import mllab
from benchmarks.real_tables import draw_tables
from benchmarks.scale import watch_memory
from mllab.estimators.kde import Kde
from mllab.views.view import sections

PUBLISHED_SEED, TABLES, COLUMNS_EACH = 2027, 25, 3


def measured(compare: Any, frame: pd.DataFrame) -> None:
    """The default comparison and its report's charts. Memory and processor time include the workers'."""

    def processor_seconds() -> float:
        family = [psutil.Process(), *psutil.Process().children(recursive=True)]
        return sum(sum(process.cpu_times()[:2]) for process in family)

    peak = [0]
    threading.Thread(target=watch_memory, args=(peak,), daemon=True).start()
    start, used = time.perf_counter(), processor_seconds()
    results = compare(frame)
    sections(results, lambda view: view.in_report)
    print(
        f"{len(frame):,} rows by {frame.shape[1]}: {len(results.finished)} models in "
        f"{time.perf_counter() - start:.1f} s ({processor_seconds() - used:.1f} s of processor), "
        f"{peak[0] / 2**30:.2f} GB\n  {results.answer}"
    )


def large_table(compare: Any) -> None:
    """100,000 rows by 20, with one cell in a hundred missing."""
    frame = pd.DataFrame(make_blobs(100_000, 20, centers=6, cluster_std=3, random_state=0)[0])
    measured(compare, frame.mask(np.random.default_rng(0).random(frame.shape) < 0.01))


def real_columns() -> None:
    """Each column on its own: whether the best model's new rows could be taken for the table's."""
    found = []
    for _, frame in draw_tables(PUBLISHED_SEED, TABLES, rows=(200, 3000)):
        table = mllab.read_table(frame)
        numbers = [
            name for name, kind in table.kinds.items() if kind == "number" and name not in table.unusable
        ]
        for name in numbers[:COLUMNS_EACH]:
            results = mllab.compare_densities(
                table, features=[name], models=["gaussian", "histogram", "gmm", "kde"]
            )
            own = table.frame[name].dropna().astype(float).round(4)
            drawn = results.sample(5000)[name].round(4)
            mode = own.mode()[0]
            found.append(
                {
                    "never negative": own.min() >= 0,
                    "yet drawn negative": own.min() >= 0 > drawn.min(),
                    "whole": not (own % 1).any(),
                    "yet drawn with a fraction": not (own % 1).any() and (drawn % 1).any(),
                    "Kolmogorov-Smirnov distance": ks_2samp(own, drawn).statistic,
                    "error in the commonest value's share": abs(
                        (own == mode).mean() - (drawn == mode).mean()
                    ),
                }
            )
    frame = pd.DataFrame(found)
    print(f"{len(frame)} columns:", frame.select_dtypes(bool).sum().to_dict())
    print(frame.select_dtypes(float).quantile([0.5, 0.9, 1]).round(3))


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


def bandwidth() -> None:
    for rows, columns in ((1000, 1), (5000, 1), (5000, 2)):
        race(rows, columns)


PARTS = {"large": lambda: large_table(mllab.compare_densities), "real": real_columns, "bandwidth": bandwidth}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
