"""A decision tree, drawn and as rules."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import altair as alt
import pandas as pd

from mllab.analysis.terms import nodes, readable
from mllab.charts.basics import INK
from mllab.charts.style import GREY, Chart, colour_scale, legend, plain, title, tooltips
from mllab.core.blocks import Grid, Text
from mllab.core.wording import counted, figure, percentage
from mllab.views.blocks import csv_download, plot
from mllab.views.controls import Control, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.supervised import SupervisedResults

DEEPEST_DRAWN = 5  # deeper, the boxes are too narrow for a question
BOX_WIDTH, BOX_HEIGHT, LINE = 0.88, 0.84, 50  # as shares of a level and of a line, and a line in pixels


def tree_chart(results: SupervisedResults, model: str | None = None, depth: int = 3) -> Chart:
    """It grows from left to right, which leaves room for the words."""
    id = readable(results, model, "rules").id
    frame = _placed(nodes(results, id, min(depth, DEEPEST_DRAWN)))
    rows, cut = frame["rows"].map(lambda count: counted(count, "row")), frame["last"] & ~frame["leaf"]
    if labels := [str(label) for label in results.problem.labels]:
        said = frame["then"].astype(str) + ", " + frame["share right"].map(percentage) + " of " + rows
        fill = alt.Color("then:N", scale=colour_scale(labels), legend=legend(results.target))
        frame["then"] = frame["then"].astype(str)
    else:
        said = frame["then"].map(lambda value: figure(value, 4)) + " for " + rows
        key = alt.Legend(title=plain(results.target), orient="bottom", format=",.3~r", gradientLength=260)
        fill = alt.Color("then:Q", scale=alt.Scale(scheme="blueorange"), legend=key)
    frame = frame.assign(said=said.where(~cut, said + " …"), rule=frame["if"]).drop(columns="if")
    levels, lines = int(frame["depth"].max()) + 1, int(frame["last"].sum())
    x = alt.X("left:Q", axis=None, scale=alt.Scale(domain=[0, levels - 1 + BOX_WIDTH], nice=False))
    y = alt.Y("middle:Q", axis=None, scale=alt.Scale(domain=[lines - 0.5, -0.5], nice=False))
    boxes = alt.Chart(frame).encode(x, y, tooltip=tooltips(frame, rule="If", said="Then"))
    room = alt.ExprRef(f"width * {BOX_WIDTH / (levels - 1 + BOX_WIDTH):.4f} - 12")
    words: dict[str, Any] = {"align": "left", "dx": 7, "limit": room, "color": INK}
    shape: dict[str, Any] = {"y": alt.Y("top:Q", axis=None), "x2": "right:Q", "y2": "bottom:Q"}
    layers = [
        boxes.transform_filter("datum.depth > 0").mark_rule(color=GREY).encode(x2="fork_x:Q", y2="fork_y:Q"),
        # The boxes are pale on any page, so that their words can always be dark.
        boxes.mark_rect(color="white", stroke=GREY, cornerRadius=5).encode(**shape),
        boxes.mark_rect(opacity=0.4, cornerRadius=5).encode(fill, **shape),
        boxes.mark_text(dy=-8, fontWeight=600, **words).encode(text="answer:N"),
        boxes.mark_text(dy=9, **words).encode(text="said:N"),
    ]
    subtitle = f"{results.name(id)}, fitted on {counted(frame['rows'].iloc[0], 'row')}"
    if cut.any():
        subtitle += f". The first {counted(levels - 1, 'question')}; … marks a branch that goes on"
    return alt.layer(*layers, title=title("The tree", subtitle), height=140 + LINE * lines)


def _placed(frame: pd.DataFrame) -> pd.DataFrame:
    """Each branch's end has a line of its own, and a question stands midway between its answers."""
    frame["last"] = ~frame.index.isin(frame["parent"])
    middle = (frame["last"].cumsum() - 1).astype(float)
    for node in frame.index[~frame["last"]][::-1]:
        middle[node] = middle[frame["parent"] == node].mean()
    return frame.assign(
        left=frame["depth"],
        right=frame["depth"] + BOX_WIDTH,
        middle=middle,
        top=middle - BOX_HEIGHT / 2,
        bottom=middle + BOX_HEIGHT / 2,
        fork_x=frame["depth"] - 1 + BOX_WIDTH,
        fork_y=frame["parent"].map(middle).fillna(0),
    )


def _trees(results: SupervisedResults) -> list[str]:
    return results.able_to("rules")


def _controls(results: SupervisedResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results, _trees(results))
    yield Control("depth", "Questions in a rule, at most", "slider", 3, low=1, high=10)


def _blocks(results: SupervisedResults, chosen: Chosen) -> Blocks:
    table = results.rules(chosen["model"], chosen["depth"])
    yield plot(tree_chart(results, chosen["model"], chosen["depth"]))
    exact = ["Then"] if results.problem.labels else []
    yield Grid(table.rename(columns=str.capitalize), "Its rules", ["Share right"], exact)
    yield Text("The shares and counts are of the rows that it learnt from.", "caption")
    yield csv_download("Download the rules", lambda: table, "rules")


TREE = View("tree", "Tree", "Explain", _blocks, _controls, _trees, charts={"tree": tree_chart})
