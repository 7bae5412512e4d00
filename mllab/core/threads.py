"""Keeping this process's linear algebra out of the workers' way."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_users, _limit = 0, ExitStack()
_libraries = cache(ThreadpoolController)  # finding them takes longer than most of what they then do


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """After any product, OpenBLAS's other threads spin for a tenth of a second, on cores that fits need.

    The limit is the whole process's, so the last thread to leave lifts it.
    """
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
