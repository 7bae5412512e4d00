"""Sentences that hold users' text. Streamlit reads Markdown nearly everywhere, and theirs must stay text."""

import re

import streamlit as st


def literal(sentence: str) -> str:
    """Markdown that shows as the sentence. Whatever it “quotes” becomes a code span, which is inert."""
    pieces = re.split(r"“(.+?)”(?=[\s.,;:)?]|$)", " ".join(sentence.splitlines()))
    return "".join(code(piece) if n % 2 else _escaped(piece) for n, piece in enumerate(pieces))


def code(name: object) -> str:
    text = " ".join(str(name).splitlines())
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}"


def _escaped(text: str) -> str:
    return re.sub(r"([!#$&*+\-./:<=>@\[-`{-~])", r"\\\1", text)


def bullets(sentences: list[str]) -> None:
    st.markdown("\n".join(f"- {literal(sentence)}" for sentence in sentences))
