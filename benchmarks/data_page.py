"""CPU seconds for the first drawing of each Data view, and for a step, on a long and on a wide table."""

import time

import numpy as np
import pandas as pd

import mllab
from mllab.views.data import VIEWS
from mllab.workspace.values import Dataset

CHOICES = {"rows.search": "north", "rows.sort": "x1", "filter_rows.column": "x0", "filter_rows.Value.x0": 0}


def made_up(rows: int, columns: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, columns - 3))).add_prefix("x")
    frame.loc[::50, "x2"] = np.nan
    region = pd.Categorical(rng.choice(["north", "south", "east"], rows))
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 999, rows), "D")
    return pd.concat(
        [frame, pd.DataFrame({"region": region, "day": day, "y": frame["x0"] + frame["x1"]})], axis=1
    )


def main() -> None:
    for shape in ((100, 9), (1_000_000, 20), (1000, 5000)):  # the first pays for the imports
        dataset, seconds = Dataset(mllab.read_table(made_up(*shape))), {}
        dataset.state.values |= CHOICES
        for view in VIEWS:
            start = time.process_time()
            list(view.draw(dataset.table, view.resolve(dataset.table, dataset.state)[1]))
            seconds[view.id] = time.process_time() - start
        start = time.process_time()
        dataset.add_step({"step": "keep", "column": "x0", "test": "above", "value": -2})
        seconds["a step"] = time.process_time() - start
        print(shape, ", ".join(f"{name} {taken:.2f}" for name, taken in seconds.items()))


if __name__ == "__main__":
    main()
