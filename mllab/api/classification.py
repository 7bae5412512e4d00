"""Comparing classifiers."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.calibration import calibration_curve

from mllab.api.regions import regions_chart
from mllab.api.supervised import SupervisedResults
from mllab.charts import classes
from mllab.charts.style import Chart, title
from mllab.core.errors import InputError
from mllab.core.wording import quoted
from mllab.tasks.classification import TASK

CURVE_POINTS = 200
MOST_CLASSES_DRAWN = 60


class ClassificationResults(SupervisedResults):
    task = TASK
    summary_charts = ("scores", "confusion", "roc", "precision_recall", "calibration")
    error_name = "Share of rows wrong"

    @property
    def classes(self) -> list[Any]:
        return self.problem.labels

    @property
    def positive(self) -> Any:
        """The class that precision, recall and F1 are about; None if they are means over the classes."""
        code = self.problem.positive(self.study.positive)
        return None if code is None else self.classes[code]

    def predict_proba(self, rows: Any, model: str | None = None) -> pd.DataFrame:
        """A column for each label."""
        return self.predictor(model).predict_proba(rows)

    def regions_chart(
        self, models: Sequence[str] | None = None, columns: Sequence[str] | None = None
    ) -> Chart:
        """Decision regions over two `columns`; by default the only two, or two principal components."""
        return regions_chart(self, models, columns)

    def class_report(self, model: str | None = None) -> pd.DataFrame:
        """Held-out precision, recall and F1 for each class."""
        found = metrics.precision_recall_fscore_support(
            self.scores.truth, self.output(model).argmax(axis=1), labels=self.problem.classes, zero_division=0
        )
        columns = dict(zip(("precision", "recall", "f1", "rows"), found, strict=True))
        return pd.DataFrame(columns, pd.Index(self.classes, name="class"))

    def confused_rows(self, actual: Any, predicted: Any, model: str | None = None) -> pd.DataFrame:
        """The rows in one cell of the confusion matrix."""
        wanted, guess = (self.problem.positive(str(label)) for label in (actual, predicted))
        cell = (self.scores.truth == wanted) & (self.output(model).argmax(axis=1) == guess)
        return self.with_columns(self.held_out(model)[cell], self.tested_rows[cell], first=True)

    def at_threshold(self, threshold: float, model: str | None = None) -> dict[str, float]:
        """Held-out scores if rows are called positive from this probability up."""
        code = self._focus()
        member, called = self.scores.truth == code, self.output(model)[:, code] >= threshold
        hits = int((member & called).sum())
        return {
            "precision": hits / called.sum() if called.any() else np.nan,
            "recall": hits / max(member.sum(), 1),
            "accuracy": float(np.mean(member == called)),
            "called_positive": float(called.mean()),
        }

    def confusion_chart(self, model: str | None = None) -> Chart:
        counts = metrics.confusion_matrix(
            self.scores.truth, self.output(model).argmax(axis=1), labels=self.problem.classes
        )
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        shown = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:MOST_CLASSES_DRAWN])
        names, cells = [str(self.classes[code]) for code in shown], np.ix_(shown, shown)
        index = pd.MultiIndex.from_product([names, names], names=["actual", "predicted"])
        frame = pd.DataFrame(
            {"rows": counts[cells].ravel(), "share": shares[cells].ravel()}, index
        ).reset_index()
        subtitle = f"{self.labels[self.entry(model).id]}, held-out rows"
        return classes.confusion(
            frame,
            self.target,
            subtitle + f", the {len(shown)} commonest classes" * (len(shown) < len(counts)),
        )

    def roc_chart(self, models: Sequence[str] | None = None) -> Chart:
        axes = ("False positive rate", "True positive rate")
        return self._curves("ROC curve", models, lambda *found: metrics.roc_curve(*found)[:2], axes, (0, 1))

    def precision_recall_chart(self, models: Sequence[str] | None = None) -> Chart:
        share = float(np.mean(self.scores.truth == self._focus()))
        return self._curves(
            "Precision and recall",
            models,
            lambda *found: metrics.precision_recall_curve(*found)[1::-1],
            ("Recall", "Precision"),
            (share, share),
        )

    def calibration_chart(self, models: Sequence[str] | None = None) -> Chart:
        bins = int(np.clip(len(self.scores.truth) // 30, 3, 10))
        return self._curves(
            "Calibration",
            models,
            lambda *found: calibration_curve(*found, n_bins=bins, strategy="quantile")[::-1],
            ("Predicted probability", "Share that had the class"),
            (0, 1),
        )

    def _focus(self) -> int:
        code = self.problem.positive(self.study.positive)
        return int(np.bincount(self.scores.truth).argmax()) if code is None else code

    def _curves(
        self,
        name: str,
        models: Sequence[str] | None,
        trace: Callable[[np.ndarray, np.ndarray], Any],
        axes: tuple[str, str],
        guide: tuple[float, float],
    ) -> Chart:
        code, frames = self._focus(), []
        member = self.scores.truth == code
        if member.all() or not member.any():
            raise InputError(f"The held-out rows need both {quoted(self.classes[code])} and another class.")
        for id in self.leading(models):
            x, y = trace(member, np.clip(self.output(id)[:, code], 0, 1))
            kept = np.unique(np.linspace(0, len(x) - 1, CURVE_POINTS).astype(int))
            frames.append(pd.DataFrame({"model": self.labels[id], "x": x[kept], "y": y[kept]}))
        heading = title(name, f"Held-out rows: {quoted(self.classes[code])} against the rest")
        return classes.curves(
            pd.concat(frames), heading, axes, guide, self.colours, points=name == "Calibration"
        )

    def _answers(self, output: np.ndarray) -> dict[str, Any]:
        labels = pd.Index(self.classes)
        chances = {f"probability of {label}": output[:, code] for code, label in enumerate(labels)}
        return {"actual": labels[self.scores.truth], "predicted": labels[output.argmax(axis=1)], **chances}

    def _row_errors(self, output: np.ndarray) -> np.ndarray:
        return output.argmax(axis=1) != self.scores.truth

    def _wrongness(self, output: np.ndarray) -> np.ndarray:
        return 1 - output[np.arange(len(output)), self.scores.truth]
