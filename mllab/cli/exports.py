"""The files that `mllab compare` can write."""

import argparse
from pathlib import Path
from typing import Any

from mllab.core.errors import InputError

OUTPUTS = {
    "report": ("OUT.html", "one page with the answer and charts, which opens offline"),
    "workbook": ("OUT.xlsx", "the summary, every score, the rows and the method, as sheets"),
    "script": ("OUT.py", "a script that reproduces the leaderboard"),
    "sklearn_script": ("OUT.py", "a scikit-learn script for one model, with its cleaned table beside it"),
    "leaderboard": ("OUT.csv", "every score and interval"),
    "rows": ("OUT.csv", "the table with held-out predictions, clusters, coordinates or densities"),
    "save": ("OUT", "a model for `mllab predict`"),
}


def add_export_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("files to write")
    for name, (metavar, about) in OUTPUTS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar=metavar, help=about)
    group.add_argument("--title", metavar="TEXT", help="of the report and the workbook")
    group.add_argument("--comments", metavar="TEXT", help="your own words, to follow the answer in them")
    group.add_argument("--views", metavar="A,B", help="the views to put in them; default: the main ones")
    group.add_argument("--model", metavar="ID", help="the model to show and write; default: the best")
    group.add_argument("--threshold", type=float, help="the probability from which that model says positive")


def check_exports(args: argparse.Namespace) -> None:
    """Refuse before the work, not after it."""
    if args.task not in ("regression", "classification") and (args.sklearn_script or args.tune is not None):
        raise InputError("--sklearn-script and --tune are for regression and classification.")
    if args.task != "classification" and args.threshold is not None:
        raise InputError("--threshold is for classification.")
    if not (args.report or args.workbook) and {args.title, args.comments, args.views} != {None}:
        raise InputError("--title, --comments and --views are for --report and --workbook.")
    paths = [getattr(args, name) for name in OUTPUTS if getattr(args, name)]
    if args.sklearn_script and not args.sklearn_script.is_dir():
        paths.append(_cleaned_table(args.sklearn_script))
    check_outputs(paths, args.file)


def check_outputs(paths: list[Path], data_file: str) -> None:
    resolved = [path.resolve() for path in paths]
    for path in paths:
        if not path.parent.is_dir() or path.is_dir():
            raise InputError(f"Cannot write {path}. Name a file in a folder that exists.")
        if path.exists() and Path(data_file).exists() and path.samefile(data_file):
            raise InputError(f"{path} is the data file, which would be lost. Choose another name.")
        if resolved.count(path.resolve()) > 1:
            raise InputError(f"{path} is named for two files, so one would be lost. Choose another name.")


def _cleaned_table(script: Path) -> Path:
    return script.with_suffix(".cleaned.csv")


def report_views(args: argparse.Namespace) -> list[str] | None:
    return None if args.views is None else args.views.replace(",", " ").split()


def write_exports(args: argparse.Namespace, results: Any) -> None:
    contents = {"title": args.title, "comments": args.comments, "views": report_views(args)}
    if args.report:
        results.report(args.report, **contents)
    if args.workbook:
        results.workbook(args.workbook, **contents)
    if args.script:
        results.script(args.script, str(Path(args.file).resolve()))
    if args.leaderboard:
        results.leaderboard_csv(args.leaderboard)
    if args.rows:
        results.rows_csv(args.rows, args.model)
    if args.sklearn_script:
        data = _cleaned_table(args.sklearn_script)
        code, rows = results.sklearn_script(args.model, data.name)
        args.sklearn_script.write_bytes(code.encode())
        data.write_bytes(rows.encode())
    if args.save:
        results.save(args.save, args.model, args.threshold)
