"""Two runs side by side: what changed, and whether the difference in score is real."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from mllab.core.blocks import Bullets, Grid, Text
from mllab.core.errors import InputError
from mllab.core.wording import counted, listed, quoted
from mllab.steps import described
from mllab.tasks.supervised.paired import paired_difference
from mllab.tasks.task import SCALING, SEED
from mllab.views.view import Blocks
from mllab.workspace.values import KeptRun

COLUMN_ROLES = {"target": "Target or labels", "group": "Grouped by", "time": "In the order of"}


def differences(first: KeptRun, second: KeptRun) -> Blocks:
    before, after = first.results(), second.results()
    yield Text("What changed", "heading")
    yield Bullets(list(_changes(before, after)) or ["Nothing: the two have the same table and choices."])
    if not (before.finished and after.finished):
        return
    metric = after.task.metrics[after.study.rank_by]
    yield Text("The chosen models", "heading")
    yield _verdict(first, second, metric)
    names = [first.title, second.title if second.title != first.title else f"{second.title} (second)"]
    both = pd.concat(
        [one.leaderboard.set_index("name")[metric.id] for one in (before, after)], axis=1, keys=names
    )
    table = both.rename_axis("Model" if "Model" not in names else "Model (mllab)").reset_index()
    yield Grid(table, f"{metric.label} of each model", names if metric.is_share else ())


def _changes(before: Any, after: Any) -> Iterator[str]:
    if before.table.name != after.table.name:
        yield f"Table: {quoted(before.table.name)}, then {quoted(after.table.name)}."
    elif (before.table.base or before.table).digest != (after.table.base or after.table).digest:
        yield f"The cells of {quoted(after.table.name)} differ, or were read differently."
    for what, old, new in (("undone", after, before), ("added", before, after)):
        yield from (
            f"Step {what}: {described(step)}" for step in new.table.steps if step not in old.table.steps
        )
    if len(before.problem.rows) != len(after.problem.rows):
        yield f"Rows used: {len(before.problem.rows):,}, then {len(after.problem.rows):,}."
    was, now = before.study.choices(), after.study.choices()
    labels = COLUMN_ROLES | {param.name: param.label for param in (*after.task.settings, SCALING, SEED)}
    for name, label in labels.items():
        if was[name] != now[name]:
            first, second = (quoted(one[name]) if one[name] is not None else "none" for one in (was, now))
            yield f"{label}: {first}, then {second}."
    for what, old, new in (
        ("Columns", before.study.features, after.study.features),
        ("Models", before.labels.values(), after.labels.values()),
    ):
        if added := [name for name in new if name not in old]:
            yield f"{what} added: {listed(added, 20)}."
        if removed := [name for name in old if name not in new]:
            yield f"{what} removed: {listed(removed, 20)}."


def _verdict(first: KeptRun, second: KeptRun, metric: Any) -> Text:
    before, after = first.results(), second.results()
    names = [f"{run.results().name()} in {quoted(run.title)}" for run in (first, second)]
    if not after.task.supervised:
        scores = [metric.written(one.leaderboard.at[one.entry().id, metric.id]) for one in (before, after)]
        said = f"{metric.label}: {scores[0]} for {names[0]}, and {scores[1]} for {names[1]}."
        return Text(
            f"{said} These scores depend on the columns and their scaling, and the difference is not tested."
        )
    try:
        held_out = [(one.problem, one.output()) for one in (before, after)]
        numbers = [one.table.row_numbers(one.tested_rows) for one in (before, after)]
        found = paired_difference(metric, held_out[0], held_out[1], after.study.positive, numbers)
    except InputError as error:
        return Text(str(error), "info")
    verdict = "There is no significant difference."
    if found.significant:
        winner = names[1] if metric.better(found.second, found.first) else names[0]
        verdict = f"{winner} is significantly better."
    return Text(
        f"{verdict} On the {counted(found.rows, 'held-out row')} that they share, {metric.in_a_sentence} is "
        f"{metric.written(found.first)} for {names[0]} and {metric.written(found.second)} for {names[1]}. "
        f"The 95% interval of the change is {metric.written(found.low)} to {metric.written(found.high)}.",
        "success" if found.significant else "info",
    )
