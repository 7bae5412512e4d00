"""Wording of what was decided, gathered so that a wide table still has few notes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mllab.core.table import Offer

MAX_COLUMN_NOTES = 40


@dataclass(frozen=True)
class Remark:
    """A note, and the option that would have the file read the other way."""

    text: str
    action: str = ""
    option: str = ""
    value: Any = None


def quoted(value: object) -> str:
    text = " ".join(str(value).split())
    return f'"{text if len(text) <= 60 else text[:57] + "..."}"'


def listed(items: Iterable[object], limit: int = 6) -> str:
    words = [str(item) for item in items]
    if len(words) > limit:
        words[limit:] = [f"{len(words) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def publish(
    on_file: list[Remark], on_columns: dict[str, list[Remark]], options: dict[str, Any]
) -> tuple[list[str], list[Offer]]:
    """Turn remarks into notes and offers. Columns with the same remark share one."""
    groups: dict[Remark, list[str]] = {}
    for column, remarks in on_columns.items():
        for remark in remarks:
            groups.setdefault(remark, []).append(column)
    notes = [remark.text for remark in on_file]
    offers = [Offer(r.text, r.action, options | {r.option: r.value}) for r in on_file if r.action]
    ranked = sorted(groups.items(), key=lambda group: not group[0].action)
    for remark, columns in ranked[:MAX_COLUMN_NOTES]:
        notes.append(f"In {listed(map(quoted, columns))}, {remark.text}")
        if remark.action:
            value = _new_value(remark, columns, options.get(remark.option))
            offers.append(Offer(notes[-1], remark.action, options | {remark.option: value}))
    if rest := {column: None for _, columns in ranked[MAX_COLUMN_NOTES:] for column in columns}:
        notes.append(f"Cells were also tidied or taken as missing in {listed(map(quoted, rest))}.")
    return list(dict.fromkeys(notes)), offers


def _new_value(remark: Remark, columns: list[str], given: Any) -> Any:
    if remark.option == "kinds":
        return (given or {}) | dict.fromkeys(columns, remark.value)
    if remark.option == "missing":
        if isinstance(given, list):
            return [*given, remark.value]
        given = given or {}
        return given | {column: [*given.get(column, []), remark.value] for column in columns}
    return remark.value
