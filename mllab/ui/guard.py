"""Keeps tracebacks and server paths out of the browser."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mllab.core.errors import InputError
from mllab.engine.visitor import Visitor, current_visitor
from mllab.ui.text import literal


@contextmanager
def guarded(gently: bool = False) -> Iterator[None]:
    """Runs a part of the page as this session's visitor, and turns its errors into messages.

    Every fragment needs one, since it reruns without the page around it.
    """
    context = get_script_run_ctx()
    session = context.session_id if context else "local"
    visitor = Visitor(
        session,
        present=lambda: not Runtime.exists() or Runtime.instance().is_active_session(session),
        # Touching the state lets Streamlit break in, so a click is answered while a view computes.
        while_waiting=lambda: st.session_state.get("table"),
    )
    token = current_visitor.set(visitor)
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
