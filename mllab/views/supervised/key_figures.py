"""The chosen model's main scores, and how far it is ahead of guessing."""

from dataclasses import replace
from typing import Any

from mllab.analysis.terms import LINEAR
from mllab.core.blocks import KeyFigures, Text
from mllab.core.wording import percentage, quoted
from mllab.tasks.supervised.scoring import BASELINE
from mllab.views.common.key_figures import KEY_FIGURES, main_scores
from mllab.views.view import Blocks, Chosen

SCORED = ("accuracy", "precision", "recall")


def _blocks(results: Any, chosen: Chosen) -> Blocks:
    id, classifies = results.entry().id, bool(results.problem.labels)
    if not results.scored:
        if results.able_to(*LINEAR):  # so few rows can be read from their fit
            yield Text(results.equation(), "code", reveals_rows=True)
        return
    if threshold := results.thresholds.get(id):
        found = results.at_threshold(threshold.probability, id, threshold.label)
        name, *_ = main_scores(results)
        rule = f"From this probability up, a row is called {quoted(threshold.label)}."
        scores = [(score.capitalize(), percentage(found[score]), "At that threshold.") for score in SCORED]
        yield KeyFigures([name, ("Threshold", threshold.percent, rule), *scores])
        return
    figures = main_scores(
        results, ("accuracy", "roc_auc", "log_loss") if classifies else ("r2", "mae", "rmse")
    )
    loss = next(iter(results.task.metrics.values()))
    if BASELINE.id in results.scores.outputs and (guess := results.scores.of(BASELINE.id)[loss.id].value):
        change = results.leaderboard.at[id, loss.id] / guess - 1
        about = f"Its {loss.in_a_sentence}, against guessing without looking at any column."
        said = f"{int(100 * abs(change)):,}% {'lower' if change <= 0 else 'higher'}"
        figures.append(("Error against baseline", said, about))
    yield KeyFigures(figures)


SUPERVISED_FIGURES = replace(KEY_FIGURES, blocks=_blocks)
