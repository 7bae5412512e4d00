"""Bytes or a DataFrame in, a typed table out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mllab.tables.new_rows import read_like
    from mllab.tables.reader import read_table

__all__ = ["read_like", "read_table"]
_HOMES = {"read_like": "mllab.tables.new_rows", "read_table": "mllab.tables.reader"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that a process that only decodes a file starts without pandas.
    if name not in _HOMES:
        raise AttributeError(f"module 'mllab.tables' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
