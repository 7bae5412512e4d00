"""How good the chosen model is, in the target's own units or classes and with no metric's name."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mllab.core.wording import figure, percentage, quoted

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults


def in_plain_terms(results: SupervisedResults) -> str:
    truth, said, target = results.scores.truth, results.decided(), quoted(results.target)
    if not (labels := results.problem.labels):
        half, most = np.quantile(np.abs(said - truth), [0.5, 0.9])
        return (
            f"Half of the predictions of {target} are within {figure(half)} of the true value, and nine in "
            f"ten within {figure(most)}. A typical {target} is {figure(float(np.median(truth)))}."
        )
    commonest = np.bincount(truth).argmax()
    sentence = (
        f"{target} is predicted rightly for {percentage((said == truth).mean())} of the {len(truth):,} "
        "held-out rows; always saying "
        f"{quoted(labels[commonest])} would be right for {percentage((truth == commonest).mean())}."
    )
    positive = results.problem.positive(results.study.positive)
    if positive is None or not (actual := truth == positive).any():
        return sentence
    name = quoted(labels[positive])
    if not (called := said == positive).any():
        return f"{sentence} The model calls no row {name}; a lower threshold would make it do so."
    return (
        f"{sentence} The model finds {percentage(called[actual].mean())} of the {name} rows, and is right "
        f"{percentage(actual[called].mean())} of the times that it says {name}."
    )
