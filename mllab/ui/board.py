"""The answer and the leaderboard."""

import math
from typing import Any

import streamlit as st

from mllab.core.wording import figure
from mllab.ui.text import literal

HEADINGS = {
    "name": ("Model", None),
    "tied_with_best": ("As good as best", "Its gap to the best model is within the noise (95%, paired)."),
    "seconds": ("Seconds", "Time spent fitting and predicting, over all folds."),
}


def answer(sentence: str) -> None:
    with st.container(key="answer"):
        st.info(literal(sentence), icon=":material/lightbulb:")


def leader(results: Any) -> None:
    """The best score so far, as text: the browser draws that before it has loaded its table."""
    metric, best = results.task.metrics[results.study.rank_by], results.leaderboard.iloc[0]
    if results.best and math.isfinite(best[metric.id]):
        sentence = f"Best so far: {best['name']}, {metric.in_a_sentence} {figure(best[metric.id])}."
        st.container(key="leader").markdown(literal(sentence))


def leaderboard(results: Any, key: str) -> None:
    """The ranking score comes first, with its interval and its value on the training rows."""
    board, metrics, ranking = results.brief_leaderboard(), results.task.metrics, results.study.rank_by
    full, label = results.leaderboard, metrics[ranking].in_a_sentence
    board = board.drop(columns="reason", errors="ignore")  # too long for a cell
    first = [name for name in ("name", ranking) if name in board]
    extra = {}
    if f"{ranking}_low" in full and full[f"{ranking}_low"].notna().any():
        ends = full[[f"{ranking}_low", f"{ranking}_high"]].dropna().itertuples()
        extra["95% interval"] = {id: f"{figure(low)} to {figure(high)}" for id, low, high in ends}
    if "tied_with_best" in board:
        extra["tied_with_best"] = board["tied_with_best"].map({True: "✓", False: ""})
    if f"train_{ranking}" in full:
        extra[f"Training {label}"] = full[f"train_{ranking}"]
    board = board.assign(**extra)[list(dict.fromkeys([*first, *extra, *board.columns]))]
    config: dict[str, Any] = {}
    for name, values in board.items():
        heading, help = HEADINGS.get(name, (name[0].upper() + name[1:].replace("_", " "), None))
        if name in metrics:
            heading, help = metrics[name].label, metrics[name].about
        if values.dtype.kind == "f" and values.notna().any():
            config[name] = st.column_config.NumberColumn(heading, help=help, format=_format(name, values))
        else:
            config[name] = st.column_config.Column(heading, help=help, pinned=name == "name")
    st.container(key=key).dataframe(
        board, hide_index=True, column_config=config, height="content", row_height=30, placeholder=""
    )
    for reason, names in full[~full["status"].isin(["ok", "running"])].groupby("reason")["name"]:
        st.caption(literal(f"{', '.join(names)}: {reason}"))


def _format(name: str, values: Any) -> str:
    """The same decimals down a column, enough to tell its typical values apart."""
    typical = values.abs().median()
    if name == "seconds":
        return "%.2f"
    if (values.dropna() % 1 == 0).all() and typical > 1:
        return "%,.0f"
    if 0 < typical < 0.001 or typical > 1e12:
        return "%.3g"
    return f"%,.{sum(typical < bound for bound in (1000, 100, 10))}f" if typical >= 0.1 else "%.4f"
