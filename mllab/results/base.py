"""What a comparison found, for any task."""

import copy
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

import numpy as np
import pandas as pd

from mllab import __version__
from mllab.charts.style import COLOURS, GREY, Chart
from mllab.core.blocks import Block
from mllab.core.catalogue import Capability
from mllab.core.errors import InputError
from mllab.core.notes import Answer, Note, Remedy
from mllab.core.study import Entry, Study
from mllab.core.table import Table
from mllab.core.trial import Outcome, Problem, Trial, fingerprint
from mllab.engine.run import Run
from mllab.export.html import as_html, block_styles
from mllab.export.predictor import Predictor, training_ranges
from mllab.export.report import report
from mllab.export.script import study_script
from mllab.export.spreadsheet import beside, to_csv
from mllab.export.text import as_text
from mllab.results.comparison import TIME_LIMIT, Comparison
from mllab.steps.lineage import ancestry
from mllab.tasks.task import Outcomes, P, Task, Verdict
from mllab.views.state import ViewState
from mllab.views.view import FOOT, HEADLINE, View, sections

RECENT_RUNS = 12  # of further trials, such as those of views; older ones are forgotten
FilePath = str | PathLike[str]


class Results(Generic[P]):
    """A finished comparison, or as much of a running one as there is."""

    task: ClassVar[Task[Any]]
    views: ClassVar[tuple[View, ...]]
    scored_on: ClassVar[str] = "Held-out rows"
    table: Table
    study: Study
    problem: P

    def __init__(
        self, table: Table, study: Study, problem: P, outcomes: Outcomes, release: str = __version__
    ) -> None:
        self.table, self.study, self.problem, self.outcomes = table, study, problem, outcomes
        self.release = release  # of the mllab that fitted the models
        self.further: dict[str, Run] = {}
        self.state = ViewState()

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
    def answer(self) -> Answer:
        """The result in a few sentences."""
        said = self.verdict.answer
        if not (stopped := self._stopped()) or not self.finished:
            return said
        count = f"{len(stopped)} of the {len(self.labels)} models did not finish"
        return Answer(f"{said} {count}, so a better one may be among them.", said.kind)

    @property
    def notes(self) -> list[Note]:
        """Suspected leaks, caveats, what was left out, and how the table was read and scored."""
        notes = [*self._stop_notes(), *self.problem.notes, *self.verdict.notes, *self.table.notes]
        if self.release != __version__:
            fitted = f"These models were fitted by mllab {self.release}, and are judged by today's rules."
            notes.insert(0, Note(fitted, "caveat", remedy=Remedy("Fit them again", {})))
        return notes

    def _stopped(self) -> list[str]:
        board = self.leaderboard
        return list(board.index[board["status"].isin(["cancelled", "timed_out"])])

    def _stop_notes(self) -> list[Note]:
        if not (stopped := self._stopped()):
            return []
        names = ", ".join(self.labels[id] for id in stopped)
        finish = Remedy("Finish them", {"time_limit": TIME_LIMIT.high})
        return [Note(f"Stopped before they had a score: {names}.", "caveat", remedy=finish)]

    @cached_property
    def labels(self) -> dict[str, str]:
        """The name of each model id."""
        return dict(self.leaderboard["name"])

    @property
    def finished(self) -> list[str]:
        """The ids of the models that have scores, best first."""
        return list(self.leaderboard.index[self.leaderboard["status"] == "ok"])

    def colours(self, models: Sequence[str]) -> dict[str, str]:
        """By name. The models of one chart get the colours that differ most, the chosen model the first."""
        chosen = self.entry().id
        others = [id for id in models if id != chosen and not self.can("baseline", id)]
        found = {chosen: COLOURS[0]} | {id: COLOURS[n % len(COLOURS)] for n, id in enumerate(others, 1)}
        return {self.labels[id]: found.get(id, GREY) for id in models}

    def viewed(self, state: ViewState) -> Self:
        """These results under a person's choices: every method then uses their model and threshold."""
        other = copy.copy(self)
        other.verdict, other.state = self.verdict, state.copy()
        return other

    @property
    def picked(self) -> str | None:
        """The model that a person has chosen in place of the best."""
        return self.state.model if self.state.model in self.finished else None

    @property
    def settled(self) -> Study:
        """The study, with whatever was left to mllab written in."""
        return self.study

    @property
    def features(self) -> tuple[str, ...]:
        """The columns that the models were given."""
        return self.settled.features

    def entry(self, model: str | None = None) -> Entry:
        """A model that has finished; by default the chosen one, or else the best."""
        id = model or self.picked or self.best or next(iter(self.finished), None)
        if id is None:
            raise InputError("No model has finished. The leaderboard says why.")
        if id not in self.labels:
            raise InputError(f"{id!r} was not in this comparison. Choose from: {', '.join(self.finished)}.")
        if id not in self.finished:
            raise InputError(f"{self.labels[id]} has no result. {self.leaderboard.at[id, 'reason']}")
        return self.study.entry(id)

    def name(self, model: str | None = None) -> str:
        """A model's name, as the leaderboard shows it."""
        return self.labels[self.entry(model).id]

    def can(self, capability: Capability, model: str | None = None) -> bool:
        """Whether a model declares this capability, such as "coefficients"."""
        return capability in self.task.model(self.study.entry(model or self.entry().id)).can

    def able_to(self, *capabilities: Capability) -> list[str]:
        """The finished models that declare any of these, best first."""
        return [id for id in self.finished if any(self.can(one, id) for one in capabilities)]

    def preferred(self, among: Sequence[str]) -> str | None:
        """The chosen model if it is among these, or else the first of them."""
        return next((id for id in (self.picked, self.best, *among) if id in among), None)

    def leading(self, models: Sequence[str] | None, count: int = 3) -> list[str]:
        """The models asked for, or else the chosen one and the best few."""
        return [self.entry(id).id for id in models or dict.fromkeys([self.entry().id, *self.finished])][
            : len(models) if models else count
        ]

    def trials(self) -> list[tuple[Trial, Outcome]]:
        """Each planned trial, with what became of it."""
        remaining = {id: iter(outcomes) for id, outcomes in self.outcomes.items()}
        return [
            (trial, next(remaining[trial.entry.id])) for trial in self.task.plan(self.problem, self.study)
        ]

    def revise(self, **choices: Any) -> Self:
        """The same comparison with some choices changed. Only what they affect is fitted again."""
        progress = choices.pop("progress", None)
        return self.start_revised(**choices).wait(progress)

    def start_revised(self, time_limit: float | None = None, **choices: Any) -> Comparison:
        """Like `revise`, but it returns at once."""
        study = self.task.design(self.table, **{**self.study.choices(), **choices})
        return Comparison.start(type(self), self.table, study, time_limit, self)

    def ranked(self, rank_by: str | None = None, positive: Any = None) -> Self:
        """The same outcomes under another ranking or positive class. Nothing is fitted."""
        choices = {"rank_by": rank_by or self.study.rank_by, "positive": positive}
        study = self.task.design(self.table, **{**self.study.choices(), **choices})
        self.task.plan(self.problem, study)  # it refuses a ranking that this table cannot have
        other = type(self)(self.table, study, self.problem, self.outcomes, self.release)
        other.further, other.state = self.further, self.state
        return other

    def row_table(self, model: str | None = None) -> pd.DataFrame:
        """The table's rows, with what a model made of each."""
        raise NotImplementedError

    def with_columns(self, added: pd.DataFrame, rows: np.ndarray, first: bool = False) -> pd.DataFrame:
        """The table's `rows` (positions) beside `added`, whose names give way to the table's own."""
        return beside(self.table.frame.iloc[rows], added, first)

    def compute(self, trials: Sequence[Trial], problem: Problem | None = None) -> list[dict[str, Any]]:
        """The values of further trials, from the workers. Asking again joins the run under way."""
        # Its own problem goes unnamed, so that stored values are found again under a new digest.
        named = problem or Problem("", self.study, self.problem.rows, [])
        key, problem = fingerprint([trial.key(named) for trial in trials]), problem or self.problem
        run = self.further.pop(key) if key in self.further else Run(problem, trials)
        self.further[key] = run  # as the latest
        while len(self.further) > RECENT_RUNS:
            self.further.pop(next(iter(self.further))).cancel()
        run.wait()
        for trial, outcome in zip(trials, run.outcomes, strict=True):
            if outcome.status != "ok":
                self.further.pop(key, run)
                raise InputError(f"{self.task.model(trial.entry).label}: {outcome.reason}")
        return [outcome.values for outcome in run.outcomes]

    @property
    def chart_names(self) -> list[str]:
        """The names that `chart` takes."""
        return sorted({name for view in self.views for name in view.charts})

    def chart(self, name: str = "scores", **options: Any) -> Chart:
        """An Altair chart. One that does not apply to this study raises InputError."""
        for view in self.views:
            if name in view.charts:
                return view.charts[name](self, **options)
        raise InputError(f"There is no chart {name!r}. Choose from: {', '.join(self.chart_names)}.")

    def estimator(self, model: str | None = None) -> Any:
        """A model fitted on all rows, as a scikit-learn estimator that takes the typed frame."""
        raise NotImplementedError

    def predictor(self, model: str | None = None) -> Predictor:
        """A model fitted on all rows, ready for new ones. It is what `mllab.load` returns."""
        return self._predictor(model, self.estimator(model))

    def _predictor(self, model: str | None, estimator: Any, spread: Any = None) -> Predictor:
        id, features, table = self.entry(model).id, list(self.features), self.table
        # Other columns' levels are none of a saved model's business, but their places may be.
        needed = set(ancestry(table.schema, features, replayed=True))
        schema = {
            name: about if name in needed else {"named": about["named"]}
            for name, about in table.schema.items()
            if name in needed or "made" not in about
        }
        ranges = training_ranges(table.frame[features].iloc[self.problem.rows])
        choices = self.settled.choices()
        return Predictor(
            self.task.id, id, self.labels[id], choices, table.reading, schema, ranges, spread, estimator
        )

    def pipeline(self, model: str | None = None, **options: Any) -> Any:
        """A fitted scikit-learn pipeline that takes the raw DataFrame."""
        return self.predictor(model, **options).pipeline()

    def save(self, path: FilePath, model: str | None = None, **options: Any) -> None:
        """Write a model for `mllab.load` and `mllab predict`. Two classes can have a `threshold`."""
        self.predictor(model, **options).save(path)

    def leaderboard_csv(self, path: FilePath | None = None) -> bytes:
        return _written(path, to_csv(self.leaderboard, index=True))

    def rows_csv(self, path: FilePath | None = None, model: str | None = None) -> bytes:
        """The table with its held-out predictions, clusters, coordinates or densities."""
        return _written(path, to_csv(self.row_table(model)))

    def script(self, path: FilePath | None = None, data: str | None = None) -> str:
        """Python that reproduces the leaderboard from the file `data`, by default the table's own name."""
        text = study_script(self.task, self.table, self.study, data or self.table.name)
        return _written(path, text.encode()).decode()

    def report(self, path: FilePath | None = None) -> str:
        """One HTML page with the answer and its charts, which opens offline."""
        page = report(f"{self.task.title}: {self.table.name}", sections(self, lambda view: view.in_report))
        return _written(path, page.encode()).decode()

    def _summary(self) -> list[Block]:
        wanted = sections(self, lambda view: view.group in (HEADLINE, FOOT))
        return [block for section in wanted for block in section.blocks]

    def __repr__(self) -> str:
        return as_text(self._summary())

    def _repr_html_(self) -> str:
        # The class keeps notebooks from typesetting what lies between two dollar signs.
        return f'<div class="tex2jax_ignore"><style>{block_styles()}</style>{as_html(self._summary())}</div>'


def _written(path: str | PathLike[str] | None, content: bytes) -> bytes:
    if path is not None:
        Path(path).write_bytes(content)
    return content
