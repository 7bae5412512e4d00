"""The two ways in: a new table, and new rows for a table read before."""

import hashlib
import io
from pathlib import Path
from typing import Any

import pandas as pd

from mllab.core.errors import InputError
from mllab.core.table import Kind, Table


def read_table(source: Any, *, name: str | None = None, **options: Any) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        frame = source.rename(columns=str)
    else:
        try:
            if isinstance(source, str | Path):
                name, source = name or Path(source).name, Path(source).read_bytes()
            data = source if isinstance(source, bytes) else source.read()
            frame = pd.read_csv(io.BytesIO(data), sep=None, engine="python", encoding_errors="replace")
        except (OSError, ValueError) as error:
            raise InputError("The file cannot be read. Choose a CSV file.") from error
    kinds: dict[str, Kind] = {}
    for column in frame:
        kinds[column] = {"i": "number", "f": "number", "M": "date"}.get(frame[column].dtype.kind, "category")  # type: ignore[assignment]
    kinds |= options.get("kinds") or {}
    frame = frame.astype({column: "category" for column in frame if kinds[column] == "category"})
    unusable = {column: "it is constant" for column in frame if frame[column].nunique() < 2}
    digest = hashlib.sha256(pd.util.hash_pandas_object(frame).to_numpy().tobytes() + str(kinds).encode())
    schema = {column: {"kind": kind} for column, kind in kinds.items()}
    return Table(frame, kinds, [], name or "table", digest.hexdigest(), unusable, options, [], schema)


def read_like(source: Any, schema: dict[str, dict[str, Any]], columns: list[str]) -> Table:
    if isinstance(source, dict | list):
        source = pd.DataFrame([source] if isinstance(source, dict) else source)
    return read_table(source, kinds={column: schema[column]["kind"] for column in columns})
