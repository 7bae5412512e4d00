"""A Parquet file as an Arrow table that is known to fit in memory."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mllab.tables import limits

OBJECT_BYTES = 100  # what pandas takes for a value that it can only hold as a Python object


def decode(data: bytes) -> pa.Table:
    file = pq.ParquetFile(pa.BufferReader(data))
    about, schema = file.metadata, file.schema_arrow
    limits.check_shape(about.num_rows, about.num_columns)
    # Read as dictionaries, repeated texts can be measured without being written out.
    texts = [field.name for field in schema if _is_text(field.type)]
    file = pq.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=texts, pre_buffer=False)
    table = file.read(use_threads=False)
    size = sum(_size(chunk) for column in table.columns for chunk in column.chunks)
    limits.check_shape(table.num_rows, table.num_columns, size)
    return table.cast(schema)


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _size(values: pa.Array) -> int:
    """The bytes that values take when written out, beyond the fixed share of each cell."""
    kind = values.type
    if pa.types.is_dictionary(kind):
        if not _is_text(kind.value_type):
            return 0
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if pa.types.is_nested(kind):
        parts = values.flatten() if pa.types.is_struct(kind) else [values.values]
        return sum(_size(part) + OBJECT_BYTES * len(part) for part in parts)
    return 0 if pa.types.is_primitive(kind) else values.nbytes
