"""A control is plain data, so that one piece of code draws it and another checks what a link gives it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

from mllab.core.catalogue import Param
from mllab.views.state import Upload, ViewState

if TYPE_CHECKING:
    from mllab.results.base import Results

ControlKind = Literal[
    "choice", "several", "number", "slider", "toggle", "text", "paragraph", "file", "selection"
]


@dataclass(frozen=True)
class Control:
    name: str
    label: str
    kind: ControlKind
    default: Any = None
    options: Mapping[Any, str] = field(default_factory=dict)  # each value, and how it is shown
    low: float | None = None  # whole bounds make a control of whole numbers
    high: float | None = None
    step: float | None = None
    most: int | None = None  # of several
    help: str | None = None
    placeholder: str | None = None  # what an empty one means
    below: bool = False  # it stands under the view's first chart, which then comes sooner on the page
    private: bool = False  # its value stays out of links
    write: Callable[[ViewState, Any], None] | None = None  # for a value that all views share

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def accepted(self, value: Any) -> Any:
        """The value if this control can hold it, or else the default."""
        if self.kind == "several":
            if not isinstance(value, list):
                return self.default
            return [one for one in value if one in list(self.options)][: self.most]
        if self.options:
            return next((option for option in self.options if option == value), self.default)
        if self.kind in ("number", "slider"):
            if value is None and self.placeholder:
                return None
            low, high = -1e300 if self.low is None else self.low, 1e300 if self.high is None else self.high
            if not (isinstance(value, Real) and low <= value <= high):  # type: ignore[operator]
                return self.default
            return int(value) if self.whole else float(value)  # type: ignore[call-overload]
        kinds = {"toggle": bool, "text": str, "paragraph": str, "file": Upload, "selection": dict}
        return value if isinstance(value, kinds[self.kind]) else self.default


def choice(name: str, label: str, options: Iterable[Any], default: Any = None, **more: Any) -> Control:
    """One of the options; the first, unless `default` is among them."""
    named = _named(options)
    return Control(name, label, "choice", default if default in named else next(iter(named)), named, **more)


def several(name: str, label: str, options: Iterable[Any], default: Iterable[Any], **more: Any) -> Control:
    return Control(name, label, "several", list(default), _named(options), **more)


def for_param(param: Param) -> Control:
    """A parameter with no default can be left empty, and is then chosen for the user."""
    automatic = "Chosen for you" if param.default is None else None
    if not param.choices:
        return Control(
            param.name, param.label, "number", param.default, {}, param.low, param.high, placeholder=automatic
        )
    options: dict[Any, str] = {None: automatic} if automatic else {}
    options |= {one: str(one).replace("_", " ") for one in param.choices}
    return Control(param.name, param.label, "choice", param.default, options)


def one_model(results: Results[Any], among: Sequence[str] | None = None) -> Control:
    """The page's chosen model. A view that cannot show it starts with the best that it can."""
    ids = results.finished if among is None else among
    names = {id: results.labels[id] for id in ids}
    return choice("model", "Model", names, results.preferred(ids), write=pick_model)


def pick_model(state: ViewState, model: str | None) -> None:
    state.model = model


def some_models(
    results: Results[Any], default: Sequence[str], among: Sequence[str] | None = None, most: int = 20
) -> Control:
    names = {id: results.labels[id] for id in among or results.finished}
    return several("models", "Models", names, default[:most], most=most, placeholder="The best few")


def _named(options: Iterable[Any]) -> dict[Any, str]:
    return dict(options) if isinstance(options, Mapping) else {one: str(one) for one in options}
