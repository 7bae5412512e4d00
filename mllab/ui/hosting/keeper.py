"""Keeps each visitor's workspace in memory between their visits, and knows why one had to go."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from cachetools import LRUCache

from mllab.engine.budget import Expendable

HOUR = 3600
LIFE = 24 * HOUR  # away for a night, and back on the next working day
EMPTY_LIFE = HOUR  # nothing is lost with an empty one, and every passer-by leaves one
RELOAD = 5  # seconds without a connection that may be no more than a reload
IDLE = HOUR  # a tab left open for this long has no better claim to memory than a closed one
REMEMBERED_LOSSES = 10_000

NEEDED = "Your earlier table and results had to go while you were away: others needed the server's memory."
EXPIRED = f"Your earlier table and results are gone: they are kept for {LIFE // HOUR} hours after you leave."


class Keepable(Protocol):
    @property
    def nbytes(self) -> int:
        """About what it holds; 0 if it holds nothing that would be missed."""

    def close(self) -> None:
        """Stop its work and let go of what it holds. It may be called from any thread."""


@dataclass(eq=False)
class Kept:
    id: str
    value: Keepable
    used: float  # when its visitor last did something
    seen: float  # when they were last connected
    sessions: set[str] = field(default_factory=set)
    dropped: bool = False


class Keeper:
    def __init__(self, connected: Callable[[str], bool], clock: Callable[[], float] = time.monotonic) -> None:
        """`connected` tells whether a session has a browser at its other end."""
        self._connected, self._clock = connected, clock
        self._kept: dict[str, Kept] = {}
        self._losses: LRUCache[str, str] = LRUCache(REMEMBERED_LOSSES)
        self._lock = threading.RLock()

    def open(self, id: str, session: str, make: Callable[[], Keepable]) -> tuple[Kept, str | None]:
        """What is kept under this id, or a new value; and, once, why an earlier one had to go."""
        with self._lock:
            if id not in self._kept:
                self._kept[id] = Kept(id, make(), self._clock(), self._clock())
            kept = self._kept[id]
            kept.sessions = {session, *filter(self._connected, kept.sessions)}
            self.touch(kept)
            return kept, self._losses.pop(id, None)

    def touch(self, kept: Kept) -> None:
        kept.used = kept.seen = self._clock()

    def present(self, kept: Kept) -> bool:
        return any(map(self._connected, kept.sessions))

    def sweep(self) -> None:
        """Note who is connected, and drop what has waited too long. Call it every second or two."""
        for kept in self._all():
            away = self._clock() - kept.seen
            if self.present(kept):
                kept.seen = self._clock()
            elif away > LIFE or (away > EMPTY_LIFE and not kept.value.nbytes):
                self._drop(kept, kept.used, EXPIRED)

    def expendable(self) -> list[Expendable]:
        """The workspaces of those who have left, longest away first; then those of idle tabs."""
        now, everyone = self._clock(), self._all()
        departed = [kept for kept in everyone if now - kept.seen > RELOAD and not self.present(kept)]
        idle = [kept for kept in everyone if now - kept.used > IDLE and self.present(kept)]
        ordered = sorted(departed, key=lambda kept: kept.seen) + sorted(idle, key=lambda kept: kept.used)
        return [
            Expendable(size, partial(self._drop, kept, kept.used, NEEDED))
            for kept in ordered
            if (size := kept.value.nbytes)
        ]

    def _all(self) -> list[Kept]:
        with self._lock:
            return list(self._kept.values())

    def _drop(self, kept: Kept, last_used: float, reason: str) -> None:
        with self._lock:
            if kept.dropped or kept.used != last_used:  # its visitor has just come back
                return
            kept.dropped = True
            del self._kept[kept.id]
            if kept.value.nbytes:
                self._losses[kept.id] = reason
        kept.value.close()
