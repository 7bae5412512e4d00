"""One row, picked or typed: its prediction, the reasons for it, and the known rows most like it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mllab.analysis.contributions import contributions
from mllab.analysis.rows import cell_text, feature_weights, find_row, row_name, rows_like, typical_row
from mllab.core.blocks import Button, Caveat, Grid, Text
from mllab.core.errors import InputError
from mllab.core.wording import counted, figure, listed, percentage, quoted
from mllab.export.predictions import own_and_answers
from mllab.steps import inputs
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, choice, one_model, several
from mllab.views.state import ViewState
from mllab.views.supervised.waterfall import waterfall, waterfall_chart, what_if_chart
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

FIRST_FIELDS, MOST_OPTIONS = 7, 500
ROW, CELL = "predict_row.row", "predict_row.cell."  # keys of the state
Cells = dict[str, Any]


def _undo_changes(state: ViewState) -> None:
    for key in [key for key in state.private if key.startswith(CELL)]:
        del state.private[key]


def _pick_row(state: ViewState, text: str) -> None:
    _undo_changes(state)
    state.private[ROW] = text


def _start(results: SupervisedResults, text: str) -> tuple[int | None, Cells]:
    """The picked row's position and its cells, as fields hold them; with no text, a typical row's."""
    position = find_row(results.table, text) if text.strip() else None
    row = typical_row(results) if position is None else results.table.frame.iloc[position]
    cells: Cells = {}
    for name in inputs(results.table.schema, results.features):
        if pd.isna(row[name]):
            cells[name] = None
        elif results.table.frame[name].dtype.kind in "iuf":
            cells[name] = float(row[name])
        elif results.table.kinds[name] == "date":
            cells[name] = str(row[name]).removesuffix(" 00:00:00")
        else:
            cells[name] = str(row[name])
    return position, cells


def _field(results: SupervisedResults, name: str, cell: Any) -> Control:
    shared: dict[str, Any] = {"name": f"cell.{name}", "label": quoted(name), "private": True}
    values = results.table.frame[name]
    if results.table.kinds[name] == "category" and len(levels := values.cat.categories) <= MOST_OPTIONS:
        options: dict[str | None, str] = {str(level): str(level) for level in levels}
        return choice(options=options | {None: "(missing)"}, default=cell, **shared)
    if values.dtype.kind in "iuf":
        whole = values.head(1000).dropna().mod(1).eq(0).all()
        return Control(
            kind="number", default=cell, step=1 if whole else None, placeholder="Missing", **shared
        )
    return Control(kind="text", default=cell or "", placeholder="Missing", **shared)


def _sources(results: SupervisedResults, features: Iterable[str]) -> list[str]:
    """In the same order, the columns that a person gives: a column that a step made follows from them."""
    schema = results.table.schema
    made = (
        inputs(schema, [name]) if "made" in schema[name] else [name] for name in features if name in schema
    )
    return list(dict.fromkeys(source for sources in made for source in sources))


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    yield Control(
        "row",
        "Row id, name or number",
        "text",
        str(results.state.private.get(ROW, "")),
        help="Start from a row of the table. Left empty, every column starts at its usual value.",
        placeholder="A typical row",
        private=True,
        write=_pick_row,
    )
    try:
        cells = _start(results, chosen["row"])[1]
    except InputError:  # the view says so
        return
    names = _sources(results, feature_weights(results).index)
    count = FIRST_FIELDS if len(names) > FIRST_FIELDS + 1 else len(names)  # a menu of one saves no room
    first, rest = names[:count], names[count:]
    for name in first:
        yield _field(results, name, cells[name])
    if rest:
        more = f"Any of the {len(rest):,} that matter less"
        yield several("more", "Other columns to change", rest, [], placeholder=more, private=True)
        changed = [name for name in rest if CELL + name in results.state.private]
        for name in dict.fromkeys([*chosen["more"], *changed]):
            yield _field(results, name, cells[name])


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    position, start = _start(results, chosen["row"])
    cells = {name: chosen.get(f"cell.{name}", cell) for name, cell in start.items()}
    cells = {name: None if cell == "" else cell for name, cell in cells.items()}
    changed = [name for name in cells if cells[name] != start[name]]
    predictor = results.predictor()
    rows = predictor.read([cells, start])
    row, answers = rows.frame.iloc[[0]], own_and_answers(predictor.annotate([cells, start])[0])[1]
    for name in changed:
        if cells[name] is not None and pd.isna(row[name].iloc[0]):
            kind = results.table.kinds[name]
            yield Caveat(f"{quoted(cells[name])} is no {kind}, so {quoted(name)} counts as missing.")
    said = _prediction(results, answers.iloc[0])
    if changed:
        said += " " + _movement(results, answers, changed)
    yield Text(said, "success")
    if warning := answers.iloc[0, -1]:
        yield Caveat(f"Take care: {quoted(_briefly(warning))}.")

    why = contributions(results, row)
    which = "a typical row" if position is None else row_name(results.table, position)
    subtitle = f"{results.name()}, {which}{' as changed' if changed else ''}"
    curved = [name for name in _sources(results, why.index) if results.table.kinds[name] != "text"]
    curved = [name for name in curved if results.table.frame[name].notna().any()]
    yield plot(waterfall(results, why, subtitle), per_line=2 if curved else 1)
    if curved:
        along = next((name for name in curved if name in changed), curved[0])
        yield plot(what_if_chart(results, row, along, why), per_line=2)
    yield Text(_provenance(results, position, sum(f"cell.{name}" not in chosen for name in cells)), "caption")
    if changed:
        yield Button("Undo my changes", lambda page: _undo_changes(page.state))
    yield csv_download("Download the contributions", why.reset_index, "contributions")
    alike = rows_like(results, row, position)
    yield Grid(alike, "The most similar known rows", list(alike.columns[1:2]), list(results.table.kinds))


def _explained(results: SupervisedResults, predicted: Any) -> Any:
    """The class whose probability the sentence and the charts are all about."""
    code = results.problem.positive(results.study.positive)
    return predicted if code is None else results.problem.labels[code]


def _prediction(results: SupervisedResults, answer: pd.Series) -> str:
    prediction, *details, _ = answer
    if labels := results.problem.labels:
        label = _explained(results, prediction)
        said = f"{quoted(results.target)} is {quoted(prediction)}"
        chance = percentage(details[labels.index(label)])
        if threshold := results.thresholds.get(results.entry().id):
            said += f" (the threshold for {quoted(threshold.label)} is {threshold.percent})"
        if label == prediction:
            return f"{said}, with a probability of {chance}."
        return f"{said}: the probability of {quoted(label)} is {chance}."
    said = f"{quoted(results.target)} is about {figure(prediction, 4)}."
    if details:
        said += f" Nine times in ten it lies between {figure(details[0], 4)} and {figure(details[1], 4)}."
    return said


def _movement(results: SupervisedResults, answers: pd.DataFrame, changed: list[str]) -> str:
    if labels := results.problem.labels:
        before = percentage(answers.iloc[1, 1 + labels.index(_explained(results, answers.iloc[0, 0]))])
        return f"Before you changed {listed(changed, 3)}, that probability was {before}."
    now, before = answers.iloc[:, 0]
    if now == before:
        return f"Changing {listed(changed, 3)} has not moved it."
    moved = f"{'raised' if now > before else 'lowered'} it by {figure(abs(now - before))}"
    return f"Changing {listed(changed, 3)} has {moved}, from {figure(before, 4)}."


def _briefly(warning: str, most: int = 4) -> str:
    parts = warning.split("; ")
    return "; ".join(parts[:most] + ([f"and {len(parts) - most:,} more"] if len(parts) > most else []))


def _provenance(results: SupervisedResults, position: int | None, hidden: int) -> str:
    said = ["Contributions say what the model does, not what would happen if you changed the real thing."]
    if position is None and hidden:
        said.insert(0, f"Left at the usual value: {counted(hidden, 'other column')}.")
    if position is not None and position in results.problem.rows:
        cell = results.table.frame[results.target].iloc[position]
        actual = cell_text(cell) if results.problem.labels else f"{cell:,.10g}"
        seen = f"In the table, this row's {quoted(results.target)} is {quoted(actual)}, which the model saw."
        for place in np.flatnonzero(results.tested_rows == position):
            seen += f" Without seeing it, it said {_held_out(results, int(place))}."
        said.insert(0, seen)
    return " ".join(said)


def _held_out(results: SupervisedResults, place: int) -> str:
    if not results.problem.labels:
        return figure(results.output()[place], 4)
    code = results.decided()[place]
    return f"{quoted(results.problem.labels[code])}, at {percentage(results.output()[place, code])}"


PREDICT_ROW = View(
    "predict_row", "Explain one row", "Predict", _blocks, _controls, charts={"waterfall": waterfall_chart}
)
