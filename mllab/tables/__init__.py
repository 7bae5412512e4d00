"""Bytes or a DataFrame in, a typed table out."""

from mllab.tables.reader import read_like, read_table

__all__ = ["read_like", "read_table"]
