"""The views of the clustering page, in order."""

from mllab.views.clustering.against_labels import AGAINST_LABELS
from mllab.views.clustering.choosing_k import CHOOSING_K
from mllab.views.clustering.dendrogram import DENDROGRAM
from mllab.views.clustering.maps import MAPS
from mllab.views.clustering.membership import MEMBERSHIP
from mllab.views.clustering.naming import NAMING
from mllab.views.clustering.profiles import PROFILES
from mllab.views.clustering.silhouettes import SILHOUETTES
from mllab.views.common.answer import ANSWER
from mllab.views.common.export import EXPORT
from mllab.views.common.key_figures import KEY_FIGURES
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.common.method import METHOD
from mllab.views.common.notes import NOTES
from mllab.views.common.scores import SCORES

VIEWS = (
    ANSWER,
    KEY_FIGURES,
    MAPS,
    PROFILES,
    AGAINST_LABELS,
    NAMING,
    DENDROGRAM,
    MEMBERSHIP,
    CHOOSING_K,
    SILHOUETTES,
    SCORES,
    LEADERBOARD,
    NOTES,
    METHOD,
    EXPORT,
)
