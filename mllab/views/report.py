"""Which views make a report, and in what order a reader who was not there needs them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mllab.core.blocks import Block, Bullets, Caveat, Leaderboard, Section, Text
from mllab.core.wording import counted
from mllab.views.by_id import view_named
from mllab.views.common.answer import ANSWER
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.supervised.plain_terms import in_plain_terms
from mllab.views.view import EXPORTS, FOOT, HEADLINE, View, applicable, sections

if TYPE_CHECKING:
    from mllab.results.base import Results

OPENING = ("why", "clusters")  # these say what lies behind the answer, so they follow it at once
PREDICTION_LIMITS = [
    "The scores hold for new rows that resemble this table's. Check them again when conditions change.",
    "A column that drives the prediction need not be a cause: changing it may change nothing.",
]
DESCRIPTION_LIMITS = ["The result depends on which columns were chosen, and on how they were scaled."]


def optional_views(results: Results[Any]) -> list[View[Any]]:
    """Those that a person can put in or leave out. The answer, leaderboard, caveats and method stay."""
    return [view for view in applicable(results) if view.group not in (HEADLINE, FOOT, EXPORTS)]


def usual_views(results: Results[Any]) -> list[str]:
    """What drives a model that does no better than guessing is noise, so that is not volunteered."""
    noise = OPENING if results.task.supervised and results.answer.kind != "found" else ()
    return [view.id for view in optional_views(results) if view.in_report and view.id not in noise]


def report_title(results: Results[Any]) -> str:
    if results.task.supervised:
        return f"Predicting {results.study.target}"
    return f"{results.task.title}: {results.table.name}"


def report_byline(results: Results[Any]) -> str:
    sizes = counted(len(results.problem.rows), "row"), counted(len(results.features), "feature")
    return f"{results.table.name}: {', '.join(sizes)}, {counted(len(results.finished), 'model')} compared"


def report_sections(
    results: Results[Any], views: Sequence[str] | None, comments: str | None
) -> list[Section]:
    """The summary, what lies behind it, the leaderboard, the other views, the caveats, and the method."""
    asked = usual_views(results) if views is None else [views] if isinstance(views, str) else views
    ids = [view_named(results, id).id for id in dict.fromkeys(asked)]
    drawn = {one.id: one for one in sections(results, lambda v: v.group in (HEADLINE, FOOT) or v.id in ids)}
    chosen = [drawn[id] for id in ids if drawn[id].group not in (HEADLINE, FOOT)]
    board = drawn.pop(LEADERBOARD.id)
    answer, *rest = drawn.pop(ANSWER.id).blocks
    caveats = [one for one in rest if not (isinstance(one, Caveat) and one.text in results.answer)]
    # A suspected leak stays up here with the figures, since it may undo the answer.
    headline = [block for one in drawn.values() if one.group == HEADLINE for block in one.blocks]
    summary = [*_opening(results, answer), *headline]
    if caveats:
        summary.append(Text(f"Take care: see {counted(len(caveats), 'warning')} under Caveats.", "caption"))
    if comments and comments.strip():
        summary += [Text("Comments", "heading"), Text(comments.strip())]
    if _has_scores(results):
        caveats.append(Bullets(PREDICTION_LIMITS if results.task.supervised else DESCRIPTION_LIMITS))
    return [
        Section("summary", "Summary", HEADLINE, summary),
        *(one for one in chosen if one.id in OPENING),
        replace(board, blocks=[*board.blocks, *_key(results, board.blocks[0])]),
        *(one for one in chosen if one.id not in OPENING),
        Section("caveats", "Caveats", FOOT, caveats),
        *(one for one in drawn.values() if one.group == FOOT),
    ]


def _has_scores(results: Results[Any]) -> bool:
    return bool(results.leaderboard[str(results.study.rank_by)].notna().any())


def _opening(results: Any, answer: Block) -> list[Block]:
    if results.task.supervised and results.answer.kind == "found":
        return [Text(in_plain_terms(results), "answer"), Text(results.answer)]
    return [answer]


def _key(results: Results[Any], board: Block) -> list[Block]:
    """On paper nothing can be hovered over."""
    if not (isinstance(board, Leaderboard) and _has_scores(results)):
        return []
    metric = results.task.metrics[str(results.study.rank_by)]
    better = "Higher" if metric.higher_is_better else "Lower"
    sentences = [f"{results.scored_on}. {metric.label}: {metric.about} {better} is better."]
    if f"{metric.id}_low" in results.leaderboard:
        sentences.append("The interval is where the score on new rows is likely to lie.")
    if any(one.mark == "tied" for one in board.standings):
        sentences.append("“As good” means no significant difference from the best.")
    return [Text(" ".join(sentences), "caption")]
