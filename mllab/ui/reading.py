"""Controls that show how a file was read, and change it.

Both functions return the full options for `read_table(table.source, ...)` when the person changes something.
"""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from mllab.core.table import Offer, Table
from mllab.tables.choices import undo_offers
from mllab.tables.encodings import LEGACY
from mllab.tables.options import ALL_COLUMNS, DATE_ORDERS, KINDS, SEPARATORS, revised
from mllab.tables.summary import summarise
from mllab.ui.blocks import bar_column
from mllab.ui.text import bullets, literal
from mllab.ui.widgets import bound

Options = dict[str, Any]

ENCODINGS = {"utf-8": "UTF-8", "utf-16": "UTF-16"} | {
    name: f"{words} ({name})" for name, words in LEGACY.items()
}
# By option: its label, and the words for its values.
MENUS: dict[str, tuple[str, dict[Any, str]]] = {
    "encoding": ("Encoding", ENCODINGS),
    "separator": ("Separator", {name: name.capitalize() for name in SEPARATORS}),
    "header": ("That line holds", {True: "Column names", False: "Data"}),
    "decimal": ("Numbers like 1,234", {None: "Detect", ".": "Decimal point", ",": "Decimal comma"}),
    "date_order": (
        "Dates like 01/02/03",
        {None: "Detect"} | {o: w.capitalize() for o, w in DATE_ORDERS.items()},
    ),
    "exact_labels": ("Labels like yes, Yes", {None: "Join", True: "Keep as written"}),
}
SHOWN_COLUMNS, SHOWN_ROWS, SHOWN_OFFERS = 200, 50, 3
CHANGES, EDITS = "reading.changes", "reading.edits"


def reading_panel(table: Table) -> Options | None:
    """Everything about how the table is read, for a wide dialog."""
    changes = st.session_state.pop(CHANGES, {})
    _file_controls(table, changes)
    columns, rows = st.tabs(["Columns", "First rows"])
    with columns:
        _column_editor(table)
    rows.dataframe(table.frame.iloc[:SHOWN_ROWS, :SHOWN_COLUMNS], hide_index=True, height=250)

    clicked = []
    if chosen := undo_offers(table.options):
        st.markdown("**Your choices**")
        clicked += [_offer_row(offer.note, [offer], f"reading.undo.{n}") for n, offer in enumerate(chosen)]
    if table.notes:
        st.markdown("**What mllab decided**")
        offered = _by_note(table)
        clicked += [_offer_row(*group, f"reading.offer.{n}") for n, group in enumerate(offered.items())]
        if plain := [note for note in table.notes if note not in offered]:
            bullets(list(plain))
    if changes:
        return revised(table.options, **changes)
    return next((options for options in clicked if options is not None), None)


def offers(table: Table, kept: set[str]) -> Options | None:
    """The other readings that the person has neither taken nor declined, for a narrow sidebar."""
    waiting = [group for group in _by_note(table).items() if group[0] not in kept]
    clicked = None
    for n, (note, group) in enumerate(waiting[:SHOWN_OFFERS]):
        with st.container(border=True, gap="xsmall"):
            st.caption(literal(note))
            with st.container(horizontal=True, gap="xsmall"):
                st.button(
                    "That is right",
                    f"offers.{n}",
                    on_click=kept.add,
                    args=[note],
                    icon=":material/check:",
                )
                if (options := _buttons(group, f"offers.{n}")) is not None:
                    clicked = options
    if len(waiting) > SHOWN_OFFERS:
        st.caption(f"{len(waiting) - SHOWN_OFFERS} more to check after these.")
    return clicked


def _by_note(table: Table) -> dict[str, list[Offer]]:
    groups: dict[str, list[Offer]] = {}
    for offer in table.offers:
        groups.setdefault(offer.note, []).append(offer)
    return groups


def _offer_row(note: str, group: list[Offer], key: str) -> Options | None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(literal(note), width="stretch" if len(group) == 1 else 900)
        return _buttons(group, key)


def _buttons(group: list[Offer], key: str) -> Options | None:
    pressed = [
        offer for n, offer in enumerate(group) if st.button(literal(offer.action), f"{key}.{n}", wrap=True)
    ]
    return pressed[0].options if pressed else None


