"""Takes uploads out of Streamlit's hands, and admits them against the memory budget."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mllab.engine import budget
from mllab.engine.memory import MB

# Reading takes at least the first of these times a file's size, and for most files under the second.
LEAST_TO_READ, USUAL_TO_READ = 2, 10


@dataclass(frozen=True)
class Upload:
    name: str
    content: bytes = field(repr=False)


def upload_box(label: str, key: str, **options: Any) -> Upload | None:
    """A `st.file_uploader` that hands each file over once, and is then empty, so no copy stays behind."""
    count = st.session_state.setdefault(f"{key}.count", 0)
    # The browser refuses a file that could never be read, so the server does not even have to hold it.
    largest = max(1, min(st.get_option("server.maxUploadSize"), int(budget.capacity() / LEAST_TO_READ / MB)))
    st.file_uploader(
        label, key=f"{key}.{count}", max_upload_size=largest, on_change=_take, args=(key, count), **options
    )
    return st.session_state.pop(f"{key}.taken", None)


@contextmanager
def admit(size: int) -> Iterator[int]:
    """Make room to read a file of `size` bytes, or raise InputError. Gives the bytes that it may take."""
    remedy = "Upload a sample of its rows, or try again when the server is less busy."
    with budget.claim(LEAST_TO_READ * size, "Reading this file", remedy, wish=USUAL_TO_READ * size) as claim:
        yield int(max(claim.size + budget.room(), claim.size, budget.SMALL))


def _take(key: str, count: int) -> None:
    """In a callback, because drawing a box that holds a file copies the file."""
    file, context = st.session_state.get(f"{key}.{count}"), get_script_run_ctx()
    if file and context:
        st.session_state[f"{key}.taken"] = Upload(file.name, file.getvalue())
        st.session_state[f"{key}.count"] = count + 1
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]
