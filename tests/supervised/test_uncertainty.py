"""Intervals and paired differences."""

import numpy as np
import pytest
from sklearn import metrics

import mllab
from mllab.tasks.supervised.metrics import CLASSIFICATION_METRICS, REGRESSION_METRICS
from mllab.tasks.supervised.paired import paired_difference
from mllab.tasks.supervised.tally import Tally
from tests.samples import linear


@pytest.mark.parametrize("id", ["average_precision", "roc_auc", "mcc", "median_ae"])
def test_metrics_that_are_no_sums_vary_as_scikit_learns_do_over_resamples(id):
    random = np.random.default_rng(0)
    chance = random.beta(1, 3, 600).round(2)
    truth = (random.random(600) < chance).astype(int)
    weights = np.vstack([np.ones(600), random.multinomial(600, np.full(600, 1 / 600), 60)])
    scorer, output, given = {
        "average_precision": (metrics.average_precision_score, np.c_[1 - chance, chance], chance),
        "roc_auc": (metrics.roc_auc_score, np.c_[1 - chance, chance], chance),
        "mcc": (metrics.matthews_corrcoef, np.c_[1 - chance, chance], chance > 0.5),
        "median_ae": (metrics.median_absolute_error, *[random.normal(size=600)] * 2),
    }[id]
    found = (CLASSIFICATION_METRICS | REGRESSION_METRICS)[id].value(
        Tally(truth, output, np.arange(600), weights, 1)
    )
    expected = [scorer(truth.repeat(w), given.repeat(w)) for w in weights.astype(int)]
    assert found[0] == pytest.approx(expected[0])
    assert np.std(found - expected) < 0.35 * np.std(expected)


def test_two_runs_are_compared_on_the_rows_that_they_share():
    def run(**choices):
        results = mllab.compare_regressors(linear(), **{"target": "y", "models": ["linear"], **choices})
        return results.problem, results.verdict.scores.outputs["linear"]

    mae, whole = REGRESSION_METRICS["mae"], run()
    fewer = run(features=["a"], split="holdout")
    found, rows = paired_difference(mae, whole, fewer), fewer[0].folds.tested
    truth = linear().y[rows]
    assert found.rows == 50 and found.significant and 0 < found.low < found.value < found.high
    assert found.value == pytest.approx(
        (truth - fewer[1]).abs().mean() - (truth - whole[1][rows]).abs().mean()
    )
    assert not paired_difference(mae, whole, run(seed=1)).significant
    with pytest.raises(mllab.InputError, match="not comparable"):
        paired_difference(mae, whole, run(target="a"))
