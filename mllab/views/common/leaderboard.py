"""The models, best first."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mllab.core.blocks import Leaderboard
from mllab.views.common.answer import heads_the_page, with_remedy
from mllab.views.standings import standings
from mllab.views.view import FOOT, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.base import Results


def leaderboard(results: Results[Any], every_score: bool = False) -> Leaderboard:
    ranking = str(results.study.rank_by)
    block = standings(results.leaderboard, results.task.metrics, ranking, results.best, every_score)
    return replace(block, chosen=results.entry().id if results.finished else None)


def _blocks(results: Results[Any], chosen: Chosen) -> Blocks:
    yield leaderboard(results)
    for note in results.notes:
        if note.kind in ("shortcut", "caveat") and not heads_the_page(results, note):
            yield with_remedy(results, note)


LEADERBOARD = View("leaderboard", "Leaderboard", FOOT, _blocks, reveals_rows=False, in_report=True)
