"""Steps from what a result says of some rows. They fit that table under any other steps too."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.table import Step, Table
from mllab.steps.shaping import LONGEST_NAME


def leaving_out(table: Table, positions: Any, why: str = "chosen") -> Step:
    rows = table.row_numbers(positions).tolist()
    return {"step": "leave_out_rows", "rows": rows, "of": len((table.base or table).frame), "why": why}


def keeping(table: Table, name: str, positions: Any, values: Any, made_from: Sequence[str] = ()) -> Step:
    """A column with a label or a number at each position. `made_from` are the columns that decided them."""
    step: Step = {"step": "values", "name": name, "from": list(made_from)}
    given = pd.Series(values)
    if given.dtype.kind not in "iuf":
        labels = given.astype("category")
        step["levels"] = [str(level)[:LONGEST_NAME] for level in labels.cat.categories]
        given = labels.cat.codes.astype("Int64").where(labels.notna())
    cells = np.full(len((table.base or table).frame), None, object)
    cells[table.row_numbers(positions) - 1] = given.astype(object).where(given.notna(), None)
    return step | {"values": cells.tolist()}
