"""Bytes or a DataFrame in, a typed table out."""

from mllab.tables.new_rows import read_like
from mllab.tables.reader import read_table

__all__ = ["read_like", "read_table"]
