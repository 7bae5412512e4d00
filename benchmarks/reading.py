"""Time and peak memory of `read_table` against a plain `pandas.read_csv`: python -m benchmarks.reading"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

# Each reading gets a process of its own, so that its peak memory is its own too.
MEASURE = """
import json, sys, threading, time
import pandas, psutil
from mllab.tables import read_table
read = {"mllab": read_table, "pandas": pandas.read_csv}[sys.argv[1]]
read(sys.argv[3])
process = psutil.Process()
before = peak = process.memory_info().rss
reading = threading.Thread(target=read, args=[sys.argv[2]])
start = time.perf_counter()
reading.start()
while reading.is_alive():
    peak = max(peak, process.memory_info().rss)
    reading.join(0.005)
print(json.dumps([time.perf_counter() - start, peak - before]))
"""


def numeric(rows: int, columns: int = 20) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(0).normal(50, 20, (rows, columns)).round(4)).add_prefix("x")


def mixed(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    frame = numeric(rows, 10)
    frame["x0"] = frame["x0"].mask(random.random(rows) < 0.05)
    for i in range(4):
        frame[f"count{i}"] = random.integers(0, 10 ** (i + 1), rows)
        frame[f"label{i}"] = random.choice([f"level {j}" for j in range(5**i + 1)], rows)
    frame["day"] = np.datetime64("2020-01-01") + random.integers(0, 1500, rows)
    frame["id"] = np.arange(rows)
    return frame


def measure(reader: str, path: Path, warm_up: Path, repeats: int) -> tuple[float, float]:
    command = [sys.executable, "-c", MEASURE, reader, str(path), str(warm_up)]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(repeats)]
    return min(seconds for seconds, _ in runs), max(peak for _, peak in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    tables = {
        "mixed, small": lambda: mixed(75_000),
        "mixed": lambda: mixed(750_000),
        "numeric, small": lambda: numeric(64_000),
        "numeric": lambda: numeric(640_000),
        "200 x 5,000": lambda: numeric(200, 5_000),
    }
    print(f"{'table':16}{'MB':>6}{'mllab s':>9}{'pandas s':>10}{'time ratio':>12}{'peak / file':>13}")
    with tempfile.TemporaryDirectory() as folder:
        path, warm_up = Path(folder, "table.csv"), Path(folder, "warm-up.csv")
        mixed(50).to_csv(warm_up, index=False)
        for name, make in tables.items():
            make().to_csv(path, index=False)
            size = path.stat().st_size
            ours, peak = measure("mllab", path, warm_up, repeats)
            peer, _ = measure("pandas", path, warm_up, repeats)
            print(f"{name:16}{size / 1e6:6.0f}{ours:9.2f}{peer:10.2f}{ours / peer:12.2f}{peak / size:13.1f}")


if __name__ == "__main__":
    main()
