"""What a comparison showed, kept as it was. Reading one needs no model, catalogue or scikit-learn."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from mllab.core.blocks import (
    Block,
    Bullets,
    Button,
    Caveat,
    Download,
    Grid,
    KeyFigures,
    Leaderboard,
    Plot,
    Section,
    Standing,
    Text,
    written_grid,
)
from mllab.core.wording import counted
from mllab.sharing.format_1 import snapshot_from_1
from mllab.store.parts import Files, to_json
from mllab.store.shares import FORMAT
from mllab.views.view import OVERVIEW, View, open_view, sections

if TYPE_CHECKING:
    from mllab.results.base import Results

STORED = {kind.__name__: kind for kind in (Text, Bullets, KeyFigures, Caveat, Plot, Grid, Leaderboard)}
MOST_ROWS = 200  # of a table; the live page has them all


@dataclass(frozen=True, eq=False)
class Snapshot:
    page: str
    title: str
    table: str  # its name
    size: str
    answer: str
    sections: list[Section]
    view: str  # the id of the one that the sharer had open
    withheld: str = ""  # its title, if it was left out because it shows rows

    def files(self) -> Files:
        drawn = [vars(one) | {"blocks": [_plain(block) for block in one.blocks]} for one in self.sections]
        return {"shown.json": to_json(vars(self) | {"format": FORMAT, "sections": drawn})}


def snapshot(results: Results[Any], with_rows: bool) -> Snapshot:
    """The report's views and the open one. Without rows, nothing in it singles out a row of the table."""
    results = results.viewed(replace(results.state, private={}))  # such as a file to predict
    opened = open_view(results)

    def wanted(view: View[Any]) -> bool:
        allowed = with_rows or not view.reveals_rows
        return allowed and (view.in_report or view is opened or view.id == "scores")

    kept = [replace(one, blocks=list(_storable(one.blocks, with_rows))) for one in sections(results, wanted)]
    kept = [one for one in kept if one.blocks]
    frame, table = results.table.frame, results.table.name
    size = f"{counted(len(frame), 'row')}, {counted(frame.shape[1], 'column')}"
    found = Snapshot(
        results.task.id, results.task.title, table, size, results.answer, kept, opened.id if opened else ""
    )
    if opened and opened.group != OVERVIEW and all(one.id != opened.id for one in kept):
        return replace(found, withheld=opened.title)
    return found


def read_snapshot(files: Mapping[str, bytes]) -> Snapshot:
    stored = json.loads(files["shown.json"])
    if stored.pop("format", 1) == 1:
        return Snapshot(**snapshot_from_1(stored, files))
    drawn = [
        Section(**one | {"blocks": [_block(block) for block in one["blocks"]]}) for one in stored["sections"]
    ]
    return Snapshot(**stored | {"sections": drawn})


def _storable(blocks: Iterable[Block], with_rows: bool) -> Iterator[Block]:
    for block in blocks:
        match block:
            case Block(reveals_rows=True) if not with_rows:
                continue
            case Text(tone="hint") | Button() | Download():
                continue
            case Leaderboard() if not with_rows:  # a library's error message may quote a cell
                yield replace(block, standings=[replace(one, reason="") for one in block.standings])
            case _:
                yield block


def _plain(block: Block) -> dict[str, Any]:
    about = vars(block) | {"kind": type(block).__name__}
    match block:
        case Caveat():
            return about | {"button": None}
        case Plot():
            return about | {"selection": None, "click": None}
        case Leaderboard():
            return about | {"standings": [vars(one) for one in block.standings]}
        case Grid():
            written = written_grid(replace(block, frame=block.frame.head(MOST_ROWS)))
            return about | {"frame": written.to_dict("split", index=False), "shares": [], "exact": []}
    return about


def _block(stored: dict[str, Any]) -> Block:
    kind = STORED[stored.pop("kind")]
    if kind is Leaderboard:
        stored["standings"] = [Standing(**one) for one in stored["standings"]]
    elif kind is Grid:
        stored["frame"] = pd.DataFrame(**stored["frame"])
    return kind(**stored)
