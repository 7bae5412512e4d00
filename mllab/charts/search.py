"""Why a setting was chosen."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from mllab.charts.style import GREY, Chart, colour_scale, legend


def search_curves(
    tried: Sequence[float],
    scores: Mapping[str, Sequence[float | None]],
    chosen: float,
    setting: str,
    heading: alt.Title,
    log: bool = False,
) -> Chart:
    """A line for each of `scores` over the values `tried`, and a dashed rule at the one chosen."""
    frame = pd.DataFrame({"tried": tried, **scores}, dtype=float).melt(
        "tried", var_name="name", value_name="score"
    )
    scale = alt.Scale(type="log", nice=False) if log else alt.Scale(zero=False, nice=False)
    ticks = alt.Axis(format="~g", tickCount=4) if log else alt.Axis(format="d", tickMinStep=1)
    x = alt.X("tried:Q", title=setting, scale=scale, axis=ticks)
    lines = (
        alt.Chart(frame.dropna())
        .mark_line(point=True)
        .encode(
            x,
            alt.Y("score:Q", title=" and ".join(scores), scale=alt.Scale(zero=False)),
            alt.Color(
                "name:N", scale=colour_scale(list(scores)), legend=legend() if len(scores) > 1 else None
            ),
            tooltip=[
                alt.Tooltip("name:N", title="Score"),
                alt.Tooltip("tried:Q", title=setting, format=",.3~r"),
                alt.Tooltip("score:Q", title="Value", format=",.5~r"),
            ],
        )
    )
    rule = alt.Chart(pd.DataFrame({"tried": [chosen]})).mark_rule(color=GREY, strokeDash=[4, 3]).encode(x)
    return alt.layer(rule, lines).properties(title=heading, height=360)
