"""Who the work is for. The app sets a visitor for each workspace."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Visitor:
    id: str = "local"
    present: Callable[[], bool] = lambda: True  # while they are away, their work makes way for others'
    gone: Callable[[], bool] = lambda: False  # for good, so their work stops
    while_waiting: Callable[[], None] = lambda: None  # called often, on the thread that waits for a run


current_visitor: ContextVar[Visitor] = ContextVar("visitor", default=Visitor())  # noqa: B039 (it is frozen)
