"""`mllab compare`."""

import argparse
import csv
import json
import sys
from typing import Any

from mllab.api.compare import compare
from mllab.cli.exports import add_export_options, check_exports, report_views, write_exports
from mllab.cli.reading import add_reading_options, table_from
from mllab.core.catalogue import resolve
from mllab.core.errors import InputError
from mllab.core.importing import quick_imports
from mllab.core.study import TASKS

PLAIN_OPTIONS = (
    "target",
    "rank_by",
    "effort",
    "scaling",
    "target_transform",
    "folds",
    "split",
    "group",
    "time",
    "positive",
    "k",
    "seed",
    "time_limit",
)


def add_compare(commands: Any) -> None:
    parser = commands.add_parser("compare", help="compare models on a file")
    parser.add_argument("task", choices=TASKS, metavar="TASK", help=", ".join(TASKS))
    parser.add_argument("file", metavar="FILE")
    option = parser.add_argument
    option(
        "--target",
        "--labels",
        metavar="COL",
        help="the column to predict, or to score clusters and maps against",
    )
    option(
        "--features",
        metavar="A,B",
        help="default: every usable column; quote a name with a comma: '\"a,b\",c'",
    )
    option("--models", metavar="X,Y", help="model ids, each with any parameters: ridge:alpha=1,knn:k=3")
    option("--rank-by", metavar="METRIC")
    option("--effort", choices=("standard", "thorough"), help="thorough: more models and fits, in more time")
    option("--scaling", help="standard, minmax or none; with no target to predict, also auto, log or robust")
    option("--target-transform", choices=("none", "log"), help="regression: learn the target's logarithm")
    option("--folds", type=int, metavar="N")
    option("--split", help="auto (the default), shuffled, unshuffled, holdout or leave_one_out")
    option("--group", metavar="COL", help="keep rows that share this column's value in one fold")
    option("--time", metavar="COL", help="predict later rows from earlier ones")
    option("--positive", metavar="CLASS")
    option("--k", type=int, help="the number of clusters; default: chosen for you")
    option("--set", action="append", default=[], metavar="NAME=VALUE", help="any other setting of the task")
    option("--seed", type=int)
    option("--time-limit", type=float, metavar="SECONDS", help="for each model")
    printed = parser.add_mutually_exclusive_group().add_argument
    printed("--json", action="store_true", help="print one JSON object")
    printed(
        "--view",
        action="append",
        metavar="ID",
        help="print a view of the app instead, with any controls: scores:metric=mae; `list` names them",
    )
    option("--tune", type=float, metavar="SECONDS", help="also tune the leading models for this long")
    add_export_options(parser)
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from mllab.engine.executors import executor

    check_exports(args)
    executor()  # the workers warm up while the file is read
    table = table_from(args)
    views = [(id, _settings(controls)) for id, *controls in (one.split(":") for one in args.view or ())]
    choices = _settings(args.set)
    _check_names(args.task, choices, [*(id for id, _ in views if id != "list"), *(report_views(args) or ())])
    choices |= {name: getattr(args, name) for name in PLAIN_OPTIONS if getattr(args, name) is not None}
    if args.features is not None:
        choices["features"] = [args.features] if args.features in table.kinds else _names(args.features)
    if args.models is not None:
        choices["models"] = [
            (id, _settings(params)) for id, *params in (name.split(":") for name in _names(args.models))
        ]
    results = compare(args.task, table, progress=sys.stderr.isatty(), **choices)
    if args.tune is not None:
        results = results.start_tuning(args.tune).wait(sys.stderr.isatty())
    results = _as_chosen(results, args.model, args.threshold)
    shown = [_view_list(results) if id == "list" else results.view(id, **controls) for id, controls in views]
    print(*(shown or [_as_json(results) if args.json else results]), sep="\n\n", flush=True)
    write_exports(args, results)


def _check_names(task: str, settings: dict[str, Any], view_ids: list[str]) -> None:
    """Refuse a slip before the work. Whether a view applies is known only after it."""
    with quick_imports():
        from mllab.results import results_type
        from mllab.views.view import EXPORTS

        kind = results_type(task)
    resolve(kind.task.settings, settings, kind.task.title)
    if not view_ids:
        return
    known = [view.id for view in kind.views if view.group != EXPORTS]
    if unknown := [id for id in view_ids if id not in known]:
        raise InputError(f"There is no view {unknown[0]!r}. Choose from: {', '.join(known)}.")


def _as_chosen(results: Any, model: str | None, threshold: float | None) -> Any:
    """As if they had been picked in the app, so that every view and file agrees."""
    from mllab.views.state import Threshold, ViewState

    state = ViewState(model=model and results.entry(model).id)
    if threshold is not None:
        if len(results.classes) != 2 or not 0 <= threshold <= 1:
            raise InputError("A threshold is a probability from 0 to 1, for a target with two classes.")
        state.thresholds[results.entry(model).id] = Threshold(None, threshold)
    return results.viewed(state)


def _view_list(results: Any) -> str:
    return "\n".join(f"{id:16}{title}" for id, title in results.view_titles.items())


def _names(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True), [])


def _settings(pairs: list[str]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"{pair!r} is no setting. Write NAME=VALUE.")
        try:
            settings[name] = json.loads(text)
        except ValueError:
            settings[name] = text
    return settings


def _as_json(results: Any) -> str:
    board = results.leaderboard.reset_index().replace([float("inf"), float("-inf")], None).astype(object)
    rows = board.where(board.notna(), None).to_dict("records")
    found = {"best": results.best, "answer": results.answer, "notes": results.notes, "leaderboard": rows}
    return json.dumps(found, ensure_ascii=False, indent=1)
