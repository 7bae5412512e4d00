"""Looking at a table before any model is fitted."""

from typing import Any

import pandas as pd

from mllab.analysis import columns, relations
from mllab.core.docstrings import documented
from mllab.tables import read_table
from mllab.tasks.task import column


@documented
def describe(data: Any) -> pd.DataFrame:
    """Each column's kind, share of missing cells, mean, median, spread and count of outliers.

    Parameters
    ----------
    {data}

    Returns
    -------
    DataFrame
        By column: kind, missing, distinct, mean, median, std, min, q1, q3, max, outliers (beyond 1.5
        interquartile ranges) and commonest.

    Examples
    --------
    >>> gaps = mllab.describe(penguins)["missing"]
    """
    return columns.describe(read_table(data)).copy()


@documented
def related(data: Any, target: str) -> pd.DataFrame:
    """How strongly each column, taken alone, goes with a target. Curves and categories count too.

    Parameters
    ----------
    {data}
    target : str
        A column of numbers or labels.

    Returns
    -------
    DataFrame
        By column, strongest first: kind, strength (0 to 1) and beyond_chance. A large table is sampled,
        and `attrs["rows"]` says how many rows were looked at.

    Examples
    --------
    >>> mllab.related(penguins, "body_mass_g").index[0]
    'flipper_length_mm'
    """
    table = read_table(data)
    return relations.related(table, column(table, target)).copy()
