"""The views of the classification page, in order."""

from mllab.views.classification.confusion import CONFUSION
from mllab.views.classification.costs import COSTS
from mllab.views.classification.curves import CURVES
from mllab.views.classification.gains import GAINS
from mllab.views.classification.overview import CLASSIFICATION_OVERVIEW
from mllab.views.classification.perceptron import PERCEPTRON
from mllab.views.classification.regions import REGIONS
from mllab.views.classification.shortlist import SHORTLIST
from mllab.views.classification.sigmoid import SIGMOID
from mllab.views.classification.threshold import THRESHOLD
from mllab.views.common.answer import ANSWER
from mllab.views.common.export import EXPORT
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.common.method import METHOD
from mllab.views.common.notes import NOTES
from mllab.views.common.scores import SCORES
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

VIEWS = (
    *(ANSWER, LEAKS, SUPERVISED_FIGURES, CLASSIFICATION_OVERVIEW),
    *(CONFUSION, CURVES, OVER_TIME, MISTAKES, SCORES),
    *(WHY, EQUATION, TREE, REGIONS, SIGMOID, PERCEPTRON),
    *(TUNING, LEARNING_CURVES, WHAT_RAN),
    *(COSTS, THRESHOLD, GAINS, SHORTLIST),
    *(PREDICT_ROW, PREDICT_FILE, LEADERBOARD, NOTES, METHOD, EXPORT),
)
