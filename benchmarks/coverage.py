"""How often the 95% intervals hold the true score, on simulated tables.

The true score is that of the model fitted on the whole table, measured on 20,000 fresh rows.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.exceptions import UndefinedMetricWarning

from mllab.api.compare import compare

LEAST, MOST = 0.93, 0.97  # on average; wider intervals than that would hide real differences
MODELS = {
    "regression": ["linear", "knn", "decision_tree"],
    "classification": ["logistic", "knn", "decision_tree"],
}


def simulate(task: str, rows: int, seed: int) -> pd.DataFrame:
    """A curved signal with heavy-tailed noise; as classes, about one row in four is positive."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, 4))
    y = 1.5 * X[:, 0] - X[:, 1] + np.sin(2 * X[:, 2]) + random.standard_t(6, rows)
    return pd.DataFrame(X, columns=list("abcd")).assign(
        y=y if task == "regression" else (y > 1.5).astype(int)
    )


def true_scores(results, model: str, fresh: pd.DataFrame) -> dict[str, float]:
    if results.task.id == "regression":
        found = results.predict(fresh, model)
        scorers = {
            "rmse": metrics.root_mean_squared_error,
            "mae": metrics.mean_absolute_error,
            "median_ae": metrics.median_absolute_error,
            "r2": metrics.r2_score,
        }
        return {id: scorer(fresh.y, found) for id, scorer in scorers.items()}
    chance = results.predict_proba(fresh, model)[1]
    by_chance = {
        "log_loss": metrics.log_loss,
        "roc_auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
    }
    guess = chance > 0.5
    by_label = {
        id: getattr(metrics, f"{id}_score")
        for id in ("accuracy", "balanced_accuracy", "f1", "precision", "recall")
    } | {"mcc": metrics.matthews_corrcoef}
    return {id: scorer(fresh.y, chance) for id, scorer in by_chance.items()} | {
        id: scorer(fresh.y, guess) for id, scorer in by_label.items()
    }


def coverage(task: str, rows: int, repeats: int, models: list[str]) -> pd.Series:
    fresh, hits = simulate(task, 20_000, 10**6), []
    for seed in range(repeats):
        results = compare(
            task,
            simulate(task, rows, seed),
            target="y",
            models=models,
            positive=1 if task == "classification" else None,
        )
        for model in models:
            row, truth = results.leaderboard.loc[model], true_scores(results, model, fresh)
            hits.append({id: row[f"{id}_low"] <= value <= row[f"{id}_high"] for id, value in truth.items()})
    return pd.DataFrame(hits).mean()


if __name__ == "__main__":
    warnings.simplefilter("ignore", UndefinedMetricWarning)  # a small table's model may flag no row
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    table = pd.DataFrame(
        {
            rows: pd.concat([coverage(task, rows, repeats, models) for task, models in MODELS.items()])
            for rows in (30, 200, 2000)
        }
    )
    print(table.rename_axis(columns="rows").round(3), f"\nMean: {table.mean(axis=None):.3f}")
    sys.exit(not LEAST <= table.mean(axis=None) <= MOST)
