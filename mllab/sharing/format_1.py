"""Shares and sample links of format 1, brought up to the present one."""

import json
import re
from collections.abc import Mapping
from typing import Any

from mllab.core.blocks import Bullets, Caveat, Plot, Section, Text
from mllab.core.catalogue import Metric
from mllab.store.migrations import upgrade_choices
from mllab.store.parts import from_parquet
from mllab.views.standings import standings
from mllab.views.view import FOOT, HEADLINE

# Format 1 named the open view by its tab's title, and its controls by their widgets' keys.
VIEW_IDS = {
    "Scores": "scores",
    "Fitted curves": "fitted_curves",
    "Predicted vs actual": "predictions",
    "Mistakes": "mistakes",
    "Why": "why",
    "Equation and rules": "equation",
    "Learning curves": "learning",
    "Gradient descent": "descent",
    "Improve": "tuning",
    "Predict": "predict_row",
    "Confusion": "confusion",
    "ROC curves": "curves",
    "Threshold": "threshold",
    "Regions": "regions",
    "Maps": "maps",
    "The clusters": "clusters",
    "Choosing k": "k",
    "Against labels": "labels",
    "Membership": "membership",
    "Perplexity": "sweep",
    "PCA variance": "variance",
    "PCA biplot": "biplot",
    "Denoise": "denoise",
    "Pictures": "pictures",
    "Shape": "shape",
    "Smoothing": "smoothing",
    "By category": "split",
    "Outliers": "outliers",
    "New rows": "new_rows",
}
# Patterns of keys that have changed, by task; "" is for all.
CONTROL_KEYS = {
    "": {
        r"equation\.depth": "tree.depth",
        r"biplot\.Across": "biplot.across",
        r"biplot\.Up": "biplot.up",
        r"new\.(.*)": r"new_rows.\1",
    },
    "regression": {
        "predictions": "predictions.models",
        "curves": "fitted_curves.models",
        r"sweep\.(?!model$).*": "learning.over",
    },
    "classification": {r"sweep\.(?!model$).*": "learning.over"},
    "reduction": {
        "sweep": "sweep.method",
        r"pictures\.Height": "pictures.height",
        r"pictures\.Width": "pictures.width",
    },
    "density": {r"smoothing\.(\w+)\.[\d.e+-]+": r"smoothing.setting.\1"},
}
OLD_PREFIXES = {"learning": "sweep", "new_rows": "new", "predict_row": "predict"}
COMPONENTS_BY = {"Count": "count", "Share of variance": "share"}


def state_from_1(task: str, old: dict[str, Any], choices: dict[str, Any]) -> dict[str, Any]:
    view, values = VIEW_IDS.get(old.get("tab", ""), ""), {}
    renamed = (
        CONTROL_KEYS[""]
        | CONTROL_KEYS.get(task, {})
        | {rf"scores\.{choices.get('rank_by')}": "scores.metric"}
    )
    for key, value in old.items():
        key = next((re.sub(was, now, key) for was, now in renamed.items() if re.fullmatch(was, key)), key)
        values[key] = (
            COMPONENTS_BY.get(value, value) if task == "reduction" and key.endswith(".by") else value
        )
    # Each tab had a model of its own, and the threshold was that of the positive class.
    model = old.get(f"{OLD_PREFIXES.get(view, view)}.model")
    if view == "equation" and str(model).startswith("decision_tree"):  # trees now have a view of their own
        view = "tree"
    thresholds = {}
    if old.get("threshold", 0.5) != 0.5:
        thresholds = {one["id"]: [choices.get("positive"), old["threshold"]] for one in choices["models"]}
    return {"view": view, "model": model, "thresholds": thresholds, "values": values}


def table_from_1(files: Mapping[str, bytes]) -> dict[str, Any]:
    about = json.loads(files["study.json"])["table"]
    del about["digest"]
    return about


def study_from_1(old: dict[str, Any], files: Mapping[str, bytes]) -> dict[str, Any]:
    shown, choices = json.loads(files["shown.json"]), upgrade_choices(old["choices"])
    return {
        "format": 1,
        "release": old["release"],
        "task": shown["page"],
        "choices": choices,
        "settled": choices,
        "view": state_from_1(shown["page"], old["view"], choices),
        "scores": from_parquet(files["leaderboard.parquet"])[shown["metrics"][0][0]].to_dict(),
    }


def outcomes_from_1(task: str, old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 listed each model's trials in the order of its plan."""
    everything = [outcome for trials in old["planned"].values() for outcome in trials]
    density = (
        ["overview", "split"] if any("pictures" in values for _, _, values, _ in everything) else ["overview"]
    )
    last = {"clustering": ["cluster"], "reduction": ["embed"], "density": density}.get(task, [])
    planned = {
        id: dict(zip([*(f"fold {n}" for n in range(len(trials) - len(last))), *last], trials, strict=True))
        for id, trials in old["planned"].items()
    }
    return {"planned": planned, "further": {}}


def snapshot_from_1(old: dict[str, Any], files: Mapping[str, bytes]) -> dict[str, Any]:
    board = from_parquet(files["leaderboard.parquet"])
    metrics = {one[0]: Metric(*one) for one in old["metrics"]}
    best = next(iter(board.index[board["status"] == "ok"]), None)
    notes = [note for note in old["notes"] if note not in old["warnings"]]
    drawn = [
        Section(
            "answer", "The answer", HEADLINE, [Text(old["answer"], "answer"), *map(Caveat, old["warnings"])]
        ),
        *(Section(name, name, name, [Plot(spec) for spec in specs]) for name, specs in old["tabs"].items()),
        Section("leaderboard", "Leaderboard", FOOT, [standings(board, metrics, old["rank_by"], best, True)]),
        Section("notes", "How it was scored, and what was left out", FOOT, [Bullets(notes)]),
    ]
    kept = {name: old[name] for name in ("page", "title", "table", "size", "answer")}
    return kept | {"sections": drawn, "view": next(iter(old["tabs"]), "")}
