"""The columns, models and settings of a study. Widgets follow from the task's catalogue."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import streamlit as st

from mllab.api.comparison import TIME_LIMIT
from mllab.core.catalogue import Param
from mllab.core.table import Table
from mllab.tasks.task import SCALING, SEED, Task
from mllab.ui.session import Desk

MOST_FEATURE_CHIPS = 40
KEEP: dict[str, Any] = {"persist_state": "session"}


def form(task: Task[Any], table: Table, desk: Desk, target_label: str) -> dict[str, Any]:
    """The keyword arguments for `Task.design`, and `time_limit`."""
    preset, key = desk.preset, f"{task.id}.{desk.key}"
    targets, default = _targets(task.id, table.digest, task, table)
    default = preset.get("target", default)
    if default in table.kinds and default not in targets:
        targets = [*targets, default]
    left, right = st.columns([1, 2])
    with left:
        target = _column(
            target_label, targets, default, f"{key}.target", optional=not task.supervised or default is None
        )
    with right:
        usual = task.default_features(table, [target])
        same = target == default and preset.get("features")
        offered = [name for name in table.kinds if name != target]
        features = _features(offered, same or usual, f"{key}.{table.digest}.{target}")
    choices: dict[str, Any] = {"target": target, "features": features}
    with st.expander("Models and settings", icon=":material/tune:"):
        given = preset.get("models") or task.default_models(table, features)
        choices["models"] = _models(
            task, [{"model": one} if isinstance(one, str) else one for one in given], key
        )
        with st.container(horizontal=True):
            for param in (*task.settings, SCALING, SEED, TIME_LIMIT):
                choices[param.name] = param_input(
                    param, preset.get(param.name, param.default), f"{key}.{param.name}"
                )
            if task.takes_folds:
                moments = [name for name in offered if table.frame[name].dtype.kind in "iufM"]
                choices["group"] = _column(
                    "Keep together rows with the same",
                    offered,
                    preset.get("group"),
                    f"{key}.group",
                    width=220,
                )
                choices["time"] = _column(
                    "Predict later rows from earlier, by",
                    moments,
                    preset.get("time"),
                    f"{key}.time",
                    width=220,
                )
    choices["features"] = [name for name in features if name != choices.get("group")]
    return choices


@st.cache_data(max_entries=10, scope="session", show_spinner=False)
def _targets(id: str, digest: str, _task: Task[Any], _table: Table) -> tuple[list[str], str | None]:
    return _task.targets(_table), _task.default_target(_table)


def _column(
    label: str, names: list[str], default: str | None, key: str, optional: bool = True, **look: Any
) -> str | None:
    if optional and default in names and key not in st.session_state:
        st.session_state[key] = default  # with no index, the box can be cleared
    index = names.index(default) if default in names and not optional else None
    return st.selectbox(label, names, index, key=key, placeholder="None", **look, **KEEP)


def _features(offered: list[str], default: Sequence[str], key: str) -> list[str]:
    chosen = set(default)
    if len(chosen) <= MOST_FEATURE_CHIPS:
        return st.multiselect(
            "Using these columns",
            offered,
            [n for n in offered if n in chosen],
            key=f"{key}.use",
            wrap=True,
            **KEEP,
        )
    others = [name for name in offered if name not in chosen]
    if st.session_state.get(f"{key}.few"):
        features = st.multiselect("Using these columns", offered, key=f"{key}.use", wrap=True, **KEEP)
    else:
        dropped = set(st.multiselect("Using every column except", offered, others, key=f"{key}.skip", **KEEP))
        features = [name for name in offered if name not in dropped]
    st.toggle("Pick a few instead", key=f"{key}.few", **KEEP)
    return features


def _models(task: Task[Any], preset: list[dict[str, Any]], key: str) -> list[dict[str, Any]]:
    counts = Counter(entry["model"] for entry in preset)
    ids = st.pills(
        "Models",
        list(task.models),
        selection_mode="multi",
        default=list(counts),
        format_func=lambda id: task.models[id].label,
        key=f"{key}.models.{'.'.join(counts)}",
        **KEEP,
    )
    # Only one model's widgets are drawn, so the entries of the others are remembered here.
    entries: dict[str, list[dict[str, Any]]] = st.session_state.setdefault(f"{key}.entries", {})
    for id in task.models:
        entries.setdefault(id, [dict(entry) for entry in preset if entry["model"] == id] or [{"model": id}])
    with st.container(border=True):
        model = task.models[
            st.selectbox(
                "About a model, and its parameters",
                list(task.models),
                next((n for n, model in enumerate(task.models.values()) if model.params), 0),
                format_func=lambda id: f"{task.models[id].label}: {task.models[id].about}",
                key=f"{key}.about",
                **KEEP,
            )
        ]
        own = entries[model.id]
        for number, entry in enumerate(own):
            with st.container(horizontal=True):
                given = entry.get("params", {})
                entry["params"] = {
                    p.name: param_input(
                        p, given.get(p.name, p.default), f"{key}.{model.id}.{number}.{p.name}"
                    )
                    for p in model.params
                }
        if model.id not in ids:
            st.caption("This model is not in the comparison. Click its name above to add it.")
        if model.params:
            with st.container(horizontal=True):
                st.button(
                    "Enter it again, with other parameters",
                    icon=":material/add:",
                    on_click=own.append,
                    args=({"model": model.id},),
                )
                if len(own) > 1:
                    st.button("Remove the last entry", on_click=own.__delitem__, args=(-1,))
    return [entry for id in task.models if id in ids for entry in entries[id]]


def param_input(param: Param, value: Any, key: str) -> Any:
    """A parameter with no default can be left empty, and is then chosen for the user."""
    if key not in st.session_state:
        st.session_state[key] = value if value is None or param.choices or param.whole else float(value)
    shared = {"key": key, "width": 220, "placeholder": "Chosen for you", **KEEP}
    if param.choices:
        index = None if param.default is None else 0
        return st.selectbox(
            param.label, param.choices, index, lambda choice: str(choice).replace("_", " "), **shared
        )
    number: Any = int if param.whole else float
    start: Any = None if param.default is None else "min"
    return st.number_input(
        param.label,
        number(param.low),
        number(param.high),
        start,
        format="%d" if param.whole else "%g",
        **shared,
    )
