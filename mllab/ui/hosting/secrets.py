"""Streamlit's secrets, which hold the settings and say whether sign-in is required."""

import logging

import streamlit as st
from streamlit.errors import StreamlitSecretNotFoundError

from mllab.core.errors import InputError

UNREADABLE = (
    "This app is closed, because its secrets file cannot be read. Whoever runs it should save secrets.toml "
    "as UTF-8 without a byte-order mark, and put Windows paths in single quotes. The log has the details."
)


def secret_names() -> set[str]:
    """Also puts the settings among them into the environment. Secrets that do not parse are an error."""
    try:
        return set(st.secrets)
    except (OSError, ValueError) as error:
        if isinstance(error, StreamlitSecretNotFoundError) and error.error_id == "no-secrets-found":
            return set()
        logging.getLogger("mllab").error("the secrets cannot be read: %s", error)
        raise InputError(UNREADABLE) from None
