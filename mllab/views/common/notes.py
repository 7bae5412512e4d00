"""What was left out, and how the rest was read and scored."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mllab.core.blocks import Bullets, Text
from mllab.views.common.answer import rerun
from mllab.views.view import FOOT, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.base import Results

HEADINGS = {"left_out": "Left out", "method": "How it was scored", "reading": "How the file was read"}


def _blocks(results: Results[Any], chosen: Chosen) -> Blocks:
    for kind, heading in HEADINGS.items():
        notes = [note for note in results.notes if note.kind == kind]
        if notes:
            yield Text(heading, "heading", reveals_rows=all(note.reveals_rows for note in notes))
        for private in (False, True):
            if some := [note for note in notes if note.reveals_rows == private]:
                yield Bullets(list(some), reveals_rows=private)
        yield from (rerun(results, note.remedy) for note in notes if note.remedy)


NOTES = View(
    "notes", "How it was scored, and what was left out", FOOT, _blocks, reveals_rows=False, in_report=True
)
