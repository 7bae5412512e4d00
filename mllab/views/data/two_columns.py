"""Any column against any other."""

from collections.abc import Iterator

from mllab.analysis.relations import correlations, related, varied
from mllab.core.blocks import Grid, Text
from mllab.core.table import Table
from mllab.core.wording import figure
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, choice
from mllab.views.data.pair_charts import is_scatter, levels_of, pair_chart, usual_level
from mllab.views.data.parts import MOST_OPTIONS, RELATIONS, likely_target, optional
from mllab.views.view import Blocks, Chosen, View

HEADINGS = {"rows": "Rows", "hits": "Of which", "rate": "Rate", "mean": "Mean", "median": "Median"}


def _controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield choice("y", "Show", varied(table, "number", "category"), likely_target(table))
    y = chosen["y"]
    yield choice(
        "x", "Against", [name for name in table.kinds if name != y], next(iter(related(table, y).index), None)
    )
    if levels := levels_of(table.frame[y]):
        options = {level: level for level in levels[:MOST_OPTIONS]} | {None: "Every level"}
        yield choice(f"level.{y}", "Rate of", options, usual_level(table.frame[y]))
    elif is_scatter(table, y, chosen["x"]):
        yield optional("colour", "Colour by", varied(table, "category", "number"), "Nothing")


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    y, x = chosen["y"], chosen["x"]
    chart, figures = pair_chart(table, y, x, chosen.get(f"level.{y}"), chosen.get("colour"))
    yield plot(chart)
    if table.kinds[x] == table.kinds[y] == "number":
        line, ranks = (correlations(table, [x, y], method) for method in ("pearson", "spearman"))
        straight, ranked = figure(line.iat[0, 1]), figure(ranks.iat[0, 1])
        said = f"Correlation: {straight} along a line (Pearson), {ranked} by rank (Spearman)"
        sampled = line.attrs["rows"] < len(table.frame)
        yield Text(
            f"{said}, on a sample of {line.attrs['rows']:,} rows." if sampled else f"{said}.", "caption"
        )
    if figures is not None:
        shown = figures[["group", *(name for name in HEADINGS if name in figures)]]
        shown = shown.astype({name: float for name in ("rows", "hits") if name in shown})  # to get commas
        shown = shown.rename(columns=HEADINGS | {"group": f"{x} " if x in HEADINGS.values() else x})
        yield Grid(shown, shares=["Rate"])
        yield csv_download("Download these figures", lambda: figures, "groups")


TWO_COLUMNS = View(
    "two_columns",
    "Two columns",
    RELATIONS,
    _blocks,
    _controls,
    lambda table: len(table.kinds) > 1 and likely_target(table),
)
