"""A study under way."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from mllab.api.results import Results
from mllab.core.catalogue import Param
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Outcome, overall
from mllab.engine.admission import claim_rows
from mllab.engine.run import Run
from mllab.tables import read_table
from mllab.tasks.registry import task_named

TIME_LIMIT = Param("time_limit", "Time limit for each model, in seconds", 300.0, 0.01, 86_400.0)


def results_type(task: str) -> type[Results[Any]]:
    return getattr(import_module(f"mllab.api.{task_named(task).id}"), f"{task.title()}Results")


class Comparison:
    """Starts at once. Whatever `earlier` results have finished on the same rows is not fitted again."""

    def __init__(
        self, table: Table, study: Study, time_limit: float | None = None, earlier: Results[Any] | None = None
    ) -> None:
        self.table, self.study = table, study
        self._type = results_type(study.task)
        task, limit = self._type.task, TIME_LIMIT.check(time_limit, "Comparison")
        same_rows = earlier if earlier and earlier.problem.key == task.problem_key(table, study) else None
        if same_rows:
            self._problem = same_rows.problem
        else:
            with claim_rows(table, study):
                self._problem = task.problem(table, study)
        self.run = Run(
            self._problem, task.plan(self._problem, study), limit, _by_key(same_rows) if same_rows else None
        )
        self._latest: tuple[object, Results[Any]] | None = None

    def results(self) -> Any:
        """The results so far."""
        outcomes = self.run.by_entry()
        state = [overall(trials).status for trials in outcomes.values()]
        if not self._latest or self._latest[0] != state:
            self._latest = state, self._type(self.table, self.study, self._problem, outcomes)
        return self._latest[1]

    def rank(self, rank_by: str | None, positive: Any = None) -> None:
        """Judge by another metric or positive class from now on."""
        results = self.results().ranked(rank_by, positive)
        self.study, self._latest = results.study, (self._latest and self._latest[0], results)

    def wait(self, progress: Callable[[float], None] | None = None) -> Any:
        self.run.wait(tick=lambda: progress(self.run.progress) if progress else None)
        return self.results()


def _by_key(results: Results[Any]) -> dict[str, Outcome]:
    remaining = {id: iter(outcomes) for id, outcomes in results.outcomes.items()}
    trials = results.task.plan(results.problem, results.study)
    pairs = ((trial, next(remaining[trial.entry.id])) for trial in trials)
    return {trial.key(results.problem): outcome for trial, outcome in pairs if outcome.status == "ok"}


def compare(
    task: str,
    data: Any,
    *,
    time_limit: float | None = None,
    progress: Callable[[float], None] | None = None,
    **choices: Any,
) -> Any:
    """Read, design, run and wait. `choices` are those of `Task.design`."""
    table = read_table(data)
    return Comparison(table, task_named(task).design(table, **choices), time_limit).wait(progress)
