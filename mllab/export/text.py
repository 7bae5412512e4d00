"""Blocks as plain text, for the command and for `print`."""

from collections.abc import Iterable

import pandas as pd

from mllab.core.blocks import Block, Bullets, Caveat, Grid, Leaderboard, Text, written_grid


def as_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_written, blocks))).replace(":\n\n- ", ":\n- ")


def _written(block: Block) -> str:
    match block:
        case Text(text, "heading"):
            return f"{text}:"
        case Text(text, tone) if tone != "hint":
            return text
        case Caveat(text):
            return f"Take care: {text}"
        case Bullets(items):
            return "\n".join(f"- {item}" for item in items)
        case Grid(title=title):
            return f"{title}\n{written_grid(block).to_string(index=False)}".strip("\n")
        case Leaderboard():
            return _leaderboard(block)
    return ""


def _leaderboard(block: Leaderboard) -> str:
    marks = {"best": "best", "tied": "as good", "none": ""}
    scored = {one.id: [one.name, marks[one.mark], *one.cells] for one in block.standings if one.cells}
    table = pd.DataFrame(
        scored.values(), list(scored), ["Model", "", *(heading for heading, _ in block.columns)]
    )
    unscored = [f"{one.name}. {one.reason}" for one in block.standings if not one.cells]
    return "\n".join([table.to_string(), *unscored] if scored else unscored)
