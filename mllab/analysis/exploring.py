"""Finding one's way about a map: rows by name, a row's true neighbours, and the dense regions."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import ndimage

from mllab.analysis.portraits import Portraits
from mllab.core.notes import FEWEST_TO_SUMMARISE
from mllab.core.sampling import sample_rows
from mllab.core.table import Table
from mllab.tasks.clustering.gaps import NOISE
from mllab.tasks.row_names import naming_column

GRID = 64  # cells along each side of the map, in which regions are sought
MOST_REGIONS, LEAST_SHARE = 12, 0.03
DESCRIBED_ROWS = 5000
HOVER_COLUMNS = 8


def matching_rows(table: Table, text: str) -> np.ndarray:
    """Positions of the rows named `text`; failing that, of those with it in a name or a cell of words."""
    wanted, frame = text.strip().casefold(), table.frame
    if not wanted:
        return np.zeros(0, int)
    columns = [frame[name] for name, kind in table.kinds.items() if kind in ("id", "text", "category")]
    names = [frame[name] for name in filter(None, [naming_column(table)])]
    if not pd.api.types.is_numeric_dtype(frame.index):
        names.append(frame.index.to_series())
    exact = np.zeros(len(frame), bool)
    if (number := wanted.removeprefix("row ")) != wanted and number.isdecimal() and len(number) < 12:
        exact = table.row_numbers(np.arange(len(frame))) == int(number)
    for values in names:
        codes, distinct = _distinct(values)
        exact |= np.append(distinct == wanted, False)[codes]
    if exact.any():
        return np.flatnonzero(exact)
    found = np.zeros(len(frame), bool)
    for values in (*names, *columns):
        codes, distinct = _distinct(values)
        found |= np.append(distinct.str.contains(wanted, regex=False), False)[codes]
    return np.flatnonzero(found)


def _distinct(values: pd.Series) -> tuple[np.ndarray, pd.Index]:
    codes, distinct = pd.factorize(values)
    return codes, pd.Index([str(value).casefold() for value in distinct], dtype="str")


def nearest_to(X: np.ndarray, row: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of a row's nearest others among all prepared rows, nearest first, and their distances."""
    distances = np.concatenate(
        [np.linalg.norm(part - X[row], axis=1) for part in np.array_split(X, X.size // 1_000_000 + 1)]
    )
    distances[row] = np.inf
    nearest = distances.argsort(kind="stable")[:-1][:count]
    return nearest, distances[nearest]


def hover_details(table: Table, columns: Sequence[str | None], rows: np.ndarray) -> pd.DataFrame:
    """The first few of these columns, but for the one that names the rows."""
    skipped = (None, naming_column(table))
    names = [name for name in dict.fromkeys(columns) if name not in skipped]
    return table.frame[names[:HOVER_COLUMNS]].iloc[rows]


def dense_regions(points: np.ndarray) -> np.ndarray:
    """For each point, the number of the peak of density under which it lies, or -1 on the plains."""
    low, span = points.min(axis=0), np.ptp(points, axis=0).max() or 1
    cells = tuple(((points - low) / span * (GRID - 1)).round().astype(int).T)
    counts = np.zeros((GRID, GRID))
    np.add.at(counts, cells, 1)
    # Half of Scott's width, which is meant for a single hill.
    width = max(np.std(cells, axis=1).mean() * len(points) ** (-1 / 6) / 2, 1.5)
    height = ndimage.gaussian_filter(counts, width, mode="constant")
    around = np.lib.stride_tricks.sliding_window_view(np.pad(height, 1, constant_values=-1), (3, 3))
    step = around.reshape(GRID**2, 9).argmax(axis=1)
    uphill = np.arange(GRID**2) + (step // 3 - 1) * GRID + step % 3 - 1
    for _ in range(int(np.log2(GRID**2))):  # each round doubles the distance climbed
        uphill = uphill[uphill]
    own = np.ravel_multi_index(cells, counts.shape)
    peaks = np.where(height.flat[own] >= height.flat[uphill[own]] / 3, uphill[own], NOISE)
    sizes = pd.Series(peaks[peaks != NOISE]).value_counts().head(MOST_REGIONS)
    kept = sizes.index[sizes >= max(LEAST_SHARE * len(points), FEWEST_TO_SUMMARISE)]
    return kept.get_indexer(pd.Index(peaks))


def region_labels(
    table: Table, columns: Sequence[str], labels: str | None, rows: np.ndarray, points: np.ndarray
) -> pd.DataFrame:
    """Where each dense region lies (x, y) and what sets it apart (text), the largest first."""
    few = sample_rows(len(rows), DESCRIBED_ROWS, 0)
    regions, points = dense_regions(points[few]), points[few]
    portraits = Portraits(table, [*filter(None, [labels]), *columns], rows[few], regions, labels=labels)
    found = [
        (*np.median(points[regions == region], axis=0), portraits.headline(region, joiner="\n"))
        for region in range(regions.max() + 1)
    ]
    return pd.DataFrame([one for one in found if one[2]], columns=["x", "y", "text"])
