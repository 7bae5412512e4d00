"""What a view is made of. The app, the report, a share, a notebook and the command each draw these."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from mllab.core.numbers import written_column

# A hint is for the app only.
Tone = Literal["plain", "answer", "heading", "caption", "hint", "code", "success", "info"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Block:
    per_line: int = 1  # neighbours with the same number stand side by side
    reveals_rows: bool = False  # a results-only share leaves it out


@dataclass(frozen=True, eq=False)
class Text(Block):
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True, eq=False)
class Bullets(Block):
    items: list[str]


@dataclass(frozen=True, eq=False)
class KeyFigures(Block):
    items: list[tuple[str, str, str]]  # label, value, and a line that explains it


@dataclass(frozen=True, eq=False)
class Plot(Block):
    spec: dict[str, Any]  # Vega-Lite, with its rows under "datasets"
    selection: str | None = None  # a parameter of the chart, which sets the view's control of that name
    click: str | None = None  # a second one, for a chart that can be both brushed and clicked


@dataclass(frozen=True, eq=False)
class Grid(Block):
    """A table. Its index is not shown."""

    frame: pd.DataFrame
    title: str = ""
    shares: Sequence[str] = ()  # columns shown as percentages
    exact: Sequence[str] = ()  # the user's own columns, which are never rounded
    bars: Sequence[str] = ()  # columns whose cells are lists of counts, which the app draws as small charts
    figures: Sequence[str] = ()  # columns of numbers that are written already
    in_sight: int = 12  # rows, before the app scrolls


@dataclass(frozen=True, eq=False)
class Standing:
    """One model's line of a leaderboard."""

    id: str
    name: str
    cells: list[str]  # none if it has no result
    mark: Literal["best", "tied", "none"] = "none"
    reason: str = ""


@dataclass(frozen=True, eq=False)
class Leaderboard(Block):
    columns: list[tuple[str, str]]  # heading, and a line that explains it
    standings: list[Standing]
    chosen: str | None = None


@dataclass(frozen=True, eq=False)
class Download(Block):
    label: str
    make: Callable[[], bytes | str]  # called only when it is asked for
    file_name: str


@dataclass(frozen=True, eq=False)
class Button(Block):
    label: str
    press: Callable[[Any], object]  # is given the workspace's `Page`
    primary: bool = False


@dataclass(frozen=True, eq=False)
class Caveat(Block):
    text: str
    button: Button | None = None


@dataclass(frozen=True, eq=False)
class Section:
    """A view as it was drawn."""

    id: str
    title: str
    group: str
    blocks: list[Block]


def lines(blocks: Iterable[Block]) -> list[list[Block]]:
    """The blocks that share each line."""
    found: list[list[Block]] = []
    for block in blocks:
        if found and len(found[-1]) < block.per_line == found[-1][0].per_line:
            found[-1].append(block)
        else:
            found.append([block])
    return found


def written_grid(grid: Grid) -> pd.DataFrame:
    """Every cell as the text that is shown."""
    written, exact = grid.frame.astype(object).where(grid.frame.notna(), "").astype(str), set(grid.exact)
    for position, (name, values) in enumerate(grid.frame.items()):
        if values.dtype.kind == "f" and name in exact:
            written.isetitem(position, values.map("{:.10g}".format).where(values.notna(), ""))
        elif values.dtype.kind == "f":
            written.isetitem(position, written_column(values, name in grid.shares))
    return written.rename(columns=str)


def cut_short(shown: tuple[int, int], whole: tuple[int, int]) -> str:
    """What to say under a table of which only a part is shown."""
    parts = [
        f"{some:,} of {total:,} {what}"
        for some, total, what in zip(shown, whole, ("rows", "columns"), strict=True)
        if some < total
    ]
    return f"Showing {' and '.join(parts)}." if parts else ""
