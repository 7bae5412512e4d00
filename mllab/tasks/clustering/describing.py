"""What sets each cluster apart, in the table's own columns and units."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.notes import FEWEST_TO_SUMMARISE
from mllab.core.table import Table
from mllab.core.wording import counted, figure, quoted
from mllab.tasks.clustering.gaps import NOISE

NOTABLE = 0.4  # standard deviations from the whole table's mean
MOST_TRAITS, MOST_LEVELS, MOST_SHOWN = 3, 12, 25


def cluster_name(number: int) -> str:
    return "Noise" if number == NOISE else f"Cluster {number}"


class Portraits:
    def __init__(self, table: Table, features: Sequence[str], clusters: np.ndarray) -> None:
        self._frame = table.frame[[name for name in features if table.kinds[name] != "text"]]
        self._measured = [
            name
            for name in self._frame
            if table.kinds[name] != "category" and self._frame[name].dtype.kind in "iufM"
        ]
        self._clusters = clusters
        self._sizes = (
            pd.Series(clusters).value_counts().sort_index(key=lambda n: n.where(n != NOISE, len(clusters)))
        )
        # A trait is a measured column, or one level of a category.
        self._traits: list[tuple[str, Any]] = [(name, None) for name in self._measured]
        for name in self._frame.columns.difference(self._measured, sort=False):
            counts = self._frame[name].value_counts().head(MOST_LEVELS)
            self._traits += [(name, level) for level in counts.index[counts >= FEWEST_TO_SUMMARISE]]
        values = pd.DataFrame(
            {n: self._as_numbers(*trait) for n, trait in enumerate(self._traits)}, range(len(clusters))
        )
        self._means, self._overall = values.groupby(clusters).mean(), values.mean()
        self._shifts = ((self._means - self._overall) / values.std(ddof=0)).fillna(0).loc[self._sizes.index]

    def _as_numbers(self, name: str, level: Any) -> np.ndarray:
        values = self._frame[name]
        if level is not None:
            return values.isin([level]).to_numpy(float)
        if values.dtype.kind == "M":
            values = (values - values.min()).dt.total_seconds()
        return values.to_numpy(float, na_value=np.nan)

    def sentences(self) -> list[str]:
        return [self._sentence(int(cluster), size) for cluster, size in self._sizes.items()]

    def _sentence(self, cluster: int, size: int) -> str:
        opening = f"{cluster_name(cluster)} ({counted(size, 'row')}, {size / len(self._clusters):.0%})"
        if cluster == NOISE:
            return f"{opening}: rows that belong to no cluster."
        shifts = self._shifts.loc[cluster]
        phrases: dict[str, str] = {}
        for trait in shifts.abs().sort_values(ascending=False, kind="stable").index:
            name, level = self._traits[trait]
            if len(phrases) == MOST_TRAITS or abs(shifts[trait]) < NOTABLE:
                break
            if level is None:
                phrases[name] = self._measure(name, cluster, shifts[trait] > 0)
            elif shifts[trait] > 0 and name not in phrases:
                own, overall = self._means.at[cluster, trait], self._overall[trait]
                shares = f"{own:.0%} of its rows, against {overall:.0%} overall"
                phrases[name] = f"{quoted(name)} is {quoted(level)} ({shares})"
        return f"{opening}: {'; '.join(phrases.values()) or 'near the average in every column'}."

    def _measure(self, name: str, cluster: int, above: bool) -> str:
        values = self._frame[name]
        own, whole = values[self._clusters == cluster], values
        how, middle = ("typically", "median") if own.median() != whole.median() else ("on average", "mean")
        if values.dtype.kind == "M":
            word, shown = (
                "late" if above else "early",
                [f"{part.agg(middle):%Y-%m-%d}" for part in (own, whole)],
            )
        else:
            word, shown = "high" if above else "low", [figure(part.agg(middle), 4) for part in (own, whole)]
            shown = [
                text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text for text in shown
            ]
        return f"{word} {quoted(name)} ({how} {shown[0]}, against {shown[1]} overall)"

    def table(self) -> pd.DataFrame:
        groups = self._frame.groupby(self._clusters)
        typical = groups[self._measured].median()
        for name in self._frame.columns.difference(self._measured, sort=False):
            typical[name] = groups[name].apply(lambda own: next(iter(own.mode()), None))
        table = typical.loc[self._sizes.index, list(self._frame.columns)].rename_axis("cluster")
        table.insert(0, "rows", self._sizes, allow_duplicates=True)
        return table

    def contrasts(self) -> pd.DataFrame:
        """Cluster, trait and shift in standard deviations, for the traits that differ most."""
        shifts = self._shifts[self._sizes >= FEWEST_TO_SUMMARISE].head(4 * MOST_SHOWN)
        shifts = shifts[shifts.abs().max().nlargest(MOST_SHOWN).index].rename(index=cluster_name)
        names = [name if level is None else f"{name} = {level}" for name, level in self._traits]
        frame = (
            shifts.rename_axis("cluster").reset_index().melt("cluster", var_name="trait", value_name="shift")
        )
        return frame.assign(trait=[names[trait] for trait in frame["trait"]])
