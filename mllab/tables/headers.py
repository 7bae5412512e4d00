"""The extra header rows that Orange and Qualtrics write under the names."""

import re
from dataclasses import dataclass, field

from mllab.core.table import Kind

QUALTRICS_IDS = ('{"ImportId":', "{'ImportId':")
ORANGE_TYPE = re.compile(r"c|continuous|d|discrete|s|string|text|t|time|basket")
ORANGE_FLAGS = re.compile(r"((class|c|meta|m|ignore|i|weight|w|-dc|\S+=\S*)( +|$))*")
ORANGE_PREFIX = re.compile(r"([cmi]?[CDST]|[cmi]|[CDST][cmi])#(?=.)")


@dataclass(frozen=True)
class Header:
    program: str
    names: list[str]
    extra_rows: int
    kinds: dict[str, Kind] = field(default_factory=dict)


def known_header(rows: list[list[str]]) -> Header | None:
    names = rows[0]
    for position, row in enumerate(rows[1:3], 1):
        if sum(cell.startswith(QUALTRICS_IDS) for cell in row) * 2 > len(row):
            return Header("Qualtrics", names, position)
    if len(rows) > 2 and _are_orange_types(rows[1], rows[3:]):
        # A row of flags that is wholly blank is not among the rows.
        flagged = all(map(ORANGE_FLAGS.fullmatch, rows[2]))
        discrete = [
            n for n, kind in zip(names, rows[1], strict=False) if kind in ("d", "discrete") or " " in kind
        ]
        return Header("Orange", names, 1 + flagged, dict.fromkeys(discrete, "category"))
    prefixes = [ORANGE_PREFIX.match(name) for name in names]
    if sum(map(bool, prefixes)) * 2 > len(names) or any(found and len(found[1]) == 2 for found in prefixes):
        bare = [name[found.end() :] if found else name for name, found in zip(names, prefixes, strict=True)]
        discrete = [name for name, found in zip(bare, prefixes, strict=True) if found and "D" in found[1]]
        return Header("Orange", bare, 0, dict.fromkeys(discrete, "category"))
    return None


def _are_orange_types(row: list[str], below: list[list[str]]) -> bool:
    """Each cell names a type or lists the column's values. In letter-coded data, c and d go on below."""
    named = [i for i, cell in enumerate(row) if ORANGE_TYPE.fullmatch(cell)]
    listing = [
        i
        for i, cell in enumerate(row)
        if " " in cell and any(other[i] in cell.split() for other in below if i < len(other))
    ]
    recurring = sum(any(other[i : i + 1] == [row[i]] for other in below) for i in named)
    typed = len(named) + len(listing)
    return len(row) > 1 and typed == sum(map(bool, row)) and typed * 2 > len(row) and recurring * 2 < typed
