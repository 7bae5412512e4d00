"""SPSS and Stata files, whose codes may have labels."""

import io
from typing import Any

import pandas as pd
import pyreadstat

from mllab.tables import limits


def decode(data: bytes, form: str) -> tuple[pd.DataFrame, dict[str, dict[Any, str]]]:
    """The codes, and each column's labels by code. What the file declares missing is missing."""
    read: Any = pyreadstat.read_sav if form == "spss" else pyreadstat.read_dta
    _, about = read(io.BytesIO(data), metadataonly=True)
    limits.check_shape(about.number_rows or 0, about.number_columns)
    frame, about = read(io.BytesIO(data))
    texts = frame.select_dtypes(exclude=["number", "datetime"])
    limits.check_shape(len(frame), frame.shape[1], int(texts.memory_usage(deep=True).sum()))
    return frame, about.variable_value_labels
