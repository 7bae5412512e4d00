"""Walking through everything that an estimator holds."""

from collections.abc import Iterable, Iterator
from functools import partial
from types import MethodType
from typing import Any

import numpy as np


def class_name(kind: type) -> str:
    return f"{kind.__module__}.{kind.__name__}"


def objects_in(root: Any) -> Iterator[Any]:
    """Each object that can be reached from `root`, once, after those that it holds."""
    seen: dict[int, Any] = {}  # holding the objects keeps their ids from being used again

    def visit(value: Any) -> Iterator[Any]:
        if isinstance(value, int | float | type | None) or id(value) in seen:
            return
        seen[id(value)] = value
        for part in list(_parts(value)):
            yield from visit(part)
        yield value

    return visit(root)


def _parts(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list | tuple | set):
        return value
    if isinstance(value, np.ndarray):
        return value.flat if value.dtype == object else ()
    if isinstance(value, partial):
        return value.func, value.args, value.keywords
    if isinstance(value, MethodType):
        return (value.__self__,)
    return getattr(value, "__dict__", {}).values()
