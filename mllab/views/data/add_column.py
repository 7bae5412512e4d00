"""A new column from others."""

import re
from collections.abc import Iterator

from mllab.core.blocks import Caveat, Grid, Text
from mllab.core.errors import InputError
from mllab.core.table import Step, Table
from mllab.steps import described, with_step
from mllab.steps.columns import MOST_BINS, MOST_TERMS
from mllab.steps.lineage import sources_of
from mllab.steps.wording import gaps_made
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice, several
from mllab.views.data.distribution import distribution_chart
from mllab.views.data.parts import SHAPE, adding, of_kind, optional
from mllab.views.view import Blocks, Chosen, View

# By step: its name, the kind of its sources, and their labels. None stands for any number of them.
FORMULAS: dict[str, tuple[str, str, tuple[str, ...] | None]] = {
    "sum": ("Sum", "number", None),
    "difference": ("Difference", "number", ("Take", "Minus")),
    "product": ("Product", "number", None),
    "ratio": ("Ratio", "number", ("Divide", "By")),
    "log": ("Logarithm", "number", ("Of",)),
    "bins": ("Bins", "number", ("Of",)),
    "days": ("Days between dates", "date", ("From", "To")),
}
CUTS = {"rows": "Equally many rows", "width": "Equally wide", "edges": "At my own edges"}
SHOWN = 9


def _formulas(table: Table) -> dict[str, str]:
    return {
        id: name
        for id, (name, kind, labels) in FORMULAS.items()
        if len(of_kind(table, kind)) >= (len(labels) if labels else 2)
    }


def _controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield choice("formula", "New column", _formulas(table))
    _, kind, labels = FORMULAS[chosen["formula"]]
    if labels is None:
        yield several(
            "columns", "Of", of_kind(table, kind), [], most=MOST_TERMS, placeholder="Two or more columns"
        )
    for name, label in zip(("first", "second"), labels or (), strict=False):
        yield optional(name, label, of_kind(table, kind), "Choose a column")
    if chosen["formula"] == "bins":
        yield choice("cut", "Cut", CUTS)
        if chosen["cut"] == "edges":
            yield Control("edges", "Edges, with spaces between", "text", "", placeholder="18 40 65")
        else:
            yield Control("count", "Bins", "number", 4, low=2, high=MOST_BINS)
    yield Control("name", "Name", "text", "", placeholder="Chosen for you")


def _step(chosen: Chosen) -> Step | None:
    names = chosen.get("columns", [chosen[name] for name in ("first", "second") if name in chosen])
    too_few = "columns" in chosen and len(names) < 2
    no_edges = "edges" in chosen and not chosen["edges"].strip()
    if None in names or too_few or no_edges:
        return None
    step = {"step": chosen["formula"], "name": chosen["name"].strip() or None}
    step |= {"columns": names} if len(names) > 1 else {"column": names[0]}
    if "edges" in chosen:
        return step | {"edges": _edges(chosen["edges"])}
    return step | {"count": chosen["count"], "equal": chosen["cut"]} if "count" in chosen else step


def _edges(text: str) -> list[float]:
    try:
        return [float(word) for word in re.split(r",?\s+|[;，；]\s*", text.strip())]
    except ValueError:
        raise InputError(
            "Write the edges as plain numbers with spaces between, such as 0.5 10 2500."
        ) from None


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    if not (step := _step(chosen)):
        yield Text(
            "Complete the choices to see the new column. New rows will get it too, by the same rule.",
            "caption",
        )
        return
    shaped = with_step(table, step)
    name = shaped.steps[-1]["name"]
    yield Text(described(shaped.steps[-1]))
    if gaps := gaps_made(shaped, name):
        yield Caveat(gaps)
    yield adding("add_column", step, "Add the column")
    yield plot(distribution_chart(shaped, name), per_line=2)
    sources = list(dict.fromkeys(sources_of(shaped.schema, name)))
    yield Grid(shaped.frame[[name, *sources]].head(SHOWN), "The first rows", exact=sources, per_line=2)


ADD_COLUMN = View("add_column", "Add a column", SHAPE, _blocks, _controls, _formulas)
