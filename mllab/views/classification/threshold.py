"""The probability from which a row is given a class."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from mllab.core.blocks import Button, KeyFigures, Text
from mllab.core.wording import percentage, quoted
from mllab.views.blocks import plot
from mllab.views.classification.confusion import confusion_chart, has_rare_class
from mllab.views.classification.curves import calibration_chart
from mllab.views.controls import Control, one_model
from mllab.views.state import Threshold, ViewState
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

SCORES_ABOUT = {
    "precision": "Of the rows that are given the class, the share that have it.",
    "recall": "Of the rows that have the class, the share that are found.",
    "accuracy": "The share of rows that are right.",
    "called_positive": "The share of all rows that are given the class.",
}


def _threshold(results: ClassificationResults) -> Threshold:
    """Once set it keeps its own class, whichever is made the positive one."""
    return results.thresholds.get(results.entry().id, Threshold(str(results.positive), 0.5))


def _controls(results: ClassificationResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    id, (label, probability) = chosen["model"], _threshold(results)

    def write(state: ViewState, value: float) -> None:
        state.thresholds[id] = Threshold(label, round(value, 4))

    said = f"Call a row {quoted(label)} from this probability up"
    yield Control("threshold", said, "slider", probability, low=0.0, high=1.0, step=0.01, write=write)


def _blocks(results: ClassificationResults, chosen: Chosen) -> Blocks:
    id, threshold = chosen["model"], _threshold(results)
    found = results.at_threshold(threshold.probability, id, threshold.label)
    yield KeyFigures(
        [
            (name.replace("_", " ").capitalize(), percentage(found[name]), about)
            for name, about in SCORES_ABOUT.items()
        ]
    )
    yield plot(confusion_chart(results), per_line=2, reveals_rows=has_rare_class(results))
    yield plot(calibration_chart(results, [id]), per_line=2)
    yield Text(
        f"On held-out rows, with {results.name()} saying {quoted(threshold.label)} from {threshold.percent} "
        "up. Its views, predictions and downloads all do so. The leaderboard keeps 50% for every model.",
        "caption",
    )
    if id in results.thresholds:
        yield Button("Go back to 50%", lambda page: page.state.thresholds.pop(id, None))


THRESHOLD = View(
    "threshold",
    "Threshold",
    "Decide",
    _blocks,
    _controls,
    lambda results: len(results.classes) == 2,
    reveals_rows=False,
)
