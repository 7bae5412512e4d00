"""The views of the Data page. Each is given a `Table`, and its buttons the workspace's `Dataset`."""

from mllab.views.data.add_column import ADD_COLUMN
from mllab.views.data.all_columns import ALL_COLUMNS
from mllab.views.data.correlations import CORRELATIONS
from mllab.views.data.filter_rows import FILTER_ROWS
from mllab.views.data.levels import MERGE_LEVELS, ORDER_LEVELS
from mllab.views.data.one_column import ONE_COLUMN
from mllab.views.data.overview import FIGURES, READING
from mllab.views.data.related import RELATED
from mllab.views.data.rows import ROWS
from mllab.views.data.transpose import TRANSPOSE
from mllab.views.data.two_columns import TWO_COLUMNS

VIEWS = (
    FIGURES,
    ROWS,
    ALL_COLUMNS,
    ONE_COLUMN,
    RELATED,
    TWO_COLUMNS,
    CORRELATIONS,
    FILTER_ROWS,
    ADD_COLUMN,
    ORDER_LEVELS,
    MERGE_LEVELS,
    TRANSPOSE,
    READING,
)
