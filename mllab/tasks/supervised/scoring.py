"""From the outcomes of folds to each model's pooled predictions and scores."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from mllab.core.catalogue import Model
from mllab.core.study import Entry, Study
from mllab.core.trial import RUNNING, Outcome, overall
from mllab.estimators.averaging import blended
from mllab.tasks.folds import Folds
from mllab.tasks.preparation import TREE_RECIPES
from mllab.tasks.supervised.blending import blend_weights, thinning, with_standby
from mllab.tasks.supervised.fitting import errors
from mllab.tasks.supervised.metrics import HeldOutMetric
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.tally import Tally
from mllab.tasks.supervised.uncertainty import Bootstrap, Resampled
from mllab.tasks.task import Outcomes

# The answer is measured against a baseline even when the user has not entered one.
BASELINE = Entry("(baseline)", "baseline")
SLOW_FOREST_ROWS, LEAST_FOR_A_FOREST = 10_000, 0.1
Weights = dict[str, float]


@dataclass(frozen=True, eq=False)
class Scored:
    held_out: dict[str, Resampled]
    training: dict[str, float]


# Results are judged afresh as each model arrives; those that had arrived before need no second scoring.
_scored: WeakKeyDictionary[Outcome, tuple[Any, Scored]] = WeakKeyDictionary()
_blends: WeakKeyDictionary[Outcome, tuple[Any, list[Outcome], list[Weights]]] = WeakKeyDictionary()


def fitted_entries(study: Study, model: Callable[[Entry], Model]) -> list[Entry]:
    entries = [entry for entry in study.entries if "blend" not in model(entry).can]
    return entries if any("baseline" in model(entry).can for entry in entries) else [BASELINE, *entries]


def plain_score(
    problem: SupervisedProblem, study: Study, metric: HeldOutMetric, truth: np.ndarray, found: np.ndarray
) -> float:
    with np.errstate(all="ignore"):
        return float(metric.value(Tally.plain(truth, found, problem.positive(study.positive)))[0])


class Pooled(Mapping[str, np.ndarray]):
    """Each finished model's outputs for the rows `folds.tested`.

    They are put together when asked for, since a second copy of them all is large with many classes.
    """

    def __init__(self, folds: Folds, outcomes: Mapping[str, Sequence[Outcome]]) -> None:
        self._outcomes = {id: trials for id, trials in outcomes.items() if overall(trials).status == "ok"}
        self._fold = folds.test_fold[folds.tested]

    def __getitem__(self, id: str) -> np.ndarray:
        parts = [outcome.values["test"] for outcome in self._outcomes[id]]
        pooled = np.empty((len(self._fold), *parts[0].shape[1:]), parts[0].dtype)
        for fold, part in enumerate(parts):
            pooled[self._fold == fold] = part
        return pooled

    def __contains__(self, id: object) -> bool:
        return id in self._outcomes

    def __iter__(self) -> Iterator[str]:
        return iter(self._outcomes)

    def __len__(self) -> int:
        return len(self._outcomes)


class Scores:
    """`outputs` holds, for each finished model, its outputs for the rows `problem.folds.tested`."""

    def __init__(
        self,
        problem: SupervisedProblem,
        study: Study,
        outcomes: Outcomes,
        metrics: list[HeldOutMetric],
        model: Callable[[Entry], Model],
    ) -> None:
        self._problem, self._study, self._metrics, self._model = problem, study, metrics, model
        fitted = fitted_entries(study, model)
        self._outcomes = {entry.id: list(outcomes[entry.id]) for entry in fitted}
        self._positive = problem.positive(study.positive)
        self.bootstrap = Bootstrap(problem.folds, study.seed)
        self.truth = problem.y[problem.folds.tested]
        baselines = [entry.id for entry in fitted if "baseline" in model(entry).can]
        self._baselines, self._outcomes[BASELINE.id] = {BASELINE.id, *baselines}, self._outcomes[baselines[0]]
        self.members = [id for id in self._outcomes if id not in self._baselines]
        self.fold_weights: list[Weights] = []
        for entry in study.entries:
            if "blend" in model(entry).can:
                self._outcomes[entry.id] = self._blend()
        self.outputs = Pooled(problem.folds, self._outcomes)
        self.members = [id for id in self.members if id in self.outputs]

    def of(self, id: str) -> dict[str, Resampled]:
        return self._scored(id).held_out

    def is_baseline(self, id: str) -> bool:
        return id in self._baselines

    def beats(self, id: str, other: str, metric: HeldOutMetric) -> bool:
        """Whether the first is significantly better."""
        own, theirs = self.of(id)[metric.id], self.of(other)[metric.id]
        return metric.better(own.value, theirs.value) and not self.bootstrap.as_good(theirs, own, metric)

    def beats_baseline(self, id: str, metric: HeldOutMetric) -> bool:
        """A model that scores at least as well as one that beats the baseline does so too."""
        if BASELINE.id not in self.outputs:
            return False
        score = self.of(id)[metric.id].value
        behind = (one for one in self.outputs if not metric.better(self.of(one)[metric.id].value, score))
        return any(self.beats(one, BASELINE.id, metric) for one in behind)

    def as_good(self, ids: list[str], metric: HeldOutMetric) -> list[str]:
        """Those of some ranked models that have no significant difference from the first."""
        if self.beats_baseline(ids[0], metric):  # then one that does no better than the baseline is no tie
            baseline = self.of(BASELINE.id)[metric.id].value
            ids = [id for id in ids if metric.better(self.of(id)[metric.id].value, baseline)]
        return [id for id in ids if not self.beats(ids[0], id, metric)]

    def row(self, entry: Entry) -> dict[str, Any]:
        outcome = overall(self._outcomes[entry.id])
        row: dict[str, Any] = {"status": outcome.status, "reason": outcome.reason}
        if outcome.status != "ok":
            return row
        scored = self._scored(entry.id)
        row["seconds"] = outcome.seconds
        for metric in self._metrics:
            score = scored.held_out[metric.id]
            low, high = self.bootstrap.interval(score, metric)
            row |= {metric.id: score.value, f"{metric.id}_low": low, f"{metric.id}_high": high}
            row[f"train_{metric.id}"] = scored.training[metric.id]
        return row

    def _scored(self, id: str) -> Scored:
        folds = self._outcomes[id]
        state = (self._positive, [fold.seconds for fold in folds])
        known = _scored.get(folds[0])
        if known is None or known[0] != state:
            tally = self.bootstrap.tally(self.truth, self.outputs[id], self._positive)
            truth, found = (np.concatenate([f.values[n] for f in folds]) for n in ("train_truth", "train"))
            seen = Tally.plain(truth, found, self._positive)
            tally, seen = (replace(one, orders_rows=id not in self._baselines) for one in (tally, seen))
            scored = Scored(
                {metric.id: Resampled.of(tally, metric) for metric in self._metrics},
                {metric.id: Resampled.of(seen, metric).value for metric in self._metrics},
            )
            known = _scored[folds[0]] = state, scored
        return known[1]

    def _blend(self) -> list[Outcome]:
        """Each fold is weighed on errors inside its own training rows, so its test rows play no part."""
        states = {id: overall(self._outcomes[id]).status for id in self.members}
        ready = [id for id, status in states.items() if status == "ok"]
        if "running" in states.values():
            return [RUNNING]
        if len(ready) < 2:
            return [Outcome("skipped", "A blend needs at least two other models that finished.")]
        first = self._outcomes[ready[0]][0]
        state = [(id, fold.seconds) for id in ready for fold in self._outcomes[id]]
        known = _blends.get(first)
        if known is None or known[0] != state:
            folds = [self._blend_fold(ready, fold) for fold in range(self._problem.folds.count)]
            known = _blends[first] = state, [outcome for outcome, _ in folds], [shares for _, shares in folds]
        self.fold_weights = known[2]
        return known[1]

    def _blend_fold(self, ids: list[str], fold: int) -> tuple[Outcome, Weights]:
        found, problem = {id: self._outcomes[id][fold] for id in ids}, self._problem
        inner = {id: one.values["inner_errors"] for id, one in found.items() if "inner_errors" in one.values}
        inner = {
            id: inner[id][thinning(len(inner[id]), len(problem.labels))] for id in self._blendable(inner)
        }
        weights = self._weighed(inner) if inner else dict.fromkeys(ids, 1 / len(ids))
        if not problem.labels:
            trees = [id for id in ids if self._model(self._study.entry(id)).recipe in TREE_RECIPES]
            weights = with_standby(weights, inner, trees)
        values = {
            name: blended(
                [found[id].values[name] for id in weights], [*weights.values()], problem.limits(fold)
            )
            for name in ("test", "train")
        }
        values["train_truth"] = found[ids[0]].values["train_truth"]
        return Outcome("ok", values=values, seconds=sum(found[id].seconds for id in weights)), weights

    def _weighed(self, errors: dict[str, np.ndarray]) -> Weights:
        """On a large table a forest takes most of a blend's time and size, so it must earn a larger share."""
        weights = blend_weights(errors, self._study.seed)
        slight = [
            id
            for id, weight in weights.items()
            if weight < LEAST_FOR_A_FOREST and self._model(self._study.entry(id)).recipe == "forest"
        ]
        if len(self._problem.y) < SLOW_FOREST_ROWS or len(slight) in (0, len(weights)):
            return weights
        return blend_weights({id: errors[id] for id in weights if id not in slight}, self._study.seed)

    def _blendable(self, ids: Collection[str]) -> list[str]:
        """A regression tree is left to the forest, which averages such trees.

        Its errors are few and large, so a small sample that misses them would give it all the weight.
        """
        models = {id: self._study.entry(id).model for id in ids}
        needless = "random_forest" in models.values() and not self._problem.labels
        return [id for id, model in models.items() if not (needless and model == "decision_tree")]

    @cached_property
    def final_weights(self) -> Weights:
        """For new rows, where nothing is scored, the weights may learn from every held-out prediction."""
        some = thinning(len(self.truth), len(self._problem.labels))
        found = {id: errors(self.outputs[id][some], self.truth[some]) for id in self._blendable(self.members)}
        return self._weighed(found)
