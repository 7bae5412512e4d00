"""What one visitor has open: a table, and on each page their choices and comparison."""

import uuid
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import streamlit as st

from mllab.api.samples import samples
from mllab.core.table import Table
from mllab.tables import read_table
from mllab.ui.hosting.browser import browser_secret
from mllab.ui.hosting.workspaces import workspace_for

if TYPE_CHECKING:
    from mllab.api.comparison import Comparison


def _fresh() -> str:
    return uuid.uuid4().hex[:8]


@dataclass
class Desk:
    """One task's page. New `preset` choices come with a new `key`, which resets the form's widgets."""

    preset: dict[str, Any] = field(default_factory=dict)
    key: str = field(default_factory=_fresh)
    start: bool = False  # compare without waiting for the button
    comparison: "Comparison | None" = None
    linked: bool = False  # opened from a link, so the answer comes before the form
    restored: list[str] = field(default_factory=list)  # the view widgets that the link has set
    charts: dict[str, Any] = field(default_factory=dict)  # those in the open tab, by name, for sharing


@dataclass
class Workspace:
    """One upload serves every page."""

    table: Table
    sample: str | None = None
    desks: dict[str, Desk] = field(default_factory=dict)

    def desk(self, task: str) -> Desk:
        if task not in self.desks:
            self.desks[task] = Desk(dict(samples()[self.sample].tasks.get(task, {})) if self.sample else {})
        return self.desks[task]

    def restart(self, task: str, choices: dict[str, Any]) -> None:
        """Fill the form with these choices, and compare."""
        self.desks[task] = Desk(choices, start=True, comparison=self.desk(task).comparison)

    def read_again(self, options: dict[str, Any]) -> None:
        original = self.table.frame if self.table.source is None else self.table.source
        self.table = read_table(original, name=self.table.name, **options)
        self.drop_results()

    def drop_results(self) -> None:
        for desk in self.desks.values():
            if desk.comparison:
                desk.comparison.run.cancel()
            desk.comparison = None


@dataclass
class Slot:
    """What the server keeps for one browser."""

    workspace: Workspace | None = None

    @property
    def nbytes(self) -> int:
        if not (opened := self.workspace):
            return 0
        source = opened.table.source
        return int(opened.table.frame.memory_usage().sum()) + (
            len(source) if isinstance(source, bytes) else 0
        )

    def close(self) -> None:
        if self.workspace:
            self.workspace.drop_results()
        self.workspace = None


def enter() -> None:
    st.session_state["slot"], loss = workspace_for(browser_secret(), Slot)
    if loss:
        st.warning(loss)


def workspace() -> Workspace | None:
    return st.session_state["slot"].workspace


def open_table(source: bytes | Table, name: str, sample: str | None = None, **options: Any) -> Workspace:
    """A file that cannot be read raises InputError, and leaves the open table as it was."""
    opened = Workspace(read_table(source, name=name, **options), sample)
    if earlier := workspace():
        earlier.drop_results()
    st.session_state["slot"].workspace = opened
    return opened


def open_sample(id: str, **options: Any) -> Workspace:
    return open_table(samples()[id].path.read_bytes(), samples()[id].title, id, **options)
