"""A study under way."""

from typing import TYPE_CHECKING, Any, Self

from mllab import __version__
from mllab.core.catalogue import Param
from mllab.core.study import Study
from mllab.core.table import Table
from mllab.core.trial import Outcome, Problem, overall
from mllab.engine.admission import claim_rows
from mllab.engine.run import Run
from mllab.results.progress import Progress, watching
from mllab.tasks.task import Outcomes

if TYPE_CHECKING:
    from mllab.results.base import Results

TIME_LIMIT = Param("time_limit", "Time limit for each model, in seconds", 300.0, 0.01, 86_400.0)


class Comparison:
    """The trials of a study as they run, and its results so far."""

    def __init__(self, results: Results[Any], run: Run | None = None) -> None:
        """With no `run` it ended earlier, and even its failed and cancelled models stay as they were."""
        self._results, self._ended = results, run is None
        self.run = run or Run.finished(results.problem)

    @classmethod
    def start(
        cls,
        kind: type[Results[Any]],
        table: Table,
        study: Study,
        time_limit: float | None = None,
        earlier: Results[Any] | None = None,
    ) -> Self:
        """Whatever `earlier` results have finished on the same rows is not fitted again."""
        task, limit = kind.task, TIME_LIMIT.check(time_limit, "Comparison")
        known: dict[str, Outcome] = {}
        if (
            earlier
            and earlier.release == __version__
            and earlier.problem.key == task.problem_key(table, study)
        ):
            problem = earlier.problem
            known = {trial.key(problem): found for trial, found in earlier.trials() if found.status == "ok"}
        else:
            with claim_rows(table, study):
                problem = task.problem(table, study)
        run = Run(problem, task.plan(problem, study), limit, known, task.follow_up(problem, study))
        return cls(kind(table, study, problem, run.by_entry()), run)

    @property
    def table(self) -> Table:
        return self._results.table

    @property
    def study(self) -> Study:
        return self._results.study

    @property
    def problem(self) -> Problem:
        return self._results.problem

    def results(self) -> Any:
        """The same object until another model ends, so that nothing is scored twice."""
        last = self._results
        if not self._ended and _statuses(outcomes := self.run.by_entry()) != _statuses(last.outcomes):
            self._results = type(last)(last.table, last.study, last.problem, outcomes)
        return self._results

    def rank(self, rank_by: str | None, positive: Any) -> None:
        """Judge by another metric or positive class from now on."""
        self._results = self.results().rejudged(rank_by, positive)

    def stop(self) -> None:
        """End its fits, and those that were begun for its views."""
        self.run.cancel()
        self._results.further.stop()

    @property
    def kept(self) -> list[Outcome]:
        """Every outcome that it holds in memory."""
        return [*self.run.outcomes, *self._results.further.kept]

    def wait(self, progress: Progress = None) -> Any:
        with watching(progress) as tell:
            self.run.wait(tick=lambda: tell(self.run.progress))
        return self.results()


def _statuses(outcomes: Outcomes) -> list[str]:
    return [overall(trials).status for trials in outcomes.values()]
