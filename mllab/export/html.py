"""Blocks as HTML that needs no script. Every text is escaped, so users' text stays text."""

import base64
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from html import escape
from pathlib import Path
from typing import Any

from mllab.core.blocks import (
    Block,
    Bullets,
    Caveat,
    Grid,
    KeyFigures,
    Leaderboard,
    Plot,
    Section,
    Text,
    cut_short,
    lines,
    written_grid,
)
from mllab.export.chart_picture import as_svg, sized
from mllab.export.chart_table import chart_title

WIDTH = 900  # three panels fit, and their labels can be read on A4
MOST_ROWS, MOST_COLUMNS = 30, 14  # of a table on a page that may be printed
RECOMMENDED = "Recommended", "Its score is close to the best, and it is the safer choice for new rows."
MARKS = {
    "best": ("Best", "It has the best score."),
    "tied": ("As good", "No significant difference from the best (95%, paired)."),
}

CELL_STYLES = """
.mllab-cell { max-width: 60rem; }
.mllab-cell figure { margin: 1rem 0; }
.mllab-cell img { max-width: 100%; }
.mllab-cell dt, .mllab-cell dd { float: none; width: auto; padding: 0; }
.mllab-cell .mllab-table table { table-layout: auto; }
"""


@cache
def block_styles() -> str:
    return Path(__file__).with_name("blocks.css").read_text("utf-8")


def as_html(blocks: Iterable[Block]) -> str:
    return "".join(map(_line, lines(blocks)))


def _line(blocks: list[Block]) -> str:
    """A line that is not full keeps its empty places, so that its charts keep their size."""
    cells = [*map(_drawn, blocks), *["<div></div>"] * (blocks[0].per_line - len(blocks))]
    return f'<div class="mllab-line">{"".join(cells)}</div>' if len(cells) > 1 else cells[0]


def for_notebook(blocks: Iterable[Block], folded: Iterable[Section] = ()) -> str:
    more = "".join(
        f"<details><summary>{escape(one.title)}</summary>{as_html(one.blocks)}</details>" for one in folded
    )
    # The last two classes keep notebooks from typesetting what lies between two dollar signs.
    return (
        f'<div class="mllab-cell tex2jax_ignore mathjax_ignore"><style>{block_styles()}{CELL_STYLES}</style>'
        f"{as_html(blocks)}{more}</div>"
    )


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


def page_chart(block: Plot) -> dict[str, Any]:
    return sized(block.spec, WIDTH // block.per_line)


def _picture(block: Plot) -> str:
    picture = base64.b64encode(as_svg(page_chart(block)).encode()).decode()
    source = f"data:image/svg+xml;base64,{picture}"
    return f'<figure><img alt="{escape(chart_title(block.spec))}" src="{source}"></figure>'


def _grid(block: Grid) -> str:
    shown = written_grid(replace(block, frame=block.frame.iloc[:MOST_ROWS, :MOST_COLUMNS]))
    kinds = [' class="words"' if kind.kind == "O" else "" for kind in block.frame.dtypes]

    def line(cells: Iterable[str], tag: str) -> str:
        tagged = (f"<{tag}{kind}>{escape(cell)}</{tag}>" for cell, kind in zip(cells, kinds, strict=False))
        return f"<tr>{''.join(tagged)}</tr>"

    body = "".join(line(cells, "td") for cells in shown.to_numpy())
    table = f"<table><thead>{line(shown.columns, 'th')}</thead><tbody>{body}</tbody></table>"
    parts = [f"<p><b>{escape(block.title)}</b></p>", table]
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
