"""Columns that give the target away, and the comparison without them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mllab.core.blocks import Caveat
from mllab.core.notes import Remedy
from mllab.views.common.answer import rerun
from mllab.views.controls import Control, several
from mllab.views.view import HEADLINE, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

ADVICE = "If that would not be known when you need a prediction, these scores are too good to be true."


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    if len(results.leaks) > 1:
        yield several("dropped", "Suspected leaks to leave out", results.leaks, results.leaks, below=True)


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    dropped, button = chosen.get("dropped", results.leaks), None
    if dropped and (rest := [name for name in results.study.features if name not in dropped]):
        button = rerun(results, Remedy("Rerun without the suspected leaks", {"features": rest}))
    notes = [note for note in results.notes if note.kind == "leak"]
    yield from (Caveat(note, reveals_rows=True) for note in notes if note.reveals_rows)
    yield Caveat(" ".join([*(note for note in notes if not note.reveals_rows), ADVICE]), button)


LEAKS = View(
    "leaks",
    "Suspected leaks",
    HEADLINE,
    _blocks,
    _controls,
    lambda results: results.leaks,
    reveals_rows=False,
    in_report=True,
)
