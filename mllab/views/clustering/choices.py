"""The controls that every view of the clusters shares."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from mllab.core.blocks import Caveat
from mllab.core.notes import Remedy
from mllab.views.common.answer import rerun
from mllab.views.controls import Control, one_model
from mllab.views.state import ViewState
from mllab.views.view import Blocks, Chosen

if TYPE_CHECKING:
    from mllab.results.clustering import ClusteringResults

USUAL_SLIDER = 15


def share(key: str, state: ViewState, value: Any) -> None:
    state.shared[key] = value


def model_and_k(results: ClusteringResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results)
    id = results.entry().id
    found = results.outcomes[id][0].values["setting"]
    most = min(max(USUAL_SLIDER, found + 10), results.most_k)
    if not results.can("own_k") and most > 2:
        about = f"The leaderboard scores {found}. Every view and download follows this slider."
        write, k = partial(share, f"k.{id}"), results.chosen_k(id) or found
        yield Control("k", "Clusters (k)", "slider", k, low=2, high=max(most, k), help=about, write=write)


def other_k(results: ClusteringResults) -> Blocks:
    """Says so when the slider has left the k that the answer is about."""
    if k := results.chosen_k(results.entry().id):
        found = results.leaderboard.at[results.entry().id, "clusters"]
        text = f"Showing {k} clusters. The answer and the leaderboard are for {found:.0f}."
        remedy = Remedy(f"Compare all models at k = {k}", {"k": k})
        yield Caveat(text, rerun(results, remedy))
