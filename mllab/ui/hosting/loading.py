"""Slow imports, kept off the way to the first drawing."""

import contextlib
import threading
import time
from functools import cache
from importlib import import_module
from typing import Any

from mllab.core.errors import InputError
from mllab.core.importing import quick_imports
from mllab.engine.executors import executor

SWEEP_EVERY = 3600  # seconds

_lock = threading.RLock()


@cache
def load(module: str) -> Any:
    """One at a time: threads that enter a large library by different doors can find it half loaded."""
    with _lock, quick_imports():
        return import_module(module)


@cache
def warm_up() -> None:
    """Once the first page is drawn, get ready for the first Compare while the visitor reads it."""

    def prepare() -> None:
        with contextlib.suppress(InputError):  # Compare will show it
            executor()
        load("mllab.results.regression")

    threading.Thread(target=prepare, name="mllab-warm-up", daemon=True).start()


@cache
def start_sweeping() -> None:
    """Expired shares leave the store even if nobody shares anything new."""

    def sweep() -> None:
        while True:
            with contextlib.suppress(InputError):  # it is in the log
                load("mllab.store.places").share_store().sweep()
            time.sleep(SWEEP_EVERY)

    threading.Thread(target=sweep, name="mllab-sweep", daemon=True).start()
