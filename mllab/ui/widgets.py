"""Draws controls. A widget has a fixed key, shows a value of the workspace, and changes it in a callback."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from mllab.ui.guard import guarded
from mllab.ui.hosting.uploads import admit, upload_box
from mllab.ui.text import literal
from mllab.views.controls import Control

WIDTHS = {"choice": 240, "several": "stretch", "number": 190, "slider": 340, "text": 190}
_UNSET = object()


def bound(key: str, shown: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    """Keyword arguments that make any widget show this value, and hand over the person's next one."""
    if st.session_state.get(key, _UNSET) != shown:
        st.session_state[key] = shown

    def on_change() -> None:
        with guarded():
            changed(st.session_state[key])

    return {"key": key, "on_change": on_change}


def draw_control(
    control: Control, value: Any, key: str, changed: Callable[[Any], object], width: Any = None
) -> None:
    label = literal(control.label)
    looks: dict[str, Any] = {"help": control.help, "width": width or WIDTHS.get(control.kind, "content")}
    if control.options or control.kind == "several":
        _draw_options(control, value, key, changed, looks)
    elif control.kind == "toggle":
        st.toggle(label, **looks, **bound(key, value, changed))
    elif control.kind == "text":
        st.text_input(label, placeholder=control.placeholder, **looks, **bound(key, value, changed))
    elif control.kind == "file":
        if file := upload_box(label, key):
            with admit(len(file.content)):
                changed(file)
            st.rerun()
    elif control.kind != "selection":
        number: Any = int if control.whole else float
        low, high, step, value = (
            None if n is None else number(n) for n in (control.low, control.high, control.step, value)
        )
        looks |= {"step": step, "format": "%d" if control.whole else "%.10g", **bound(key, value, changed)}
        if control.kind == "slider":
            st.slider(label, low, high, **looks)
        else:
            st.number_input(
                label,
                low,
                high,
                None if control.placeholder else "min",
                placeholder=control.placeholder,
                **looks,
            )


def _draw_options(
    control: Control, value: Any, key: str, changed: Callable[[Any], object], looks: dict[str, Any]
) -> None:
    """The widget holds names, as the browser does, so they are made distinct."""
    values: dict[str, Any] = {}
    for option, name in control.options.items():
        while name in values:
            name += " "
        values[name] = option
    names, label = {option: name for name, option in values.items()}, literal(control.label)
    if control.kind == "several":
        looks |= bound(
            key, [names[one] for one in value], lambda picked: changed([values[n] for n in picked])
        )
        st.multiselect(
            label,
            list(values),
            max_selections=control.most,
            placeholder=control.placeholder,
            wrap=True,
            **looks,
        )
    else:
        looks |= bound(key, names[value], lambda picked: changed(values[picked]))
        widget: Any = st.select_slider if control.kind == "slider" else st.selectbox
        widget(label, list(values), **looks)
