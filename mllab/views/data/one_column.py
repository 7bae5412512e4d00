"""One column: its figures, its distribution and its outliers."""

from collections.abc import Iterator
from functools import partial

from mllab.analysis.columns import TUKEY, fences, level_counts, may_be_years, outliers, profile, written
from mllab.core.blocks import KeyFigures, Text
from mllab.core.table import Table
from mllab.core.wording import counted, percentage
from mllab.views.blocks import plot
from mllab.views.controls import Control, choice
from mllab.views.data.distribution import BINS, distribution_chart, with_middle
from mllab.views.data.parts import COLUMNS, adding, likely_target, numbered, small_share
from mllab.views.view import Blocks, Chosen, View

REACHES = {TUKEY: "Usual (1.5 × IQR)", 3.0: "Far out (3 × IQR)"}
IQR = "IQR is the width of the middle half of the values. An outlier lies this far beyond that half."
MOST_LISTED = 200


def _controls(table: Table, chosen: Chosen) -> Iterator[Control]:
    yield choice("column", "Column", list(table.kinds), likely_target(table))
    if table.kinds[chosen["column"]] in ("number", "date"):
        yield Control("bins", "Bars, about", "number", BINS, low=2, high=200, step=10)
    if table.kinds[chosen["column"]] == "number":
        yield choice("reach", "Outliers", REACHES, help=IQR)
        yield Control("zoom", "Hide outliers", "toggle", False)


def _blocks(table: Table, chosen: Chosen) -> Blocks:
    name = chosen["column"]
    values, found = table.frame[name], profile(table, name)
    absent = round(found["missing"] * len(values))
    figures = [
        (
            "Missing",
            f"{absent:,} ({small_share(found['missing'])})" if absent else "None",
            "Rows with no value.",
        ),
        ("Different values", f"{found['distinct']:,}", "Not counting missing cells."),
    ]
    if "commonest" in found:
        share = percentage(level_counts(values).max() / len(values))
        figures.insert(
            0, ("Commonest", f"{found['commonest'][:40]} ({share})", "With its share of the rows.")
        )
    elif found["kind"] == "date" and found["distinct"]:
        moments = {"Earliest": values.min(), "Median": values.median(), "Latest": values.max()}
        figures[:0] = [(label, written(moment), "") for label, moment in moments.items()]
    if "mean" not in found:
        yield KeyFigures(figures)
        if found["kind"] == "date" or found["distinct"] < len(values) - absent or found["kind"] == "category":
            yield plot(distribution_chart(table, name, chosen.get("bins", BINS)))
        else:
            yield numbered(
                table, range(min(len(values), MOST_LISTED)), "No value repeats. The first rows", [name]
            )
        return

    write = partial(written, year=may_be_years(values.to_numpy()))
    low, high = fences(found["q1"], found["q3"], chosen["reach"])
    far = outliers(values, low, high)
    yield KeyFigures(
        [
            ("Mean", write(found["mean"]), "The sum, divided by the number of values."),
            ("Median", write(found["median"]), "Half of the values lie below it."),
            ("Std. dev.", write(found["std"]), "The standard deviation: how far values lie from the mean."),
            ("Range", f"{write(found['min'])} to {write(found['max'])}", "The lowest and highest value."),
            figures[0],
            ("Outliers", f"{len(far):,}", IQR),
        ]
    )
    within = values.between(low, high).to_numpy() if chosen["zoom"] and len(far) else None
    chart = distribution_chart(table, name, chosen["bins"], within)
    if within is None or low <= found["mean"] <= high:
        chart = with_middle(chart, found["mean"], found["median"])
    yield plot(chart)
    if not len(far):
        return
    sides = [f"below {write(low)}"] if found["min"] < low else []
    sides += [f"above {write(high)}"] if found["max"] > high else []
    heading = f"{counted(len(far), 'outlier')} {' or '.join(sides)}, the furthest first"
    yield numbered(table, far[:MOST_LISTED], heading, [name])
    yield Text(
        "An outlier is unusual, not wrong. Leave out only those that are errors or do not belong.", "caption"
    )
    step = {"step": "leave_out", "column": name, "test": "outside", "value": [low, high]}
    yield adding("outliers", step, f"Leave out {counted(len(far), 'outlier')}", primary=False)


ONE_COLUMN = View("one_column", "One column", COLUMNS, _blocks, _controls)
