"""Tables whose columns are pixels: their rows and components as pictures."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mllab.api.components import ComponentResults
from mllab.charts.images import image_grid
from mllab.charts.style import Chart
from mllab.core.errors import InputError
from mllab.tasks.matrix import image_shape, pixel_columns, sample_rows

Shape = tuple[int, int]  # height, width
MOST_PICTURES = 24


class PictureResults(ComponentResults):
    """`shape` can be left out where the columns' names give it."""

    @property
    def image_shape(self) -> Shape | None:
        names = pixel_columns(self.number_columns)
        return image_shape(names) if set(names) & set(self.study.features) else None

    @property
    def number_columns(self) -> list[str]:
        """Those that could be pixels. A picture's blank corners are no features, but belong to it."""
        kinds = {name: dtype.kind for name, dtype in self.table.frame.dtypes.items()}
        return [str(name) for name, kind in kinds.items() if kind in "iuf" and name != self.study.target]

    def pictures_chart(
        self, rows: Sequence[int] | None = None, shape: Shape | None = None, columns: int = 12
    ) -> Chart:
        """`rows` are positions in the table; by default a seeded sample."""
        (names, shape), shown = self._pixels(shape), self._shown(rows, MOST_PICTURES)
        pixels = self.table.frame[names].iloc[shown].to_numpy(float, na_value=np.nan)
        captions = [f"Row {row + 1:,}" for row in shown]
        return image_grid(pixels, shape, "Rows as pictures", captions=captions, columns=columns)

    def component_pictures_chart(self, shape: Shape | None = None, columns: int = 12) -> Chart:
        names, shape = self._pixels(shape)
        weights = self.loadings.iloc[: len(self.problem.encoder.numbers), :MOST_PICTURES].reindex(names)
        captions = [f"PC{n} {share:.0%}" for n, share in self.variance["share"].head(MOST_PICTURES).items()]
        subtitle = "Each adds ink where it is red and removes it where it is blue."
        return image_grid(
            weights.T.to_numpy(), shape, "Components as pictures", subtitle, captions, columns, True
        )

    def denoised_pictures_chart(
        self,
        count: int | None = None,
        share: float | None = None,
        shape: Shape | None = None,
        columns: int = 12,
    ) -> Chart:
        (names, shape), shown = self._pixels(shape), self._shown(None, columns)
        pair: list[pd.DataFrame] = [self.table.frame, self.denoised(count, share)]
        pixels = np.vstack([frame[names].iloc[shown].to_numpy(float, na_value=np.nan) for frame in pair])
        low, high = np.nanquantile(pixels[len(shown) :], [0.05, 0.99])
        subtitle = f"Below, rebuilt from {self.component_count(count, share)} of the components."
        captions = [f"Row {row + 1:,}" for row in shown] + ["Denoised"] * len(shown)
        return image_grid(
            pixels,
            shape,
            "Before and after denoising",
            subtitle,
            captions,
            len(shown),
            limits=(max(low, np.nanmin(pixels[: len(shown)])), high),
        )

    def _shown(self, rows: Sequence[int] | None, most: int) -> np.ndarray:
        among = self.problem.rows if rows is None else np.asarray(rows, dtype=int)
        if not len(among) or not np.isin(among, self.problem.rows).all():
            raise InputError(f"Give the positions of some rows, from 0 to {len(self.problem.rows) - 1:,}.")
        return among[sample_rows(len(among), most, self.study.seed)]

    def _pixels(self, shape: Shape | None) -> tuple[list[str], Shape]:
        if not (shape := shape or self.image_shape):
            raise InputError("The columns' names do not show a picture. Give its height and width.")
        numbers, used = self.number_columns, set(self.study.features)
        blank = {name for name in self.table.unusable if self.table.frame[name].nunique() <= 1}
        choices = [[name for name in numbers if name in kept] for kept in (used, used | blank)]
        for names in (pixel_columns(numbers), *choices, numbers):
            if min(shape) > 0 and len(names) == shape[0] * shape[1]:
                return names, shape
        raise InputError(
            f"{shape[0]} by {shape[1]} is {shape[0] * shape[1]:,} pixels, but there are {len(choices[1]):,} "
            "columns of numbers. Change the shape, or leave out the columns that are not pixels."
        )
