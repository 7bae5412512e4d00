"""The tables that ship in data/."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mllab.home import APP_HOME


@dataclass(frozen=True)
class Sample:
    id: str
    title: str
    about: str
    credit: str
    tasks: dict[str, dict[str, Any]]  # the choices that show it off, best task first

    @property
    def path(self) -> Path:
        return APP_HOME / "data" / f"{self.id}.csv"


@cache
def samples() -> dict[str, Sample]:
    listed = json.loads((APP_HOME / "data" / "samples.json").read_text("utf-8"))
    return {id: Sample(id, **fields) for id, fields in listed.items()}
