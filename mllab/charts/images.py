"""Rows of a table as small pictures."""

import base64
import io
import math
from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from mllab.charts import style
from mllab.charts.style import GREY, Chart

CELL = 64  # screen pixels for one picture


def image_grid(
    rows: np.ndarray,
    shape: tuple[int, int],
    title: str,
    subtitle: str = "",
    captions: Sequence[str] | None = None,
    columns: int = 10,
    signed: bool = False,
    limits: tuple[float, float] | None = None,
) -> Chart:
    """High values are dark, on one scale from `limits`. `signed` rows each run from blue to red."""
    rows = np.nan_to_num(np.asarray(rows, dtype=float))
    if signed:
        shades = 0.5 + rows / (2 * np.abs(rows).max(axis=1, keepdims=True).clip(1e-300))
    else:
        low, high = limits or (rows.min(), rows.max())
        shades = (rows - low) / (high - low or 1)
    columns, step = min(columns, len(rows)), CELL + (22 if captions else 6)
    line, place = np.divmod(np.arange(len(rows)), columns)
    frame = pd.DataFrame(
        {
            "x": place * (CELL + 6) + CELL / 2,
            "y": line * step + CELL / 2,
            "url": [_png(row.reshape(shape), signed) for row in shades],
            "caption": captions or [str(n + 1) for n in range(len(rows))],
        }
    )
    width, height = columns * (CELL + 6), math.ceil(len(rows) / columns) * step
    base = alt.Chart(frame).encode(
        alt.X("x:Q", axis=None, scale=alt.Scale(domain=[0, width], nice=False)),
        alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False)),
        tooltip=alt.Tooltip("caption:N", title="Picture"),
    )
    layers = [base.mark_image(width=CELL, height=CELL).encode(url="url:N")]
    if captions:
        layers.append(base.mark_text(dy=CELL / 2 + 9, color=GREY, limit=CELL + 4).encode(text="caption:N"))
    # A concatenation keeps its own size on the page, so the pictures never overlap.
    grid = alt.layer(*layers).properties(width=width, height=height)
    return alt.hconcat(grid, title=style.title(title, subtitle))


def _png(shades: np.ndarray, signed: bool) -> str:
    grey = Image.fromarray((shades.clip(0, 1) * 255).round().astype(np.uint8))
    picture = ImageOps.colorize(grey, "#0072B2", "#D55E00", "white") if signed else ImageOps.invert(grey)
    # Enlarged here, because a browser would blur the pixels.
    return data_url(ImageOps.contain(picture, (2 * CELL, 2 * CELL), Image.Resampling.NEAREST))


def data_url(picture: Image.Image) -> str:
    picture.save(file := io.BytesIO(), "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
