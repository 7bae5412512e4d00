"""What a page shows before it has any results."""

from collections.abc import Callable, Iterable

import streamlit as st

from mllab.samples import Sample


def introduce(title: str, sentence: str) -> None:
    with st.container(key="hero", gap="xsmall"):
        st.title(title, anchor=False)
        st.write(sentence)


def offer_samples(samples: Iterable[Sample], open_sample: Callable[[str], object]) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Or try a sample:", width="content")
        for sample in samples:
            if st.button(sample.title, help=sample.about):
                open_sample(sample.id)
                st.rerun()
