"""The order of a page of results, live or stored: the answer, then tabs of views."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from mllab.ui.widgets import bound
from mllab.views.view import FOOT, HEADLINE, Tabbed, opened, tabbed


def draw_frame[Part: Tabbed](
    parts: Sequence[Part],
    draw: Callable[[Part], None],
    open_id: str,
    choose: Callable[[str], None],
    key: str,
    beside_leaderboard: Callable[[], None] = lambda: None,
) -> None:
    for part in parts:
        if part.group == HEADLINE:
            draw(part)
    # The first of the foot stands open on the first tab. On the Data page, that is how the file was read.
    leaderboard, *notes = (part for part in parts if part.group == FOOT)
    if current := opened(parts, open_id):
        with _open_tab(tabbed(parts), current, choose, key):
            draw(current)
    if not current or current is tabbed(parts)[0]:
        beside_leaderboard()
        with st.container(key="board"):
            draw(leaderboard)
    for part in notes:
        with st.expander(part.title, icon=":material/info:"):
            draw(part)


def _open_tab[Part: Tabbed](parts: list[Part], current: Part, choose: Callable[[str], None], key: str) -> Any:
    groups: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        groups[part.group].append(part)
    last = st.session_state.setdefault(f"{key}.last", {})
    last[current.group] = current.id

    def open_group(group: str) -> None:
        ids = [part.id for part in groups[group]]
        choose(last[group] if last.get(group) in ids else ids[0])

    names = list(groups)
    tabs = st.tabs(names, default=current.group, **bound(f"{key}.tabs", current.group, open_group))
    tab = tabs[names.index(current.group)]
    if len(ids := {part.title: part.id for part in groups[current.group]}) > 1:
        picker = bound(f"{key}.views.{current.group}", current.title, lambda title: choose(ids[title]))
        tab.pills(
            "View",
            list(ids),
            default=current.title,
            required=True,
            label_visibility="collapsed",
            wrap=True,
            **picker,
        )
    return tab
