"""Formats that declare their columns' types: Parquet, JSON, ARFF, SPSS and Stata."""

from typing import Any

import pandas as pd

from mllab.core.errors import InputError
from mllab.core.wording import listed, quoted
from mllab.tables.cells import Grid
from mllab.tables.encodings import as_utf8, encoding_remarks
from mllab.tables.frames import read_frame
from mllab.tables.isolation import isolated
from mllab.tables.options import Options
from mllab.tables.remarks import Remark, excerpt

NAMES = {"parquet": "Parquet", "json": "JSON", "arff": "ARFF", "spss": "SPSS", "stata": "Stata"}


def read_typed(data: bytes, form: str, options: Options) -> Grid:
    damaged = f"The {NAMES[form]} file is damaged. Save or download it again."
    if form == "parquet":
        return _read_parquet(data, damaged)
    if form in ("spss", "stata"):
        frame, labels = isolated("labelled", data, form, damaged=damaged)
        remarks = _apply_labels(frame, labels, options)
        grid = read_frame(frame)
        grid.remarks += remarks
        return grid
    text, encoding = as_utf8(data, options.encoding)
    if form == "arff":
        grid = read_frame(_arff_frame(*isolated("arff", text, damaged=damaged)))
    else:
        grid = read_frame(pd.DataFrame(isolated("json_records", text, damaged=damaged), dtype=object))
    grid.remarks += encoding_remarks(data, encoding)
    grid.detected["encoding"] = encoding
    return grid


def _read_parquet(data: bytes, damaged: str) -> Grid:
    table = isolated("parquet", data, damaged=damaged)
    try:
        frame = table.to_pandas()
    except (ValueError, TypeError, LookupError, NotImplementedError) as error:
        raise InputError(damaged) from error
    keep_index = any(frame.index.names) or isinstance(frame.index, pd.DatetimeIndex)
    return read_frame(frame.reset_index(drop=not keep_index, allow_duplicates=True))


def _arff_frame(attributes: list[tuple[str, Any]], rows: list[list[Any]]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=[name for name, _ in attributes])
    for name, levels in attributes:
        if isinstance(levels, list):
            frame[name] = pd.Categorical(frame[name], [level for level in dict.fromkeys(levels) if level])
    return frame


def _apply_labels(frame: pd.DataFrame, labels: dict[str, dict[Any, str]], options: Options) -> list[Remark]:
    """Codes become their labels. A measurement with a few labelled codes, such as 99, stays numbers."""
    remarks = []
    for name, by_code in labels.items():
        kind, stand_ins = (options.kinds or {}).get(name), options.stand_ins(name)
        codes = sorted(code for code in frame[name].dropna().unique() if _written(code) not in stand_ins)
        labelled = [code for code in codes if code in by_code]
        if kind == "number" or not labelled:
            continue
        if kind or len(labelled) * 2 > len(codes) or frame[name].dtype.kind not in "if":
            levels = {code: by_code.get(code) or _written(code) for code in codes}
            frame[name] = pd.Categorical(frame[name].map(levels), list(dict.fromkeys(levels.values())))
            continue
        meanings = listed([f"{_written(code)} = {excerpt(by_code[code])}" for code in labelled], 4)
        text = f"In {quoted(name)}, only some codes have labels, so it was read as numbers: {meanings}."
        missing = (options.missing or {}) | {name: [*stand_ins, *map(_written, labelled)]}
        remarks.append(Remark(text, "Treat these codes as missing", "missing", missing))
    return remarks


def _written(code: Any) -> str:
    return str(code).removesuffix(".0")
