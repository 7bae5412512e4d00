"""Estimators written out as Python source that needs no mllab."""

import ast
import inspect
import sys
from functools import cache
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

WIDTH = 100


class Source:
    """Collects the imports, and the definitions from mllab.estimators, that the written code needs."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self._definitions: dict[tuple[str, int], str] = {}
        self._seen: set[tuple[str, str]] = set()

    @property
    def definitions(self) -> str:
        return "\n\n\n".join(self._definitions.values())

    def name(self, thing: Any) -> str:
        if thing.__module__.startswith("mllab."):
            self._include(thing.__module__, thing.__name__)
        else:
            self.imports.add(f"from {thing.__module__.split('._')[0]} import {thing.__name__}")
        return thing.__name__

    def write(self, value: Any, indent: int = 0) -> str:
        """`repr` would not do: scikit-learn's shortens long lists."""
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, list | tuple):
            items = [self.write(item, indent + 4) for item in value]
            if isinstance(value, list):
                return _joined("[", items, "]", indent)
            return f"({items[0]},)" if len(items) == 1 else _joined("(", items, ")", indent)
        if isinstance(value, dict):
            items = [f"{key!r}: {self.write(item, indent + 4)}" for key, item in value.items()]
            return _joined("{", items, "}", indent)
        if isinstance(value, float) and not np.isfinite(value):
            return f"float('{value}')"
        if isinstance(value, Pipeline):
            steps = [self.write(step, indent + 4) for _, step in value.steps]
            return _joined(f"{self.name(make_pipeline)}(", steps, ")", indent)
        if hasattr(value, "get_params") or hasattr(value, "get_n_splits"):
            changed = [
                ("" if p.default is p.empty else f"{name}=") + self.write(getattr(value, name), indent + 4)
                for name, p in inspect.signature(type(value)).parameters.items()
                if repr(getattr(value, name)) != repr(p.default)
            ]
            return _joined(f"{self.name(type(value))}(", changed, ")", indent)
        return repr(value)

    def _include(self, module: str, name: str) -> None:
        """A top-level name of one of our modules, after everything that it uses."""
        if (module, name) in self._seen:
            return
        self._seen.add((module, name))
        for node, defined, text in _statements(module):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in (alias for alias in node.names if (alias.asname or alias.name) == name):
                    origin = getattr(node, "module", None)
                    if origin and origin.startswith("mllab."):
                        self._include(origin, name)
                    else:
                        line = f"import {ast.unparse(alias)}"
                        self.imports.add(f"from {origin} {line}" if origin else line)
            elif name in defined:
                for used in ast.walk(node):
                    if isinstance(used, ast.Name):
                        self._include(module, used.id)
                self._definitions[module, node.lineno] = text


@cache
def _statements(module: str) -> list[tuple[ast.stmt, list[str], str]]:
    """Each top-level statement, the names that it defines, and its text."""
    text = inspect.getsource(sys.modules[module])
    lines, found = text.split("\n"), []
    for node in ast.parse(text).body:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        found.append((node, _defined(node), "\n".join(lines[first - 1 : node.end_lineno])))
    return found


def _defined(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.ClassDef | ast.FunctionDef):
        return [node.name]
    return [
        part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)
    ]


def _joined(opening: str, items: list[str], closing: str, indent: int) -> str:
    line = opening + ", ".join(items) + closing
    if len(line) + indent + 4 <= WIDTH and "\n" not in line:
        return line
    return (
        opening + "".join(f"\n{' ' * (indent + 4)}{item}," for item in items) + f"\n{' ' * indent}{closing}"
    )
