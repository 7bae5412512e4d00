"""The views of the reduction page, in order."""

from mllab.views.common.answer import ANSWER
from mllab.views.common.export import EXPORT
from mllab.views.common.key_figures import KEY_FIGURES
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.common.method import METHOD
from mllab.views.common.notes import NOTES
from mllab.views.common.scores import SCORES
from mllab.views.reduction.biplot import BIPLOT
from mllab.views.reduction.denoise import DENOISE
from mllab.views.reduction.distances import DISTANCES
from mllab.views.reduction.maps import MAPS
from mllab.views.reduction.pictures import PICTURES
from mllab.views.reduction.sweep import SWEEP
from mllab.views.reduction.variance import VARIANCE

VIEWS = (
    ANSWER,
    KEY_FIGURES,
    MAPS,
    SWEEP,
    VARIANCE,
    BIPLOT,
    DENOISE,
    PICTURES,
    SCORES,
    DISTANCES,
    LEADERBOARD,
    NOTES,
    METHOD,
    EXPORT,
)
