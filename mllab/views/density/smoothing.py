"""A model's bins, bandwidth or components: how they were chosen, and what others would give."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from mllab.charts.search import search_curves
from mllab.charts.style import Chart, title
from mllab.core.blocks import Text
from mllab.core.errors import InputError
from mllab.core.wording import figure, quoted
from mllab.estimators.mixture import MOST_COMPONENTS
from mllab.tasks.density.task import KM_PER_DEGREE
from mllab.views.blocks import plot
from mllab.views.controls import Control, one_model
from mllab.views.density.shape import column_controls, density_chart
from mllab.views.view import Blocks, Chosen, View

if TYPE_CHECKING:
    from mllab.results.density import DensityResults

HELP = {
    "bins": "Fewer bins blur the shape; more follow every accident of the rows.",
    "bandwidth": "The width of the kernel on each row: narrow is spiky, wide is blurred.",
    "components": "How many Gaussian components are added together.",
}


def search_chart(results: DensityResults, model: str | None = None) -> Chart:
    """The scores by which a model chose its bins, bandwidth or components."""
    entry = results.entry(model)
    param, used, tried = results.setting(entry.id)
    if not tried:
        raise InputError(f"{param.label} was set by hand, so there was no search.")
    scores = {
        name: values for name, values in results.overview(entry.id)["search"].items() if name != "tried"
    }
    how = (
        "Training rows. The lowest BIC wins."
        if "BIC" in scores
        else "Each row scored by the others. The highest wins."
    )
    heading = title(f"{results.labels[entry.id]}: choosing the {param.label.lower()}", how)
    unit, label = _on_screen(results, entry.id)
    return search_curves(
        [unit * one for one in tried], scores, unit * used, label, heading, log="BIC" not in scores
    )


def _on_screen(results: DensityResults, model: str) -> tuple[float, str]:
    """The factor that brings a setting to a column's own unit, whatever the scaling, and its name there."""
    param, used, _ = results.setting(model)
    if not results.can("kernel", model):
        return 1, param.label
    if results.problem.places:
        return KM_PER_DEGREE, f"{param.label}, in km"
    found = results.overview(model)
    column = found.get("reference", 0)
    name = results.problem.columns[column]
    unit = "days" if name in results.problem.encoder.dates else f"units of {quoted(name)}"
    return found["widths"][column] / used, f"{param.label}, in {unit}"


def components_chart(results: DensityResults) -> Chart:
    """AIC and BIC of the best mixture."""
    if not (mixtures := results.able_to("mixture")):
        raise InputError("No mixture was compared. Add one to the models.")
    return search_chart(results, mixtures[0])


def _adjustable(results: DensityResults) -> list[str]:
    return [id for id in results.finished if results.entry(id).params]


def _controls(results: DensityResults, chosen: Chosen) -> Iterator[Control]:
    yield one_model(results, _adjustable(results))
    param, used, _ = results.setting(chosen["model"])
    unit, label = _on_screen(results, chosen["model"])
    if param.whole:
        most = max(int(used), int(param.high) if results.can("bins", chosen["model"]) else MOST_COMPONENTS)
        options: dict[Any, str] = {count: str(count) for count in range(1, most + 1)}
    else:
        options = {width: figure(unit * width) for width in (used * np.exp2(np.arange(-16, 13) / 4)).tolist()}
    yield Control(f"setting.{chosen['model']}", label, "slider", used, options, help=HELP[param.name])
    yield from column_controls(results)


def _blocks(results: DensityResults, chosen: Chosen) -> Blocks:
    model = chosen["model"]
    (param, used, tried), value = results.setting(model), chosen[f"setting.{model}"]
    changed = {} if value == used else {param.name: value}
    yield plot(
        density_chart(results, chosen.get("columns"), [model], **changed), per_line=2, reveals_rows=True
    )
    if tried:
        yield plot(search_chart(results, model), per_line=2)
    yield Text(
        "The slider changes this picture only. Nothing is drawn finer than the values were rounded.", "hint"
    )


SMOOTHING = View(
    "smoothing",
    "Smoothing",
    "Explore",
    _blocks,
    _controls,
    _adjustable,
    reveals_rows=False,
    in_report=True,
    charts={"search": search_chart, "components": components_chart},
)
