"""Which names fit on a map, at each zoom, without covering one another."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from mllab.core.wording import width_of

SIDE = 600  # pixels across. On a smaller map a name needs that much more zoom
ZOOMS, SHRUNK = (1, 1.6, 2.5, 4, 8), (0.75, 0.45)
LETTER, LINE = 6.2, 13  # the width of a letter and the height of a line, in pixels
LONGEST = 24
MOST_TRIED = 400
DOT = 5  # a point's radius
SIDES = np.array([[0, 1], [0, -1], [1, 0], [-1, 0], [1, 1], [-1, 1], [1, -1], [-1, -1]])


def shortened(text: str, most: int = LONGEST) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def text_width(text: str) -> float:
    return LETTER * width_of(text)


@dataclass(frozen=True, eq=False)
class Label:
    place: np.ndarray  # as shares of the map's sides
    lines: list[str]
    region: bool = False  # it may stand on its place or some way off; a name stands next to its point
    may_cover: bool = False  # points

    @property
    def half(self) -> np.ndarray:
        return np.array([max(map(text_width, self.lines)) + 4, LINE * len(self.lines)]) / 2

    @property
    def offsets(self) -> np.ndarray:
        """Where its centre may be, in pixels from its place, the best first."""
        if not self.region:
            return SIDES * (self.half + DOT)
        return np.vstack([[0, 0], *(SIDES * LINE * step for step in (1, 2, 3, 4))])


def placed(labels: list[Label], points: np.ndarray, shape: float = 1) -> tuple[np.ndarray, np.ndarray]:
    """For each label, the least zoom at which it finds room (infinite if none), and its offset there.

    `shape` is the map's height over its width.
    """
    needs, offsets = np.full(len(labels), np.inf), np.zeros((len(labels), 2))
    size = SIDE * np.array([1, shape])
    places = np.reshape([label.place for label in labels], (-1, 2)) * size
    halves, tree = np.reshape([label.half for label in labels], (-1, 2)), KDTree(points * size)

    def clear(n: int, tried: np.ndarray, zoom: float) -> np.ndarray:
        shown, centres = needs <= zoom, places[n] * zoom + tried
        gaps = np.abs(centres[:, None] - (places * zoom + offsets)[shown])
        inside = ((centres >= halves[n]) & (centres <= size * zoom - halves[n])).all(axis=1)
        return inside & ~(gaps < halves[shown] + halves[n]).all(axis=2).any(axis=1)

    for zoom in ZOOMS:
        for n in np.flatnonzero(np.isinf(needs)).tolist():
            tried = labels[n].offsets
            free = clear(n, tried, zoom)
            if free.any() and not labels[n].may_cover:
                near = tree.query_ball_point(
                    places[n], (np.abs(tried).max() + halves[n].max()) / zoom, np.inf
                )
                gaps = np.abs(tried[:, None] - (tree.data[near] - places[n]) * zoom)
                free &= ~(gaps < halves[n] + DOT / 2).all(axis=2).any(axis=1)
            if free.any():
                needs[n], offsets[n] = zoom, tried[free.argmax()]
    for zoom, larger in zip(SHRUNK, (1, *SHRUNK), strict=False):  # a smaller map keeps some of them
        for n in np.flatnonzero(needs == larger).tolist():
            if clear(n, offsets[[n]], zoom)[0]:
                needs[n] = zoom
    return needs, offsets
