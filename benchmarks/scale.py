"""Time and peak memory on large and awkward tables: `python -m benchmarks.scale [CASE...]`.

Each case runs in a new process. Memory is that of the process and its workers together, with shared pages
counted once (Linux only). The clock starts after the imports, and stops when the answer is worked out.
"""

import contextlib
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import psutil

import mllab


def numbers(rows: int, columns: int = 20, classes: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    y = 2 * X[:, 0] + np.sin(3 * X[:, 1]) + X[:, 2] * X[:, 3] + random.normal(0, 0.5, rows)
    return pd.DataFrame(X).add_prefix("x").assign(y=pd.qcut(y, classes, labels=False) if classes else y)


def levels() -> pd.DataFrame:
    frame, random = numbers(50_000, 5), np.random.default_rng(1)
    shop = random.integers(0, 10_000, len(frame))
    return frame.assign(shop=[f"shop {n}" for n in shop], y=frame.y + random.normal(size=10_000)[shop])


def texts() -> pd.DataFrame:
    random = np.random.default_rng(0)
    topic, words = random.integers(0, 4, 20_000), random.zipf(1.3, (20_000, 12)) % 8000
    words += (topic[:, None] + 1) * 8000 * (random.random(words.shape) < 0.15)
    return pd.DataFrame({"text": [" ".join(f"w{word}" for word in row) for row in words], "y": topic})


CASES = {
    "10k": ("regression", lambda: numbers(10_000)),
    "100k": ("regression", lambda: numbers(100_000)),
    "1m": ("regression", lambda: numbers(1_000_000)),
    "1m-classes": ("classification", lambda: numbers(1_000_000, classes=2)),
    "wide": ("regression", lambda: numbers(200, 5000)),
    "wide-classes": ("classification", lambda: numbers(200, 5000, classes=2)),
    "levels": ("regression", levels),
    "100-classes": ("classification", lambda: numbers(10_000, classes=100)),
    "texts": ("classification", texts),
}


def watch_memory(peak: list[int]) -> None:
    me = psutil.Process()
    while True:
        with contextlib.suppress(psutil.Error):
            peak[0] = max(
                peak[0], sum(process.memory_full_info().pss for process in (me, *me.children(recursive=True)))
            )
        time.sleep(0.25)


def run(case: str) -> None:
    from mllab.api.compare import compare
    from mllab.results import results_type
    from mllab.results.comparison import Comparison
    from mllab.tasks.registry import task_named

    (task, make), peak = CASES[case], [0]
    frame, few = make(), pd.DataFrame({"x": range(40), "y": [0, 1, 2, 3] * 10})
    compare(task, few, target="y", models=["baseline", "knn"])  # which loads the libraries and the workers
    threading.Thread(target=watch_memory, args=(peak,), daemon=True).start()
    start, table = time.perf_counter(), mllab.read_table(frame)
    comparison = Comparison.start(results_type(task), table, task_named(task).design(table, target="y"))
    while not set(comparison.results().finished) - {"baseline"} and not comparison.run.wait(0.2):
        pass
    first, results = time.perf_counter() - start, comparison.wait()
    board = results.leaderboard
    print(
        f"{case}: first scores {first:.1f} s, all {time.perf_counter() - start:.1f} s, "
        f"{peak[0] / 2**30:.2f} GB, {len(results.finished)} of {len(board)} models. {results.answer}\n   ",
        ", ".join(f"{id} {row.seconds:.0f} s {row.reason}".strip() for id, row in board.iterrows()),
        flush=True,
    )


if __name__ == "__main__":
    if len(sys.argv) == 2:
        run(sys.argv[1])
    else:
        for case in sys.argv[1:] or CASES:
            subprocess.run([sys.executable, "-m", "benchmarks.scale", case], check=True)