def _file_controls(table: Table, changes: Options) -> None:
    """Each widget shows the table's option, and reports a change through its callback."""
    current = table.detected | table.options | changes

    def setting(option: str, shown: Any, meaning: Callable[[Any], Any]) -> dict[str, Any]:
        return bound(f"reading.{option}", shown, lambda value: _change(option, meaning(value)))

    def menu(option: str, label: str, names: dict[Any, str], now: Any) -> None:
        names = names if now in names else {now: str(now)} | names
        values = {name: value for value, name in names.items()}
        widget = setting(option, names[now], lambda name: values.get(name, name))
        widget["index"] = list(names).index(now)
        next(places).selectbox(
            label, list(values), accept_new_options=option in ("encoding", "separator"), **widget
        )

    places = (place for _ in range(3) for place in st.columns(4))
    if len(sheets := current.get("sheets", ())) > 1:
        now = current["sheet"] if current["sheet"] in sheets else table.detected["sheet"]
        menu("sheet", "Sheet or file", {name: name for name in sheets}, now)
    for option, (label, names) in MENUS.items():
        if option == "header" and "skip_rows" in table.detected:
            widget = setting("skip_rows", current["skip_rows"] + 1, lambda line: line - 1)
            next(places).number_input("The table starts on line", 1, value=current["skip_rows"] + 1, **widget)
        if None in names:
            menu(option, label, names, current.get(option) or None)
        elif option in table.detected:
            menu(option, label, names, current[option])
    missing = current.get("missing") or {}
    words = ", ".join(missing.get(ALL_COLUMNS, ()))
    widget = setting("missing", words, lambda text: _with_stand_ins(missing, ALL_COLUMNS, text))
    next(places).text_input(
        "Also missing, in every column", words, placeholder="such as -999, unknown", **widget
    )


def _column_editor(table: Table) -> None:
    columns = list(table.kinds)
    if len(columns) > SHOWN_COLUMNS:
        search = st.text_input("Find a column", key="reading.search").casefold()
        columns = [column for column in columns if search in column.casefold()][:SHOWN_COLUMNS]
        st.caption(f"Showing {len(columns):,} of {len(table.kinds):,} columns.")
    # An editor cannot be set, and would lay old edits over the new table, so each edit gets a fresh one.
    key = f"reading.columns.{st.session_state.get(EDITS, 0)}"

    def edited() -> None:
        kinds, missing = dict(table.options.get("kinds", {})), table.options.get("missing", {})
        for row, cells in st.session_state[key]["edited_rows"].items():
            if cells.get("kind") in KINDS:
                kinds[columns[int(row)]] = cells["kind"]
            if "stand_ins" in cells:
                missing = _with_stand_ins(missing, columns[int(row)], cells["stand_ins"] or "")
        _change("kinds", kinds)
        _change("missing", missing)
        st.session_state[EDITS] = st.session_state.get(EDITS, 0) + 1

    missing, profiles = table.options.get("missing", {}), _profiles(table.digest, columns, table)
    profiles.insert(2, "stand_ins", [", ".join(missing.get(name, ())) for name in profiles["name"]])
    st.data_editor(
        profiles,
        column_config={
            "name": "Column",
            "kind": st.column_config.SelectboxColumn("Kind", options=KINDS, required=True, width=100),
            "stand_ins": st.column_config.TextColumn(
                "Also missing", help="Values that stand for no answer, such as 99, -1"
            ),
            "missing": "Missing",
            "distribution": bar_column("Distribution"),
            "values": "Values",
            "unusable": "Not a feature because",
        },
        disabled=["name", "missing", "distribution", "values", "unusable"],
        hide_index=True,
        key=key,
        on_change=edited,
    )
    st.caption("Double-click a cell under Kind or Also missing to change it.")


def _change(option: str, value: Any) -> None:
    st.session_state.setdefault(CHANGES, {})[option] = value


def _with_stand_ins(missing: dict[str, list[str]], column: str, text: str) -> dict[str, list[str]]:
    words = [word.strip() for word in re.split("[,;，；]", text) if word.strip()]
    return {name: kept for name, kept in (missing | {column: words}).items() if kept}


@st.cache_data(max_entries=2, scope="session", show_spinner=False)
def _profiles(digest: str, columns: list[str], _table: Table) -> pd.DataFrame:
    fields = ["name", "kind", "missing", "distribution", "values", "unusable"]
    return pd.DataFrame(summarise(_table, columns), columns=fields).fillna({"unusable": ""})
