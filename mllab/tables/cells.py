"""A file's cells before they are typed, and the words that mean "no value"."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mllab.core.table import Kind
from mllab.tables.remarks import Remark

type Texts = pa.Array | pa.ChunkedArray
type Cells = pa.ChunkedArray | pd.Series  # text, or values that a DataFrame has typed already

# Missing in every kind of column.
BLANKS = frozenset(
    {"", "?", "？", "NaN", "nan", "NaT", "NULL", "null", "N/A", "n/a", "<NA>", r"\N"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"}
    | {"#NV", "#WERT!", "#BEZUG!", "#ZAHL!", "#VALEUR!", "#N/D", "#¡DIV/0!", "#¡VALOR!"}
)
# Missing among numbers and dates, in any case; among labels they can be real levels.
GAPS = frozenset(
    {word.lower() for word in BLANKS}
    | {"na", "n.a.", "n.a", "n.d.", "nd", "k.a.", "none", "nil", "missing", "(null)", "(blank)"}
    | {"-", "--", "---", "–", "—", ".", "..", "...", ":", "/", "*", "无", "空", "缺失", "暂无", "未知"}
)
# For Arrow's patterns, where the exact class of letters takes milliseconds to compile on every call.
LETTER = r"[A-Za-z\x{a1}-\x{ffff}]"
PADDING = " \t\r\n\0\x1a\xa0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"


@dataclass
class Grid:
    names: list[str]  # as written: they may be blank or repeated
    columns: list[Cells]
    remarks: list[Remark] = field(default_factory=list)
    detected: dict[str, Any] = field(default_factory=dict)
    index: pd.Index | None = None
    kinds: dict[str, Kind] = field(default_factory=dict)  # those that the file itself declares
    decimal: str | None = None  # the mark, if it is known from more than the cells

    @property
    def has_header(self) -> bool:
        return self.detected.get("header", True)


@dataclass(frozen=True)
class Distinct:
    """A text column as its distinct values, so that each is worked on once."""

    texts: pa.Array
    codes: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> Distinct:
        encoded = pc.dictionary_encode(cells, null_encoding="encode").combine_chunks()
        texts, codes = trimmed(encoded.dictionary).fill_null(""), encoded.indices.to_numpy()
        return cls(texts, codes, np.bincount(codes, minlength=len(texts)))


def trimmed(texts: Texts) -> Texts:
    return pc.utf8_trim(texts, PADDING)


def flags(condition: Texts) -> np.ndarray:
    return condition.fill_null(False).to_numpy(zero_copy_only=False)


def matches(texts: Texts, pattern: str) -> np.ndarray:
    return flags(pc.match_substring_regex(texts, pattern))


def among(texts: Texts, words: Any) -> np.ndarray:
    return flags(pc.is_in(texts, pa.array(list(words), texts.type)))


def spread(texts: Any, count: int) -> Any:
    """About `count` values from all over a column."""
    return texts[:: max(1, len(texts) // count)]


def text_cells(values: Any) -> pa.ChunkedArray:
    array = pa.array(values, pa.string(), from_pandas=True)
    return array if isinstance(array, pa.ChunkedArray) else pa.chunked_array([array])
