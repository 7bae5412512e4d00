"""What sets each group of rows apart, in the table's own columns and units."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtr

from mllab.analysis.contrast import TELLING, Traits, level_text, middle_text
from mllab.core.notes import FEWEST_TO_SUMMARISE
from mllab.core.table import Table
from mllab.core.wording import counted, quoted
from mllab.tasks.clustering.gaps import NOISE

NOTABLE = 0.4  # standard deviations from the whole table's mean: between Cohen's small and medium effect
REDUNDANT = 0.8  # a trait that correlates so with one already named would only repeat it
MOST_TRAITS, MOST_SHOWN = 3, 25


def cluster_name(number: int) -> str:
    return "Noise" if number == NOISE else f"Cluster {number}"


class Portraits:
    """`groups` has a number for each of the table's `rows`."""

    def __init__(
        self,
        table: Table,
        columns: Sequence[str],
        rows: np.ndarray,
        groups: np.ndarray,
        name: Callable[[int], str] = cluster_name,
        labels: str | None = None,
    ) -> None:
        self._traits = traits = Traits(table, columns, rows, groups, labels)
        self._groups, self._name = groups, name
        self._sizes = (
            pd.Series(groups).value_counts().sort_index(key=lambda n: n.where(n != NOISE, len(groups)))
        )
        # Noise is left out of the whole, or one wild row would make every other difference look slight.
        weights = traits.means.notna().mul(self._sizes.drop(NOISE, errors="ignore"), axis=0)
        self._overall = (traits.means * weights).sum() / weights.sum()
        gaps = traits.means - self._overall
        spread = (((traits.variances + gaps**2) * weights).sum() / weights.sum()) ** 0.5
        self._shifts = (gaps / spread.where(spread > 0)).fillna(0).loc[self._sizes.index]

    def _defining(self, group: int, most: int) -> list[int]:
        """First the trait that tells the group from most others; then each that tells it from yet others."""
        traits, others = self._traits, self._sizes.drop([group, NOISE], errors="ignore")
        if others.empty or not traits.names:
            return []
        gaps = (traits.mean_ranks.loc[group] - traits.mean_ranks.loc[others.index]).abs()
        variances = traits.rank_variances.loc[group] + traits.rank_variances.loc[others.index]
        spread = np.sqrt(variances).clip(1e-9)
        shares = (traits.means.loc[group] - traits.means.loc[others.index]).clip(0)
        # Cliff's delta from each other group. A level counts only where this group has more of it.
        deltas = np.nan_to_num(np.where(traits.is_level, shares, 2 * ndtr(gaps / spread) - 1))
        weights, told = (others / others.sum()).to_numpy(), np.zeros((len(others), 1))
        strength = weights @ deltas
        found: list[int] = []
        left = strength >= TELLING
        while left.any() and len(found) < most:
            gain = weights @ (deltas - told).clip(0) + strength / 4  # the strongest, once all are told apart
            found.append(trait := int(np.where(left, gain, -1).argmax()))
            told = np.maximum(told, deltas[:, [trait]])
            left &= np.array([name != traits.names[trait][0] for name, _ in traits.names])
            left &= np.abs(traits.correlations(trait)) <= REDUNDANT
        return found

    def _label(self, trait: int) -> str:
        name, level = self._traits.names[trait]
        return name if level is None else f"{name} = {level_text(level)}"

    def _word(self, group: int, trait: int) -> str:
        shift, name = self._shifts.at[group, trait], self._traits.names[trait][0]
        if abs(shift) < NOTABLE:
            return "middling"
        below, above = ("early", "late") if self._traits.frame[name].dtype.kind == "M" else ("low", "high")
        return above if shift > 0 else below

    def headline(self, group: int, most: int = 2, joiner: str = ", ") -> str:
        """A few words for the group, such as "high income, low spending"; none if nothing sets it apart."""
        parts = []
        for trait in self._defining(group, most):
            name, level = self._traits.names[trait]
            parts.append(f"{self._word(group, trait)} {name}" if level is None else self._label(trait))
        return joiner.join(parts)

    def sentences(self) -> list[str]:
        """A figure for the whole table is given once, where its trait first comes up."""
        sentences, introduced = [], set()
        for group, size in zip(self._sizes.index, self._sizes, strict=True):
            opening = f"{self._name(group)} ({counted(size, 'row')}, {size / len(self._groups):.0%})"
            if group == NOISE:
                sentences.append(f"{opening}: rows that belong to no cluster.")
                continue
            traits = self._defining(group, MOST_TRAITS)
            phrases = [self._phrase(group, trait, trait not in introduced) for trait in traits]
            introduced.update(traits)
            sentences.append(f"{opening}: {'; '.join(phrases) or 'no single column sets it apart'}.")
        return sentences

    def _phrase(self, group: int, trait: int, with_overall: bool) -> str:
        name, level = self._traits.names[trait]
        if level is not None:
            what = f"{quoted(name)} is {quoted(level_text(level))}"
            own = f"{self._traits.means.at[group, trait]:.0%} of its rows"
            overall = f"{self._overall[trait]:.0%}"
        else:
            whole = self._traits.frame[name]
            part, word = whole[self._groups == group], self._word(group, trait)
            typical = part.median() != whole.median() or word == "middling"
            how, middle = ("typically", "median") if typical else ("on average", "mean")
            what, own = f"{word} {quoted(name)}", f"{how} {middle_text(part, middle)}"
            overall = middle_text(whole, middle)
        return f"{what} ({own}, against {overall} overall)" if with_overall else f"{what} ({own})"

    def table(self) -> pd.DataFrame:
        groups = self._traits.frame.groupby(self._groups)
        typical = groups[self._traits.measured].median()
        for name in self._traits.frame.columns.difference(self._traits.measured, sort=False):
            typical[name] = groups[name].apply(lambda own: next(iter(own.mode()), None))
        table = typical.loc[self._sizes.index, list(self._traits.frame.columns)].rename_axis("cluster")
        table.insert(0, "rows", self._sizes, allow_duplicates=True)
        return table

    def contrasts(self) -> pd.DataFrame:
        """Cluster, trait and shift in standard deviations, for the traits that differ most."""
        shifts = self._shifts[self._sizes >= FEWEST_TO_SUMMARISE].head(4 * MOST_SHOWN)
        shifts = shifts[shifts.abs().max().nlargest(MOST_SHOWN).index].rename(index=self._name)
        frame = (
            shifts.rename_axis("cluster").reset_index().melt("cluster", var_name="trait", value_name="shift")
        )
        return frame.assign(trait=[self._label(trait) for trait in frame["trait"]])
