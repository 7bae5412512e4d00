"""A decision tree as rules that hold for the table as it was read: its units, levels, dates and blanks."""

import calendar
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab.estimators.encoding import DATE_PARTS, ColumnEncoder
from mllab.estimators.logarithm import LogTarget
from mllab.tasks.feature_names import blocks, level_name, prepared_names
from mllab.tasks.supervised.interpretation import innermost

Bounds = dict[int, tuple[float, float]]  # by prepared column: low < value ≤ high
Condition = Callable[[Bounds], str]
ANYTHING = (-np.inf, np.inf)
MOST_LEVELS_LISTED = 8  # beyond this, a rule names the levels that it leaves out, if those are fewer
CALENDAR = {
    "month": dict(enumerate(calendar.month_name[1:], 1)),
    "weekday": dict(enumerate(calendar.day_name)),
}


def tree_rules(encoder: ColumnEncoder, pipeline: Pipeline, labels: list[Any], depth: int) -> pd.DataFrame:
    """One rule for each branch, cut off at `depth` questions."""
    nodes = tree_nodes(encoder, pipeline, labels, depth)
    return nodes.loc[~nodes.index.isin(nodes["parent"]), "if":].reset_index(drop=True)


def tree_nodes(encoder: ColumnEncoder, pipeline: Pipeline, labels: list[Any], depth: int) -> pd.DataFrame:
    """Each node down to `depth`, parents first: the `answer` that leads to it, and its whole rule."""
    model, conditions = innermost(pipeline[-1])[0], _conditions(encoder, pipeline[0])
    tree = (model if labels else model.regressor_).tree_
    values = tree.value[:, 0] if labels else model.transformer_.inverse_transform(tree.value[:, 0])
    if isinstance(pipeline[-1], LogTarget):
        values = pipeline[-1].restored(values)

    def walk(node: int, parent: int, bounds: Bounds, level: int) -> Iterator[dict[str, Any]]:
        rule = " and ".join(condition(bounds) for condition in dict.fromkeys(conditions[n] for n in bounds))
        said = {"then": values[node, 0]}
        if labels:
            said = {"then": labels[model.classes_[values[node].argmax()]], "share right": values[node].max()}
        yield {
            "node": node,
            "parent": parent,
            "depth": level,
            "leaf": tree.children_left[node] < 0,
            "answer": conditions[tree.feature[parent]](bounds) if level else "All rows",
            "if": rule or "always",
            **said,
            "rows": tree.n_node_samples[node],
        }
        if tree.children_left[node] >= 0 and level < depth:
            feature, cut = tree.feature[node], tree.threshold[node]
            low, high = bounds.get(feature, ANYTHING)
            yield from walk(tree.children_left[node], node, bounds | {feature: (low, cut)}, level + 1)
            yield from walk(tree.children_right[node], node, bounds | {feature: (cut, high)}, level + 1)

    return pd.DataFrame(walk(0, -1, {}, 0)).set_index("node")


def _conditions(encoder: ColumnEncoder, preparer: Any) -> dict[int, Condition]:
    """For each prepared column, what writes the bounds on it. Those made of one column share a writer."""
    names = prepared_names(encoder, preparer)
    found: dict[int, Condition] = {}
    for name, step, columns, place in blocks(encoder, preparer):
        positions = range(place.start, place.stop)
        if name == "levels":
            remaining = iter(positions)
            for column, codes in zip(columns, step.categories_, strict=True):
                levels = {next(remaining): level_name(encoder, column, code) for code in codes}
                found |= dict.fromkeys(levels, partial(_category, column, levels))
            continue
        scaled = isinstance(step, Pipeline)
        units = zip(step[-1].centre_, step[-1].step_, strict=True) if scaled else [(0, 1)] * len(positions)
        own = [
            _Number(names[position], position, *unit) for position, unit in zip(positions, units, strict=True)
        ]
        if name == "numbers":
            _mark_blanks_and_dates(own, encoder, step[0])
        found |= dict(zip(positions, own, strict=True))
    return found


def _mark_blanks_and_dates(own: list[_Number], encoder: ColumnEncoder, imputer: Any) -> None:
    for marker, gapped in enumerate(imputer.indicator_.features_, imputer.n_features_in_):
        own[gapped].blank = imputer.statistics_[gapped], own[marker]
        own[marker] = own[gapped]
    for position, (date, part) in enumerate(product(encoder.dates, DATE_PARTS), len(encoder.numbers)):
        number = own[position]
        number.part = part
        if part == "days":
            at_midnight = imputer.statistics_[position + DATE_PARTS.index("hour")] == 0
            number.name, number.whole_days = date, at_midnight and number.step >= 1 / 24


def _category(name: str, levels: dict[int, str], bounds: Bounds) -> str:
    ends = {level: bounds.get(position, ANYTHING) for position, level in levels.items()}
    allowed = [level for level, (low, _) in ends.items() if low > 0]
    allowed = allowed or [level for level, (_, high) in ends.items() if high > 1]
    if len(allowed) > max(MOST_LEVELS_LISTED, len(levels) / 2):
        return f"{name} is not {' nor '.join(level for level in ends if level not in allowed)}"
    return f"{name} is {' or '.join(allowed)}"


class _Number:
    """A prepared column that is `(value - centre) / step`."""

    def __init__(self, name: str, position: int, centre: float, step: float):
        self.name, self.position, self.centre, self.step = name, position, centre, step
        self.blank: tuple[float, _Number] | None = None  # its stand-in, and the column that marks it
        self.part, self.whole_days = "", False  # of a date

    def ends(self, bounds: Bounds) -> tuple[float, float]:
        low, high = bounds.get(self.position, ANYTHING)
        return self.centre + self.step * low, self.centre + self.step * high

    def __call__(self, bounds: Bounds) -> str:
        low, high = self.ends(bounds)
        if not self.blank:
            return self._between(low, high)
        stand_in, marker = self.blank
        above, below = marker.ends(bounds)
        if above > 0:
            return f"{self.name} is missing"
        if (low, high) == ANYTHING:
            return f"{self.name} is not missing"
        if below > 1 and low < stand_in <= high:
            return f"({self._between(low, high)} or missing)"
        return self._between(low, high)

    def _between(self, low: float, high: float) -> str:
        if self.part in CALENDAR:
            names = [name for number, name in CALENDAR[self.part].items() if low < number <= high]
            return f"{self.name} is {' or '.join(names) or 'missing'}"
        if np.isinf(low):
            return f"{self.name} ≤ {self._written(high)}"
        if np.isinf(high):
            return f"{self.name} > {self._written(low)}"
        return f"{self._written(low)} < {self.name} ≤ {self._written(high)}"

    def _written(self, cut: float) -> str:
        if self.whole_days:
            return str(np.datetime64(int(np.floor(cut + 1e-3)), "D"))
        if self.part == "days":
            return str(np.datetime64(int(np.floor(cut * 86_400 + 1e-3)), "s")).replace("T", " ")
        # As many digits as keep it between the values that it parts, which for a Unix time is all of them.
        slack = 1e-6 * (abs(cut - self.centre) + self.step)
        return next(text for n in range(6, 18) if abs(float(text := f"{cut:.{n}g}") - cut) <= slack)
