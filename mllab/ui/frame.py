"""The order of a page of results, live or stored: the answer, then tabs of views."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from mllab.ui.widgets import bound
from mllab.views.view import EXPORTS, FOOT, HEADLINE

Part = Any  # a view, or the section that one drew: each has an id, a title and a group


def draw_frame(
    parts: Sequence[Part],
    draw: Callable[[Part], None],
    opened: str,
    choose: Callable[[str], None],
    key: str,
    beside_leaderboard: Callable[[], None] = lambda: None,
) -> None:
    groups: dict[str, list[Part]] = defaultdict(list)
    for part in parts:
        groups[part.group].append(part)
    groups.pop(EXPORTS, None)
    for part in groups.pop(HEADLINE, []):
        draw(part)
    leaderboard, *notes = groups.pop(FOOT)
    tabbed = [part for group in groups.values() for part in group]
    current = next((part for part in tabbed if part.id == opened), tabbed[0] if tabbed else None)
    if current:
        with _open_tab(groups, current, choose, key):
            draw(current)
    if not current or current is tabbed[0]:
        beside_leaderboard()
        with st.container(key="board"):
            draw(leaderboard)
    for part in notes:
        with st.expander(part.title, icon=":material/info:"):
            draw(part)


def _open_tab(groups: dict[str, list[Part]], current: Part, choose: Callable[[str], None], key: str) -> Any:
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
