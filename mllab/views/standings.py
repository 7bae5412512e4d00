"""A leaderboard in words and rounded numbers. This needs no task or model, so old shares can use it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mllab.core.blocks import Leaderboard, Standing
from mllab.core.catalogue import Metric
from mllab.core.numbers import written_column

MAIN_METRICS = 4  # besides the ranking one; more do not fit a page
UNFINISHED = {
    "running": "Still fitting",
    "failed": "Failed",
    "skipped": "Does not apply",
    "timed_out": "Ran out of time",
    "cancelled": "Stopped",
}
DETAILS = {
    "clusters": ("Clusters", "How many it found."),
    "sizes": ("Sizes", "The rows in each cluster."),
    "noise": ("Noise", "The share of rows in no cluster."),
    "setting": ("Setting", "That of the final model."),
    "settings": ("Settings", "As they were used."),
    "rows": ("Rows", "How many it mapped."),
}


def standings(
    board: pd.DataFrame,
    metrics: Mapping[str, Metric],
    rank_by: str,
    best: str | None,
    every_score: bool = False,
) -> Leaderboard:
    """The ranking score comes first, with its interval and its value on the training rows."""
    ranking, columns = metrics[rank_by], {}
    finished = board[board["status"] == "ok"]
    known = finished.dropna(axis=1, how="all")
    best = best if rank_by in known else None  # with no scores, a model is shown but has not won

    def scores(name: str, metric: Metric) -> pd.Series:
        return written_column(finished[name], metric.is_share)

    columns[ranking.label, ranking.about] = scores(rank_by, ranking)
    if f"{rank_by}_low" in known:
        low, high = scores(f"{rank_by}_low", ranking), scores(f"{rank_by}_high", ranking)
        about = "Where its score on new rows is likely to lie."
        columns["95% interval", about] = (low + " to " + high).where(low != "", "")
    if f"train_{rank_by}" in known:
        about = "Its score on rows that it learnt from. A much better one means overfitting."
        columns[f"Training {ranking.in_a_sentence}", about] = scores(f"train_{rank_by}", ranking)
    details = [name for name in DETAILS if name in known and known[name].astype(bool).any()]
    for name in details:
        values = known[name]
        columns[DETAILS[name]] = (
            written_column(values, name == "noise") if values.dtype.kind in "if" else values
        )
    others = [metric for id, metric in metrics.items() if id != rank_by and id in known]
    for metric in others if every_score else others[: max(MAIN_METRICS - len(details), 2)]:
        columns[metric.label, metric.about] = scores(metric.id, metric)
    if "seconds" in known:
        columns["Seconds", "Time spent fitting and predicting."] = known["seconds"].map("{:,.2f}".format)
    lines = []
    for id, row in board.iterrows():
        if row["status"] == "ok":
            mark: Any = "best" if id == best else "tied" if row.get("tied_with_best") is True else "none"
            lines.append(Standing(str(id), row["name"], [cells[id] for cells in columns.values()], mark))
        else:
            reason = "" if row["status"] == "running" else f": {row['reason']}"
            lines.append(Standing(str(id), row["name"], [], reason=UNFINISHED[row["status"]] + reason))
    return Leaderboard(list(columns), lines)
