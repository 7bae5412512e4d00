"""Large arrays that the workers map, so that memory holds one copy of a table however many they are.

Only on Linux. The memory is a file that has no name and is never on disk, and only this user can open it.
"""

import contextlib
import ctypes
import mmap
import os
import sys
import weakref
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the workers are started before anything heavy is imported
    import numpy as np

WORTH_SHARING = 16 * 2**20  # bytes; each such array takes two file descriptors, of which there may be 1,024
CLOSE_ON_EXEC = 1


class _Memory(mmap.mmap):
    descriptor: int


def shared(array: np.ndarray) -> np.ndarray:
    """An equal array that workers can map, or else the same one."""
    import numpy as np

    if sys.platform == "linux" and array.nbytes >= WORTH_SHARING and not array.dtype.hasobject:
        with contextlib.suppress(OSError, AttributeError):  # a sandbox, or an old C library, may lack it
            order: Any = "F" if array.flags.f_contiguous else "C"
            copy = np.ndarray(array.shape, array.dtype, _new_memory(array.nbytes), order=order)
            copy[...] = array
            return copy
    return array


def _new_memory(size: int) -> _Memory:
    # From the C library, since conda's Python is built without os.memfd_create.
    if (descriptor := ctypes.CDLL(None).memfd_create(b"mllab", CLOSE_ON_EXEC)) < 0:
        raise OSError("no file could be made in memory")
    with open(descriptor, "r+b") as file:
        file.truncate(size)
        memory = _Memory(file.fileno(), size)
        memory.descriptor = os.dup(file.fileno())
    weakref.finalize(memory, os.close, memory.descriptor)
    return memory


def path_of(view: memoryview) -> str:
    """Where another process finds these bytes, if they are the whole of a shared array."""
    owner: Any = view.obj
    while getattr(owner, "base", None) is not None:
        owner = owner.base
    if isinstance(owner, _Memory) and len(owner) == view.nbytes:
        return f"/proc/{os.getpid()}/fd/{owner.descriptor}"
    return ""


def mapped(path: str) -> mmap.mmap:
    """What is written to it stays in this process."""
    with open(path, "rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
