"""The answer, and whatever changes how far it can be trusted."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mllab.core.blocks import Button, Caveat, Text
from mllab.core.notes import Note, Remedy
from mllab.views.view import HEADLINE, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.base import Results


def _blocks(results: Results[Any], chosen: Chosen) -> Blocks:
    yield Text(results.answer, "answer")
    yield from (with_remedy(results, note) for note in results.notes if heads_the_page(results, note))


def heads_the_page(results: Results[Any], note: Note) -> bool:
    """Caveats about other models than the chosen one stand under the leaderboard instead."""
    return note.kind == "caveat" and (not note.models or results.entry().id in note.models)


def with_remedy(results: Results[Any], note: Note) -> Caveat:
    return Caveat(note, rerun(results, note.remedy) if note.remedy else None, reveals_rows=note.reveals_rows)


def rerun(results: Results[Any], remedy: Remedy) -> Button:
    return Button(remedy.label, lambda page: page.revise(results, **remedy.choices))


ANSWER = View("answer", "The answer", HEADLINE, _blocks, reveals_rows=False, in_report=True)
