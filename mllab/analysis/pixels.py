"""Tables whose columns are the pixels of a picture."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mllab.core.errors import InputError
from mllab.tasks.matrix import image_shape, pixel_columns

if TYPE_CHECKING:
    from mllab.results.reduction import ReductionResults

PictureShape = tuple[int, int]  # height, width


def named_shape(results: ReductionResults) -> PictureShape | None:
    """The shape that the columns' names give, if any."""
    names = pixel_columns(number_columns(results))
    return image_shape(names) if set(names) & set(results.study.features) else None


def number_columns(results: ReductionResults) -> list[str]:
    """Those that could be pixels. A picture's blank corners are no features, but belong to it."""
    kinds = {name: dtype.kind for name, dtype in results.table.frame.dtypes.items()}
    return [str(name) for name, kind in kinds.items() if kind in "iuf" and name != results.study.target]


def pixels_of(results: ReductionResults, shape: PictureShape | None) -> tuple[list[str], PictureShape]:
    if not (shape := shape or named_shape(results)):
        raise InputError("The columns' names do not show a picture. Give its height and width.")
    numbers, used = number_columns(results), set(results.study.features)
    blank = {name for name in results.table.unusable if results.table.frame[name].nunique() <= 1}
    choices = [[name for name in numbers if name in kept] for kept in (used, used | blank)]
    for names in (pixel_columns(numbers), *choices, numbers):
        if min(shape) > 0 and len(names) == shape[0] * shape[1]:
            return names, shape
    raise InputError(
        f"{shape[0]} by {shape[1]} is {shape[0] * shape[1]:,} pixels, but there are {len(choices[1]):,} "
        "columns of numbers. Change the shape, or leave out the columns that are not pixels."
    )
