import numpy as np
import pandas as pd
import pytest

import mllab


@pytest.fixture(scope="module")
def houses():
    rng, count = np.random.default_rng(0), 120
    built = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 300, count), "D")
    frame = pd.DataFrame(
        {
            "area": rng.uniform(40, 200, count).round(1),
            "rooms": rng.integers(0, 6, count),
            "state": rng.choice(["poor", "fair", "good", "mint"], count),
            "listed": built,
            "sold": built + pd.to_timedelta(rng.integers(1, 90, count), "D"),
        }
    )
    frame.loc[3, "area"] = np.nan
    return frame.assign(price=(frame["area"].fillna(90) * 3 + rng.normal(0, 30, count) + 100).round(2))


@pytest.fixture(scope="module")
def table(houses):
    return mllab.read_table(houses.to_csv(index=False).encode(), name="houses.csv")
