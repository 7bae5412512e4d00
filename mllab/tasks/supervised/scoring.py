"""From the outcomes of folds to each model's pooled predictions and scores."""

from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from mllab.core.study import Entry, Study
from mllab.core.trial import RUNNING, Outcome, overall
from mllab.tasks.registry import task_named
from mllab.tasks.supervised.blending import blend_weights
from mllab.tasks.supervised.fitting import errors
from mllab.tasks.supervised.metrics import SummedMetric, Sums, classification_sums, regression_sums
from mllab.tasks.supervised.problem import SupervisedProblem
from mllab.tasks.supervised.uncertainty import Bootstrap, Resampled
from mllab.tasks.task import Outcomes

# The answer is measured against a baseline even when the user has not entered one.
BASELINE = Entry("(baseline)", "baseline")

# Results are judged afresh as each model arrives; those that had arrived before need no second scoring.
_scored: WeakKeyDictionary[Outcome, tuple[Any, dict[str, Resampled]]] = WeakKeyDictionary()


def fitted_entries(study: Study) -> list[Entry]:
    entries = [entry for entry in study.entries if entry.model != "blend"]
    return entries if any(entry.model == "baseline" for entry in entries) else [BASELINE, *entries]


def sums_of(
    problem: SupervisedProblem, positive: str | None, truth: np.ndarray, found: np.ndarray, block: np.ndarray
) -> Sums:
    if problem.labels:
        return classification_sums(truth, found, block, problem.positive(positive))
    return regression_sums(truth, found, block)


def plain_score(
    problem: SupervisedProblem, study: Study, metric: SummedMetric, truth: np.ndarray, found: np.ndarray
) -> float:
    with np.errstate(all="ignore"):
        return float(
            metric.value(sums_of(problem, study.positive, truth, found, np.zeros(len(truth), int)))[0]
        )


class Scores:
    """`outputs` holds, for each finished model, its outputs for the rows `problem.folds.tested`."""

    def __init__(
        self, problem: SupervisedProblem, study: Study, outcomes: Outcomes, metrics: list[SummedMetric]
    ) -> None:
        self._problem, self._study, self._metrics = problem, study, metrics
        self._outcomes = {id: list(trials) for id, trials in outcomes.items()}
        self.bootstrap = Bootstrap(problem.folds, study.seed)
        self.truth = problem.y[problem.folds.tested]
        baseline = next(entry.id for entry in fitted_entries(study) if entry.model == "baseline")
        self._baselines = {BASELINE.id, *(entry.id for entry in study.entries if entry.model == "baseline")}
        self._outcomes[BASELINE.id] = self._outcomes[baseline]
        self.members = [id for id in self._outcomes if id not in self._baselines]
        self.fold_weights: list[dict[str, float]] = []
        for entry in study.entries:
            if entry.model == "blend":
                self._outcomes[entry.id] = self._blend()
        self.members = [id for id in self.members if overall(self._outcomes[id]).status == "ok"]
        place = np.argsort(np.argsort(problem.folds.test_fold[problem.folds.tested], kind="stable"))
        self.outputs = {
            id: np.concatenate([fold.values["test"] for fold in folds])[place]
            for id, folds in self._outcomes.items()
            if overall(folds).status == "ok"
        }

    def of(self, id: str) -> dict[str, Resampled]:
        folds = self._outcomes[id]
        state = (self._study.positive, [fold.seconds for fold in folds])
        if _scored.get(folds[0], (None,))[0] != state:
            sums = sums_of(
                self._problem, self._study.positive, self.truth, self.outputs[id], self.bootstrap.block
            )
            if id in self._baselines and self._problem.labels:
                # Its guesses differ between folds only, which pooling would mistake for a (bad) ordering.
                sums |= {"beats": sums["focus_actual"] / 2, "beaten": 0 * sums["beaten"]}
            _scored[folds[0]] = state, self.bootstrap.resample(sums, self._metrics)
        return _scored[folds[0]][1]

    def beats_baseline(self, id: str, metric: SummedMetric) -> bool:
        own, baseline = self.of(id)[metric.id], self.of(BASELINE.id)[metric.id]
        return metric.better(own.value, baseline.value) and not self.bootstrap.tied(own, baseline)

    def as_good(self, id: str, best: str, metric: SummedMetric) -> bool:
        own = self.of(id)[metric.id]
        # A few wild predictions make any gap look like noise, but no better than the baseline is no tie.
        clear = BASELINE.id in self.outputs and self.beats_baseline(best, metric)
        if clear and not metric.better(own.value, self.of(BASELINE.id)[metric.id].value):
            return False
        return self.bootstrap.tied(own, self.of(best)[metric.id])

    def row(self, entry: Entry) -> dict[str, Any]:
        outcome = overall(self._outcomes[entry.id])
        row: dict[str, Any] = {"status": outcome.status, "reason": outcome.reason}
        if outcome.status != "ok":
            return row
        scores, training = self.of(entry.id), self._training(entry.id)
        row |= {"seconds": outcome.seconds} | {id: score.value for id, score in scores.items()}
        for metric in self._metrics:
            row[f"{metric.id}_low"], row[f"{metric.id}_high"] = self.bootstrap.interval(
                scores[metric.id], metric
            )
            with np.errstate(all="ignore"):
                row[f"train_{metric.id}"] = float(metric.value(training)[0])
        return row

    def _training(self, id: str) -> Sums:
        truth, found = (
            np.concatenate([f.values[name] for f in self._outcomes[id]]) for name in ("train_truth", "train")
        )
        return sums_of(self._problem, self._study.positive, truth, found, np.zeros(len(truth), int))

    def _blend(self) -> list[Outcome]:
        """Each fold is weighed on errors inside its own training rows, so its test rows play no part."""
        states = {id: overall(self._outcomes[id]).status for id in self.members}
        ready = [id for id, status in states.items() if status == "ok"]
        if "running" in states.values():
            return [RUNNING]
        if len(ready) < 2:
            return [Outcome("skipped", "A blend needs at least two other models that finished.")]
        blended, self.fold_weights = [], []
        for fold in range(self._problem.folds.count):
            found = {id: self._outcomes[id][fold] for id in ready}
            inner = {
                id: one.values["inner_errors"] for id, one in found.items() if "inner_errors" in one.values
            }
            weights = self._weigh(inner) if inner else dict.fromkeys(ready, 1 / len(ready))
            values = {
                name: sum(weight * found[id].values[name] for id, weight in weights.items())
                for name in ("test", "train")
            }
            values["train_truth"] = found[ready[0]].values["train_truth"]
            blended.append(Outcome("ok", values=values, seconds=sum(found[id].seconds for id in weights)))
            self.fold_weights.append(weights)
        return blended

    @cached_property
    def final_weights(self) -> dict[str, float]:
        """For new rows, where nothing is scored, the weights may learn from every held-out prediction."""
        return self._weigh({id: errors(self.outputs[id], self.truth) for id in self.members})

    def _weigh(self, found: dict[str, np.ndarray]) -> dict[str, float]:
        task = task_named(self._study.task)
        return blend_weights(
            found, {id: task.model(self._study.entry(id)).trust for id in found}, self._study.seed
        )
