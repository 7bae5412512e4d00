"""One task's part of a workspace, and what can be done on it."""

from dataclasses import dataclass, replace
from typing import Any

from mllab.core.errors import InputError
from mllab.core.study import Study
from mllab.core.table import Step, Table
from mllab.results import results_type
from mllab.results.comparison import Comparison
from mllab.samples import samples
from mllab.tasks.task import Task
from mllab.views.state import ViewState
from mllab.workspace.form import Form
from mllab.workspace.values import Dataset, KeptRun, Workspace


@dataclass(frozen=True)
class Page:
    workspace: Workspace
    dataset: Dataset
    task: Task[Any]

    @property
    def table(self) -> Table:
        return self.dataset.table

    @property
    def form(self) -> Form:
        if self.task.id not in self.dataset.forms:
            form = self.dataset.forms[self.task.id] = Form()
            if self.dataset.sample:
                form.fill(samples()[self.dataset.sample].tasks.get(self.task.id, {}), self.task, self.table)
        return self.dataset.forms[self.task.id]

    @property
    def run(self) -> KeptRun | None:
        return self.dataset.open_runs.get(self.task.id)

    @property
    def state(self) -> ViewState:
        return self.run.state if self.run else ViewState()

    @property
    def runs(self) -> dict[KeptRun, Dataset]:
        """This task's runs on every table, the latest first."""
        found = [
            (run, one) for one in self.workspace.datasets for run in one.runs if run.task == self.task.id
        ]
        return dict(sorted(found, key=lambda pair: -pair[0].number))

    def compare(self) -> None:
        """Start what the form asks for. The ranking and the positive class stay while the target does."""
        asked = self.form.asked(self.task, self.table)
        earlier = self.run.comparison.results() if self.run else None
        if earlier and earlier.study.target == asked["target"]:
            asked |= {"rank_by": earlier.study.rank_by, "positive": earlier.study.positive}

        def start(**changed: Any) -> Comparison:
            study = self.task.design(self.table, **asked | changed)
            limit = self.form.choices.get("time_limit")
            return Comparison.start(results_type(self.task.id), self.table, study, limit, earlier)

        try:
            comparison = start()
        except InputError:
            if not (asked.get("rank_by") or asked.get("positive")):
                raise
            comparison = start(rank_by=None, positive=None)  # the rows may no longer allow them
        self._keep(comparison)

    def add_step(self, step: Step, again: bool = False) -> str:
        """Shape the table, and say what was done. With `again`, the open study is run on the new table."""
        before = self.table
        said = self.dataset.add_step(step)
        if again and self.run:
            self._fill_form(self.run.comparison)
            try:
                self.compare()
            except InputError:
                self.dataset.table = before
                raise
        return f"{said} You can undo it on the Data page."

    def begin(self, comparison: Comparison, state: ViewState | None = None) -> KeptRun:
        """Open a comparison that the form did not ask for, and have the form show its choices."""
        self._fill_form(comparison)
        return self._keep(comparison, state)

    def revise(self, results: Any, **choices: Any) -> KeptRun:
        """Run their study with some choices changed, under the form's time limit unless that is one."""
        choices.setdefault("time_limit", self.form.choices.get("time_limit"))
        return self.begin(results.start_revised(**choices))

    def reopen(self, run: KeptRun) -> None:
        if run not in self.runs:  # another tab has deleted it
            return
        dataset = self.workspace.current = self.runs[run]
        dataset.open_runs[self.task.id] = run
        replace(self, dataset=dataset)._fill_form(run.comparison)

    @property
    def outdated(self) -> bool:
        """Whether Compare would now give other results than those shown."""
        if not self.run:
            return False
        try:
            asked = self.task.design(self.table, **self.form.asked(self.task, self.table))
        except InputError:
            return True
        shown = self.run.comparison
        return shown.table.digest != self.table.digest or _essence(asked) != _essence(shown.study)

    def _fill_form(self, comparison: Comparison) -> None:
        choices = comparison.study.choices()
        del choices["rank_by"], choices["positive"]
        self.form.fill(choices, self.task, self.table)

    def _keep(self, comparison: Comparison, state: ViewState | None = None) -> KeptRun:
        if state is None:
            state = self.state.copy()
            # A box that was drawn on the earlier chart would hold other rows on the new one.
            state.values = {key: value for key, value in state.values.items() if not isinstance(value, dict)}
            if self.run and self.run.comparison.study.target != comparison.study.target:
                state.model, state.thresholds = None, {}
            if self.run:
                self.run.comparison.stop()  # the new run takes over what it has finished
        return self.workspace.keep(self.dataset, comparison, state)


def _essence(study: Study) -> tuple[object, ...]:
    models = sorted((entry.model, str(entry.params), entry.search) for entry in study.entries)
    return set(study.features), models, replace(study, features=(), entries=(), rank_by=None, positive=None)
