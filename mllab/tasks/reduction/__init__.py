"""Dimensionality reduction: maps of the rows in two dimensions."""

from mllab.tasks.reduction.task import TASK

__all__ = ["TASK"]
