"""The tab from which results are taken home."""

from typing import Any

from mllab.ui.views import View, download_table


def _export(results: Any) -> None:
    download_table("Leaderboard", results.leaderboard.reset_index, "leaderboard")


EXPORT = View("Export", _export)
