"""What a comparison found, for any task."""

import copy
from collections.abc import Callable, Sequence
from functools import cached_property
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from mllab import __version__
from mllab.charts.style import COLOURS, GREY, Chart
from mllab.core.blocks import Block, KeyFigures, Plot, lines
from mllab.core.catalogue import Capability
from mllab.core.docstrings import documented
from mllab.core.errors import InputError
from mllab.core.notes import Answer, Note, Remedy
from mllab.core.study import Entry, Study
from mllab.core.table import Table
from mllab.core.trial import Outcome, Problem, Trial, fingerprint
from mllab.engine.run import Run
from mllab.export.html import for_notebook
from mllab.export.predictor import Predictor, training_ranges
from mllab.export.report import report
from mllab.export.script import study_script
from mllab.export.spreadsheet import beside, to_csv
from mllab.export.text import as_text
from mllab.export.workbook import workbook
from mllab.results.comparison import TIME_LIMIT, Comparison
from mllab.results.progress import Progress, watching
from mllab.steps.lineage import ancestry
from mllab.tasks.task import Outcomes, P, Task, Verdict
from mllab.views.by_id import DrawnView, drawn_view, offered
from mllab.views.common.leaderboard import LEADERBOARD
from mllab.views.common.notes import NOTES
from mllab.views.report import report_byline, report_sections, report_title
from mllab.views.state import ViewState
from mllab.views.view import FOOT, HEADLINE, OVERVIEW, View, sections
from mllab.views.workbook import workbook_sections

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
        return [self.entry(id).id for id in models or dict.fromkeys([self.entry().id, *self.finished])][
            : len(models) if models else count
        ]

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
            For classifiers, the positive class. By default the rarer of two.

        Returns
        -------
        results
            New ones, of the same class.

        Examples
        --------
        >>> by_mae = regression.ranked("mae")
        """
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
        with watching(None) as tell:
            run.wait(tick=lambda: tell(run.progress))
        for trial, outcome in zip(trials, run.outcomes, strict=True):
            if outcome.status != "ok":
                self.further.pop(key, run)
                raise InputError(f"{self.task.model(trial.entry).label}: {outcome.reason}")
        return [outcome.values for outcome in run.outcomes]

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

    def view(self, id: str, **controls: Any) -> DrawnView:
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

    @documented
    def leaderboard_csv(self, path: FilePath | None = None) -> bytes:
        """Every score and interval, as CSV that Excel opens rightly.

        Parameters
        ----------
        {path}

        Returns
        -------
        bytes

        Examples
        --------
        >>> content = results.leaderboard_csv("leaderboard.csv")
        """
        return _written(path, to_csv(self.leaderboard, index=True))

    @documented
    def rows_csv(self, path: FilePath | None = None, model: str | None = None) -> bytes:
        """The table with its held-out predictions, clusters, coordinates or densities, as CSV.

        Parameters
        ----------
        {path} {model}

        Returns
        -------
        bytes

        Examples
        --------
        >>> content = results.rows_csv("rows.csv")
        """
        return _written(path, to_csv(self.row_table(model)))

    @documented
    def script(self, path: FilePath | None = None, data: str | None = None) -> str:
        """Python that calls mllab to reproduce the leaderboard.

        Parameters
        ----------
        {path}
        data : str, optional
            The file that the script reads, unless it is given another on its command line. By default the
            table's own name, in the working folder, or the sample that the table is.

        Returns
        -------
        str

        Examples
        --------
        >>> code = results.script("again.py")
        """
        text = study_script(self.task, self.table, self.study, data)
        return _written(path, text.encode()).decode()

    @documented
    def report(
        self,
        path: FilePath | None = None,
        *,
        title: str | None = None,
        comments: str | None = None,
        views: Sequence[str] | None = None,
    ) -> str:
        """One HTML page to send on. It needs no network or scripts, and prints to PDF.

        It opens with the answer and what drives it. The leaderboard, the chosen views, the caveats and the
        method follow. Scatter plots and lists in it show rows of the table.

        Parameters
        ----------
        {path} {title} {comments} {views}

        Returns
        -------
        str

        Examples
        --------
        >>> page = results.report("report.html", title="Penguins", comments="A first look.", views=[])
        """
        page = report(
            title or report_title(self), report_byline(self), report_sections(self, views, comments)
        )
        return _written(path, page.encode()).decode()

    @documented
    def workbook(
        self,
        path: FilePath | None = None,
        *,
        title: str | None = None,
        comments: str | None = None,
        views: Sequence[str] | None = None,
    ) -> bytes:
        """An Excel workbook: the summary, every score, the views' numbers, the rows, and the method.

        Parameters
        ----------
        {path} {title} {comments} {views}

        Returns
        -------
        bytes

        Examples
        --------
        >>> content = results.workbook("results.xlsx", views=["scores"])
        """
        return _written(path, workbook(workbook_sections(self, title or report_title(self), views, comments)))

    def _blocks(self, wanted: Callable[[View[Any]], bool]) -> list[Block]:
        return [block for section in sections(self, wanted) for block in section.blocks]

    def __repr__(self) -> str:
        blocks = self._blocks(lambda view: view.group == HEADLINE or view.id in (LEADERBOARD.id, NOTES.id))
        return as_text(block for block in blocks if not isinstance(block, KeyFigures))

    def _repr_html_(self) -> str:
        top = self._blocks(lambda view: view.group == HEADLINE or view is LEADERBOARD)
        charts = [one for one in self._blocks(lambda view: view.group == OVERVIEW) if isinstance(one, Plot)]
        folded = sections(self, lambda view: view.group == FOOT and view is not LEADERBOARD)
        return for_notebook([*top, *next(iter(lines(charts)), [])], folded)


def _written(path: str | PathLike[str] | None, content: bytes) -> bytes:
    if path is not None:
        Path(path).write_bytes(content)
    return content
