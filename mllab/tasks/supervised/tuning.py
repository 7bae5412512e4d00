"""Turning a time budget into a number of parameter sets, which the study records and so can reproduce."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.core.study import Entry, Study
from mllab.core.trial import Trial
from mllab.estimators.inner import inner_splits
from mllab.tasks.supervised.fitting import candidates, catalogued, fit
from mllab.tasks.supervised.problem import SupervisedProblem

BUDGET = Param("seconds", "Time budget, in seconds", 30.0, 1.0, 86_400.0)
TUNED_MODELS = 3
MOST_TRIES = 60  # random sets: one is then among the best 5% with 95% certainty (Bergstra and Bengio)
FEWEST_FITS = 3  # the model as it is, one other set, and the better of them again on all training rows
OVERRUN = 10.0  # seconds: so short a wait is better than a refusal


def tunable(problem: SupervisedProblem, entry: Entry) -> bool:
    return not entry.search and any(param.search for param in catalogued(problem, entry).params)


def tuned_choices(
    problem: SupervisedProblem,
    study: Study,
    took: Mapping[str, float],
    compute: Callable[[Sequence[Trial]], list[dict[str, Any]]],
    seconds: float,
    ids: Sequence[str] | None = None,
) -> dict[str, Any]:
    """The study's choices with a tuned entry added for `ids`, or for the leading models that the time allows.

    `took` gives the seconds of each finished entry, best first. The tries are timed on one fold, which takes
    a part of the budget, so the study that is returned fits into the rest and need not be cut short.
    """
    untuned = [id for id in took if tunable(problem, study.entry(id))]
    if not untuned or set(ids or ()) - set(untuned):
        raise InputError(f"Only these models have parameters to tune: {', '.join(untuned) or 'none'}.")
    quickest = min(ids or untuned, key=took.__getitem__)
    if (needed := FEWEST_FITS * took[quickest]) > seconds + OVERRUN:
        raise InputError(f"Tuning needs at least {needed:,.0f} seconds on this table. Give it more time.")
    picked = ids or _leading_within(seconds, untuned, took) or [quickest]
    entries = [study.entry(id) for id in picked]
    total = sum(took[entry.id] for entry in entries)
    # Half of the time is shared evenly, and half by what each model costs.
    shares = [(1 / len(entries) + took[entry.id] / total) / 2 for entry in entries]
    timed = compute(
        [
            Trial(affordable_tries, entry, {"seconds": seconds * share / (problem.folds.count + 1)})
            for entry, share in zip(entries, shares, strict=True)
        ]
    )
    tuned = {
        f"{entry.id}_tuned": replace(entry, id=f"{entry.id}_tuned", search=found["tries"])
        for entry, found in zip(entries, timed, strict=True)
    }
    kept = [entry for entry in study.entries if entry.id not in tuned]
    return replace(study, entries=(*kept, *tuned.values())).choices()


def _leading_within(seconds: float, ids: list[str], took: Mapping[str, float]) -> list[str]:
    picked: list[str] = []
    for id in ids:
        if FEWEST_FITS * sum(took[one] for one in (*picked, id)) <= seconds:
            picked.append(id)
    return picked[:TUNED_MODELS]


def affordable_tries(problem: SupervisedProblem, entry: Entry, seconds: float) -> dict[str, Any]:
    """How many other parameter sets one fold can try in this time; at least one."""
    fold = problem.folds.fullest_first[0]
    inner = problem.folds.inner(problem.folds.train(fold), problem.study.seed)
    fits = len(list(inner_splits(inner)))  # for each try
    times: list[float] = []
    tried = replace(entry, search=MOST_TRIES)
    for params in candidates(catalogued(problem, entry), tried, problem.study.seed):
        start = time.perf_counter()
        with suppress(ValueError):  # the search passes over such a set too
            fit(problem, replace(entry, params=params), fold, keep=False)
        times.append(time.perf_counter() - start)
        if fits * sum(times) + max(times) > seconds:
            times.pop()
            break
    return {"tries": max(1, len(times) - 1)}
