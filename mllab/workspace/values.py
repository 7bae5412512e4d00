"""A visitor's tables, and every comparison that they have made on them."""

import weakref
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from cachetools import LRUCache

from mllab.core.blocks import Block
from mllab.core.errors import InputError
from mllab.core.table import Step, Table
from mllab.core.trial import fingerprint
from mllab.samples import samples
from mllab.steps import described, with_step, with_steps
from mllab.steps.applying import StepError
from mllab.steps.shaping import free_name
from mllab.tables import read_table
from mllab.tables.options import revised
from mllab.views.state import Upload, ViewState
from mllab.workspace.admitting import admit
from mllab.workspace.form import Form

if TYPE_CHECKING:
    from mllab.results.comparison import Comparison

DRAWINGS_KEPT = 12
LISTED_BYTES = 32  # of a number in a Python list


@dataclass(eq=False)
class KeptRun:
    """One press of Compare."""

    number: int
    comparison: Comparison
    state: ViewState = field(default_factory=ViewState)
    name: str = ""
    link: tuple[str, str] | None = None  # the link that it came by, and what it showed then
    remark: str = ""
    worked_ahead: bool = False
    drawn: LRUCache[Any, list[Block]] = field(default_factory=lambda: LRUCache(DRAWINGS_KEPT))

    @property
    def task(self) -> str:
        return str(self.comparison.study.task)

    @property
    def title(self) -> str:
        return self.name or f"Run {self.number}"

    def results(self) -> Any:
        return self.comparison.results().viewed(self.state)

    def work_ahead(self) -> None:
        """Once, while the person reads the answer."""
        if not self.worked_ahead:
            self.worked_ahead = True
            self.results().work_ahead()

    def showing(self) -> str:
        study = self.comparison.study
        return fingerprint(study.rank_by, study.positive, self.state.public())


@dataclass(eq=False)
class Dataset:
    """One upload or sample. Each run keeps the table as it was read then."""

    table: Table
    sample: str | None = None
    forms: dict[str, Form] = field(default_factory=dict)  # by task
    runs: list[KeptRun] = field(default_factory=list)
    open_runs: dict[str, KeptRun] = field(default_factory=dict)  # by task
    state: ViewState = field(default_factory=ViewState)  # of the Data page
    confirmed: set[str] = field(default_factory=set)  # notes on the reading that the person has agreed with
    drawn: LRUCache[Any, list[Block]] = field(default_factory=lambda: LRUCache(DRAWINGS_KEPT))

    @property
    def tables(self) -> list[Table]:
        return list(dict.fromkeys([self.table, *(run.comparison.table for run in self.runs)]))

    def read_again(self, options: dict[str, Any]) -> None:
        base = self.table.base or self.table
        original = base.frame if base.source is None else base.source
        try:
            with admit(len(original) if isinstance(original, bytes) else _frame_bytes(base)):
                self.table = read_table(original, name=base.name, steps=self.table.steps, **options)
        except StepError as error:
            raise InputError(f"Undo step {error.number} on the Data page first. {error.reason}") from error

    def transpose(self) -> None:
        """Or back again. The cells are read afresh, since their kinds now go by the other direction."""
        if self.table.steps:
            raise InputError("Steps name columns and rows, so undo them before transposing the table.")
        options = self.table.options
        self.read_again(revised(options, transpose=None if options.get("transpose") else True))

    def add_step(self, step: Step) -> str:
        """Returns what was done, in words."""
        if step["step"] == "values":  # a result offers the same name each time
            step = step | {"name": free_name(step["name"], self.table.kinds)}
        self.table = with_step(self.table, step)
        return f"Added step {len(self.table.steps)}: {described(self.table.steps[-1])}"

    def undo_step(self, position: int) -> None:
        steps = self.table.steps
        try:
            self.table = with_steps(self.table, [*steps[:position], *steps[position + 1 :]])
        except StepError as error:
            raise InputError(f"Step {error.number + 1} builds on this one, so undo that first.") from error

    def remove(self, run: KeptRun) -> None:
        run.comparison.stop()
        self.runs = [one for one in self.runs if one is not run]  # another tab may have removed it
        if self.open_runs.get(run.task) is run:
            del self.open_runs[run.task]


@dataclass(eq=False)
class Workspace:
    datasets: list[Dataset] = field(default_factory=list)
    current: Dataset | None = None
    runs_made: int = 0

    def open(self, table: Table, sample: str | None = None) -> Dataset:
        """Earlier tables stay. The same one again is found, with its choices and runs."""
        same = (
            one
            for one in self.datasets
            if (one.table.digest, one.table.name, one.sample) == (table.digest, table.name, sample)
        )
        self.current = next(same, None) or Dataset(table, sample)
        if self.current not in self.datasets:
            self.datasets.append(self.current)
        return self.current

    def open_sample(self, id: str) -> Dataset:
        return self.open(read_table(samples()[id].path.read_bytes(), name=samples()[id].title), id)

    def keep(self, dataset: Dataset, comparison: Comparison, state: ViewState) -> KeptRun:
        self.runs_made += 1
        dataset.runs.append(run := KeptRun(self.runs_made, comparison, state))
        dataset.open_runs[run.task] = run
        return run

    def remove(self, dataset: Dataset) -> None:
        for run in list(dataset.runs):
            dataset.remove(run)
        self.datasets = [one for one in self.datasets if one is not dataset]
        if self.current is dataset:
            self.current = self.datasets[-1] if self.datasets else None

    def close(self) -> None:
        for dataset in list(self.datasets):
            self.remove(dataset)

    @property
    def nbytes(self) -> int:
        """Roughly. It is asked often, and from other threads."""
        datasets = list(self.datasets)
        tables = [table for dataset in datasets for table in dataset.tables]
        tables = list({*tables, *(table.base for table in tables if table.base)})
        runs = [run for dataset in datasets for run in list(dataset.runs)]
        files = [table.source for table in tables] + [
            value.content
            for run in runs
            for value in list(run.state.private.values())
            if isinstance(value, Upload)
        ]
        problems = {run.comparison.problem for run in runs}
        outcomes = {outcome for run in runs for outcome in run.comparison.kept}
        return (
            sum(map(_frame_bytes, tables))
            + sum({id(file): len(file) for file in files if isinstance(file, bytes)}.values())
            + sum(getattr(problem, "X", problem.rows).nbytes for problem in problems)
            + sum(outcome.size for outcome in outcomes)
        )


_sizes: weakref.WeakKeyDictionary[Table, int] = weakref.WeakKeyDictionary()


def _frame_bytes(table: Table) -> int:
    if table not in _sizes:
        sizes = table.frame.memory_usage()
        if table.base and table.kept is None:  # the other columns are those of its base, not copies
            sizes = sizes.drop(list(table.base.kinds))
        listed = sum(len(step.get(key, ())) for step in table.steps for key in ("values", "rows"))
        _sizes[table] = int(sizes.sum()) + LISTED_BYTES * listed
    return _sizes[table]
