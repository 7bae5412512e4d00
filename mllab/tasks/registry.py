"""The tasks by name. Each is imported when first asked for."""

from importlib import import_module
from typing import Any

from mllab.core.errors import InputError
from mllab.core.study import TASKS
from mllab.tasks.task import Task


def task_named(id: str) -> Task[Any]:
    if id not in TASKS:
        raise InputError(f"There is no task {id!r}. Choose from: {', '.join(TASKS)}.")
    return import_module(f"mllab.tasks.{id}").TASK
