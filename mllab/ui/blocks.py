"""Draws blocks."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from mllab.charts.basics import COLOURS
from mllab.charts.sizing import fitted, has_panels
from mllab.core.blocks import (
    Block,
    Bullets,
    Button,
    Caveat,
    Download,
    Grid,
    KeyFigures,
    Leaderboard,
    Plot,
    Text,
    cut_short,
)
from mllab.core.numbers import decimals
from mllab.core.trial import fingerprint
from mllab.export.html import as_html
from mllab.ui.text import bullets, literal

MOST_ROWS, MOST_COLUMNS = 1000, 200
ROW_HEIGHT = 32
SCRIPT = Path(__file__).with_name("leaderboard.js").read_text("utf-8")


@dataclass
class Canvas:
    """Where blocks are drawn. A stored share has nothing that could be pressed or picked."""

    key: str
    width: int
    press: Callable[[Button], None] | None = None
    pick: Callable[[str], None] | None = None
    selections: Mapping[str, Any] = field(default_factory=dict)
    select: Callable[[str, dict[str, Any]], None] | None = None

    def draw(self, blocks: Iterable[Block]) -> None:
        """Each block appears as soon as it has been made."""
        free: list[Any] = []
        place: Any
        per_line, buttons = 1, None
        for number, block in enumerate(blocks):
            if isinstance(block, Download | Button):
                place = buttons = buttons or st.container(horizontal=True)
            elif block.per_line > 1:
                if not free or block.per_line != per_line:
                    free, per_line = list(st.columns(block.per_line)), block.per_line
                place, buttons = free.pop(0), None
            else:
                place, free, buttons = contextlib.nullcontext(), [], None
            with place:
                self._draw(block, f"{self.key}.{number}")

    def _draw(self, block: Block, key: str) -> None:
        match block:
            case Text():
                _text(block, key)
            case Bullets(items):
                bullets(items)
            case Caveat(text, button):
                with st.container(key=f"caveat.{key}", horizontal=True, vertical_alignment="center"):
                    st.markdown(f":material/warning: {literal(text)}", width="stretch")
                    if button:
                        self._draw(button, key)
            case Button(label, primary=primary) if self.press:
                kind: Any = "primary" if primary else "secondary"
                st.button(literal(label), f"button.{key}", on_click=self.press, args=(block,), type=kind)
            case Download(label, make, name):
                st.download_button(
                    label, make, name, key=f"download.{key}", icon=":material/download:", on_click="ignore"
                )
            case Plot():
                self._plot(block, key)
            case Grid():
                _grid(block)
            case Leaderboard() if self.pick:
                self._leaderboard(block, key, self.pick)
            case Leaderboard() | KeyFigures():
                st.html(as_html([block]))

    def _leaderboard(self, block: Leaderboard, key: str, pick: Callable[[str], None]) -> None:
        table = st.components.v2.component(
            "mllab_leaderboard", html="<div></div>", js=SCRIPT, isolate_styles=False
        )
        key = "leaderboard-" + fingerprint(key)[:8]
        table(key=key, data=as_html([block]), on_picked_change=lambda: pick(st.session_state[key]["picked"]))

    def _plot(self, block: Plot, key: str) -> None:
        spec, name, select = fitted(block.spec, self.width // block.per_line), block.selection, self.select
        width: Any = "content" if has_panels(spec) else "stretch"
        if not (name and select):
            st.vega_lite_chart(spec, width=width)
            return
        # A changed chart loses its drawn selection, and a cleared selection needs a new chart.
        drawn, count = st.session_state.get(f"selected.{key}", (False, 0))
        names = [name, *filter(None, [block.click])]
        if drawn and not any(map(self.selections.get, names)):
            count += 1
            st.session_state[f"selected.{key}"] = False, count
        chart = f"{key}.{count}.{fingerprint({**spec, 'datasets': None})}"

        def on_select() -> None:
            found = {one: st.session_state[chart]["selection"].get(one) or {} for one in names}
            st.session_state[f"selected.{key}"] = any(found.values()), count
            for one, value in found.items():
                select(one, dict(value[0] if isinstance(value, list) else value))

        st.vega_lite_chart(spec, width=width, key=chart, on_select=on_select, selection_mode=names)


def _text(block: Text, key: str) -> None:
    text = literal(block.text)
    match block.tone:
        case "answer":
            st.container(key="answer").markdown(text)
        case "heading":
            st.markdown(f"**{text}**")
        case "caption":
            st.caption(text)
        case "hint":  # it has a fixed height, so that a chart stays still under the pointer when it changes
            st.container(key=f"hint.{key}").caption(text)
        case "code":
            st.code(block.text, language=None, wrap_lines=True)
        case "success":
            st.success(text)
        case "info":
            st.info(text)
        case _:
            st.markdown(text)


def bar_column(label: str | None = None) -> Any:
    """For cells that are lists of counts."""
    return st.column_config.BarChartColumn(label, y_min=0, color=COLOURS[4], width=110)


def _grid(block: Grid) -> None:
    if block.title:
        st.markdown(f"**{literal(block.title)}**")
    shown, formats, exact = block.frame.iloc[:MOST_ROWS, :MOST_COLUMNS].copy(deep=False), {}, set(block.exact)
    for position, (name, values) in enumerate(shown.items()):
        if values.dtype.kind == "M" and values.equals(values.dt.floor("D")):
            formats[name] = st.column_config.DateColumn(format="YYYY-MM-DD")
        if values.dtype.kind not in "if" or name in exact:
            continue
        scale, places, unit = (100, 1, "%%") if name in block.shares else (1, decimals(values), "")
        if places is not None:
            shown.isetitem(position, (scale * values).round(places) + 0)  # adding nought turns -0.0 into 0.0
        formats[name] = st.column_config.NumberColumn(
            format="%.3g" if places is None else f"%,.{places}f{unit}"
        )
    formats |= {name: bar_column() for name in block.bars}
    formats |= {name: st.column_config.TextColumn(alignment="right") for name in block.figures}
    height = ROW_HEIGHT * min(len(shown), block.in_sight) + 38
    st.dataframe(
        shown, hide_index=True, column_config=formats, placeholder="", row_height=ROW_HEIGHT, height=height
    )
    if cut := cut_short(shown.shape, block.frame.shape):
        st.caption(cut)
