"""The chosen model's main scores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from mllab.core.blocks import KeyFigures
from mllab.views.view import HEADLINE, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.base import Results

SHOWN = 3


def _blocks(results: Results[Any], chosen: Chosen) -> Blocks:
    yield KeyFigures(main_scores(results))


def main_scores(results: Results[Any], wanted: Sequence[str] | None = None) -> list[tuple[str, str, str]]:
    id, metrics = results.entry().id, results.task.metrics
    row = results.leaderboard.loc[id]
    ids = dict.fromkeys([str(results.study.rank_by), *(metrics if wanted is None else wanted)])
    scored = [metrics[name] for name in ids if pd.notna(row[name])][:SHOWN]
    standing = "Best model" if id == results.finished[0] else "Recommended model"
    about = "Every view and download uses it. Click a row of the leaderboard to choose another."
    return [
        (standing if id == results.best else "Chosen model", results.name(), about),
        *((metric.label, metric.written(row[metric.id]), metric.about) for metric in scored),
    ]


KEY_FIGURES = View(
    "figures",
    "Key figures",
    HEADLINE,
    _blocks,
    applies=lambda results: results.finished,
    reveals_rows=False,
    in_report=True,
)
