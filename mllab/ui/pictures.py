"""Compressing a picture, which needs no table."""

import streamlit as st
from PIL import ImageOps

from mllab.api.pictures import COLOURS, FORMATS, compress_picture, open_picture
from mllab.charts.clusters import palette
from mllab.core.wording import counted
from mllab.ui.guard import guarded
from mllab.ui.views import download, draw

PREVIEW = (1000, 1000)


@st.fragment
def compressor() -> None:
    panel = st.expander(
        "Compress a picture to a few colours",
        key="picture.open",
        icon=":material/palette:",
        on_change="rerun",
    )
    if not panel.open:
        return
    with panel, guarded():
        st.write("Mini-batch k-means clusters the pixels by colour, and each takes its cluster's colour.")
        if not (file := st.file_uploader("Upload a picture", [*FORMATS, "JPG", "TIF"], key="picture.file")):
            return
        k = st.slider(COLOURS.label, int(COLOURS.low), 64, COLOURS.default, key="picture.k")
        with st.spinner("Clustering the colours"):
            result = compress_picture(file.getvalue(), k)
        sides = ("Before", file.getvalue(), result.colours_before), ("After", result.png, len(result.palette))
        for column, (name, data, colours) in zip(st.columns(2), sides, strict=True):
            caption = f"{name}: {counted(colours, 'colour')}, {len(data) / 1000:,.0f} kB"
            column.image(ImageOps.contain(open_picture(data), PREVIEW), caption, width="stretch")
        draw(palette(result.palette))
        download("Download the picture", lambda: result.png, f"picture_in_{k}_colours.png")
