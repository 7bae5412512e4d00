"""Steps that add or change a column. Whatever one takes from the rows is frozen into it."""

import math

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.table import Step
from mllab.core.wording import listed, quoted
from mllab.steps.formulas import calculated, merged
from mllab.steps.lineage import sources_of
from mllab.steps.shaping import LONGEST_NAME, Shaping, check_rows, items, label, number

SIGNS = {"sum": " + ", "difference": " − ", "product": " × ", "ratio": " / "}
MOST_BINS, MOST_TERMS = 100, 1000


def arithmetic(shaping: Shaping, step: Step) -> Step:
    names = items(step, "columns", 2, MOST_TERMS if step["step"] in ("sum", "product") else 2)
    for name in names:
        shaping.values(name, "number")
    usual = SIGNS[step["step"]].join(names) if len(names) <= 3 else f"{step['step']} of {len(names)} columns"
    return _made(shaping, step, usual, columns=names)


def days(shaping: Shaping, step: Step) -> Step:
    start, end = names = items(step, "columns", 2, 2)
    for name in names:
        shaping.values(name, "date")
    return _made(shaping, step, f"days from {start} to {end}", columns=names)


def log(shaping: Shaping, step: Step) -> Step:
    """The natural logarithm; of one more than the value, if the column has noughts."""
    lowest = _present(shaping, step).min()
    plus = number(step.get("plus", 0 if lowest > 0 else 1))
    if "plus" not in step and lowest < 0:
        raise InputError(f"{quoted(step['column'])} has negative values, which have no logarithm.")
    usual = f"log({step['column']} + {plus:g})" if plus else f"log({step['column']})"
    return _made(shaping, step, usual, column=step["column"], plus=plus)


def bins(shaping: Shaping, step: Step) -> Step:
    """By the edges given, or else a count of bins that hold equally many rows or are equally wide."""
    if "edges" in step:
        shaping.values(step.get("column"), "number")
        edges = sorted({number(edge) for edge in items(step, "edges", 1, MOST_BINS - 1)})
    else:
        count, equal = step.get("count", 4), step.get("equal", "rows")
        if type(count) is not int or not 2 <= count <= MOST_BINS or equal not in ("rows", "width"):
            raise InputError(f"It needs a count from 2 to {MOST_BINS}, and “equal” as “rows” or “width”.")
        if not (edges := _edges(_present(shaping, step), count, equal)):
            raise InputError(f"{quoted(step['column'])} has too few different values for these bins.")
    edges = sorted({float(f"{edge:.15g}") for edge in edges})  # as their names have them
    return _made(shaping, step, f"{step['column']} (bins)", column=step["column"], edges=edges)


def order(shaping: Shaping, step: Step) -> Step:
    """Charts follow the order, and models get each level's place in it as a number."""
    values = shaping.values(step.get("column"), "category")
    names = shaping.levels(values, items(step, "levels", 2))
    places = {name: place for place, name in enumerate(names)}
    ordered = sorted(values.cat.categories, key=lambda level: places.get(str(level), len(places)))
    shaping.changed[step["column"]] = values.cat.reorder_categories(ordered)
    return _made(shaping, step, f"{step['column']} (rank)", column=step["column"], levels=names)


def merge(shaping: Shaping, step: Step) -> Step:
    values = shaping.values(step.get("column"), "category")
    name, names = step["column"], shaping.levels(values, items(step, "levels"))
    usual = " or ".join(names) if len(names) <= 3 and len(" or ".join(names)) <= LONGEST_NAME else "Other"
    into = label(usual if step.get("into") is None else step["into"], "The level's name")
    earlier = shaping.schema[name].get("merged", {})
    if into in earlier:
        raise InputError(f"{quoted(into)} was merged into another level. Choose another name.")
    if made := [
        other for other in shaping.changed if name in sources_of(shaping.schema, other, replayed=True)
    ]:
        raise InputError(f"{listed(made)} is made from these levels. Undo that, and merge them first.")
    now = {level: into for level in names if level != into}
    shaping.changed[name] = merged(values, now)
    whole = {old: now.get(new, new) for old, new in earlier.items()} | now
    shaping.schema[name] = shaping.schema[name] | {"merged": whole}
    return {"step": "merge", "column": name, "levels": names, "into": into}


def given_values(shaping: Shaping, step: Step) -> Step:
    """A number or None for every row. With `levels`, each number is a position among them."""
    cells = items(step, "values")
    check_rows(shaping, len(cells))
    if not set(map(type, cells)) <= {int, float, type(None)}:
        raise InputError("Its values must be numbers, or None for missing.")
    values = np.array(cells, float)
    if np.isinf(values).any():
        raise InputError("Its values must be finite.")
    # JSON and scripts cannot hold NaN.
    cells = [None if cell is None or math.isnan(cell) else cell for cell in cells]
    sources = items(step, "from", 0) if "from" in step else []
    for name in sources:
        shaping.values(name)
    made = {"step": "values", "name": shaping.name_for(step, "kept"), "from": sources}
    if "levels" not in step:
        shaping.add(values, made)
        return made | {"values": cells}
    levels = [label(level, "A level") for level in items(step, "levels")]
    if len(set(levels)) < len(levels) or not np.isin(values[~np.isnan(values)], range(len(levels))).all():
        raise InputError("Its levels must differ, and its values be positions among them, from 0.")
    shaping.add(pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(int), levels), made)
    return made | {"levels": levels, "values": cells}


def _made(shaping: Shaping, step: Step, usual: str, **settled: object) -> Step:
    made: Step = {"step": step["step"], **settled, "name": shaping.name_for(step, usual)}
    shaping.add(
        calculated(made, [shaping.values(name) for name in made.get("columns") or [made["column"]]]), made
    )
    return made


def _present(shaping: Shaping, step: Step) -> np.ndarray:
    values = shaping.values(step.get("column"), "number").to_numpy(float)[shaping.kept]
    if np.isnan(values).all():
        raise InputError(f"{quoted(step['column'])} is empty.")
    return values[~np.isnan(values)]


def _edges(values: np.ndarray, count: int, equal: str) -> list[float]:
    low, high, shares = values.min(), values.max(), np.arange(1, count) / count
    if equal == "rows":
        edges = np.quantile(values, shares, method="higher")
        # Where many rows share the lowest value, they are a bin of their own.
        edges = np.where(edges > low, edges, values[values > low].min(initial=high))
    else:
        edges = low * (1 - shares) + high * shares
    ends = np.unique([low, *edges, high])
    if len(ends) < 2:
        return []
    # Rounded to a hundredth of the narrowest bin or less, which reads well and hardly moves a row.
    places = 2 - math.floor(math.log10(np.diff(ends / 2).min()) + math.log10(2))
    return sorted({min(round(float(edge), places), float(high)) for edge in edges})
