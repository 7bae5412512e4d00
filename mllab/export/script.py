"""A short script that reproduces a leaderboard."""

from pprint import pformat
from typing import Any

from mllab.core.catalogue import Model
from mllab.core.errors import InputError
from mllab.core.study import OWN_MODEL, Entry, Study
from mllab.core.table import Table
from mllab.export.versions import versions
from mllab.samples import samples
from mllab.tasks.task import Task

FUNCTIONS = {
    "regression": "compare_regressors",
    "classification": "compare_classifiers",
    "clustering": "compare_clusterings",
    "reduction": "compare_embeddings",
    "density": "compare_densities",
}
TEMPLATE = '''"""Reproduces a comparison made with {versions}.

Usage: python SCRIPT [DATA_FILE]
"""

import sys

import mllab

path = sys.argv[1] if len(sys.argv) > 1 else {path}
{steps}table = mllab.read_table(path{reading})
results = mllab.{function}(
    table,
{arguments}
)
print(results)
'''


def study_script(task: Task[Any], table: Table, study: Study, path: str | None) -> str:
    """Users' text appears only through `repr`, so it cannot become code."""
    if any(entry.model == OWN_MODEL for entry in study.entries):
        raise InputError("A script cannot hold your own estimator. Compare without it to get one.")
    defaults = {param.name: param.default for param in task.settings}
    choices = {
        name: value for name, value in study.choices().items() if value not in (None, defaults.get(name))
    }
    choices["models"] = [_shortest(entry, task.model(entry)) for entry in study.entries]
    arguments = []
    for name, value in choices.items():
        keyword = f"    {'labels' if name == 'target' and not task.supervised else name}="
        arguments.append(f"{_assigned(keyword, value)},")
    return TEMPLATE.format(
        versions=", ".join(f"{name} {versions()[name]}" for name in ("mllab", "scikit-learn")),
        path=repr(path) if path else _own_file(table),
        steps=_assigned("steps = ", table.steps) + "\n" if table.steps else "",
        reading="".join(
            f", {name}={'steps' if name == 'steps' else repr(value)}" for name, value in table.reading.items()
        ),
        function=FUNCTIONS[study.task],
        arguments="\n".join(arguments),
    )


def _shortest(entry: Entry, model: Model) -> Any:
    """The entry as an item of `models`, without the parameters that are at their defaults."""
    changed = {p.name: entry.params[p.name] for p in model.params if entry.params[p.name] != p.default}
    if entry.id != entry.model or entry.search:
        return {"id": entry.id, "model": entry.model, "params": changed, "search": entry.search}
    return (entry.model, changed) if changed else entry.model


def _assigned(start: str, value: Any) -> str:
    if not isinstance(value, list):
        return start + repr(value)
    written = pformat(value, width=100 - len(start), compact=True, sort_dicts=False)
    return start + written.replace("\n", "\n" + " " * len(start))


def _own_file(table: Table) -> str:
    """An expression for it. The app names a sample by its title, which is no file's name."""
    for sample in samples().values():
        if table.name in (sample.title, sample.path.name) and _holds(table, sample.path.read_bytes()):
            return f"mllab.sample_file({sample.id!r})"
    return repr(table.name)


def _holds(table: Table, content: bytes) -> bool:
    if isinstance(table.source, bytes):
        return table.source == content
    return table.source is None  # it came from a share, which keeps the name but not the file
