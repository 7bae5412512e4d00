"""JSON and JSON lines, as columns."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from mllab.core.errors import InputError
from mllab.core.wording import quoted
from mllab.tables import limits

COMMENT_OR_FENCE = re.compile(r"(?m)^[ \t]*(//|```).*")
NO_RECORDS = 'The JSON holds no table. Give a list of records, such as [{"age": 31, "city": "Oslo"}].'


def decode(data: bytes) -> dict[str, list[Any]]:
    records = [_record(_fields(record)) for record in _records(_parsed(data))]
    names = dict.fromkeys(name for record in records for name in record)
    if not names:
        raise InputError(NO_RECORDS)
    limits.check_shape(len(records), len(names), len(data))
    return {name: [record.get(name) for record in records] for name in names}


def _parsed(data: bytes) -> Any:
    text = COMMENT_OR_FENCE.sub("", re.sub("\r\n?", "\n", data.decode()))
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise InputError(
                f"The JSON is broken on line {error.lineno}. Mend it or save it again."
            ) from None
    values = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                values.append(json.loads(line))
        except json.JSONDecodeError:
            raise InputError(f"Line {number} is not a whole JSON record. Mend or remove it.") from None
    return values


def _records(value: Any) -> list[dict[Any, Any]]:
    """Beside a list of records, the layouts that pandas and web services write."""
    if _all(value, dict):
        return value
    if _all(value, list):
        return [{f"column_{i}": cell for i, cell in enumerate(row, 1)} for row in value]
    if not isinstance(value, dict):
        raise InputError(NO_RECORDS)
    if _all(value.get("columns"), str | int) and _all(value.get("data"), list):
        rows = [_record(zip(value["columns"], row, strict=True)) for row in value["data"]]
        return _labelled(rows, value["index"]) if isinstance(value.get("index"), list) else rows
    parts = list(value.values())
    if lists := [part for part in parts if _all(part, dict)]:
        return max(lists, key=len)
    if _all(parts, list) and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if _all(parts, dict):
        if not all(row.isdecimal() for row in parts[0]):
            return _records(parts[0]) if len(parts) == 1 else _labelled(parts, value)
        labels = dict.fromkeys(label for part in parts for label in part)
        return _labelled([{name: part.get(row) for name, part in value.items()} for row in labels], labels)
    return [value]


def _labelled(records: list[dict[Any, Any]], labels: Collection[Any]) -> list[dict[Any, Any]]:
    """With their labels in a first column of no name, as in pandas' CSV, unless those count from 0."""
    if all(str(label) == str(number) for number, label in enumerate(labels)):
        return records
    return [_record([("", label), *record.items()]) for label, record in zip(labels, records, strict=True)]


def _record(fields: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    record = {}
    for name, value in fields:
        if name in record:
            raise InputError(f"The JSON has two fields called {quoted(name)}. Rename one.")
        record[name] = value
    return record


def _all(values: Any, kind: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(isinstance(value, kind) for value in values)


def _fields(record: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            yield f"{prefix}{name}", json.dumps(value, ensure_ascii=False)
        else:
            yield f"{prefix}{name}", value
