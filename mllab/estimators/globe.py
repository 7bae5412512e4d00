"""A kernel density on the surface of the Earth."""

import numpy as np
from scipy.integrate import cumulative_trapezoid

from mllab.estimators.kde import POWERS, Kde


class GlobeKde(Kde):
    """For latitude and longitude, by great-circle distance. The bandwidth is in degrees of arc.

    The density is per square degree, like that of every other model of those columns.
    """

    def _fit(self, X: np.ndarray, units: np.ndarray, rng: np.random.Generator) -> None:
        self.west_ = 0.0 if X[:, 1].max() > 180 else -180.0
        super()._fit(X, units, rng)

    def widths(self, bandwidth: float) -> np.ndarray:
        return np.full(2, max(bandwidth, self.floor_.max()))

    def _placed(self, widths: np.ndarray) -> np.ndarray:
        return _on_sphere(self.rows_).T

    def _squared(self, X: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
        arcs = np.arccos((_on_sphere(np.nan_to_num(X)) @ centres).clip(-1, 1))
        return (arcs / np.radians(widths[0])) ** 2

    def _rings(self, width: float) -> tuple[np.ndarray, np.ndarray]:
        """Arcs from a kernel's centre, in radians, and its mass within each."""
        arcs = np.linspace(0, min(np.pi, np.radians(width) * (1 if self.kernel in POWERS else 8)), 2000)
        squared = (arcs / np.radians(width)) ** 2
        height = (
            (1 - squared).clip(0) ** POWERS[self.kernel] if self.kernel in POWERS else np.exp(-squared / 2)
        )
        return arcs, cumulative_trapezoid(height * 2 * np.pi * np.sin(arcs), arcs, initial=0)

    def _log_volume(self, X: np.ndarray, widths: np.ndarray) -> np.ndarray:
        patch = np.cos(np.radians(X[:, 0])).clip(1e-12) * np.radians(1) ** 2  # the area of a square degree
        mapped = (np.abs(X[:, 0]) <= 90) & (np.abs(X[:, 1] - self.west_ - 180) <= 180)
        return np.where(mapped, np.log(self._rings(widths[0])[1][-1] / patch), np.inf)

    def _moved(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        arcs, mass = self._rings(self.widths(self.used_)[0])
        arc = np.interp(rng.random((len(rows), 1)) * mass[-1], mass, arcs)
        start = _on_sphere(rows)
        heading = np.cross(start, rng.normal(size=start.shape))
        x, y, z = (start * np.cos(arc) + heading * np.sin(arc) / np.linalg.norm(heading, axis=1)[:, None]).T
        longitude = (np.degrees(np.arctan2(y, x)) - self.west_) % 360 + self.west_
        return np.column_stack([np.degrees(np.arcsin(z.clip(-1, 1))), longitude])


def _on_sphere(places: np.ndarray) -> np.ndarray:
    latitude, longitude = np.radians(places).T
    return np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )
