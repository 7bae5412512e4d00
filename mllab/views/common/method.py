"""What was compared and how, in enough detail to do it again."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from mllab.core.blocks import Bullets, Text
from mllab.core.wording import counted, listed, quoted
from mllab.export.versions import versions
from mllab.views.view import FOOT, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.base import Results

MOST_NAMED = 100  # features; more are pixels or genes, which nobody reads


def _study(results: Results[Any]) -> list[str]:
    study, features, rows = results.settled, results.features, len(results.problem.rows)
    whole = len(results.table.frame)
    used = f"all {rows:,}" if rows == whole else f"{rows:,} of the {whole:,}"
    role = "Target" if results.task.supervised else "Labels, which no model saw"
    columns = {
        role: study.target,
        "Rows kept together by": study.group,
        "Rows ordered in time by": study.time,
    }
    settings = study.settings | {"scaling": study.scaling, "seed": study.seed}
    # Of the two sizes of a split, only one has any effect.
    unused = "folds" if settings.get("split") == "holdout" else "holdout"
    given = [f"{name}={value}" for name, value in settings.items() if value is not None and name != unused]
    return [
        f"Rows: {used} in {quoted(results.table.name)}.",
        *(f"{what}: {quoted(name)}." for what, name in columns.items() if name is not None),
        f"{counted(len(features), 'feature')}: {listed(features, MOST_NAMED)}.",
        f"Settings: {', '.join(given)}.",
        f"Ranked by {results.task.metrics[str(study.rank_by)].in_a_sentence}.",
    ]


def _blocks(results: Results[Any], chosen: Chosen) -> Blocks:
    task, board = results.task, results.leaderboard
    yield Bullets(_study(results))
    if scored := [metric for id, metric in task.metrics.items() if board[id].notna().any()]:
        yield Text("Metrics", "heading")
        yield Bullets([f"{metric.label}: {metric.about}" for metric in scored])
    yield Text("Models", "heading")
    yield Bullets(
        [f"{results.labels[entry.id]}: {task.model(entry).about}" for entry in results.study.entries]
    )
    yield Text(
        f"Made with {', '.join(f'{name} {number}' for name, number in versions().items())}.", "caption"
    )


METHOD: View[Any] = View("method", "Method", FOOT, _blocks, reveals_rows=False, in_report=True)
