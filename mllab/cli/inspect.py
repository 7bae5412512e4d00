"""`mllab inspect`."""

import argparse
import json
import shlex
from typing import TYPE_CHECKING, Any

from mllab.cli.reading import add_reading_options, table_from
from mllab.core.wording import counted, printable, width_of

if TYPE_CHECKING:
    from mllab.core.table import Table

MOST_RELATED = 15
WIDEST = 40  # a longer name pushes its own line along, not every line


def add_inspect(commands: Any) -> None:
    parser = commands.add_parser("inspect", help="show how a file is read: rows, columns, kinds and notes")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("--target", metavar="COL", help="also list the columns most related to this one")
    add_reading_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    from mllab.tables.summary import summarise

    table = table_from(args)
    columns = summarise(table)
    related = _related(table, args.target) if args.target else []
    if args.json:
        about = {"name": table.name, "rows": len(table.frame), "columns": columns, "detected": table.detected}
        if args.target:
            about["related"] = related
        offers = [vars(offer) for offer in table.offers]
        print(json.dumps(about | {"notes": table.notes, "offers": offers}, indent=2))
        return
    parts = [_heading(table), _columns(columns)]
    if related:
        rows = [
            [one["column"], f"{one['strength']:.3f}", "" if one["beyond_chance"] else "could be chance"]
            for one in related[:MOST_RELATED]
        ]
        parts.append([f"Most related to {args.target}, from 0 to 1", *_aligned(rows)])
    if table.notes:
        parts.append(_notes(table))
    print(printable("\n\n".join("\n".join(lines) for lines in parts)))


def _related(table: Table, target: str) -> list[Any]:
    from mllab.api.explore import related

    return related(table, target).reset_index().to_dict("records")


def _heading(table: Table) -> list[str]:
    rows, columns = table.frame.shape
    lines = [f"{table.name}: {counted(rows, 'row')}, {counted(columns, 'column')}"]
    if shown := [key for key in ("encoding", "separator", "sheet") if key in table.detected]:
        lines.append(", ".join(f"{key} {table.detected[key]}" for key in shown))
    return lines


def _columns(columns: list[dict[str, Any]]) -> list[str]:
    rows = [["column", "kind", "missing", "values"]]
    for column in columns:
        unused = f" (not a feature: {column['unusable']})" if column["unusable"] else ""
        rows.append([column["name"], column["kind"], f"{column['missing']:,}", column["values"] + unused])
    return _aligned(rows)


def _notes(table: Table) -> list[str]:
    lines = ["Notes"]
    for note in table.notes:
        lines.append(f"- {note}")
        for offer in table.offers:
            if offer.note == note:
                lines.append(f"  {offer.action}: {_as_flags(offer.options, table.options)}")
    return lines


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


def _aligned(rows: list[list[str]]) -> list[str]:
    widths = [min(WIDEST, max(map(width_of, column))) for column in zip(*rows, strict=True)]

    def padded(cell: str, width: int) -> str:
        return cell.replace("\n", " ") + " " * (width - width_of(cell))

    return ["  ".join(map(padded, row, widths, strict=True)).rstrip() for row in rows]
