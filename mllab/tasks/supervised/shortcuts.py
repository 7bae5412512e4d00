"""Which entries are fitted by a shortcut on a large table, and how to have them fitted in full."""

from collections.abc import Collection
from dataclasses import replace

from mllab.core.catalogue import Model, Param, Shortcut, by_id
from mllab.core.notes import Remedy
from mllab.core.study import Entry, Study

FIT = Param("fit", "On a large table", "auto", choices=("auto", "full"))
# No model that has a namesake in scikit-learn learns from fewer rows than it is given, up to 50,000,
# which is what five folds of this many train on. Only kernels, whose time grows fastest, stop sooner.
FULL_ROWS = 62_500


def catalogue(*models: Model) -> dict[str, Model]:
    """Models by id. Each that has a shortcut gets the parameter that declines it."""
    return by_id(*(replace(m, params=(*m.params, FIT)) if m.shortcut else m for m in models))


def sampled(rows: int, beyond: int = FULL_ROWS) -> Shortcut:
    beyond = max(beyond, rows * 5 // 4)  # or a fold would have fewer training rows than the sample
    return Shortcut(beyond, f"on {rows:,} rows", f"learns from a seeded sample of {rows:,} rows", rows)


def shortcut_taken(model: Model, entry: Entry, rows: int) -> Shortcut | None:
    """The shortcut by which the entry is fitted on a problem of this many rows, if any."""
    if model.shortcut and rows > model.shortcut.beyond and entry.params.get(FIT.name) != "full":
        return model.shortcut
    return None


def fit_in_full(study: Study, ids: Collection[str]) -> Remedy:
    """The same study, with these entries, which took shortcuts, fitted in full."""
    entries = tuple(
        replace(entry, params=entry.params | {FIT.name: "full"}) if entry.id in ids else entry
        for entry in study.entries
    )
    return Remedy("Fit in full", {"models": replace(study, entries=entries).choices()["models"]})
