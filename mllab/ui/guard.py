"""Keeps tracebacks and server paths out of the browser."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from mllab.core.errors import InputError
from mllab.engine.visitor import current_visitor
from mllab.ui.hosting import workspaces
from mllab.ui.text import literal


@contextmanager
def guarded(gently: bool = False) -> Iterator[None]:
    """Runs a part of the page as its workspace's visitor, and turns its errors into messages.

    Every fragment needs one, since it reruns without the page around it.
    """
    token = current_visitor.set(workspaces.visitor())
    try:
        yield
    except InputError as error:
        (st.info if gently else st.error)(literal(str(error)))
    except Exception:
        logging.getLogger("mllab").exception("a page failed")
        st.error(
            "Something went wrong in mllab. Your file and results are kept; the server's log has the details."
        )
    finally:
        current_visitor.reset(token)
    workspaces.note_work()
