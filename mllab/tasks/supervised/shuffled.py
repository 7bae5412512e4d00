"""The winner's score on shuffled folds, to stand beside its score on those of an automatic split."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from mllab.core.study import Entry, Study
from mllab.core.trial import Trial, overall
from mllab.estimators.averaging import blended
from mllab.tasks.supervised import fitting
from mllab.tasks.supervised.metrics import HeldOutMetric
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.scoring import plain_score
from mllab.tasks.task import Outcomes

SHUFFLED = "(shuffled)"  # an entry that is fitted but has no row
ENOUGH_ROWS = 1000  # they give an RMSE to about 3%, so further folds are not worth their time
LEAST_WEIGHT = 0.05  # a blend's lighter members would take as long as the others, and hardly move it


def shuffled_trials(
    problem: SupervisedProblem, study: Study, winner: str, weights: dict[str, float]
) -> list[Trial]:
    """`weights` are those of a blend's members, or of the winner alone."""
    assert problem.shuffled
    folds, least = problem.shuffled.folds, min(LEAST_WEIGHT, max(weights.values()))
    count = min(folds.count, math.ceil(ENOUGH_ROWS / len(folds.test(0))))
    return [
        Trial(
            score_shuffled,
            replace(study.entry(id), id=SHUFFLED),
            {"fold": fold, "of": winner, "weight": weight},
        )
        for id, weight in weights.items()
        if weight >= least
        for fold in range(count)
    ]


def score_shuffled(
    problem: SupervisedProblem, entry: Entry, fold: int, of: str, weight: float
) -> dict[str, Any]:
    assert problem.shuffled
    model, data = fitting.fit(problem.shuffled, entry, fold, keep=False)
    found = fitting.outputs(problem.shuffled, model, data.X_test)
    return {"test": found, "fold": fold, "of": of, "weight": weight}


def shuffled_score(
    problem: SupervisedProblem, study: Study, outcomes: Outcomes, metric: HeldOutMetric
) -> tuple[str, float] | None:
    """The id of the entry that was also fitted on shuffled folds, and its score there."""
    twin, done = problem.shuffled, outcomes.get(SHUFFLED)
    if not twin or not done or overall(done).status != "ok":
        return None
    truth, found = [], []
    for fold in range(done[-1].values["fold"] + 1):
        members = [one.values for one in done if one.values["fold"] == fold]
        outputs, weights = [one["test"] for one in members], np.array([one["weight"] for one in members])
        truth.append(twin.y[twin.folds.test(fold)])
        if len(members) == 1:
            found.append(outputs[0])
        else:
            found.append(blended(outputs, list(weights / weights.sum()), twin.limits(fold)))
    score = plain_score(twin, study, metric, np.concatenate(truth), np.concatenate(found))
    return (done[0].values["of"], score) if np.isfinite(score) else None
