"""What a comparison found, for any task."""

import copy
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from inspect import signature
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab import __version__
from mllab.charts.basics import COLOURS, GREY, Chart
from mllab.core.catalogue import Capability
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.notes import Answer, Note, Remedy
from mllab.core.study import Entry, Study
from mllab.core.table import Table
from mllab.core.trial import Outcome, Problem, Trial, fingerprint
from mllab.export.predictor import Predictor, training_ranges
from mllab.export.spreadsheet import beside
from mllab.results import exports
from mllab.results.comparison import TIME_LIMIT, Comparison
from mllab.results.exports import FilePath
from mllab.results.further import Further
from mllab.results.progress import Progress
from mllab.steps.lineage import ancestry
from mllab.tasks.task import Outcomes, Task, Verdict, as_list
from mllab.views.by_id import DrawnView, drawn_view, offered
from mllab.views.state import ViewState
from mllab.views.view import View


class _TaskViews:
    """`VIEWS` of the task's package. They load on first use, as a comparison needs none, nor Altair."""

    def __get__(self, results: object, kind: type[Results[Any]]) -> tuple[View[Any], ...]:
        return import_module(f"mllab.views.{kind.task.id}").VIEWS


class Results[P: Problem]:
    """A finished comparison, or as much of a running one as there is."""

    task: ClassVar[Task[Any]]
    views = _TaskViews()
    scored_on: ClassVar[str] = "Held-out rows"
    table: Table
    study: Study
    problem: P

    leaderboard_csv = exports.leaderboard_csv
    rows_csv = exports.rows_csv
    script = exports.script
    report = exports.report
    workbook = exports.workbook
    __repr__ = exports.in_text
    _repr_html_ = exports.in_notebook

    def __init__(
        self, table: Table, study: Study, problem: P, outcomes: Outcomes, release: str = __version__
    ) -> None:
        self.table, self.study, self.problem, self.outcomes = table, study, problem, outcomes
        self.release = release  # of the mllab that fitted the models
        self.further = Further()
        self.state = ViewState()

    @cached_property
    def verdict(self) -> Verdict:
        return self.task.judge(self.problem, self.study, self.outcomes)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """A row for each model, best first, indexed by id.

        It has `name`, `status`, `reason`, `seconds` and a column for each metric. Where rows are held out it
        also has METRIC_low and METRIC_high (a 95% interval), and `tied_with_best`.
        """
        return self.verdict.leaderboard

    @property
    def best(self) -> str | None:
        """The id of the recommended model, which methods use by default. None if no model finished."""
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
        return list(self._finished)

    @cached_property
    def _finished(self) -> tuple[str, ...]:
        return tuple(self.leaderboard.index[self.leaderboard["status"] == "ok"])

    def colours(self, models: Sequence[str]) -> dict[str, str]:
        """By name. The models of one chart get the colours that differ most, the chosen model the first."""
        chosen = self.entry().id
        others = [id for id in models if id != chosen and not self.can("baseline", id)]
        found = {chosen: COLOURS[0]} | {id: COLOURS[n % len(COLOURS)] for n, id in enumerate(others, 1)}
        return {self.labels[id]: found.get(id, GREY) for id in models}

    def viewed(self, state: ViewState) -> Self:
        """These results under a person's choices: every method then uses their model and threshold."""
        other = copy.copy(self)
        other.verdict, other.labels, other._finished = self.verdict, self.labels, self._finished
        other.state = state.copy()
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
        if id not in list(self.labels):
            raise InputError(f"{id!r} was not in this comparison. Choose from: {', '.join(self.finished)}.")
        if id not in self.finished:
            raise InputError(f"{self.labels[id]} has no result. {self.leaderboard.at[id, 'reason']}")
        return self.study.entry(id)

    @documented
    def name(self, model: str | None = None) -> str:
        """A model's name, as the leaderboard shows it.

        Parameters
        ----------
        {model}

        Returns
        -------
        str

        Examples
        --------
        >>> regression.name("ridge")
        'Ridge'
        """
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
        if models:
            return [self.entry(id).id for id in as_list(models)]
        return list(dict.fromkeys([self.entry().id, *self.finished]))[:count]

    def trials(self) -> list[tuple[Trial, Outcome]]:
        """Each planned trial, with what became of it."""
        remaining = {id: iter(outcomes) for id, outcomes in self.outcomes.items()}
        return [
            (trial, next(remaining[trial.entry.id])) for trial in self.task.plan(self.problem, self.study)
        ]

    @documented
    def revise(self, *, time_limit: float | None = 300, progress: Progress = None, **choices: Any) -> Self:
        """The same comparison with some choices changed. Only what they affect is fitted again.

        Parameters
        ----------
        {time_limit} {progress}
        **choices
            Any other argument of the `compare_` function that made these results, but for the data.

        Returns
        -------
        results
            New ones, of the same class. These stay as they are.

        Examples
        --------
        >>> again = results.revise(seed=1, models=results.finished[:1])
        """
        if "labels" in choices:
            choices["target"] = choices.pop("labels")
        return self.start_revised(time_limit, **choices).wait(progress)

    def start_revised(self, time_limit: float | None = None, **choices: Any) -> Comparison:
        """Like `revise`, but it returns at once."""
        study = self.task.design(self.table, **{**self.study.choices(), **choices})
        return Comparison.start(type(self), self.table, study, time_limit, self)

    def ranked(self, rank_by: str | None = None, positive: Any = None) -> Self:
        """The same outcomes under another ranking or positive class. Nothing is fitted.

        Parameters
        ----------
        rank_by : str, optional
            A metric, as the leaderboard's columns name it. By default the present one.
        positive : optional
            For classifiers, the positive class. By default the present one.

        Returns
        -------
        results
            New ones, of the same class.

        Examples
        --------
        >>> by_mae = regression.ranked("mae")
        """
        positive = self.study.positive if positive is None else positive
        return self.rejudged(rank_by or self.study.rank_by, positive)

    def rejudged(self, rank_by: str | None, positive: Any) -> Self:
        """Like `ranked`, but None stands for the task's default."""
        choices = {"rank_by": rank_by, "positive": positive}
        study = self.task.design(self.table, **{**self.study.choices(), **choices})
        self.task.plan(self.problem, study)  # it refuses a ranking that this table cannot have
        other = type(self)(self.table, study, self.problem, self.outcomes, self.release)
        other.further, other.state = self.further, self.state
        return other

    @documented
    def row_table(self, model: str | None = None) -> pd.DataFrame:
        """The table's rows, with their held-out predictions, clusters, coordinates or held-out log densities.

        Parameters
        ----------
        {model}

        Returns
        -------
        DataFrame
            What `rows_csv` writes.

        Examples
        --------
        >>> rows = results.row_table()
        """
        raise NotImplementedError

    def with_columns(self, added: pd.DataFrame, rows: np.ndarray, first: bool = False) -> pd.DataFrame:
        """The table's `rows` (positions) beside `added`, whose names give way to the table's own."""
        return beside(self.table.frame.iloc[rows], added, first)

    def compute(self, trials: Sequence[Trial], problem: Problem | None = None) -> list[dict[str, Any]]:
        """The values of further trials, from the workers. Asking again joins the run under way."""
        key = self._key(trials, problem)
        outcomes = self.further.outcomes(key, problem or self.problem, trials)
        for trial, outcome in zip(trials, outcomes, strict=True):
            if outcome.status != "ok":
                raise InputError(f"{self.task.model(trial.entry).label}: {outcome.reason}")
        return [outcome.values for outcome in outcomes]

    def _key(self, trials: Sequence[Trial], problem: Problem | None = None) -> str:
        """Their own problem goes unnamed, so that stored values are found again under a new digest."""
        named = problem or Problem("", self.study, self.problem.rows, [])
        return fingerprint([trial.key(named) for trial in trials])

    def likely_trials(self) -> list[list[Trial]]:
        """The slow batches that a person will probably ask for next, in the order in which they would."""
        return []

    def work_ahead(self) -> None:
        """Start on `likely_trials`, with whatever cores nobody is waiting for."""
        self.further.ahead(self.problem, {self._key(trials): trials for trials in self.likely_trials()})

    @property
    def chart_names(self) -> list[str]:
        """The names that `chart` takes."""
        return list(self.chart_options)

    @property
    def chart_options(self) -> dict[str, list[str]]:
        """For each name that `chart` takes, the names of its options."""
        charts = {name: draw for view in self.views for name, draw in view.charts.items()}
        return {name: list(signature(charts[name]).parameters)[1:] for name in sorted(charts)}

    def chart(self, name: str = "scores", **options: Any) -> Chart:
        """One chart, to display, change or save. One that does not apply raises InputError.

        Parameters
        ----------
        name : str, default "scores"
            One of `chart_names`.
        **options
            That chart's own, such as `model` or `metric`. `chart_options` lists them for each chart.

        Returns
        -------
        altair.Chart

        Examples
        --------
        >>> chart = regression.chart("scores", metric="mae")
        """
        for view in self.views:
            if name in view.charts:
                try:
                    signature(view.charts[name]).bind(self, **options)
                except TypeError as error:
                    takes = ", ".join(self.chart_options[name]) or "no options"
                    raise InputError(f"The chart {name!r} takes {takes}: {error}.") from error
                return view.charts[name](self, **options)
        raise InputError(f"There is no chart {name!r}. Choose from: {', '.join(self.chart_names)}.")

    @property
    def view_titles(self) -> dict[str, str]:
        """The app's title for each id that `view` and `report` take. Only views that apply are here."""
        return {id: view.title for id, view in offered(self).items()}

    def view(self, id: str, /, **controls: Any) -> DrawnView:
        """Any view of the app, with its sentences, charts and tables.

        Parameters
        ----------
        id : str
            One of `view_titles`.
        **controls
            Values for the controls that the app shows above it, such as `model`. The returned view's
            `controls` names them all, with their present values.

        Returns
        -------
        DrawnView
            It displays in a notebook and prints as text. Its `tables` are DataFrames, charts' numbers too.

        Examples
        --------
        >>> regression.view("scores", metric="mae").controls
        {'metric': 'mae'}
        """
        return drawn_view(self, id, controls)

    def estimator(self, model: str | None = None) -> Any:
        """A model fitted on all rows, as a scikit-learn estimator that takes the typed frame."""
        raise NotImplementedError

    @documented
    def predictor(self, model: str | None = None) -> Predictor:
        """A model fitted on all rows, ready for new ones.

        Parameters
        ----------
        {model}

        Returns
        -------
        Predictor
            The same as `mllab.load` returns.

        Examples
        --------
        >>> answered, notes = results.predictor().annotate(penguins)
        """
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

    @documented
    def pipeline(self, model: str | None = None, threshold: float | None = None) -> Pipeline:
        """A model fitted on all rows, for use with scikit-learn.

        Parameters
        ----------
        {model} {threshold}

        Returns
        -------
        sklearn.pipeline.Pipeline
            It takes the raw DataFrame, and finds its columns by name.

        Examples
        --------
        >>> predicted = regression.pipeline().predict(pd.read_csv(penguins))
        """
        return self._deciding(model, threshold).pipeline()

    @documented
    def save(self, path: FilePath, model: str | None = None, threshold: float | None = None) -> None:
        """Write a model, fitted on all rows, for `mllab.load` and `mllab predict`.

        Parameters
        ----------
        path : str or path
            The file to write.
        {model} {threshold}

        Returns
        -------
        None

        Examples
        --------
        >>> results.save("model.mllab")
        """
        self._deciding(model, threshold).save(path)

    def _deciding(self, model: str | None, threshold: float | None) -> Predictor:
        if threshold is None:
            return self.predictor(model)
        if not self.task.supervised:
            raise InputError("A threshold is for a classifier of two classes.")
        return self.predictor(model, threshold)  # type: ignore[call-arg]
