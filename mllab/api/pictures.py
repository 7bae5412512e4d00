"""A picture in fewer colours."""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.cluster import KMeans

from mllab.core.catalogue import Param
from mllab.core.errors import InputError
from mllab.core.study import Entry, Study
from mllab.core.trial import Problem, Trial, fingerprint
from mllab.engine.run import Run
from mllab.tables.pictures import read_picture

COLOURS = Param("k", "Colours", 16, 2, 255)
FITTED_COLOURS = 20_000


@dataclass(frozen=True, eq=False)
class Compressed:
    png: bytes
    palette: pd.DataFrame  # colour (as #rrggbb) and share of the pixels, commonest first
    colours_before: int


@dataclass(frozen=True, eq=False)
class _Picture(Problem):
    file: bytes


def compress_picture(file: bytes, k: int = 16, seed: int = 0) -> Compressed:
    """Repaint the picture in `file` with at most `k` colours, found by k-means."""
    problem = _Picture(
        fingerprint(file, seed), Study("clustering", (), (), seed=seed), np.arange(0), [], file
    )
    run = Run(problem, [Trial(_compress, Entry("picture", "picture", {"k": COLOURS.check(k, "Picture")}))])
    run.wait()
    if (outcome := run.outcomes[0]).status != "ok":
        raise InputError(outcome.reason)
    return Compressed(**outcome.values)


def _compress(problem: _Picture, entry: Entry) -> dict[str, Any]:
    picture, seed = read_picture(problem.file), problem.study.seed
    pixels = np.asarray(picture).reshape(-1, 4)
    shown = pixels[:, 3] >= 128
    codes = np.ascontiguousarray(pixels).view("<u4").ravel() & 0xFFFFFF
    # Each different colour is looked up once, however many pixels have it.
    counts = np.bincount(codes[shown])
    present = np.flatnonzero(counts)
    if not len(present):
        raise InputError("The picture is wholly transparent. Choose another.")
    palette, nearest = _as_rgb(present), np.arange(len(present))
    if len(present) > entry.params["k"]:
        model = _palette_model(present, counts[present], entry.params["k"], seed)
        palette, nearest = model.cluster_centers_.round(), model.predict(palette)
    lookup = np.zeros(2**24, np.uint8)
    lookup[present] = nearest
    clear = np.uint8(len(palette))  # the entry after the colours
    painted = Image.fromarray(np.where(shown, lookup[codes], clear).reshape(picture.height, -1))
    entries, png = palette.astype(np.uint8).tobytes(), io.BytesIO()
    if shown.all():
        painted.putpalette(entries)
        painted.save(png, "PNG")
    else:
        painted.putpalette(entries + bytes(3))
        painted.save(png, "PNG", transparency=len(palette))
    names = ["#" + colour.tobytes().hex() for colour in palette.astype(np.uint8)]
    shares = pd.Series(counts[present] / counts.sum()).groupby(np.array(names)[nearest]).sum()
    table = shares.sort_values(ascending=False).rename_axis("colour").reset_index(name="share")
    return {"png": png.getvalue(), "palette": table, "colours_before": len(present)}


def _palette_model(codes: np.ndarray, counts: np.ndarray, k: int, seed: int) -> KMeans:
    """Each colour is one weighted row, or a plain background would fill the sample and take the centres."""
    chances = (counts * FITTED_COLOURS / counts.sum()).clip(FITTED_COLOURS / len(codes), None).clip(None, 1)
    kept = np.random.default_rng(seed).random(len(codes)) < chances
    model = KMeans(k, n_init=1, max_iter=30, random_state=seed)
    return model.fit(_as_rgb(codes[kept]), sample_weight=(counts / chances)[kept])


def _as_rgb(codes: np.ndarray) -> np.ndarray:
    return codes.astype("<u4").view(np.uint8).reshape(-1, 4)[:, :3].astype(np.float32)
