"""Names for the clusters, and the table with them as a column."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import pandas as pd

from mllab.analysis.portraits import cluster_name
from mllab.core.blocks import Button, Grid, Text
from mllab.steps import keeping
from mllab.views.blocks import csv_download
from mllab.views.clustering.choices import model_and_k, other_k, share
from mllab.views.controls import Control
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

MOST_NAMED = 30


def _numbers(results: ClusteringResults) -> range:
    return range(min(int(results.values(None)["labels"].max()) + 1, MOST_NAMED))


def _controls(results: ClusteringResults, chosen: Chosen) -> Iterator[Control]:
    yield from model_and_k(results, chosen)
    for number in _numbers(results):
        write = partial(share, results.name_key(number, None))
        given = results.given_name(number, None) or ""
        yield Control(f"name{number}", cluster_name(number), "text", given, placeholder="A name", write=write)


def _as_step(results: ClusteringResults) -> Any:
    return keeping(results.table, "cluster", results.problem.rows, results.cluster_names(), results.features)


def _blocks(results: ClusteringResults, chosen: Chosen) -> Blocks:
    yield from other_k(results)
    portraits, sizes = results.portraits(None), results.clusters().value_counts()
    lines = [
        (number, results.cluster_name(number), sizes.get(number, 0), portraits.headline(number, 3))
        for number in _numbers(results)
    ]
    yield Grid(pd.DataFrame(lines, columns=["Cluster", "Name", "Rows", "What sets it apart"]))
    yield Text("The names appear in every view and download.", "hint")
    yield Button("Keep as a column", lambda page: page.add_step(_as_step(results)), primary=True)
    yield csv_download("Download the table with its clusters", results.row_table, "clusters")


NAMING = View("names", "Name and keep", "Clusters", _blocks, _controls)
