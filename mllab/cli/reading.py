"""The options that say how to read a file, and `mllab inspect`."""

import argparse
import json
import shlex
import sys
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mllab.core.errors import InputError

if TYPE_CHECKING:
    from mllab.core.table import Table

MOST_RELATED = 15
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


def table_from(args: argparse.Namespace) -> "Table":
    from mllab.tables import read_table

    options = {option: getattr(args, option) for option in PLAIN_OPTIONS}
    options["kinds"] = dict(map(_column_and_kind, args.kind or ()))
    options["missing"] = {}
    for entry in args.missing or ():
        column, _, value = entry.rpartition("=")
        options["missing"].setdefault(column or "*", []).append(value)
    options["steps"] = _steps(args.steps) if args.steps else None
    return read_table(sys.stdin.buffer if args.file == "-" else args.file, **options)


def add_inspect(subparsers: Any) -> None:
    parser = subparsers.add_parser("inspect", help="show how a file is read: rows, columns, kinds and notes")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--target", metavar="COL", help="also list the columns most related to this one")
    add_reading_options(parser)
    parser.set_defaults(run=_inspect)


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


def _inspect(args: argparse.Namespace) -> None:
    from mllab.core.wording import counted
    from mllab.tables.summary import summarise

    table = table_from(args)
    columns, rows = summarise(table), len(table.frame)
    related = _related(table, args.target) if args.target else []
    if args.json:
        offers = [vars(offer) for offer in table.offers]
        about = {"name": table.name, "rows": rows, "columns": columns, "detected": table.detected}
        about |= {"related": related} if args.target else {}
        print(json.dumps(about | {"notes": table.notes, "offers": offers}, indent=2))
        return
    print(f"{table.name}: {counted(rows, 'row')}, {counted(len(columns), 'column')}")
    shown = [key for key in ("encoding", "separator", "sheet") if key in table.detected]
    print(", ".join(f"{key} {table.detected[key]}" for key in shown), end="\n\n" if shown else "\n")
    lines = [["column", "kind", "missing", "values"]]
    for column in columns:
        unused = f" (not a feature: {column['unusable']})" if column["unusable"] else ""
        lines.append([column["name"], column["kind"], f"{column['missing']:,}", column["values"] + unused])
    _print_aligned(lines)
    if related:
        print(f"\nMost related to {_printable(args.target)}, from 0 to 1")
        _print_aligned(
            [
                [one["column"], f"{one['strength']:.3f}", "" if one["beyond_chance"] else "could be chance"]
                for one in related[:MOST_RELATED]
            ]
        )
    if table.notes:
        print("\nNotes")
    for note in table.notes:
        print(f"- {_printable(note)}")
        for offer in (offer for offer in table.offers if offer.note == note):
            print(f"  {_printable(offer.action)}: {_printable(_as_flags(offer.options, table.options))}")


def _related(table: "Table", target: str) -> list[Any]:
    from mllab.api.explore import related

    return related(table, target).reset_index().to_dict("records")


def _as_flags(options: dict[str, Any], given: dict[str, Any]) -> str:
    """The command-line spelling of the options that an offer adds."""
    flags = []
    for option, value in options.items():
        if value == given.get(option):
            continue
        if option == "kinds":
            flags += [f"--kind={column}={kind}" for column, kind in value.items()]
        elif option == "missing":
            flags += [f"--missing={column}={word}" for column, words in value.items() for word in words]
        else:
            flags.append("--" + option.replace("_", "-") + ("" if value is True else f"={value}"))
    return shlex.join(flags)


def _printable(text: str) -> str:
    return "".join(" " if unicodedata.category(character) == "Cc" else character for character in text)


def _print_aligned(lines: list[list[str]]) -> None:
    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)

    widths = [min(40, max(map(width, column))) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = (cell + " " * (room - width(cell)) for cell, room in zip(line, widths, strict=True))
        print(_printable("  ".join(padded)).rstrip())
