"""The options that say how to read a file."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mllab.core.errors import InputError

if TYPE_CHECKING:
    from mllab.core.table import Table

PLAIN_OPTIONS = (
    "encoding",
    "sheet",
    "separator",
    "header",
    "skip_rows",
    "decimal",
    "date_order",
    "exact_labels",
    "transpose",
)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading the file", "What is not given is detected.").add_argument
    add("--encoding", help="such as utf-8, cp1252, gbk or shift_jis")
    add("--sheet", help="the sheet of a workbook, or the file in an archive")
    add("--separator", help="comma, semicolon, tab, pipe, spaces, none, or one character")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the first row holds names")
    add("--skip-rows", type=int, metavar="N", help="lines above the table")
    add("--decimal", metavar="MARK", help="the decimal mark of ambiguous numbers: . or ,")
    add("--date-order", choices=["dmy", "mdy", "ymd"], help="the order of ambiguous dates")
    add("--missing", action="append", metavar="[COL=]VALUE", help="a stand-in for missing, such as -999")
    add("--exact-labels", action="store_true", default=None, help="keep labels apart that differ in case")
    add("--kind", action="append", metavar="COL=KIND", help="number, category, date, text or id")
    add("--transpose", action="store_true", default=None, help="each column of the file is a sample")
    add(
        "--steps",
        metavar="JSON_FILE",
        help="steps that leave out rows and add columns, as the Data page saves",
    )


def table_from(args: argparse.Namespace) -> Table:
    from mllab.tables import read_table

    options = {option: getattr(args, option) for option in PLAIN_OPTIONS}
    options["kinds"] = dict(map(_column_and_kind, args.kind or ()))
    options["missing"] = {}
    for entry in args.missing or ():
        column, _, value = entry.rpartition("=")
        options["missing"].setdefault(column or "*", []).append(value)
    options["steps"] = _steps(args.steps) if args.steps else None
    return read_table(sys.stdin.buffer if args.file == "-" else args.file, **options)


def _steps(path: str) -> Any:
    try:
        return json.loads(Path(path).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read the steps in {path}: {error}.") from error


def _column_and_kind(entry: str) -> tuple[str, str]:
    column, _, kind = entry.rpartition("=")
    if not column:
        raise InputError(f"--kind takes a column and a kind, as in --kind zip=category, not {entry!r}.")
    return column, kind
