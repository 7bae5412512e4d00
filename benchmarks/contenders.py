"""One tool on one table: `python contenders.py TOOL TASK TARGET TRAIN.csv TEST.csv` prints a line of JSON.

It runs in each tool's own environment. Every tool has a clock for its imports and one for its comparison.
"""

import json
import os
import sys
import time
from importlib import import_module

import numpy as np
import pandas as pd


def compared(task, table, target, **choices):
    from mllab.api.compare import compare

    results = compare(task, table, target=target, **choices)
    print(results.answer)  # scores, intervals and the blend are worked out when first asked for
    return results.predict if task == "regression" else results.predict_proba


def run_mllab(task, train, target, effort="standard"):
    # Its workers are part of its start-up, and only a comparison shows that they are ready.
    compared(task, pd.DataFrame({"x": range(40), "y": [0, 1, 2, 3] * 10}), "y", models=["baseline", "knn"])
    yield
    yield compared(task, train, target, effort=effort)


def run_cold(task, train, target):
    yield
    yield compared(task, train, target)


def run_thorough(task, train, target):
    return run_mllab(task, train, target, "thorough")


def run_pycaret(task, train, target):
    # It runs a fold on each core. If LightGBM then takes every core too, it can be ten times slower.
    os.environ["OMP_THREAD_LIMIT"] = "1"
    experiment = getattr(import_module(f"pycaret.{task}"), f"{task.title()}Experiment")()
    from sklearn.metrics import log_loss

    yield
    # It insists on test rows of its own, so it is handed some training rows and can learn from them all.
    experiment.setup(
        train, target=target, test_data=train.head(50), index=False, fold=5, session_id=0, verbose=False
    )
    if task == "regression":
        best = experiment.compare_models(sort="RMSE", verbose=False)
    else:
        experiment.add_metric("loss", "Loss", log_loss, target="pred_proba", greater_is_better=False)
        best = experiment.compare_models(
            sort="Loss", exclude=["svm", "ridge"], verbose=False
        )  # no probabilities
    answer = best.predict if task == "regression" else best.predict_proba
    yield lambda rows: answer(experiment.pipeline.transform(rows))


def run_autogluon(task, train, target, presets="medium_quality", time_limit=60, **options):
    from autogluon.tabular import TabularPredictor

    yield
    predictor = TabularPredictor(
        target, eval_metric="rmse" if task == "regression" else "log_loss", verbosity=0
    )
    predictor.fit(train, presets=presets, time_limit=time_limit, **options)
    yield predictor.predict if task == "regression" else predictor.predict_proba


def run_autogluon_best(task, train, target):
    in_turn = {"fold_fitting_strategy": "sequential_local"}
    options = {"dynamic_stacking": False, "ag_args_ensemble": in_turn}
    return run_autogluon(task, train, target, "best_quality", 120, **options)


def main(tool, task, target, *files):
    train, test = map(pd.read_csv, files)
    if task == "classification":
        labels = pd.Index(sorted(train[target].unique()))
        train[target], test[target] = labels.get_indexer(train[target]), labels.get_indexer(test[target])
    truth, stages = test.pop(target).to_numpy(), globals()[f"run_{tool}"](task, train, target)
    start = time.perf_counter()
    next(stages)
    loaded = time.perf_counter()
    predict = next(stages)
    compared = time.perf_counter()
    found = np.asarray(predict(test), float)
    if task == "regression":
        error = np.sqrt(np.mean((found - truth) ** 2))
    else:
        error = -np.log(found[np.arange(len(truth)), truth].clip(1e-15)).mean()
    times = {
        "imports": loaded - start,
        "seconds": compared - loaded,
        "predict": time.perf_counter() - compared,
    }
    print("\n" + json.dumps(times | {"error": error}))


if __name__ == "__main__":
    main(*sys.argv[1:])
