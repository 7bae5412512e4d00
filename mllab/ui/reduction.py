"""The dimensionality reduction page."""

import streamlit as st

from mllab.api.reduction import ReductionResults
from mllab.ui import reduction_maps, reduction_pca
from mllab.ui.task_page import TaskPage
from mllab.ui.text import literal
from mllab.ui.views import SCORES, View, draw

FEWEST_PIXELS = 9


def _sampling(results: ReductionResults) -> None:
    for note in results.verdict.notes:
        if "mapped a seeded sample" in note:
            st.caption(literal(note))


def _scores(results: ReductionResults) -> None:
    SCORES.draw(results)
    draw(results.distances_chart())


def _has_pca(results: ReductionResults) -> bool:
    return results.has_pca


def _has_numbers(results: ReductionResults) -> bool:
    return results.has_pca and bool(results.problem.encoder.numbers)


def _may_be_pictures(results: ReductionResults) -> bool:
    return _has_numbers(results) and len(results.number_columns) >= FEWEST_PIXELS


show = TaskPage(
    "reduction",
    "See many columns at once, as maps on which similar rows lie close, and learn which map to trust.",
    "Labels (they colour the maps, and do not shape them)",
    [
        View("Maps", reduction_maps.maps),
        View("Perplexity", reduction_maps.sweep),
        View("Scores", _scores),
        View("PCA variance", reduction_pca.variance, _has_pca),
        View("PCA biplot", reduction_pca.biplot, _has_pca),
        View("Denoise", reduction_pca.denoise, _has_numbers),
        View("Pictures", reduction_pca.pictures, _may_be_pictures),
    ],
    under_answer=_sampling,
    while_running=reduction_maps.so_far,
).show
