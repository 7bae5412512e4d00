"""A view is one value: when it applies, its controls, and a function from their values to blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mllab.core.blocks import Block, Section, Text
from mllab.core.errors import InputError
from mllab.views.controls import Control
from mllab.views.state import ViewState

if TYPE_CHECKING:
    from mllab.results.base import Results

Chosen = dict[str, Any]  # the value of each control, by name
Blocks = Iterator[Block]

# These groups frame the page; every other group is a tab.
HEADLINE, FOOT, EXPORTS = "headline", "foot", "exports"
OVERVIEW = "Overview"


@dataclass(frozen=True)
class View[R]:
    id: str  # stored in links, so it never changes
    title: str
    group: str
    blocks: Callable[[R, Chosen], Iterable[Block]]  # an InputError from it is shown as a plain message
    controls: Callable[[R, Chosen], Iterable[Control]] = lambda results, chosen: ()  # each sees those before
    applies: Callable[[R], object] = lambda results: True
    reveals_rows: bool = True  # if not, it is in results-only shares, less any block that does
    in_report: bool = False  # by default, and in every share
    charts: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # for `Results.chart`

    def resolve(self, results: R, state: ViewState) -> tuple[list[Control], Chosen]:
        """Its controls, and for each the stored value if that still fits."""
        controls: list[Control] = []
        chosen: Chosen = {}
        for control in self.controls(results, chosen):
            stored, key = state.private if control.private else state.values, f"{self.id}.{control.name}"
            given = key in stored and not control.write
            chosen[control.name] = control.accepted(stored[key]) if given else control.default
            controls.append(control)
        return controls, chosen

    def set(self, state: ViewState, control: Control, value: Any) -> None:
        if control.write:
            control.write(state, value)
        else:
            (state.private if control.private else state.values)[f"{self.id}.{control.name}"] = value

    def draw(self, results: R, chosen: Chosen) -> Blocks:
        try:
            yield from self.blocks(results, chosen)
        except InputError as error:
            yield Text(str(error), "info", reveals_rows=True)  # it may quote a cell


def applicable(results: Results[Any]) -> list[View[Any]]:
    """With no finished model there is only the frame."""
    views = [view for view in results.views if results.finished or view.group in (HEADLINE, FOOT)]
    return [view for view in views if view.applies(results)]


def sections(results: Results[Any], wanted: Callable[[View[Any]], object]) -> list[Section]:
    """The wanted views, drawn with the person's choices."""
    return [
        Section(
            view.id, view.title, view.group, list(view.draw(results, view.resolve(results, results.state)[1]))
        )
        for view in applicable(results)
        if wanted(view)
    ]


type Tabbed = View[Any] | Section  # a view, or the section that one drew


def tabbed[Part: Tabbed](parts: Iterable[Part]) -> list[Part]:
    return [part for part in parts if part.group not in (HEADLINE, FOOT, EXPORTS)]


def opened[Part: Tabbed](parts: Iterable[Part], id: str) -> Part | None:
    """The one with this id, or else the first that has a tab."""
    among = tabbed(parts)
    return next((part for part in among if part.id == id), among[0] if among else None)


def open_view(results: Results[Any]) -> View[Any] | None:
    return opened(applicable(results), results.state.view)
