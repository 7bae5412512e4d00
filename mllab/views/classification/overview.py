"""The scores, beside the chosen model's confusion matrix."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mllab.views.blocks import plot
from mllab.views.classification.confusion import confusion_chart, has_rare_class
from mllab.views.common.scores import scores_chart
from mllab.views.view import OVERVIEW, Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults


def _blocks(results: ClassificationResults, chosen: Chosen) -> Blocks:
    yield plot(scores_chart(results), per_line=2)
    yield plot(confusion_chart(results), per_line=2, reveals_rows=has_rare_class(results))


CLASSIFICATION_OVERVIEW = View("overview", "Overview", OVERVIEW, _blocks, reveals_rows=False, in_report=True)
