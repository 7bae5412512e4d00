"""Comparisons under way, and what they found. Each task's class is imported when first asked for."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mllab.results.base import Results


def results_type(task: str) -> type[Results[Any]]:
    from mllab.tasks.registry import task_named

    return getattr(import_module(f"mllab.results.{task_named(task).id}"), f"{task.title()}Results")
