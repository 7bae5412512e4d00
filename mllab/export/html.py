"""Blocks as HTML that needs no script. Every text is escaped, so users' text stays text."""

import base64
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from html import escape
from pathlib import Path

from mllab.charts.sizing import fitted, has_panels
from mllab.core.blocks import (
    Block,
    Bullets,
    Caveat,
    Grid,
    KeyFigures,
    Leaderboard,
    Plot,
    Text,
    cut_short,
    lines,
    written_grid,
)

WIDTH = 960
MOST_ROWS, MOST_COLUMNS = 30, 14  # of a table on a page that may be printed
RECOMMENDED = "Recommended", "Its score is close to the best, and it is the safer choice for new rows."
MARKS = {
    "best": ("Best", "It has the best score."),
    "tied": ("As good", "No significant difference from the best (95%, paired)."),
}


@cache
def block_styles() -> str:
    return Path(__file__).with_name("blocks.css").read_text("utf-8")


def as_html(blocks: Iterable[Block]) -> str:
    drawn = (("".join(map(_drawn, line)), len(line)) for line in lines(blocks))
    return "".join(f'<div class="mllab-line">{html}</div>' if count > 1 else html for html, count in drawn)


def _drawn(block: Block) -> str:
    match block:
        case Text(text, "heading"):
            return f"<h3>{escape(text)}</h3>"
        case Text(text, tone) if tone != "hint":
            return f'<p class="mllab-{escape(tone)}">{escape(text)}</p>'
        case Caveat(text):
            return f'<p class="mllab-caveat">{escape(text)}</p>'
        case Bullets(items):
            return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>"
        case KeyFigures(items):
            return f'<dl class="mllab-figures">{"".join(_figure(*item) for item in items)}</dl>'
        case Plot():
            return _picture(block)
        case Grid():
            return _grid(block)
        case Leaderboard():
            return _leaderboard(block)
    return ""


def _figure(label: str, value: str, about: str) -> str:
    return f'<div title="{escape(about)}"><dt>{escape(label)}</dt><dd>{escape(value)}</dd></div>'


def _picture(block: Plot) -> str:
    import vl_convert

    spec = fitted(block.spec, width := WIDTH // block.per_line)
    if not has_panels(spec):
        spec |= {"width": width, "autosize": {"type": "fit-x", "contains": "padding"}}
    picture = base64.b64encode(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()).decode()
    name = escape(spec.get("title", {}).get("text", "A chart"))
    return f'<figure><img alt="{name}" src="data:image/svg+xml;base64,{picture}"></figure>'


def _grid(block: Grid) -> str:
    shown = written_grid(replace(block, frame=block.frame.iloc[:MOST_ROWS, :MOST_COLUMNS]))
    parts = [f"<p><b>{escape(block.title)}</b></p>", shown.to_html(index=False, border=0)]
    if cut := cut_short(shown.shape, block.frame.shape):
        parts.append(f'<p class="mllab-caption">{cut}</p>')
    return f'<div class="mllab-table">{"".join(parts if block.title else parts[1:])}</div>'


def _leaderboard(block: Leaderboard) -> str:
    headings = "".join(f'<th title="{escape(about)}">{escape(name)}</th>' for name, about in block.columns)
    rows = []
    for place, one in enumerate(block.standings):
        name = escape(one.name)
        if one.mark in MARKS:
            badge, about = RECOMMENDED if place and one.mark == "best" else MARKS[one.mark]
            name += f' <span class="{one.mark}" title="{about}">{badge}</span>'
        if one.cells:
            chosen = str(one.id == block.chosen).lower()
            cells = "".join(f"<td>{escape(cell)}</td>" for cell in one.cells)
            rows.append(
                f'<tr data-model="{escape(one.id)}" aria-selected="{chosen}"><td>{name}</td>{cells}</tr>'
            )
        else:
            reason = f'<td class="reason" colspan="{len(block.columns)}">{escape(one.reason)}</td>'
            rows.append(f'<tr class="unscored"><td>{name}</td>{reason}</tr>')
    table = f"<table><thead><tr><th>Model</th>{headings}</tr></thead><tbody>{''.join(rows)}</tbody></table>"
    return f'<div class="mllab-table mllab-board">{table}</div>'
