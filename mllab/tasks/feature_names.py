"""Names, in the user's own words, for the columns that a fitted preparer makes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline

from mllab.estimators.encoding import ColumnEncoder


def blocks(encoder: ColumnEncoder, preparer: Any) -> Iterator[tuple[str, Any, list[str], slice]]:
    """Each fitted part of a preparer: its name, itself, the columns it takes and where its output goes."""
    names = np.array(encoder.get_feature_names_out(), dtype=object)
    for name, step, columns in preparer.transformers_:
        if name != "remainder":
            yield name, step, list(names[columns]), preparer.output_indices_[name]


def level_name(encoder: ColumnEncoder, column: str, code: float) -> str:
    return encoder.levels[column][int(code)] if code >= 0 else "(missing)"


def prepared_names(encoder: ColumnEncoder, preparer: Any, joiner: str = " = ") -> list[str]:
    """A name for each column that the model sees. `joiner` stands between a category and its level."""
    names: list[str] = []
    for name, step, columns, _ in blocks(encoder, preparer):
        first = step[0] if isinstance(step, Pipeline) else step
        if name == "numbers":
            gapped = first.indicator_.features_ if first.indicator_ else []
            names += [*columns, *(f"{columns[n]} is missing" for n in gapped)]
        elif hasattr(first, "infrequent_categories_"):
            for column, codes, rare in zip(
                columns, first.categories_, first.infrequent_categories_, strict=True
            ):
                levels = [level_name(encoder, column, c) for c in codes if rare is None or c not in rare]
                if rare is not None:
                    levels.append("(other)")
                names += [f"{column}{joiner}{level}" for level in levels]
        elif name == "many_levels":
            names += [
                f"{made} (average target of its level)" for made in first.get_feature_names_out(columns)
            ]
        else:
            names += list(first.get_feature_names_out(columns))
    return names
