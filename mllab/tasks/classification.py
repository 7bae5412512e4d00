"""Classification: predict a label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mllab.core.errors import InputError
from mllab.core.notes import Note
from mllab.core.table import Table
from mllab.core.wording import counted, listed, percentage, quoted
from mllab.tasks.supervised.classifiers import CLASSIFIERS
from mllab.tasks.supervised.metrics import CLASSIFICATION_METRICS
from mllab.tasks.supervised.task import SupervisedTask, Target

MOST_CLASSES = 300  # every model keeps a probability for each class and row
MOST_VARIETY = 0.6  # classes for each row; beyond a half, many must be classes of one, as names are
FEW_CODES = 20  # whole numbers with no more values than this look like class codes


class Classification(SupervisedTask):
    id = "classification"
    title = "Classification"
    models = CLASSIFIERS
    metrics = CLASSIFICATION_METRICS

    def targets(self, table: Table) -> list[str]:
        usable = [name for name, kind in table.kinds.items() if kind != "date" and name not in table.unusable]
        # A glance at the top spares counting every value of a long column of measurements.
        likely = [name for name in usable if table.frame[name].iloc[:2000].nunique() <= MOST_CLASSES]
        counts = {name: table.frame[name].nunique() for name in likely}
        return [
            name
            for name, count in counts.items()
            if count <= min(MOST_CLASSES, len(table.frame) * MOST_VARIETY)
        ]

    def default_target(self, table: Table) -> str | None:
        def suits(name: str) -> bool:
            values = table.frame[name].dropna()
            if values.dtype.kind in "iuf":
                return values.nunique() <= FEW_CODES and bool((values % 1 == 0).all())
            return table.kinds[name] == "category"

        # Adding a column changes no default.
        targets = sorted(self.targets(table), key=lambda name: "made" not in table.schema[name])
        return next(filter(suits, reversed(targets)), None)

    def default_models(self, table: Table, features: Sequence[str]) -> list[str]:
        text = any(table.kinds[name] == "text" for name in features)
        return [id for id, model in self.models.items() if model.default or (text and id == "multinomial_nb")]

    def read_target(self, values: pd.Series) -> Target:
        name, counts = quoted(values.name), values.value_counts()
        counts = counts[counts > 0]
        if len(counts) > MOST_CLASSES or (
            len(counts) > FEW_CODES and len(counts) > MOST_VARIETY * len(values)
        ):
            raise InputError(
                f"{name} has {len(counts):,} different values, too many to be classes. "
                "Use regression, or choose another target."
            )
        rare = list(counts.index[counts < 2])
        labels = pd.Index(list(counts.index[counts >= 2]))
        if len(labels) < 2:
            cause = (
                f"one class only, {listed(list(counts.index))}"
                if len(counts) == 1
                else "too few rows per class"
            )
            raise InputError(
                f"{name} has {cause}. Classification needs two classes of at least two rows each."
            )
        if labels.dtype.kind == "f" and (labels.to_numpy() % 1 == 0).all():
            labels = labels.astype(int)  # gaps in the file made its whole numbers floats
        ordered = sorted(labels.tolist(), key=str if labels.dtype == object else None)
        codes = pd.Index(ordered).get_indexer(pd.Index(np.asarray(values)))
        notes = []
        if rare:  # a value that one row alone has is no class of the model's, but a cell
            text = (
                f"Set aside, as a class of one cannot be split: {counted(len(rare), 'row')} ({listed(rare)})."
            )
            notes.append(Note(text, "left_out", reveals_rows=True))
        return Target(codes >= 0, codes[codes >= 0], ordered, notes)

    def in_plain_terms(self, best: pd.Series, baseline: pd.Series) -> str:
        return (
            f"It gets {percentage(best['accuracy'])} of rows right; "
            f"always guessing the commonest class gets {percentage(baseline['accuracy'])}."
        )


TASK = Classification()
