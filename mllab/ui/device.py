"""What the visitor is looking through."""

import streamlit as st


def on_phone() -> bool:
    return "Mobi" in st.context.headers.get("User-Agent", "")
