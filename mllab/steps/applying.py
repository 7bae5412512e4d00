"""A table and a list of steps to the shaped table."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.table import Step, Table, why_unusable
from mllab.core.trial import fingerprint
from mllab.core.wording import listed
from mllab.steps import columns, rows
from mllab.steps.shaping import Shaping
from mllab.steps.wording import notes_on

MOST_STEPS = 100  # it bounds the work that a link can ask for
# By id: what takes the step, and the keys that it may have.
STEPS: dict[str, tuple[Callable[[Shaping, Step], Step], str]] = {
    "keep": (rows.by_condition, "column test value gone"),
    "leave_out": (rows.by_condition, "column test value gone"),
    "leave_out_rows": (rows.by_number, "rows of why"),
    **dict.fromkeys(columns.SIGNS, (columns.arithmetic, "columns name")),
    "log": (columns.log, "column plus name"),
    "bins": (columns.bins, "column edges count equal name"),
    "days": (columns.days, "columns name"),
    "order": (columns.order, "column levels name"),
    "merge": (columns.merge, "column levels into"),
    "values": (columns.given_values, "values levels from name"),
    "gone": (rows.already_gone, "gone why"),
}


class StepError(InputError):
    def __init__(self, number: int, reason: str) -> None:
        super().__init__(f"Step {number} cannot be taken. {reason}")
        self.number, self.reason = number, reason


def with_steps(table: Table, steps: Any) -> Table:
    """The table as it was read, after these steps in place of any that it had. No file is read."""
    base = table.base or table
    if not isinstance(steps, list | tuple) or len(steps) > MOST_STEPS:
        raise InputError(
            f'Steps are a list of at most {MOST_STEPS}, such as [{{"step": "log", "column": "price"}}].'
        )
    if not steps:
        return base
    shaping, taken, left_out = Shaping(base), [], []
    for number, step in enumerate(steps, 1):
        before = int(shaping.kept.sum())
        try:
            taken.append(_take(shaping, step))
        except (InputError, OverflowError) as error:
            raise StepError(number, str(error)) from error
        left_out.append(before - int(shaping.kept.sum()) or taken[-1].get("gone", 0))
    frame = base.frame.copy(deep=False)
    for name, values in shaping.changed.items():
        if name in frame:
            frame[name] = values.array
    added = {name: values.array for name, values in shaping.changed.items() if name not in base.kinds}
    frame = pd.concat([frame, pd.DataFrame(added, frame.index)], axis=1)
    kept = None if shaping.kept.all() else np.flatnonzero(shaping.kept)
    shaped = replace(base, frame=frame, kinds=shaping.kinds, schema=shaping.schema)
    shaped = _narrowed(shaped, kept, shaping.changed if kept is None else shaping.kinds)
    shaped = replace(
        shaped, digest=fingerprint(base.digest, taken), base=base, steps=taken, kept=kept, left_out=left_out
    )
    return replace(shaped, notes=[*base.notes, *notes_on(shaped), *shaping.notes])


def with_step(table: Table, step: Step) -> Table:
    try:
        return with_steps(table, [*table.steps, step])
    except StepError as error:
        raise InputError(error.reason) from error


def without_rows_left_out(table: Table) -> tuple[Table, list[Step]]:
    """A table as read and steps that give the same table, but hold nothing of the rows that were left out."""
    if table.base is None or table.kept is None:
        return table.base or table, table.steps
    steps, named = [], set()
    for step, count in zip(table.steps, table.left_out, strict=True):
        if step["step"] in ("keep", "leave_out"):
            step = step | {"gone": count}
        elif step["step"] == "leave_out_rows":
            step = {"step": "gone", "gone": count, "why": step["why"]}
        elif step["step"] == "values":
            step = step | {"values": [step["values"][row] for row in table.kept]}
        elif "levels" in step:
            named |= {(step["column"], level) for level in step["levels"]}
        steps.append(step)
    return _narrowed(table.base, table.kept, table.base.kinds, named), steps


def _take(shaping: Shaping, step: Any) -> Step:
    if not isinstance(step, Mapping) or step.get("step") not in list(STEPS):
        raise InputError(f"It needs “step”, one of {listed([id for id in STEPS if id != 'gone'], 20)}.")
    take, keys = STEPS[step["step"]]
    if unknown := [key for key in step if key not in ("step", *keys.split())]:
        raise InputError(f"It takes {listed(keys.removesuffix('gone').split())}, and not {listed(unknown)}.")
    settled = take(shaping, dict(step))
    if not shaping.kept.any():
        raise InputError("It would leave no rows.")
    return settled


def _narrowed(
    table: Table, kept: np.ndarray | None, changed: Collection[str], named: Collection[Sequence[str]] = ()
) -> Table:
    """The kept rows, with what is known of the changed columns made true of them. Named levels stay."""
    frame = table.frame if kept is None else table.frame.iloc[kept]
    schema = dict(table.schema)
    unusable = {name: why for name, why in table.unusable.items() if name not in changed}
    for name in changed:
        values = frame[name]
        about = schema[name] = {key: value for key, value in schema[name].items() if key != "range"}
        if table.kinds[name] == "category":
            levels = values.cat.categories
            counts = np.bincount(values.cat.codes.to_numpy(int) + 1, minlength=len(levels) + 1)[1:]
            if not counts.all():
                levels = levels[(counts > 0) | [(name, str(level)) in named for level in levels]]
                frame[name] = values = values.cat.set_categories(levels)
            about["levels"] = levels.tolist()
            if about.get("erased_level") not in about["levels"]:
                about.pop("erased_level", None)
        cells = values.array if table.kinds[name] != "number" else values.to_numpy()
        if table.kinds[name] == "number" and not np.isnan(low := np.fmin.reduce(cells)):
            about["range"] = [float(low), float(np.fmax.reduce(cells))]
        if reason := why_unusable(cells, table.kinds[name]):
            unusable[name] = reason
    return replace(table, frame=frame, schema=schema, unusable=unusable)
