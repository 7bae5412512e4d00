"""The tabs of the reduction page that look into PCA."""

import math
from typing import Any

import streamlit as st

from mllab.api.reduction import ReductionResults
from mllab.core.wording import counted
from mllab.ui.reduction_maps import pick_colour, pictures_across
from mllab.ui.views import download_table, draw, kept


def variance(results: ReductionResults) -> None:
    count = _pick_count(results, "variance")
    left, right = st.columns(2)
    with left:
        draw(results.scree_chart(count))
    with right:
        draw(results.variance_chart(count))
    download_table(
        f"Download the table with {counted(count, 'component')}",
        lambda: results.with_columns(results.components(count), results.problem.rows),
        "components",
    )


def biplot(results: ReductionResults) -> None:
    numbers, shares = list(results.variance.index), results.variance["share"]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        across, up = (
            st.selectbox(
                label,
                numbers,
                index,
                lambda n: f"PC{n} ({shares[n]:.1%})",
                width=160,
                **kept(results, f"biplot.{label}"),
            )
            for index, label in enumerate(["Across", "Up"])
        )
        colour = pick_colour(results, "biplot.colour")
        download_table(
            "Download the loadings", lambda: results.loadings.reset_index(names="column"), "loadings"
        )
    draw(results.biplot_chart(across, up, colour))
    draw(results.loadings_chart(sorted({1, 2, 3, 4, 5, across, up})))


def denoise(results: ReductionResults) -> None:
    st.caption(
        "Noise hides in the last components. Rebuilding the numbers from the first ones leaves it out, and "
        "fills their gaps. Other columns stay as they are."
    )
    count = _pick_count(results, "denoise")
    left, right = st.columns(2)
    with left:
        draw(results.reconstruction_chart(count))
    columns: dict[str, Any] = {
        "column": "Column",
        "rmse": st.column_config.NumberColumn(
            "Typical change", help="RMSE, in its own units.", format="%.3g"
        ),
        "kept": st.column_config.ProgressColumn("Variance kept", format="percent", min_value=0, max_value=1),
    }
    right.dataframe(
        results.reconstruction_errors(count).reset_index(), hide_index=True, column_config=columns
    )
    if results.image_shape:
        draw(results.denoised_pictures_chart(count, columns=pictures_across()))
    download_table("Download the cleaned table", lambda: results.denoised(count), "cleaned")


def pictures(results: ReductionResults) -> None:
    with st.container(horizontal=True):
        height, width = (
            st.number_input(label, 1, 4096, known, width=160, **kept(results, f"pictures.{label}"))
            for label, known in zip(["Height", "Width"], results.image_shape or (None, None), strict=True)
        )
    if not (height and width):
        st.info("If each row is a picture with a column for each pixel, give its height and width.")
        return
    shape, columns = (height, width), pictures_across()
    draw(results.pictures_chart(shape=shape, columns=columns))
    draw(results.component_pictures_chart(shape, columns))
    spread = float(results.table.frame[results.problem.encoder.numbers].std().max())
    step = 10.0 ** math.floor(math.log10(spread / 2)) if spread > 0 else 1.0
    noise = st.slider(
        "Add noise, to watch PCA remove it (standard deviation)",
        0.0,
        step * math.ceil(2 * spread / step) if spread > 0 else step,
        0.0,
        step,
        "%g",
        width=460,
        **kept(results, "pictures.noise"),
    )
    noisy = results.with_noise(noise) if noise else results
    draw(
        noisy.denoised_pictures_chart(
            _pick_count(noisy, "pictures", results, 60), shape=shape, columns=columns
        )
    )


def _pick_count(
    results: ReductionResults, view: str, owner: ReductionResults | None = None, percent: int = 90
) -> int:
    """The widgets belong to `owner`, so that they keep their values when `results` are swapped."""
    owner, most = owner or results, len(results.variance)
    with st.container(horizontal=True, gap="medium"):
        by = st.radio(
            "Choose components by",
            ["Share of variance", "Count"],
            horizontal=True,
            **kept(owner, f"{view}.by"),
        )
        if by == "Count":
            count = st.slider("Components", 1, most, 2, width=360, **kept(owner, f"{view}.count"))
        else:
            share = st.slider(
                "Variance to keep", 1, 100, percent, format="%d%%", width=360, **kept(owner, f"{view}.share")
            )
            count = results.component_count(share=share / 100)
    held = results.variance.at[count, "cumulative"]
    st.markdown(f"**{count:,} of {most:,} components**: **{held:.1%}** of the variance.")
    return count
