"""The memory that some Parquet files take once they are read, found by reading them."""

from mllab.tables.decoders import parquet

LEAST_CELL_BYTES = 8  # Arrow holds a missing value or a truth value in less than pandas does


def decode(files: list[bytes]) -> int:
    tables = map(parquet.decode, files)
    return sum(max(table.nbytes, LEAST_CELL_BYTES * table.num_rows * table.num_columns) for table in tables)
