"""Which columns set some rows apart from the rest."""

from typing import Any

import numpy as np
import pandas as pd

from mllab.charts.maps import as_levels
from mllab.core.wording import figure, quoted
from mllab.tasks.matrix import sample_rows

MOST_CELLS = 1_000_000  # compared on each side, so that a brush is answered at once
NOTABLE = 0.3


def contrast(frame: pd.DataFrame, chosen: np.ndarray, labels: str | None) -> pd.DataFrame:
    """A row for each column, strongest first. `chosen` is a mask that is true for some rows but not all.

    Separation is Cliff's delta without its sign: how much more often a chosen row is above another row
    than below it. For a level, that is the difference between its shares.
    """
    most = max(1000, MOST_CELLS // frame.shape[1])
    inside, outside = (
        frame.iloc[side[sample_rows(len(side), most, 0)]] for side in map(np.flatnonzero, (chosen, ~chosen))
    )
    found = {}
    for name, values in frame.items():
        ours, theirs = inside[name].dropna(), outside[name].dropna()
        if len(ours) and len(theirs):
            coded = (name == labels or values.dtype.kind not in "iufM") and as_levels(values) is not None
            found[name] = (_levels if coded else _amounts)(ours, theirs)
    table = pd.DataFrame(found.values(), list(found), ["separation", "difference", "selected", "others"])
    return table.rename_axis("column").sort_values("separation", ascending=False, kind="stable")


def in_words(table: pd.DataFrame) -> str:
    notable = table[table["separation"] >= NOTABLE].head(3)
    parts = [
        f"{quoted(name)} is {row['difference']} ({row['selected']} against {row['others']})"
        for name, row in notable.iterrows()
    ]
    return (
        f"Compared with the other rows, {'; '.join(parts)}." if parts else "No single column sets them apart."
    )


def _levels(ours: pd.Series, theirs: pd.Series) -> tuple[float, str, str, str]:
    shares = pd.concat([side.value_counts(normalize=True) for side in (ours, theirs)], axis=1).fillna(0)
    gaps = (shares.iloc[:, 0] - shares.iloc[:, 1]).to_numpy(float)
    level, (here, there) = shares.index[gaps.argmax()], shares.iloc[gaps.argmax()]
    name = f"{level:g}" if isinstance(level, float) else level
    return gaps.max(), f"more often {quoted(name)}", f"{here:.0%}", f"{there:.0%}"


def _amounts(ours: pd.Series, theirs: pd.Series) -> tuple[float, str, str, str]:
    ranks = pd.concat([ours, theirs]).rank().to_numpy(float)
    delta = (2 * ranks[: len(ours)].mean() - len(ranks) - 1) / len(theirs)
    words = ("earlier", "later") if ours.dtype.kind == "M" else ("lower", "higher")
    return abs(delta), words[int(delta > 0)] if delta else "alike", _typical(ours), _typical(theirs)


def _typical(values: pd.Series) -> str:
    mean: Any = values.mean()
    return f"{mean:%Y-%m-%d}" if values.dtype.kind == "M" else figure(mean, 4 if abs(mean) >= 100 else 3)
