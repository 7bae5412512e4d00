"""One view, asked for from Python or the command. What a link would quietly drop is refused here."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from mllab.core.blocks import Block, Grid, Plot, Text
from mllab.core.errors import InputError
from mllab.export.chart_table import chart_table
from mllab.export.html import for_notebook
from mllab.export.text import as_text
from mllab.views.controls import Control
from mllab.views.state import Upload
from mllab.views.view import EXPORTS, Chosen, View, applicable

if TYPE_CHECKING:
    from mllab.results.base import Results

MOST_OFFERED = 20  # of a control's options, in a message


@dataclass(frozen=True, eq=False, repr=False)
class DrawnView:
    """A view of the app. It displays in a notebook, and prints as text with the numbers of its charts."""

    title: str
    controls: Chosen  # each control's value
    blocks: list[Block]

    @property
    def tables(self) -> list[pd.DataFrame]:
        """Its tables, and the numbers behind its charts."""
        shown = (chart_table(block.spec) if isinstance(block, Plot) else block for block in self.blocks)
        return [block.frame for block in shown if isinstance(block, Grid)]

    def __repr__(self) -> str:
        return as_text([Text(self.title, "heading"), *self.blocks])

    def _repr_html_(self) -> str:
        return for_notebook([Text(self.title, "heading"), *self.blocks])


def offered(results: Results[Any]) -> dict[str, View[Any]]:
    return {view.id: view for view in applicable(results) if view.group != EXPORTS}


def view_named(results: Results[Any], id: str) -> View[Any]:
    if id in (views := offered(results)):
        return views[id]
    known = any(view.id == id and view.group != EXPORTS for view in results.views)
    why = f"The view {id!r} does not apply to this comparison" if known else f"There is no view {id!r}"
    raise InputError(f"{why}. Choose from: {', '.join(views)}.")


def drawn_view(results: Results[Any], id: str, given: Mapping[str, Any]) -> DrawnView:
    view, left = view_named(results, id), dict(given)
    while True:  # one control at a time, since each decides what the next can be
        results = results.viewed(results.state)
        controls, chosen = view.resolve(results, results.state)
        if not left:
            return DrawnView(view.title, chosen, list(view.blocks(results, chosen)))
        if control := next((one for one in controls if one.name in left), None):
            view.set(results.state, control, _checked(control, left.pop(control.name)))
        elif "model" in left:  # every view follows the chosen model, with or without a control for it
            results.state.model = results.entry(left.pop("model")).id
        else:
            names = ", ".join(chosen) or "none"
            raise InputError(f"The view {id!r} has no control {next(iter(left))!r}. It has: {names}.")


def _checked(control: Control, value: Any) -> Any:
    if control.kind == "file":
        return Upload(Path(value).name, Path(value).read_bytes())
    if control.kind == "text" and isinstance(value, int | float):  # such as an id on the command line
        return str(value)
    if control.options or control.kind == "several":
        options = {str(option): option for option in control.options}
        many = control.kind == "several" and pd.api.types.is_list_like(value)
        picked = [options.get(str(one), one) for one in (value if many else [value])]
        value = picked if control.kind == "several" else picked[0]
        allowed = f"Choose from: {', '.join(list(options)[:MOST_OFFERED])}"
        if control.most:
            allowed += f" (at most {control.most})"
    elif control.low is not None and control.high is not None:
        allowed = f"Give a {'whole ' if control.whole else ''}number from {control.low:g} to {control.high:g}"
    else:
        kinds = {"toggle": "True or False", "selection": "a dict", "text": "text"}
        allowed = f"Give {kinds.get(control.kind, 'a number')}"
    if control.accepted(value) != value:
        raise InputError(f"{control.name} cannot be {value!r}. {allowed}.")
    return value
