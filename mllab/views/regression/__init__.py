"""The views of the regression page, in order."""

from dataclasses import replace
from typing import Any

from mllab.views.common.answer import ANSWER
from mllab.views.common.export import EXPORT
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.common.method import METHOD
from mllab.views.common.notes import NOTES
from mllab.views.common.scores import SCORES
from mllab.views.regression.descent import DESCENT
from mllab.views.regression.fitted_curves import FITTED_CURVES
from mllab.views.regression.overview import REGRESSION_OVERVIEW
from mllab.views.regression.penalty_path import PENALTY_PATH
from mllab.views.regression.predictions import PREDICTIONS
from mllab.views.supervised.equation import EQUATION
from mllab.views.supervised.key_figures import SUPERVISED_FIGURES
from mllab.views.supervised.leaks import LEAKS
from mllab.views.supervised.learning_curves import LEARNING_CURVES
from mllab.views.supervised.mistakes import MISTAKES
from mllab.views.supervised.over_time import OVER_TIME
from mllab.views.supervised.predict_file import PREDICT_FILE
from mllab.views.supervised.predict_row import PREDICT_ROW
from mllab.views.supervised.tree import TREE
from mllab.views.supervised.tuning import TUNING
from mllab.views.supervised.what_ran import WHAT_RAN
from mllab.views.supervised.why import WHY
from mllab.views.view import View


def _if_scored(*views: View[Any]) -> list[View[Any]]:
    """These need held-out rows, which a table of two or three has none of."""

    def limited(view: View[Any]) -> View[Any]:
        return replace(view, applies=lambda results: results.scored and view.applies(results))

    return list(map(limited, views))


VIEWS: tuple[View[Any], ...] = (
    *(ANSWER, LEAKS, SUPERVISED_FIGURES),
    *_if_scored(REGRESSION_OVERVIEW, PREDICTIONS, OVER_TIME, MISTAKES, SCORES, WHY),
    *(FITTED_CURVES, EQUATION, TREE, DESCENT),
    *(*_if_scored(TUNING, LEARNING_CURVES), PENALTY_PATH, WHAT_RAN),
    *(PREDICT_ROW, PREDICT_FILE, LEADERBOARD, NOTES, METHOD, EXPORT),
)
