"""What a comparison found, for any task."""

import contextlib
from collections.abc import Callable, Sequence
from functools import cached_property
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

import numpy as np
import pandas as pd

from mllab.charts.scores import scores
from mllab.charts.style import COLOURS, GREY, Chart
from mllab.core.errors import InputError
from mllab.core.study import Entry, Study
from mllab.core.table import Table
from mllab.core.trial import Problem, Trial, fingerprint
from mllab.core.wording import counted, listed, quoted
from mllab.engine.run import Run
from mllab.export.predictor import Predictor, training_ranges
from mllab.export.report import report
from mllab.export.script import study_script
from mllab.export.spreadsheet import beside, to_csv
from mllab.tasks.task import Outcomes, P, Task, Verdict

RECENT_RUNS = 12


class Results(Generic[P]):
    """A finished comparison, or as much of a running one as there is.

    A method `NAME_chart` is the chart NAME. The lists below name those that need no arguments and no
    further fitting; reports and shared results are made of them.
    """

    task: ClassVar[Task[Any]]
    summary_charts: ClassVar[tuple[str, ...]] = ("scores",)  # these reveal no row of the table
    row_charts: ClassVar[tuple[str, ...]] = ()
    scored_on: ClassVar[str] = "Held-out rows"

    def __init__(self, table: Table, study: Study, problem: P, outcomes: Outcomes) -> None:
        self.table, self.study, self.problem, self.outcomes = table, study, problem, outcomes
        self._runs: dict[str, Run] = {}

    @cached_property
    def verdict(self) -> Verdict:
        return self.task.judge(self.problem, self.study, self.outcomes)

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self.verdict.leaderboard

    @property
    def best(self) -> str | None:
        return self.verdict.best

    @property
    def answer(self) -> str:
        return self.verdict.answer

    @property
    def notes(self) -> list[str]:
        return [*self.problem.notes, *self.verdict.notes, *self.table.notes]

    @cached_property
    def labels(self) -> dict[str, str]:
        """The name of each model id."""
        return self.task.labels(self.study)

    @property
    def finished(self) -> list[str]:
        """The ids of the models that have scores, best first."""
        return list(self.leaderboard.index[self.leaderboard["status"] == "ok"])

    @cached_property
    def colours(self) -> dict[str, str]:
        """By label. A catalogue model has the same colour in every chart of every study."""
        ids = list(dict.fromkeys([*self.task.models, *self.labels]))
        colours = {id: COLOURS[ids.index(id) % len(COLOURS)] for id in self.labels} | {"baseline": GREY}
        return {label: colours[id] for id, label in self.labels.items()}

    def entry(self, model: str | None = None) -> Entry:
        """A model that has finished; by default the best."""
        id = model or self.best or next(iter(self.finished), None)
        if id is None:
            raise InputError("No model has finished. The leaderboard's reason column says why.")
        if id not in self.labels:
            raise InputError(f"{id!r} was not in this comparison. Choose from: {', '.join(self.finished)}.")
        if id not in self.finished:
            raise InputError(f"{self.labels[id]} has no result. {self.leaderboard.at[id, 'reason']}")
        return self.study.entry(id)

    def leading(self, models: Sequence[str] | None, count: int = 3) -> list[str]:
        """The models asked for, or else the best few."""
        return [self.entry(id).id for id in models or self.finished[:count]] or [self.entry().id]

    def of_kind(self, kinds: tuple[str, ...]) -> list[str]:
        """The finished entries of some catalogue models, best first."""
        return [id for id in self.finished if self.study.entry(id).model in kinds]

    def revise(self, **choices: Any) -> Self:
        """The same comparison with some choices changed. Only what they affect is fitted again."""
        from mllab.api.comparison import Comparison

        study = self.task.design(self.table, **{**self.study.choices(), **choices})
        return Comparison(self.table, study, earlier=self).wait()

    def ranked(self, rank_by: str | None = None, positive: Any = None) -> Self:
        """The same outcomes under another ranking or positive class. Nothing is fitted."""
        choices = {"rank_by": rank_by or self.study.rank_by, "positive": positive}
        study = self.task.design(self.table, **{**self.study.choices(), **choices})
        self.task.plan(self.problem, study)  # it refuses a ranking that this table cannot have
        other = type(self)(self.table, study, self.problem, self.outcomes)
        other._runs = self._runs
        return other

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        """The table's rows, with what a model made of each."""
        raise NotImplementedError

    def with_columns(self, added: pd.DataFrame, rows: np.ndarray, first: bool = False) -> pd.DataFrame:
        """The table's `rows` (positions) beside `added`, whose names give way to the table's own."""
        return beside(self.table.frame.iloc[rows], added, first)

    def compute(self, trials: Sequence[Trial], problem: Problem | None = None) -> list[dict[str, Any]]:
        """The values of further trials, from the workers. Asking again joins the run under way."""
        problem = problem or self.problem
        key = fingerprint([trial.key(problem) for trial in trials])
        run = self._runs.pop(key) if key in self._runs else Run(problem, trials)
        self._runs[key] = run  # as the latest
        while len(self._runs) > RECENT_RUNS:
            self._runs.pop(next(iter(self._runs))).cancel()
        run.wait()
        for trial, outcome in zip(trials, run.outcomes, strict=True):
            if outcome.status != "ok":
                self._runs.pop(key, run)
                raise InputError(f"{self.task.model(trial.entry).label}: {outcome.reason}")
        return [outcome.values for outcome in run.outcomes]

    @property
    def chart_names(self) -> list[str]:
        return [name.removesuffix("_chart") for name in dir(type(self)) if name.endswith("_chart")]

    def chart(self, name: str = "scores", **options: Any) -> Chart:
        """An Altair chart. One that does not apply to this study raises InputError."""
        if name not in self.chart_names:
            raise InputError(f"There is no chart {name!r}. Choose from: {', '.join(self.chart_names)}.")
        draw: Callable[..., Chart] = getattr(self, f"{name}_chart")
        return draw(**options)

    def charts(self, rows: bool = True) -> dict[str, Chart]:
        """The overview charts that apply; without `rows`, only those that reveal no row."""
        drawn = {}
        for name in self.summary_charts + self.row_charts * rows:
            with contextlib.suppress(InputError):
                drawn[name] = self.chart(name)
        return drawn

    def scores_chart(self, metric: str | None = None) -> Chart:
        id = metric or str(self.study.rank_by)
        if id not in self.task.metrics:
            raise InputError(f"There is no metric {id!r}. Choose from: {', '.join(self.task.metrics)}.")
        about = self.task.metrics[id]
        frame = self.leaderboard.reindex(columns=["name", id, f"{id}_low", f"{id}_high"]).dropna(subset=id)
        if frame.empty:
            raise InputError(f"No model has a score for {about.label}.")
        frame = frame.set_axis(["model", "score", "low", "high"], axis=1)
        frame = frame.sort_values("score", ascending=not about.higher_is_better, kind="stable")
        intervals = ", with 95% intervals" if frame["low"].notna().any() else ""
        subtitle = (
            f"{self.scored_on}{intervals}. {'Higher' if about.higher_is_better else 'Lower'} is better."
        )
        return scores(frame.reset_index(drop=True), about.label, subtitle, self.colours)

    def brief_leaderboard(self) -> pd.DataFrame:
        """The columns worth a first look."""
        board = self.leaderboard
        wanted = ["name", *self.task.metrics, "tied_with_best", "seconds"]
        wanted += ["status", "reason"] * (len(self.finished) < len(board))
        return board[[name for name in wanted if name in board and board[name].notna().any()]]

    def estimator(self, model: str | None = None) -> Any:
        """A model fitted on all rows, as a scikit-learn estimator that takes the typed frame."""
        raise NotImplementedError

    def predictor(self, model: str | None = None) -> Predictor:
        """A model fitted on all rows, ready for new ones. It is what `mllab.load` returns."""
        return self._predictor(model, self.estimator(model))

    def _predictor(self, model: str | None, estimator: Any, spread: Any = None) -> Predictor:
        id, features, table = self.entry(model).id, list(self.study.features), self.table
        # Other columns' levels are none of a saved model's business, but their places may be.
        schema = {
            name: about if name in features else {"named": about["named"]}
            for name, about in table.schema.items()
        }
        ranges = training_ranges(table.frame[features].iloc[self.problem.rows])
        choices = self.study.choices()
        return Predictor(
            self.task.id, id, self.labels[id], choices, table.options, schema, ranges, spread, estimator
        )

    def pipeline(self, model: str | None = None, **options: Any) -> Any:
        """A fitted scikit-learn pipeline that takes the raw DataFrame."""
        return self.predictor(model, **options).pipeline()

    def save(self, path: str | PathLike[str], model: str | None = None, **options: Any) -> None:
        """Write a model for `mllab.load` and `mllab predict`. Two classes can have a `threshold`."""
        self.predictor(model, **options).save(path)

    def leaderboard_csv(self, path: str | PathLike[str] | None = None) -> bytes:
        return _written(path, to_csv(self.leaderboard, index=True))

    def rows_csv(self, path: str | PathLike[str] | None = None, model: str | None = None) -> bytes:
        """The table with its held-out predictions, clusters, coordinates or densities."""
        return _written(path, to_csv(self.row_table(model)))

    def script(self, path: str | PathLike[str] | None = None, data: str | None = None) -> str:
        """Python that reproduces the leaderboard from the file `data`, by default the table's own name."""
        text = study_script(self.task, self.table, self.study, data or self.table.name)
        return _written(path, text.encode()).decode()

    def report(self, path: str | PathLike[str] | None = None) -> str:
        """One HTML page with live charts, which opens offline."""
        study, ranking = self.study, self.task.metrics[str(self.study.rank_by)]
        settings = study.settings | {"scaling": study.scaling, "seed": study.seed}
        given = [f"{name} {value}" for name, value in settings.items() if value is not None]
        method = [
            f"{counted(len(self.problem.rows), 'row')} of {len(self.table.frame):,} were used. "
            f"Features: {listed(study.features, 100)}."
            + f" Target or labels: {quoted(study.target)}."
            * bool(study.target),
            f"Settings: {', '.join(given)}.",
            f"Ranked by {ranking.label}.",
            *(f"{metric.label}: {metric.about}" for metric in self.task.metrics.values()),
            *(f"{self.labels[entry.id]}: {self.task.model(entry).about}" for entry in study.entries),
        ]
        board = self.brief_leaderboard().rename(
            columns=lambda id: getattr(self.task.metrics.get(id), "label", id.replace("_", " "))
        )
        heading = f"{self.task.title}: {self.table.name}"
        page = report(heading, self.answer, board, self.notes, method, list(self.charts().values()))
        return _written(path, page.encode()).decode()

    def __repr__(self) -> str:
        board = self.brief_leaderboard().to_string(float_format="{:.5g}".format, na_rep="", index_names=False)
        return "\n\n".join([self.answer, board, "\n".join(f"- {note}" for note in self.notes)])

    def _repr_html_(self) -> str:
        board = self.brief_leaderboard().to_html(float_format="{:.5g}".format, na_rep="", border=0)
        notes = "".join(f"<li>{escape(note)}</li>" for note in self.notes)
        # The class keeps notebooks from typesetting what lies between two dollar signs.
        return f'<div class="tex2jax_ignore"><p><b>{escape(self.answer)}</b></p>{board}<ul>{notes}</ul></div>'


def _written(path: str | PathLike[str] | None, content: bytes) -> bytes:
    if path is not None:
        Path(path).write_bytes(content)
    return content
