"""The choices for the next comparison. Only what the person said is held, so defaults follow the table."""

import copy
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mllab.core.table import Table

if TYPE_CHECKING:
    from mllab.tasks.task import Task

COLUMN_CHOICES = ("target", "group", "time")


@dataclass
class Form:
    choices: dict[str, Any] = field(default_factory=dict)  # the target and the settings
    used: dict[str, bool] = field(default_factory=dict)  # columns that were added or removed
    models: list[str] | None = None
    entries: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # by model, chosen or not
    pick_few: bool = False  # of many columns, those to use are listed, and not those to leave out

    def column(self, name: str, task: Task[Any], table: Table) -> str | None:
        """The target, group or time column, if the table still has it."""
        given = self.choices.get(name)
        if given in table.kinds:
            return str(given)
        return column_defaults(task, table)[1] if name == "target" and task.supervised else None

    def features(self, task: Task[Any], table: Table) -> list[str]:
        taken = [self.column(name, task, table) for name in ("target", "group")]
        usual = set(task.default_features(table, taken))
        return [name for name in table.kinds if name not in taken and self.used.get(name, name in usual)]

    def use(self, features: Sequence[str], task: Task[Any], table: Table) -> None:
        before, after = set(self.features(task, table)), set(features)
        self.used |= {name: name in after for name in before ^ after}

    def chosen_models(self, task: Task[Any], table: Table) -> list[str]:
        chosen = self.models
        if chosen is None:
            chosen = task.default_models(table, self.features(task, table))
            chosen += task.added_models(table, self.choices)
        return [id for id in task.models if id in chosen]

    def choose(self, name: str, value: Any, task: Task[Any], table: Table) -> None:
        """Change a setting. Models that come with it come and go, even among those picked by hand."""
        before = set(task.added_models(table, self.choices))
        self.choices[name] = value
        after = set(task.added_models(table, self.choices))
        if self.models is not None:
            self.models = [*({*self.models} - (before - after) | (after - before))]

    def entries_of(self, model: str) -> list[dict[str, Any]]:
        return self.entries.setdefault(model, [{"model": model}])

    def asked(self, task: Task[Any], table: Table) -> dict[str, Any]:
        """The keyword arguments for `Task.design`."""
        settings = {name: value for name, value in self.choices.items() if name != "time_limit"}
        return settings | {
            **{name: self.column(name, task, table) for name in COLUMN_CHOICES},
            "features": self.features(task, table),
            "models": [entry for id in self.chosen_models(task, table) for entry in self.entries_of(id)],
        }

    def fill(self, choices: Mapping[str, Any], task: Task[Any], table: Table) -> None:
        """Take on the choices of a study, a sample or a link."""
        self.choices |= {name: value for name, value in choices.items() if name not in ("features", "models")}
        if "features" in choices:
            self.use(choices["features"], task, table)
        if "models" in choices:
            given = [
                {"model": one} if isinstance(one, str) else copy.deepcopy(one) for one in choices["models"]
            ]
            self.models = list(dict.fromkeys(entry["model"] for entry in given))
            self.entries |= {id: [entry for entry in given if entry["model"] == id] for id in self.models}


_defaults: weakref.WeakKeyDictionary[Table, dict[str, tuple[list[str], str | None]]] = (
    weakref.WeakKeyDictionary()
)


def column_defaults(task: Task[Any], table: Table) -> tuple[list[str], str | None]:
    """The columns that can be the target, and the likeliest. They are slow to find, so they are kept."""
    known = _defaults.setdefault(table, {})
    if task.id not in known:
        known[task.id] = task.targets(table), task.default_target(table)
    return known[task.id]
