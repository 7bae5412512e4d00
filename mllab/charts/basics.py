"""What results and analyses know of charts. It needs no Altair, which is slow to load."""

from typing import Any

Chart = Any  # single, layered, faceted or concatenated
MOST_POINTS = 5000  # in one chart: more are slow to draw, and Altair refuses to export them
# Okabe and Ito's colours, then Tol's: told apart by colour-blind readers, on light and on dark.
COLOURS = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#9A8F00", "#8C6BD8", "#44AA99"),
    *("#AA4499", "#6699CC", "#CC6677", "#66A61E", "#EE8866", "#A6761D", "#33BBEE", "#EE3377", "#7F9FB0"),
    *("#BBCC33", "#B07AA1", "#4F7F6F"),
)
GREY, INK, ACCENT = "#8A8F98", "#1A1A1A", COLOURS[5]
DAY = 86_400_000  # in milliseconds, which is how a chart counts time
