"""What a comparison showed, kept as it was. Drawing it needs no model, catalogue or scikit-learn."""

import contextlib
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import pandas as pd

from mllab.core.catalogue import Metric
from mllab.core.wording import counted, quoted
from mllab.store.parts import Files, from_parquet, to_json, to_parquet

if TYPE_CHECKING:
    from mllab.api.results import Results

FRAMES = ("leaderboard", "brief")


@dataclass(frozen=True)
class OpenView:
    """The tab that the sharer had open."""

    title: str
    state: dict[str, Any]  # of its widgets, and of the other tabs'
    charts: dict[str, Any]  # drawn in it, by name


@dataclass(frozen=True, eq=False)
class Shown:
    """Has what a leaderboard on a page needs of `Results`."""

    page: str
    title: str
    table: str  # its name
    size: str
    answer: str
    warnings: list[str]
    notes: list[str]
    tabs: dict[str, list[dict[str, Any]]]  # Vega-Lite charts by heading, the sharer's open tab first
    rank_by: str
    metrics: list[list[Any]]
    brief: pd.DataFrame
    leaderboard: pd.DataFrame

    @property
    def task(self) -> Any:
        return SimpleNamespace(id=self.page, metrics={fields[0]: Metric(*fields) for fields in self.metrics})

    @property
    def study(self) -> Any:
        return SimpleNamespace(rank_by=self.rank_by)

    def brief_leaderboard(self) -> pd.DataFrame:
        return self.brief

    def files(self) -> Files:
        fields = {name: value for name, value in vars(self).items() if name not in FRAMES}
        frames = {f"{name}.parquet": to_parquet(getattr(self, name)) for name in FRAMES}
        return {"shown.json": to_json(fields), **frames}


def read_shown(files: Mapping[str, bytes]) -> Shown:
    frames = {name: from_parquet(files[f"{name}.parquet"]) for name in FRAMES}
    return Shown(**json.loads(files["shown.json"]), **frames)


def shown(results: "Results[Any]", view: OpenView, rows: bool) -> Shown:
    """Without `rows`, nothing in it reveals a row of the table."""
    from mllab.charts.spec import vega_lite  # Altair is slow to import, and reading a share needs none

    on_view = {name: chart for name, chart in view.charts.items() if rows or name in results.summary_charts}
    tabs = {view.title: list(on_view.values())} if on_view else {}
    for name, chart in results.charts(rows).items():
        if name not in on_view:
            heading = name.upper() if len(name) <= 3 else name.replace("_", " ").capitalize()  # ROC, BIC
            tabs.setdefault(heading, []).append(chart)
    frame = results.table.frame
    whole = Shown(
        page=results.task.id,
        title=results.task.title,
        table=results.table.name,
        size=f"{counted(len(frame), 'row')}, {counted(frame.shape[1], 'column')}",
        answer=results.answer,
        warnings=[leak.note for leak in getattr(results.problem, "leaks", [])],
        notes=results.notes,
        tabs={title: [vega_lite(chart) for chart in charts] for title, charts in tabs.items()},
        rank_by=str(results.study.rank_by),
        metrics=[[m.id, m.label, m.about, m.higher_is_better] for m in results.task.metrics.values()],
        brief=results.brief_leaderboard(),
        leaderboard=results.leaderboard,
    )
    return whole if rows else replace(whole, notes=_without_cells(results))


def _without_cells(results: "Results[Any]") -> list[str]:
    """Notes may name columns and classes. Anything else in quotation marks is taken to be a cell."""
    names, target = list(results.table.kinds), results.study.target
    if target is not None and results.task.supervised:
        names += getattr(results.problem, "labels", [])
    harmless = sorted(map(quoted, names), key=len, reverse=True)

    def quotes_a_cell(note: str) -> bool:
        for name in harmless:
            note = note.replace(name, "")
        return "“" in note

    notes = [note for note in results.notes if note not in results.table.notes and not quotes_a_cell(note)]
    hidden = len(results.notes) - len(notes)
    return notes + [f"Not shared, since they may quote cells: {counted(hidden, 'note')}."] * bool(hidden)


@contextlib.contextmanager
def noting_charts(results: "Results[Any]") -> Iterator[dict[str, Any]]:
    """Yields the charts, by name, that are asked of these results meanwhile."""
    drawn: dict[str, Any] = {}

    def noting(name: str) -> Callable[..., Any]:
        def draw(*arguments: Any, **options: Any) -> Any:
            drawn[name] = getattr(type(results), f"{name}_chart")(results, *arguments, **options)
            return drawn[name]

        return draw

    vars(results).update({f"{name}_chart": noting(name) for name in results.chart_names})
    try:
        yield drawn
    finally:
        for name in results.chart_names:
            vars(results).pop(f"{name}_chart", None)
