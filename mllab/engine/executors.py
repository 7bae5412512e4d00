"""The one executor of this process."""

import atexit
import functools
import os
import threading

from mllab.engine.job import Executor
from mllab.engine.local import LocalExecutor

_lock = threading.Lock()


def executor() -> Executor:
    """Started on first use; call it early, so that the workers warm up meanwhile."""
    with _lock:
        return _start()


@functools.cache
def _start() -> Executor:
    from joblib import cpu_count  # it knows of affinity and of a container's quota

    cores = int(os.environ.get("MLLAB_WORKERS") or min(cpu_count(), 8))
    local = LocalExecutor(cores, spares=min(cores, 2))
    atexit.register(local.close)
    return local
