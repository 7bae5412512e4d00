"""A study of a sample table, written into a URL. Whatever is read from one is untrusted."""

import base64
import hashlib
import json
import re
import zlib
from dataclasses import dataclass, fields, replace
from typing import Any

from mllab.core.errors import InputError
from mllab.core.study import TASKS
from mllab.samples import samples
from mllab.sharing.format_1 import state_from_1
from mllab.store.migrations import upgrade_choices
from mllab.store.shares import TOO_NEW
from mllab.tables.options import Options
from mllab.views.state import ViewState

FORMAT = 2
MOST_BYTES = 200_000
BROKEN = "This link does not work: it was cut off or altered. Copy all of it, or ask for a new one."


@dataclass(frozen=True)
class SampleStudy:
    task: str
    sample: str
    reading: dict[str, Any]  # for `read_table`
    choices: dict[str, Any]  # for `Task.design`, which checks them
    view: dict[str, Any]  # from `ViewState.public`


def write_link(study: SampleStudy) -> str:
    packed = zlib.compress(json.dumps(vars(study), separators=(",", ":")).encode(), 9)
    text = f"{FORMAT}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"
    return f"{text}.{_checksum(text)}"


def read_link(link: str) -> SampleStudy:
    match = re.fullmatch(r"(([0-9]{1,3})\.([\w-]+))\.(\w{8})", link, re.ASCII)
    if not match or _checksum(match[1]) != match[4]:
        raise InputError(BROKEN)
    if int(match[2]) > FORMAT:
        raise InputError(TOO_NEW)
    try:
        text = zlib.decompressobj().decompress(base64.urlsafe_b64decode(match[3] + "=="), MOST_BYTES)
        study = SampleStudy(**json.loads(text))
        if int(match[2]) == 1:
            study = replace(
                study,
                choices=upgrade_choices(study.choices),
                view=state_from_1(study.task, study.view, study.choices),
            )
        ViewState.from_public(study.view)
        sound = (
            study.task in TASKS
            and study.sample in samples()
            and study.reading.keys() <= {"steps", *(option.name for option in fields(Options))}
            # An id is shown on the page, so it may not be free text.
            and all(
                re.fullmatch(rf"{re.escape(m['model'])}(_\d+)*", m["id"]) for m in study.choices["models"]
            )
        )
    except ValueError, TypeError, KeyError, AttributeError, RecursionError, zlib.error:
        sound = False
    if not sound:
        raise InputError(BROKEN)
    return study


def _checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
