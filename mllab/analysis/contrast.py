"""Which columns set some rows apart from others."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mllab.analysis.columns import may_be_years, written
from mllab.charts.colouring import as_levels
from mllab.core.notes import FEWEST_TO_SUMMARISE
from mllab.core.sampling import sample_rows
from mllab.core.table import Table
from mllab.core.wording import quoted

MOST_CELLS = 2_000_000  # that are compared, so that a brush is answered at once
MOST_LEVELS = 12  # of a category, besides the commonest in each group
TELLING = 0.33  # a medium Cliff's delta


class Traits:
    """Groups of the table's `rows`, compared on each measured column and on each common level of the others.

    A column of `labels` that holds a few whole numbers is taken for a category. Large groups are sampled.
    """

    def __init__(
        self,
        table: Table,
        columns: Sequence[str],
        rows: np.ndarray,
        groups: np.ndarray,
        labels: str | None = None,
    ) -> None:
        self.frame = table.frame[[name for name in columns if table.kinds[name] != "text"]].iloc[rows]
        self.measured = [
            name
            for name in self.frame
            if table.kinds[name] != "category"
            and self.frame[name].dtype.kind in "iufM"
            and (name != labels or as_levels(self.frame[name]) is None)
        ]
        members = pd.Series(groups).groupby(groups).indices
        most = max(200, MOST_CELLS // max(self.frame.shape[1], 1) // len(members))
        few = np.concatenate([own[sample_rows(len(own), most, 0)] for own in members.values()])
        frame, groups = self.frame.iloc[few], groups[few]
        self.names: list[tuple[str, Any]] = [(name, None) for name in self.measured]
        for name in frame.columns.difference(self.measured, sort=False):
            self.names += [(name, level) for level in _common_levels(frame[name], groups)]
        self.is_level = np.array([level is not None for _, level in self.names], bool)
        values = pd.DataFrame(
            {n: _as_numbers(frame[name], level) for n, (name, level) in enumerate(self.names)},
            range(len(few)),
        )
        ranks = values.rank(pct=True)
        centred = (ranks - ranks.mean()).fillna(0).to_numpy()
        self._directions = centred / np.linalg.norm(centred, axis=0).clip(1e-300)
        self.means, self.variances = values.groupby(groups).mean(), values.groupby(groups).var(ddof=0)
        self.mean_ranks = ranks.groupby(groups).mean()
        self.rank_variances = ranks.groupby(groups).var(ddof=0)

    def correlations(self, trait: int) -> np.ndarray:
        """Spearman's, of one trait with each."""
        return self._directions[:, trait] @ self._directions


def _common_levels(values: pd.Series, groups: np.ndarray) -> list[Any]:
    counts = values.value_counts()
    common = counts.index[counts >= FEWEST_TO_SUMMARISE]
    modes = [level for _, own in values.groupby(groups) for level in own.mode().head(1) if level in common]
    return list(dict.fromkeys([*common[:MOST_LEVELS], *modes]))


def _as_numbers(values: pd.Series, level: Any) -> np.ndarray:
    if level is not None:
        return values.isin([level]).to_numpy(float)
    if values.dtype.kind == "M":
        values = (values - values.min()).dt.total_seconds()
    return values.to_numpy(float, na_value=np.nan)


def level_text(level: Any) -> str:
    return f"{level:.10g}" if isinstance(level, float) else str(level)


def middle_text(values: pd.Series, middle: str) -> str:
    """Their "mean" or "median", written as they are: years with no comma, and days with no time."""
    found = values.agg(middle)
    if values.dtype.kind != "M":
        return written(found, may_be_years(values.to_numpy(float)))
    return written(found.normalize() if values.dt.normalize().equals(values) else found)


def contrast(table: Table, among: np.ndarray, chosen: np.ndarray, labels: str | None) -> pd.DataFrame:
    """A row for each column, strongest first. `chosen` marks some of the rows at `among`, but not all.

    Separation is Cliff's delta without its sign: how much more often a chosen row is above another row
    than below it. For a level, that is the difference between its shares.
    """
    columns = [name for name, kind in table.kinds.items() if kind != "id"]
    traits, found = Traits(table, columns, among, chosen.astype(int), labels), []
    deltas = 2 * (traits.mean_ranks.loc[1] - traits.mean_ranks.loc[0])
    for trait, delta in zip(deltas.dropna().index, deltas.dropna(), strict=True):
        name, level = traits.names[trait]
        if level is None:
            values = traits.frame[name]
            words = ("earlier", "later") if values.dtype.kind == "M" else ("lower", "higher")
            typical = (middle_text(values[side], "mean") for side in (chosen, ~chosen))
            found.append((name, abs(delta), words[int(delta > 0)] if delta else "alike", *typical))
        elif delta >= 0:
            shares = (f"{traits.means.at[side, trait]:.0%}" for side in (1, 0))
            found.append((name, delta, f"more often {quoted(level_text(level))}", *shares))
    frame = pd.DataFrame(found, columns=["column", "separation", "difference", "selected", "others"])
    frame = frame.round({"separation": 10}).sort_values("separation", ascending=False, kind="stable")
    return frame.drop_duplicates("column").set_index("column")


def in_words(table: pd.DataFrame) -> str:
    notable = table[table["separation"] >= TELLING].head(3)
    parts = [
        f"{quoted(name)} is {row['difference']} ({row['selected']} against {row['others']})"
        for name, row in notable.iterrows()
    ]
    return (
        f"Compared with the other rows, {'; '.join(parts)}." if parts else "No single column sets them apart."
    )
