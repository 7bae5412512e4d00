"""Controls that show how a file was read, and change it."""

from typing import Any

import pandas as pd
import streamlit as st

from mllab.core.table import Table
from mllab.tables.options import DATE_ORDERS, KINDS, SEPARATORS
from mllab.tables.summary import summarise

ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1257": "Baltic (Windows-1257)",
    "gb18030": "Simplified Chinese (GBK)",
    "big5": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift-JIS)",
    "cp949": "Korean (EUC-KR)",
}
# These can rename the columns, so choices made by column do not outlive them.
RESHAPING = {"encoding", "sheet", "separator", "header"}
SHOWN_COLUMNS = 200


def reading_controls(table: Table, key: str) -> dict[str, Any] | None:
    """Draw the controls. Returns the full options for `read_table` if the person changed one."""
    key = f"{key}-{table.digest[:16]}"  # each reading starts from its own values
    changes = _file_changes(table, key)
    if kinds := _kind_changes(table, key):
        changes["kinds"] = table.options.get("kinds", {}) | kinds
    if not changes:
        return None
    options = table.options | changes
    if RESHAPING & changes.keys():
        options |= {"kinds": None, "missing": None}
    if "sheet" in changes:
        options |= {"header": None, "skip_rows": None}
    return {option: value for option, value in options.items() if value is not None}


def _file_changes(table: Table, key: str) -> dict[str, Any]:
    current = table.options | table.detected
    menus: dict[str, tuple[str, dict[Any, str]]] = {
        "sheet": ("Sheet or file", {name: name for name in current.get("sheets", ())}),
        "encoding": ("Encoding", ENCODINGS),
        "separator": ("Separator", {name: name.capitalize() for name in SEPARATORS}),
        "header": ("First row", {True: "Column names", False: "Data"}),
    }
    menus = {option: menu for option, menu in menus.items() if option in table.detected}
    menus["decimal"] = ("Ambiguous numbers", {None: "Detect", ".": "Decimal point", ",": "Decimal comma"})
    if "date" in table.kinds.values():
        orders = {order: words.capitalize() for order, words in DATE_ORDERS.items()}
        menus["date_order"] = ("Ambiguous dates", {None: "Detect", **orders})

    changes, places = {}, st.columns(3)
    for i, (option, (label, names)) in enumerate(menus.items()):
        now = current.get(option)
        values = {name: value for value, name in ({now: str(now)} | names).items()}
        index = list(values.values()).index(now)
        chosen = values[places[i % 3].selectbox(label, list(values), index, key=f"{key}-{option}")]
        if chosen != now:
            changes[option] = chosen
    return changes


def _kind_changes(table: Table, key: str) -> dict[str, str]:
    columns, search = list(table.kinds), ""
    if len(columns) > SHOWN_COLUMNS:
        search = st.text_input("Find a column", key=f"{key}-search").casefold()
        columns = [column for column in columns if search in column.casefold()][:SHOWN_COLUMNS]
        st.caption(f"Showing {len(columns):,} of {len(table.kinds):,} columns.")
    shown = _summary(table.digest, columns, table)
    edited = st.data_editor(
        shown,
        column_config={
            "name": "Column",
            "kind": st.column_config.SelectboxColumn("Kind (click to change)", options=KINDS, required=True),
            "missing": "Missing cells",
            "values": "Values",
            "unusable": "Not a feature because",
        },
        disabled=["name", "missing", "values", "unusable"],
        hide_index=True,
        key=f"{key}-kinds-{search}",
    )
    pairs = zip(columns, edited["kind"], strict=True)
    return {column: kind for column, kind in pairs if kind in KINDS and kind != table.kinds[column]}


@st.cache_data(max_entries=32, show_spinner=False)
def _summary(digest: str, columns: list[str], _table: Table) -> pd.DataFrame:
    fields = ["name", "kind", "missing", "values", "unusable"]
    return pd.DataFrame(summarise(_table, columns), columns=fields).fillna({"unusable": ""})
