"""CSV that Excel opens rightly, and in which no text becomes a formula."""

from typing import Any

import pandas as pd

# A plain signed number, or a sign alone, is left as it is: neither can refer to anything.
FORMULA = r"(?s)^(?![+-](?:[\d.,]+(?:[eE][+-]?\d+|%)?)?$)(\s*[=+\-@].*|[\t\r].*)"


def beside(own: pd.DataFrame, added: pd.DataFrame, first: bool = False) -> pd.DataFrame:
    """The user's rows and ours, position by position. Where names clash, ours give way."""
    names = list(added.columns)
    for position in range(len(names)):
        while names[position] in own.columns:
            names[position] += " (mllab)"
    added = added.set_axis(names, axis=1).set_axis(own.index)
    return pd.concat([added, own] if first else [own, added], axis=1)


def to_csv(frame: pd.DataFrame, index: bool = False) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles accents and Chinese."""
    return csv_text(frame.reset_index() if index else frame).encode("utf-8-sig")


def csv_text(frame: pd.DataFrame) -> str:
    columns = {n: _as_text(frame.iloc[:, n]) for n in range(frame.shape[1])}
    header = list(_as_text(pd.Series([str(name) for name in frame.columns])))
    return pd.DataFrame({n: values.array for n, values in columns.items()}).to_csv(
        index=False, header=header, lineterminator="\r\n"
    )


def _as_text(values: pd.Series) -> Any:
    if values.dtype.kind in "iufbM":
        return values
    codes, distinct = pd.factorize(values)
    written = pd.Series([str(value) for value in distinct], dtype=object).str.replace(
        FORMULA, r"'\1", regex=True
    )
    return written.reindex(codes)
