"""A regression on two or three rows, which can be fitted but leave none to score it on."""

from typing import Any

import numpy as np

from mllab.core.notes import Answer, Note
from mllab.core.study import Entry, Study
from mllab.core.trial import Outcome, Trial, overall
from mllab.tasks.folds import NEVER_TESTED, Folds
from mllab.tasks.supervised import fitting
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.task import Outcomes, Task, Verdict

FEWEST_TO_SCORE = 4  # two to learn from and two to test on
NO_SCORE = f"A score takes at least {FEWEST_TO_SCORE} rows: two to learn from, and two to test on."


def no_folds(rows: int) -> Folds:
    return Folds(
        np.full(rows, NEVER_TESTED), np.arange(rows), [Note("Every row trains, and none is held out.")]
    )


def fit_all_rows(problem: SupervisedProblem, entry: Entry) -> dict[str, Any]:
    model, data = fitting.fit(problem, entry, None)
    return {"train": fitting.outputs(problem, model, data.X)}


def plan(task: Task[Any], study: Study) -> list[Trial]:
    return [Trial(fit_all_rows, entry) for entry in study.entries if "blend" not in task.model(entry).can]


def judge(task: Task[Any], problem: SupervisedProblem, study: Study, outcomes: Outcomes) -> Verdict:
    """With nothing to rank by, the simplest model that looks at the columns is the one shown."""
    blend = Outcome("skipped", "A blend is weighed on held-out rows, and there are none.")
    ended = {entry.id: overall(outcomes.get(entry.id, [blend])) for entry in study.entries}
    board = task.leaderboard(
        study, {id: {"status": one.status, "reason": one.reason} for id, one in ended.items()}
    )
    fitted = list(board.index[board["status"] == "ok"])
    if not fitted:
        return Verdict(board, None, Answer("No model has been fitted.", "no_result"))
    shown = min(fitted, key=lambda id: "baseline" in task.model(study.entry(id)).can)
    text = (
        f"{board.at[shown, 'name']} is fitted to all {len(problem.y)} rows, but has no score. {NO_SCORE} "
        "How well it fits the rows that it has seen says nothing about new ones."
    )
    return Verdict(board, shown, Answer(text, "no_result"))
