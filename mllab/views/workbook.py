"""The sheets of a workbook: the report's sections, with the whole leaderboard and every row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mllab.core.blocks import Grid, Section, Text
from mllab.views.blocks import listing
from mllab.views.report import report_byline, report_sections
from mllab.views.standings import UNFINISHED
from mllab.views.view import FOOT, OVERVIEW

if TYPE_CHECKING:
    from mllab.results.base import Results


def workbook_sections(
    results: Results[Any], title: str, views: Sequence[str] | None, comments: str | None
) -> list[Section]:
    found = {one.id: one for one in report_sections(results, views, comments)}
    summary, caveats, board = (found.pop(id) for id in ("summary", "caveats", "leaderboard"))
    opening = [block for block in summary.blocks if not (isinstance(block, Text) and block.tone == "caption")]
    blocks = [Text(title, "heading"), Text(report_byline(results)), *opening, Text(caveats.title, "heading")]
    sheets = [replace(summary, blocks=[*blocks, *caveats.blocks]), replace(board, blocks=[_scores(results)])]
    sheets += [one for one in found.values() if one.group not in (FOOT, OVERVIEW)]
    if results.finished:
        sheets.append(Section("rows", "Rows", FOOT, [listing(results, results.row_table())]))
    return sheets + [one for one in found.values() if one.group == FOOT]


def _scores(results: Results[Any]) -> Grid:
    board = results.leaderboard.replace({"status": {"ok": "Finished", **UNFINISHED}})
    board.insert(1, "best", board.index == results.best)
    ranking = results.task.metrics[str(results.study.rank_by)]
    headings, shares = {"name": "Model", "best": "Best", "tied_with_best": "As good as best"}, ["Noise"]
    for id, metric in {ranking.id: ranking, **results.task.metrics}.items():
        own = {
            id: metric.label,
            f"{id}_low": f"{metric.label}, 95% from",
            f"{id}_high": f"{metric.label}, 95% to",
            f"train_{id}": f"Training {metric.in_a_sentence}",
        }
        if metric is ranking:
            own["corrected_for_picking"] = f"{metric.label}, corrected for picking"
        headings |= own
        if metric.is_share:
            shares += own.values()
    headings |= {name: name.replace("_", " ").capitalize() for name in board if name not in headings}
    frame = board.reindex(columns=list(headings)).dropna(axis=1, how="all").rename(columns=headings)
    return Grid(frame.assign(Id=frame.index), shares=shares)
