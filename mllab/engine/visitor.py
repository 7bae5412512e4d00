"""Who the work is for. The app sets a visitor for each browser session."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Visitor:
    id: str = "local"
    present: Callable[[], bool] = lambda: True  # their work stops once they have left
    while_waiting: Callable[[], None] = lambda: None  # called often, on the thread that waits for a run


current_visitor: ContextVar[Visitor] = ContextVar("visitor", default=Visitor())  # noqa: B039 (it is frozen)
