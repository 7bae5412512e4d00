"""Values as JSON and Parquet, and back. Nothing here can run code."""

import io
import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

Files = dict[str, bytes]


def to_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":"), default=_plain).encode()


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(f"a {type(value).__name__} cannot be stored")


def to_parquet(frame: pd.DataFrame) -> bytes:
    """Categories go as codes, since Parquet would keep neither their order nor those that are not text."""
    levels = {
        name: [values.cat.categories.tolist(), bool(values.cat.ordered)]
        for name, values in frame.items()
        if isinstance(values.dtype, pd.CategoricalDtype)
    }
    coded = frame.copy(deep=False)
    for name in levels:
        coded[name] = frame[name].cat.codes
    table, file = pa.Table.from_pandas(coded), io.BytesIO()
    described = table.replace_schema_metadata(table.schema.metadata | {b"levels": to_json(levels)})
    pq.write_table(described, file, compression="zstd")
    return file.getvalue()


def from_parquet(content: bytes) -> pd.DataFrame:
    table = pq.ParquetFile(io.BytesIO(content)).read()
    frame = table.to_pandas()
    for name, (levels, ordered) in json.loads(table.schema.metadata[b"levels"]).items():
        frame[name] = pd.Categorical.from_codes(frame[name], levels, ordered)
    return frame


def storable(value: Any) -> bool:
    """Whether `with_arrays` gives it back as it is."""
    if isinstance(value, dict):
        return all(isinstance(key, str) and storable(item) for key, item in value.items())
    if isinstance(value, list | tuple):
        return all(map(storable, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.kind in "biuf"
    return isinstance(value, str | int | float | None)


def with_arrays(name: str, value: Any) -> Files:
    """JSON data that holds arrays: NAME.json, and one Parquet column for all the arrays of each type."""
    columns: dict[str, list[np.ndarray]] = defaultdict(list)
    ends: dict[str, int] = defaultdict(int)

    def refer(array: Any) -> Any:
        if not isinstance(array, np.ndarray) or array.dtype.kind not in "biuf":
            return array.tolist() if isinstance(array, np.ndarray) else _plain(array)
        file = f"{name}.{array.dtype.name}.parquet"
        columns[file].append(array.ravel())
        ends[file] += array.size
        return {"$array": file, "start": ends[file] - array.size, "end": ends[file], "shape": array.shape}

    outline = json.dumps(value, separators=(",", ":"), default=refer).encode()
    frames = {file: pd.DataFrame({"value": np.concatenate(arrays)}) for file, arrays in columns.items()}
    return {f"{name}.json": outline} | {file: to_parquet(frame) for file, frame in frames.items()}


def read_with_arrays(name: str, files: Mapping[str, bytes]) -> Any:
    columns: dict[str, np.ndarray] = {}

    def resolve(found: dict[str, Any]) -> Any:
        if (file := found.get("$array")) is None:
            return found
        if file not in columns:
            columns[file] = from_parquet(files[file])["value"].to_numpy(copy=True)
        return columns[file][found["start"] : found["end"]].reshape(found["shape"])

    return json.loads(files[f"{name}.json"], object_hook=resolve)
