"""The views of the density page, in order."""

from mllab.views.common.answer import ANSWER
from mllab.views.common.export import EXPORT
from mllab.views.common.key_figures import KEY_FIGURES
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.common.method import METHOD
from mllab.views.common.notes import NOTES
from mllab.views.common.scores import SCORES
from mllab.views.density.by_category import BY_CATEGORY
from mllab.views.density.new_rows import NEW_ROWS
from mllab.views.density.outliers import OUTLIERS
from mllab.views.density.shape import SHAPE
from mllab.views.density.smoothing import SMOOTHING

VIEWS = (
    ANSWER,
    KEY_FIGURES,
    SHAPE,
    SMOOTHING,
    BY_CATEGORY,
    OUTLIERS,
    SCORES,
    NEW_ROWS,
    LEADERBOARD,
    NOTES,
    METHOD,
    EXPORT,
)
