"""Encoded rows with their target and folds."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mllab.core.errors import InputError
from mllab.core.notes import Note
from mllab.core.study import Study
from mllab.core.trial import Problem
from mllab.core.wording import listed, quoted
from mllab.estimators.encoding import ColumnEncoder
from mllab.tasks.folds import Folds


@dataclass(frozen=True)
class Leak:
    columns: tuple[str, ...]
    note: Note


@dataclass(frozen=True, eq=False)
class SupervisedProblem(Problem):
    encoder: ColumnEncoder
    X: np.ndarray
    y: np.ndarray  # numbers, or positions in `labels`
    labels: list[Any]  # empty in regression
    folds: Folds
    leaks: list[Leak] = field(default_factory=list)
    shuffled: SupervisedProblem | None = None  # what an automatic split by time or group replaced

    @property
    def features(self) -> tuple[str, ...]:
        """The study's, less a column of subjects that the automatic split took."""
        return self.study.features

    def settled(self, study: Study) -> Study:
        """The study with the automatic split's choice written in, so that it holds on other rows too."""
        if self.folds.finer:  # a study can name one column only, so this split must be found again
            return study
        split = "shuffled" if study.settings["split"] == "auto" else study.settings["split"]
        settings, folds = study.settings | {"split": split}, self.folds
        return replace(study, features=self.features, time=folds.time, group=folds.group, settings=settings)

    @property
    def classes(self) -> np.ndarray | None:
        return np.arange(len(self.labels)) if self.labels else None

    def limits(self, fold: int | None = None) -> tuple[float, float] | None:
        """A regression's least and greatest target in a fold's training rows, or in all rows."""
        if self.labels:
            return None
        y = self.y[self.folds.train(fold)]
        return float(y.min()), float(y.max())

    @property
    def outputs_per_row(self) -> int:
        return len(self.labels) or 1

    def positive(self, label: str | None) -> int | None:
        """The code of the positive class: the one named, or the rarer of two. More classes have none."""
        names = [str(name) for name in self.labels]
        if label is None:
            return int(self.y.mean() <= 0.5) if len(names) == 2 else None
        if label not in names:
            raise InputError(f"There is no class {quoted(label)}. Choose from {listed(names) or 'none'}.")
        return names.index(label)
