"""The score that shuffled folds would have given, to stand beside that of an automatic split."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.core.catalogue import Model
from mllab.core.study import Entry, Study
from mllab.core.trial import Trial, overall
from mllab.tasks.supervised import fitting
from mllab.tasks.supervised.metrics import HeldOutMetric
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.scoring import plain_score
from mllab.tasks.task import Outcomes

SHUFFLED = "(shuffled)"  # an entry that is fitted but has no row
ENOUGH_ROWS = 2000  # they give an RMSE to about 2%, so further folds are not worth their time


def shuffled_trials(problem: SupervisedProblem, study: Study, model: Callable[[Entry], Model]) -> list[Trial]:
    if not problem.shuffled or not (entry := _witness(study, model)):
        return []
    folds = problem.shuffled.folds
    count = min(folds.count, -(-ENOUGH_ROWS // len(folds.test(0))))
    return [Trial(score_shuffled, replace(entry, id=SHUFFLED), {"fold": fold}) for fold in range(count)]


def score_shuffled(problem: SupervisedProblem, entry: Entry, fold: int) -> dict[str, Any]:
    assert problem.shuffled
    return {"test": fitting.score(problem.shuffled, entry, fold)["test"]}


def shuffled_score(
    problem: SupervisedProblem,
    study: Study,
    outcomes: Outcomes,
    metric: HeldOutMetric,
    model: Callable[[Entry], Model],
) -> tuple[str, float] | None:
    """The id of the entry that was also fitted on shuffled folds, and its score there."""
    twin, entry, done = problem.shuffled, _witness(study, model), outcomes.get(SHUFFLED)
    if not twin or not entry or not done or overall(done).status != "ok":
        return None
    truth = twin.y[np.concatenate([twin.folds.test(fold) for fold in range(len(done))])]
    score = plain_score(twin, study, metric, truth, np.concatenate([one.values["test"] for one in done]))
    return (entry.id, score) if np.isfinite(score) else None


def _witness(study: Study, model: Callable[[Entry], Model]) -> Entry | None:
    """The entry likeliest to win shuffled folds, which must be chosen before any has a score."""
    entries = [entry for entry in study.entries if not {"baseline", "blend"} & set(model(entry).can)]
    entries = [entry for entry in entries if not entry.search] or entries
    boosters = [entry for entry in entries if "lightgbm" in model(entry).can]
    return boosters[0] if boosters else max(entries, key=lambda entry: model(entry).cost, default=None)
