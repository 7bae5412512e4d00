"""Everything that decides the numbers of a comparison, as plain data."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

TASKS = ("regression", "classification", "clustering", "reduction", "density")
OWN_MODEL = "own"


@dataclass(frozen=True)
class Entry:
    """One row of the leaderboard: a catalogue model with its parameters."""

    id: str
    model: str
    params: dict[str, Any] = field(default_factory=dict)
    search: int = 0  # how many other parameter sets each fit tries inside its training rows
    estimator: Any = None  # only for OWN_MODEL, which only Python code can enter


@dataclass(frozen=True)
class Study:
    task: str
    features: tuple[str, ...]
    entries: tuple[Entry, ...]
    target: str | None = None  # for tasks with nothing to predict, the labels to score against
    group: str | None = None
    time: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # the task's own, such as folds or k
    scaling: str = "standard"
    seed: int = 0
    rank_by: str | None = None
    positive: str | None = None

    def entry(self, id: str) -> Entry:
        return next(entry for entry in self.entries if entry.id == id)

    def choices(self) -> dict[str, Any]:
        """The keyword arguments from which `Task.design` rebuilds, and so checks, this study."""
        plain = asdict(replace(self, entries=(), features=()))
        del plain["task"], plain["entries"]
        settings = plain.pop("settings")
        models = [
            {"id": entry.id, "model": entry.model, "params": entry.params, "search": entry.search}
            if entry.estimator is None
            else (entry.id, entry.estimator)
            for entry in self.entries
        ]
        return {**plain, **settings, "features": list(self.features), "models": models}
