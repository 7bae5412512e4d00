"""The columns, models and settings of a study. Its controls follow from the task's catalogue."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mllab.results.comparison import TIME_LIMIT
from mllab.tasks.supervised.effort import EFFORT, is_thorough
from mllab.tasks.task import SEED
from mllab.ui.widgets import bound, draw_control
from mllab.views.controls import Control, choice, for_param, several
from mllab.workspace.form import column_defaults
from mllab.workspace.page import Page

MOST_CHIPS = 40
TARGET_LABELS = {
    "regression": "Predict this column (the target)",
    "classification": "Predict this column (the target)",
    "clustering": "Known groups to check against (optional)",
    "reduction": "Labels, to colour the maps (optional)",
    "density": "Split the charts by (optional)",
}


def draw_form(page: Page) -> None:
    targets = column_defaults(page.task, page.table)[0]
    _column(page, "target", TARGET_LABELS[page.task.id], targets, optional=not page.task.supervised)
    _features(page)
    if EFFORT in page.task.settings:
        _effort(page)
    settings = st.expander("Models and settings", icon=":material/tune:", key="settings", on_change="rerun")
    if settings.open:
        with settings:
            _models(page)
            _settings(page)


def _draw(page: Page, control: Control, value: Any, changed: Callable[[Any], object]) -> None:
    draw_control(control, control.accepted(value), f"{page.task.id}.form.{control.name}", changed, "stretch")


def _column(page: Page, name: str, label: str, offered: Sequence[str], optional: bool = True) -> None:
    current = page.form.column(name, page.task, page.table)
    options: dict[Any, str] = {None: "None"} if optional or current is None else {}
    options |= {one: one for one in (*offered, current) if one is not None}
    _draw(page, choice(name, label, options), current, partial(page.form.choices.__setitem__, name))


def _features(page: Page) -> None:
    form, task, table = page.form, page.task, page.table
    taken = [form.column(name, task, table) for name in ("target", "group")]
    offered, features = [name for name in table.kinds if name not in taken], form.features(task, table)
    many = len(offered) > MOST_CHIPS

    def use(names: Sequence[str]) -> None:
        form.use(names, task, table)

    def rest(names: Sequence[str]) -> list[str]:
        listed = set(names)
        return [name for name in offered if name not in listed]

    def switch(few: bool) -> None:
        form.pick_few = few
        if few and len(features) > MOST_CHIPS:
            use([])
        elif not few and not features:
            form.used.clear()

    listing_used = not many or len(features) <= MOST_CHIPS < len(rest(features)) or form.pick_few
    if listing_used:
        _draw(page, several("features", "Using these columns", offered, []), features, use)
    else:
        control = several("except", "Using every column except", offered, [], placeholder="None")
        _draw(page, control, rest(features), lambda names: use(rest(names)))
    if many and (form.pick_few or not listing_used):
        _draw(page, Control("few", "Pick a few instead", "toggle", False), form.pick_few, switch)


def _effort(page: Page) -> None:
    def switch(thorough: bool) -> None:
        page.form.choose(EFFORT.name, "thorough" if thorough else EFFORT.default, page.task, page.table)

    control = Control(EFFORT.name, "Thorough: more models, more time", "toggle", False)
    _draw(page, control, is_thorough(page.form.choices), switch)


def _models(page: Page) -> None:
    form, models, key = page.form, page.task.models, f"{page.task.id}.form"
    chosen = form.chosen_models(page.task, page.table)
    picker = bound(f"{key}.models", chosen, partial(setattr, form, "models"))
    st.pills(
        "Models",
        list(models),
        selection_mode="multi",
        default=chosen,
        format_func=lambda id: models[id].label,
        wrap=True,
        **picker,
    )
    with st.container(border=True):
        first = next((n for n, model in enumerate(models.values()) if model.params), 0)
        label = "About a model, and its parameters"
        model = models[
            st.selectbox(
                label,
                list(models),
                first,
                lambda id: models[id].label,
                key=f"{key}.about",
                persist_state="session",
            )
        ]
        st.caption(model.about)
        entries = form.entries_of(model.id)
        for number, entry in enumerate(entries):
            if number:
                st.divider()
            given = entry.setdefault("params", {})
            for param in model.params:
                control = replace(for_param(param), name=f"{model.id}.{number}.{param.name}")
                _draw(
                    page,
                    control,
                    given.get(param.name, param.default),
                    partial(given.__setitem__, param.name),
                )
        if model.id not in chosen:
            st.caption("This model is not in the comparison. Click its name above to add it.")
        if model.params:
            again = "Enter it again, with other parameters"
            st.button(again, icon=":material/add:", on_click=entries.append, args=({"model": model.id},))
        if len(entries) > 1:
            st.button("Remove the last entry", on_click=entries.__delitem__, args=(-1,))


def _settings(page: Page) -> None:
    choices, table = page.form.choices, page.table
    own = [param for param in page.task.settings_for(table) if param is not EFFORT]
    for param in (*own, page.task.scaling, SEED, TIME_LIMIT):
        _draw(
            page,
            for_param(param),
            choices.get(param.name, param.default),
            partial(choices.__setitem__, param.name),
        )
    if page.task.takes_folds:
        offered = [name for name in table.kinds if name != page.form.column("target", page.task, table)]
        _column(page, "group", "Keep together rows with the same", offered)
        moments = [name for name in offered if table.frame[name].dtype.kind in "iufM"]
        _column(page, "time", "Predict later rows from earlier, by", moments)
