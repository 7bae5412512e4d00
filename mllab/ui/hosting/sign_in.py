"""Who may come in."""

import hashlib

import streamlit as st

from mllab.core.errors import InputError
from mllab.ui.hosting.secrets import secret_names


def admit_visit() -> bool:
    """Whether the page may be drawn. If not, the reason or the sign-in button has been drawn instead."""
    try:
        required = "auth" in secret_names()
    except InputError as error:
        st.error(str(error))
        return False
    if not required:
        return True
    if st.user.get("is_logged_in"):
        st.button("Sign out", on_click=st.logout, type="tertiary")
        return True
    if st.query_params:
        st.info("Sign in to use this app. Then open your link again.")
    else:
        st.info("Sign in to use this app.")
    st.button("Sign in", on_click=st.login, type="primary")
    return False


def user_id() -> str:
    """A digest that stands for the signed-in user; empty where there is no sign-in."""
    if not st.user.get("is_logged_in"):
        return ""
    identity = [st.user.get(claim) for claim in ("iss", "sub", "email")]
    return hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
