"""Whom to call: rows from the likeliest to have the class down."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mllab.analysis.decisions import ranked_rows
from mllab.core.blocks import Text
from mllab.core.wording import counted, percentage, quoted
from mllab.views.blocks import csv_download, listing
from mllab.views.classification.gains import class_hint
from mllab.views.controls import Control, choice, one_model
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.classification import ClassificationResults

USUAL_LENGTH = 100


def _unlabelled(results: ClassificationResults) -> np.ndarray:
    return np.flatnonzero(results.table.frame[results.target].isna())


def _controls(results: ClassificationResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    label = quoted(results.classes[results.focus])
    sources = {
        "known": "The table's rows",
        "others": f"Those that are not {label}",
        "file": "A file of new rows",
    }
    if len(_unlabelled(results)):
        sources = {"unlabelled": f"Rows with no {quoted(results.target)}"} | sources
    yield choice("rows", "Rows to rank", sources)
    usual = "All from the threshold up" if _threshold(results) is not None else str(USUAL_LENGTH)
    yield Control("count", "How many", "number", low=1, high=10**9, placeholder=usual)
    if chosen["rows"] == "file":
        yield Control("file", "New rows, with the same column names in any order", "file", private=True)


def _threshold(results: ClassificationResults) -> float | None:
    """The one that a person has set, as a probability of the class that the list is about."""
    if not (threshold := results.thresholds.get(results.entry().id)):
        return None
    return threshold.probability if threshold.label == str(results.positive) else 1 - threshold.probability


def _ranking(results: ClassificationResults, chosen: Chosen) -> pd.DataFrame:
    if chosen["rows"] == "file":
        return results.shortlist(chosen["file"].content)
    if chosen["rows"] == "unlabelled":
        rows = _unlabelled(results)
        chances = results.estimator().predict_proba(results.table.frame.iloc[rows])
    else:
        kept = (results.scores.truth != results.focus) | (chosen["rows"] == "known")
        rows, chances = results.tested_rows[kept], results.output()[kept]
    table = results.table
    return ranked_rows(results, table.frame.iloc[rows], table.row_numbers(rows), chances[:, results.focus])


def _blocks(results: ClassificationResults, chosen: Chosen) -> Blocks:
    if chosen["rows"] == "file" and not chosen["file"]:
        return
    ranking, label = _ranking(results, chosen), results.classes[results.focus]
    chances = ranking[next(name for name in ranking if name.startswith(f"probability of {label}"))]
    count, threshold = chosen["count"] or USUAL_LENGTH, _threshold(results)
    if threshold is not None and not chosen["count"]:
        count = int((chances >= threshold).sum())
    top = ranking.head(count)
    if top.empty:
        yield Text("No row is that likely. Say how many to list, or lower the threshold.")
        return
    held_out = chosen["rows"] in ("known", "others")
    among = counted(len(ranking), "held-out row" if held_out else "row")
    said = (
        f"The {len(top):,} of {among} that {results.name()} finds likeliest to be "
        f"{quoted(label)}, down to a probability of {percentage(chances.iloc[len(top) - 1])}."
    )
    if chosen["rows"] == "known":
        said += f" Of these, {int((top[results.target] == label).sum()):,} are."
    elif not held_out:
        said += f" Expect about {chances.head(count).sum():,.0f} of them to be."
    yield Text(said)
    yield csv_download("Download this list", lambda: top, "ranked_list")
    yield listing(results, top)
    if held_out:
        yield Text("Each row's probability comes from a fit that had not seen it.", "caption")
    yield from class_hint(results)


SHORTLIST = View("shortlist", "Ranked list", "Decide", _blocks, _controls)
