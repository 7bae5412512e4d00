"""Draws controls. A widget only shows a value of the workspace, and changes it in a callback."""

import math
from collections.abc import Callable
from typing import Any

import streamlit as st

from mllab.ui.guard import guarded
from mllab.ui.hosting.uploads import upload_box
from mllab.ui.text import literal
from mllab.views.controls import Control
from mllab.workspace.admitting import admit

WIDTHS = {"choice": 240, "several": "stretch", "number": 190, "slider": 340, "text": 190, "paragraph": 700}


def bound(key: str, shown: Any, changed: Callable[[Any], object]) -> dict[str, Any]:
    """The key and callback of a widget that is given `shown` as its default.

    When the value is changed elsewhere, the widget is made anew. Setting its state would not do: a browser
    that misses that one message sends the old value back, as if the person had chosen it.
    """
    state = st.session_state
    current = f"{key}.{state.setdefault(f'remade.{key}', 0)}"
    if current in state and not _same(state[current], shown):
        state[f"remade.{key}"] += 1
        current = f"{key}.{state[f'remade.{key}']}"

    def on_change() -> None:
        with guarded():
            changed(st.session_state[current])

    return {"key": current, "on_change": on_change}


def _same(held: Any, shown: Any) -> bool:
    if isinstance(held, list):
        return set(held) == set(shown)
    return math.isclose(held, shown) if isinstance(held, float) and shown is not None else held == shown


def draw_control(
    control: Control, value: Any, key: str, changed: Callable[[Any], object], width: Any = None
) -> None:
    label = literal(control.label)
    looks: dict[str, Any] = {
        "help": control.help and literal(control.help),
        "width": width or WIDTHS.get(control.kind, "content"),
    }
    if control.options or control.kind == "several":
        _draw_options(control, value, key, changed, looks)
    elif control.kind == "toggle":
        st.toggle(label, value, **looks, **bound(key, value, changed))
    elif control.kind == "text":
        st.text_input(label, value, placeholder=control.placeholder, **looks, **bound(key, value, changed))
    elif control.kind == "paragraph":
        st.text_area(label, value, placeholder=control.placeholder, **looks, **bound(key, value, changed))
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
            st.slider(label, low, high, value, **looks)
        elif control.placeholder:  # only a box with no default can be emptied
            st.session_state[looks["key"]] = value
            st.number_input(label, low, high, None, placeholder=control.placeholder, **looks)
        else:
            st.number_input(label, low, high, value, **looks)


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
        shown, pair = [names[one] for one in value], control.most == 2

        def pick(picked: list[str]) -> None:
            """A pair starts full, so a third choice takes the place of the oldest."""
            changed([values[name] for name in (picked[-2:] if pair else picked)])

        looks |= bound(key, shown, pick) | {"placeholder": control.placeholder, "wrap": True}
        looks |= {"max_selections": None if pair else control.most}
        st.multiselect(label, list(values), shown, **looks)
        return
    looks |= bound(key, names[value], lambda picked: changed(values[picked]))
    if control.kind == "slider":
        st.select_slider(label, list(values), names[value], **looks)
    else:
        st.selectbox(label, list(values), list(values).index(names[value]), **looks)
