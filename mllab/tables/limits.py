"""How large a file may be, and how much memory reading it may take."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from mllab.core.errors import InputError

MB = 2**20
MAX_BYTES = 500_000_000
MAX_ROWS = 5_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
MAX_LINES = 4 * MAX_ROWS  # blank ones, and those within cells, included
MAX_LINE_LENGTH = 5_000_000  # characters, of which a line takes several times as many bytes to split

_told: ContextVar[float | None] = ContextVar("memory for reading", default=None)


class TooLarge(InputError):
    """The file needs more memory than this read may take."""

    @classmethod
    def beyond(cls, allowed: float) -> TooLarge:
        return cls(
            f"The file needs more than the limit of {allowed / MB:,.0f} MB of memory. Use a part of it."
        )


@contextmanager
def memory(most: float) -> Iterator[None]:
    """Within the block, in this thread, a read that would take more than `most` bytes raises TooLarge."""
    token = _told.set(most)
    try:
        yield
    finally:
        _told.reset(token)


def allowance() -> float:
    """The bytes that a read may take. Unless told, half of MLLAB_MEMORY: the program needs the rest."""
    if (told := _told.get()) is not None:
        return told
    given = os.environ.get("MLLAB_MEMORY")
    try:
        return float(given) * MB / 2 if given else math.inf
    except ValueError:
        raise InputError("MLLAB_MEMORY must be a number of megabytes, such as 1000.") from None


def memory_to_read(size: int, cells: int = 0) -> int:
    """The peak for `size` bytes of text: the file, its cells, two working copies, and each value."""
    return 4 * size + 10 * cells


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is over the limit of {MAX_BYTES // 10**6} MB unpacked. Use a sample of it."
        )
    check_memory(memory_to_read(size))


def check_shape(rows: int, columns: int, size: int = 0) -> None:
    """`size` is the bytes of text in the cells."""
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"The table is over the limit of {limit:,} {what}. Use a part of it.")
    check_bytes(size)
    check_memory(memory_to_read(size, rows * columns))


def check_memory(needed: float) -> None:
    if needed > allowance():
        raise TooLarge.beyond(allowance())
