"""Seeded samples of rows, for whatever would be too slow on all of them."""

import numpy as np


def sample_rows(count: int, most: int, seed: int = 0) -> np.ndarray:
    """Sorted positions of a seeded sample. Of two samples with one seed, the larger holds the smaller."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])
