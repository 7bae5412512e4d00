"""Admits what the main process will hold, so that one visitor's work never costs another theirs.

What the process holds is measured, and what it is about to hold is claimed. Workers count at a fixed size,
since the pool ends one that outgrows its share.
"""

import contextlib
import ctypes
import gc
import sys
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self
from weakref import WeakSet

from mllab.core.errors import InputError
from mllab.engine.memory import IDLE_WORKER, MB, SAFE_SHARE, WORKER, ceiling, memory_of, worker_count

TINY = MB  # a claim under this is lost in the noise of the measurement, and never refused
SMALL = 16 * MB  # a claim under this fits in the margin that every larger one has left
OVERHEAD = 2  # letting a value go frees at most this many times its reckoned size


class NoRoom(InputError):
    """It does not fit into the memory that is free now."""


@dataclass(frozen=True)
class Expendable:
    """Something that is kept only while nobody needs its memory."""

    size: int
    drop: Callable[[], None]


@dataclass(eq=False)
class Claim:
    """Memory that is promised but not yet in use. Lower `size` as it comes into use."""

    size: float

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.size = 0


# Each lists what it could drop, the least missed first. They are asked in the order in which they joined.
holders: list[Callable[[], Iterable[Expendable]]] = []
_claims: WeakSet[Claim] = WeakSet()
_lock = threading.RLock()


def capacity() -> float:
    """The largest claim that could ever fit, with nobody else here."""
    return SAFE_SHARE * ceiling() - worker_count() * WORKER - IDLE_WORKER


def room(small: bool = False) -> float:
    """The largest claim that fits now. A claim leaves as much again, up to what ordinary fits need."""
    workers = worker_count()
    with _lock:
        promised = 0 if small else sum(claim.size for claim in _claims)
    left = SAFE_SHARE * ceiling() - workers * IDLE_WORKER - memory_of() - promised
    return max(left / 2, left - workers * (WORKER - IDLE_WORKER))


def claim(size: float, what: str, remedy: str, wish: float = 0) -> Claim:
    """Promise `size` bytes, and up to `wish` if there is room. If they do not fit, say so about `what`."""
    small, wish = size < SMALL, max(size, wish)
    if wish < TINY:
        return Claim(wish)
    with _lock:
        if room(small) < wish:
            give_back()
            if room(small) + _most_to_gain() >= size:  # nobody loses anything for a claim that must fail
                free_until(lambda: room(small) >= wish)
        if (found := room(small)) < size and size >= TINY:
            needed, free = size / MB, max(found / MB, 0)
            raise NoRoom(
                f"{what} needs about {needed:,.0f} MB of memory, and only {free:,.0f} MB is free. {remedy}"
            )
        _claims.add(granted := Claim(max(size, min(wish, found))))
    return granted


def free_until(enough: Callable[[], bool]) -> None:
    """Drop what is expendable, and no more of it than it takes."""
    if enough():
        return
    with _lock:
        give_back()
        dropped = 0
        for kept in _expendables():
            if enough():
                return
            kept.drop()
            dropped += kept.size
            if dropped >= SMALL:  # a collection takes too long to follow each small thing
                give_back()
                dropped = 0
        if dropped:
            give_back()


def give_back() -> None:
    """Return freed memory to the system. Until then it is measured as in use."""
    gc.collect()
    if arrow := sys.modules.get("pyarrow"):
        arrow.default_memory_pool().release_unused()
    if sys.platform == "linux":
        with contextlib.suppress(AttributeError):  # only glibc has it
            ctypes.CDLL(None).malloc_trim(0)


def _expendables() -> list[Expendable]:
    return [kept for holder in holders for kept in holder()]


def _most_to_gain() -> int:
    return OVERHEAD * sum(kept.size for kept in _expendables())
