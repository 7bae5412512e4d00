"""Wording of what was decided, gathered so that a wide table still has few notes."""

from dataclasses import dataclass
from typing import Any

from mllab.core.notes import Note
from mllab.core.table import Offer
from mllab.core.wording import listed
from mllab.tables.options import revised

MAX_COLUMN_NOTES = 40


@dataclass(frozen=True)
class Remark:
    """A note, and the option that would have the file read the other way."""

    text: str
    action: str = ""
    option: str = ""
    value: Any = None


def excerpt(*cells: str) -> str:
    """The start of a cell or a row, to show in a note."""
    text = " ".join(" ".join(cells).split())
    return text if len(text) <= 60 else text[:57] + "..."


def on_lines(numbers: list[int], most: int = 20) -> str:
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    noun = "line" if len(numbers) == 1 else "lines"
    return f"{noun} {', '.join(map(str, numbers[:most]))}{more}"


def publish(
    on_file: list[Remark], on_columns: dict[str, list[Remark]], options: dict[str, Any]
) -> tuple[list[Note], list[Offer]]:
    """Turn remarks into notes and offers. Columns with the same remark share one."""
    groups: dict[Remark, list[str]] = {}
    for column, remarks in on_columns.items():
        for remark in remarks:
            groups.setdefault(remark, []).append(column)
    notes = [remark.text for remark in on_file]
    offers = [Offer(r.text, r.action, revised(options, **{r.option: r.value})) for r in on_file if r.action]
    ranked = sorted(groups.items(), key=lambda group: not group[0].action)
    for remark, columns in ranked[:MAX_COLUMN_NOTES]:
        notes.append(f"In {listed(columns)}, {remark.text}")
        if remark.action:
            value = _new_value(remark, columns, options.get(remark.option))
            offers.append(Offer(notes[-1], remark.action, options | {remark.option: value}))
    if rest := {column: None for _, columns in ranked[MAX_COLUMN_NOTES:] for column in columns}:
        notes.append(f"Cells were also tidied or taken as missing in {listed(list(rest))}.")
    return [Note(text, "reading", reveals_rows=True) for text in dict.fromkeys(notes)], offers


def _new_value(remark: Remark, columns: list[str], given: Any) -> Any:
    if remark.option == "kinds":
        return (given or {}) | dict.fromkeys(columns, remark.value)
    if remark.option == "missing":
        given = given or {}
        return given | {column: [*given.get(column, []), remark.value] for column in columns}
    return remark.value
