from mllab.api.compare import compare_classifiers as compare_classifiers
from mllab.api.compare import compare_clusterings as compare_clusterings
from mllab.api.compare import compare_densities as compare_densities
from mllab.api.compare import compare_embeddings as compare_embeddings
from mllab.api.compare import compare_regressors as compare_regressors
from mllab.api.explore import describe as describe
from mllab.api.explore import related as related
from mllab.api.saved import load as load
from mllab.api.saved import refit as refit
from mllab.core.errors import InputError as InputError
from mllab.core.table import Table as Table
from mllab.export.predictor import Predictor as Predictor
from mllab.results.classification import ClassificationResults as ClassificationResults
from mllab.results.clustering import ClusteringResults as ClusteringResults
from mllab.results.density import DensityResults as DensityResults
from mllab.results.reduction import ReductionResults as ReductionResults
from mllab.results.regression import RegressionResults as RegressionResults
from mllab.samples import sample_file as sample_file
from mllab.tables import read_table as read_table

__version__: str
